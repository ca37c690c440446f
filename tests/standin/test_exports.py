"""A selection, as other tools read it: modulefiles, CI runners, .env files, Dockerfiles and direnv."""
import json
import re

import pytest

from support import mirror, toolkits
from support.machine import need, write
from support.text import AWKWARD

SHOWN = ("CUDA_HOME", "CUDA_PATH", "CUDACXX", "CUDNN_PATH", "LD_LIBRARY_PATH", "CUDAENV_VERSION")


def shown(variables):
    return {name: variables.get(name) for name in SHOWN}


def variables_in(output):
    return dict(entry.split("=", 1) for entry in output.split("\0") if entry)


@pytest.fixture(autouse=True)
def registered(machine):
    toolkits.register(machine, "10.0.130")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")


@pytest.fixture
def awkward(machine):
    machine.run("add", toolkits.nvidia(machine.folder / AWKWARD, "9.0.176"))


@pytest.mark.parametrize("spec", ["10.0", "9.0"])
def test_environment_modules_loads_and_unloads_the_modulefile(machine, awkward, spec):
    text = machine.run("export", "modulefile", spec, env={"CUDACXX": "clang++"}).stdout
    write(machine.work / "modules/cuda/mine", text)
    load = "source /usr/share/modules/init/bash; module use modules; module load cuda/mine"
    script = f"{load}; env -0 > loaded; nvcc; module unload cuda; env -0 > unloaded"
    assert machine.script("bash", script, hook=False).stdout.startswith(spec)
    assert shown(variables_in((machine.work / "loaded").read_text())) == shown(machine.selected(spec))
    unloaded = variables_in((machine.work / "unloaded").read_text())
    assert shown(unloaded) == shown({}) and unloaded["PATH"] == machine.env["PATH"]
    assert "shims" not in text and not (machine.work / "run").exists()


def after_step(machine, *arguments, env=None):
    """A stand-in for GitHub's runner: the variables that the next step would get."""
    files = {name: write(machine.folder / name) for name in ("GITHUB_ENV", "GITHUB_PATH")}
    assert machine.run("env", *arguments, "--shell", "github", env={**(env or {}), **files}).stdout == ""
    variables = machine.environment(env)
    for name, line, _, lines in re.findall(
        r"(\w+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)\n", files["GITHUB_ENV"].read_text(), re.S
    ):
        variables[name] = line or lines
    for entry in files["GITHUB_PATH"].read_text().splitlines():
        variables["PATH"] = f"{entry}:{variables['PATH']}"
    return variables


@pytest.mark.parametrize("spec", ["10.0", "9.0"])
def test_github_gets_the_variables_and_the_path_in_its_files(machine, awkward, spec):
    earlier = {"LD_LIBRARY_PATH": "two\nlines=1"}
    variables, expected = after_step(machine, spec, env=earlier), machine.selected(spec, env=earlier)
    assert shown(variables) == shown(expected) and variables["PATH"] == expected["PATH"]


def test_github_outside_a_runner_says_so(machine):
    assert "GITHUB_ENV is not set" in machine.run("env", "10.0", "--shell", "github", status=1).stderr


@pytest.mark.parametrize("earlier", ["/plain", "a b #c", "%!^ 中=~"])
def test_dotenv_is_read_alike_by_python_dotenv_and_by_sh(machine, earlier):
    env = {"LD_LIBRARY_PATH": earlier}
    write(machine.work / ".env", machine.run("env", "10.0", "--shell", "dotenv", env=env).stdout)
    read = "import dotenv, json; print(json.dumps(dotenv.dotenv_values('.env')))"
    by_python = json.loads(machine.spawn("/usr/bin/python3", "-c", read).stdout)
    by_sh = variables_in(machine.spawn("sh", "-ac", ". ./.env; env -0").stdout)
    assert shown(by_python) == shown(by_sh) == shown(machine.selected("10.0", env=env))


def test_dotenv_refuses_what_readers_would_disagree_on(machine, awkward):
    result = machine.run("env", "9.0", "--shell", "dotenv", status=1)
    assert "cudaenv exec" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("locked", [False, True])
def test_the_dockerfile_installs_the_pin_once_the_licence_is_accepted(machine, locked):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    mirror.cudnn(machine.folder / "empty-mirror", "8.9.6", "12")
    write(machine.work / ".cuda-version", "12.4\ncudnn=8.9\nlibrary-path=off\n")
    if locked:
        machine.run("lock")
    text = machine.run("export", "dockerfile").stdout
    assert "FROM ubuntu:22.04\n" in text and ("COPY .cuda-version .cuda-version.lock" in text) == locked

    # There is no Docker here, so the step that uses cudaenv is run by itself, in a store of its own.
    step = re.search(r"^RUN (cudaenv .*?[^\\])$", text, re.M | re.S)[1]
    image = {"CUDAENV_ROOT": machine.folder / "image"}
    folder = machine.work if locked else machine.home
    assert "consent" in machine.spawn("sh", "-c", step, env=image, cwd=folder, status=1).stderr
    machine.spawn("sh", "-c", step, env={**image, "ACCEPT_NVIDIA_LICENSE": "yes"}, cwd=folder)
    current = machine.json("current", env=image, cwd=machine.home)
    assert (current["toolkit"]["name"], current["cudnn"]["version"], current["library_path"]) == (
        "12.4.1",
        "8.9.6",
        False,
    )


def test_the_dockerfile_names_a_version_and_an_image_whose_compiler_fits(machine):
    text = machine.run("export", "dockerfile", "latest").stdout
    assert "cudaenv install 10.0.130 " in text and "FROM ubuntu:18.04" in text
    assert "FROM ubuntu:24.04" in machine.run("export", "dockerfile", "12").stdout
    for kind in ("dockerfile", "modulefile"):
        assert "no CUDA is selected" in machine.run("export", kind, status=1).stderr


def test_use_cuda_in_direnv_follows_the_pin_and_is_undone(machine, awkward):
    write(machine.home / ".config/direnv/lib/cuda.sh", machine.run("init", "direnv").stdout)
    for name, line in (("pinned", "use cuda"), ("named", "use cuda 9.0")):
        write(machine.project(name, "10.0") / ".envrc", line)
        machine.spawn(need("direnv"), "allow", name)
    script = """prompt() { eval "$(direnv export bash)"; }
        cd pinned; prompt; nvcc
        echo 9.0 > .cuda-version; touch -d tomorrow .cuda-version; prompt; nvcc
        cd ../named; prompt; nvcc
        cd ..; prompt; echo "[$CUDA_HOME] $PATH"
    """
    output = machine.script("bash", script, hook=False).stdout
    assert output == f"10.0.130\n9.0.176\n9.0.176\n[] {machine.env['PATH']}\n"


@pytest.mark.parametrize(
    "pin, output, status", [("10", "10.0.130\n", 0), ("system", "", 0), ("11.8", "11.8?\n", 1), ("$(x)", "?\n", 1)]
)
def test_current_short_prints_a_word_at_most(machine, pin, output, status):
    result = machine.run("current", "--short", cwd=machine.project("project", pin), status=status)
    assert (result.stdout, result.stderr) == (output, "")
