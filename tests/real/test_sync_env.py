"""`sync --env` with the real uv and real Pythons. The index, its packages and the toolkit are stand-ins."""
import json
import os
import pty
import shlex
import shutil
import signal
import subprocess

import pytest

from support import doubles
from support.index import Index
from support.machine import snapshot, write
from support.python_packages import add_module, add_torch, commit, extension, write_files
from support.waiting import wait_until


@pytest.fixture(autouse=True)
def index(machine, real):
    (machine.bin / "uv").symlink_to(real / "uv/bin/uv")
    for python in ("3.10", "3.12"):
        (machine.bin / f"python{python}").symlink_to(real / f"python-{python}/bin/python{python}")
    with Index(machine.folder / "index") as index:
        machine.env["UV_DEFAULT_INDEX"] = index.url
        add_torch(index, "2.4.0", "12.1", "2024-07-24")
        add_torch(index, "2.5.1", "12.4", "2024-10-29")
        add_torch(index, "2.6.0", "12.4", "2025-01-29")
        add_module(index, "fern", "1.0", "2024-01-01")
        add_module(index, "fern", "2.0", "2026-06-01")
        for tool in ("setuptools", "wheel", "ninja", "numpy", "packaging", "psutil"):
            add_module(index, tool, "1.0", "2020-01-01")
        yield index


@pytest.fixture
def torch_index(machine):
    folder = machine.folder / "whl"
    folder.mkdir()
    machine.env["CUDAENV_TORCH_INDEX"] = folder

    def add(version, cuda):
        with Index(folder / version.split("+")[1]) as build:
            add_torch(build, version, cuda)
        return build

    return add


def needs(machine, text):
    write(machine.work / "requirements.txt", text)


def ask(machine, expression, folder=".venv"):
    code = f"import json, importlib; module = importlib.import_module; print(json.dumps({expression}))"
    return json.loads(machine.spawn(machine.work / folder / "bin/python", "-B", "-c", code).stdout)


def version(machine, name, **where):
    return ask(machine, f"module({name!r}).__version__", **where)


def steps_run(result):
    return [line.split("] ", 1)[1] for line in result.stderr.splitlines() if line.startswith("[")]


def steps_of_sync(machine):
    return steps_run(machine.run("sync", "--env", "--verbose"))


def test_one_command_gives_the_framework_and_the_packages_of_the_projects_day(machine, index):
    needs(machine, "torch==2.4.0\nfern\n")
    commit(machine, "2024-09-10")
    result = machine.run("sync", "--env")
    assert (version(machine, "torch"), version(machine, "fern")) == ("2.4.0", "1.0")
    assert "Ready: torch 2.4.0 was imported. Nothing ran on a GPU" in result.stderr
    assert len((result.stdout + result.stderr).splitlines()) <= 8
    assert machine.spawn("git", "status", "--porcelain").stdout == "?? .cuda-version\n"
    index.requests.clear()
    again = machine.run("sync", "--env", "--json", "--verbose")
    assert steps_run(again) == [] and index.requests == []
    assert json.loads(again.stdout)["environment"]["path"] == str(machine.work / ".venv")
    machine.run("sync", "--env", "--as-of", "now")
    assert version(machine, "fern") == "2.0"


def test_the_printed_steps_work_when_pasted_and_are_those_that_are_run(machine, shell):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\nfern\n./ops\n")
    write_files(machine.work / "ops", extension("ops"))
    printed = machine.run("sync", "--no-env")
    commands = [line.strip() for line in printed.stderr.split("Next")[1].splitlines()[1:]]
    assert commands == [step["command"] for step in machine.json("match")["steps"]]
    assert not (machine.work / ".venv").exists()
    machine.script(shell, " && ".join(commands), hook=False)
    assert ask(machine, "module('ops').built['torch']") == "2.5.1"
    (machine.work / ".venv").rename(machine.folder / "pasted")
    machine.run("sync", "--env")
    (log,) = machine.store.glob("cache/sync/*/sync.log")
    assert [line[2:] for line in log.read_text().splitlines() if line.startswith("$ ")] == commands


def test_with_no_terminal_nothing_of_the_project_runs(machine):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\n")
    write(machine.work / "setup.py", "open('ran', 'w')\n")
    for words in (["sync"], ["sync", "--env", "--dry-run"], ["match"]):
        machine.run(*words)
    assert sorted(path.name for path in machine.work.iterdir()) == [".cuda-version", "requirements.txt", "setup.py"]


@pytest.mark.parametrize("answer, status", [("y", 0), ("n", 1)])
def test_a_terminal_is_asked_once(machine, answer, status):
    needs(machine, "torch==2.4.0\n")
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    streams = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": theirs}
    result = subprocess.run([machine.program, "sync"], env=machine.environment(), cwd=machine.work, **streams)
    screen = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert result.returncode == status and screen.count("[y/N]") == 1 and "set-up code" in screen
    assert [(machine.work / name).exists() for name in (".venv", ".cuda-version")] == [answer == "y"] * 2


def test_ready_needs_a_right_result_from_the_gpu(machine):
    doubles.driver(machine)
    needs(machine, "torch==2.4.0\n")
    assert "Ready: torch 2.4.0 multiplied and convolved" in machine.run("sync", "--env").stderr
    wrong = machine.run("sync", "--env", env={"STAND_IN_ERROR": 1}, status=1)
    assert "Ready" not in wrong.stderr and "is wrong" in wrong.stdout


def test_ready_needs_the_main_programs_imports(machine, index):
    add_module(index, "tqdm", "4.0", "2020-01-01")
    needs(machine, "torch==2.4.0\nfern\n")
    write(machine.work / "train.py", "import torch, tqdm\nfrom fern import gone\nopen('trained', 'w')\n")
    result = machine.run("sync", "--env", status=1)
    assert "train.py, line 2" in result.stdout and "Ready" not in result.stderr
    assert version(machine, "tqdm") == "4.0"
    write(machine.work / "train.py", "import torch, tqdm, fern\nopen('trained', 'w')\n")
    assert machine.json("sync", "--env")["ready"] and not (machine.work / "trained").exists()


def test_a_library_is_imported_and_its_optional_packages_must_work_only_where_they_are_installed(machine, index):
    needs(machine, "torch==2.4.0\nfern\n")
    write_files(machine.work, {"lib/__init__.py": "", "lib/model.py": "import torch\nimport absent_extra\n"})
    assert machine.json("sync", "--env")["ready"]
    write(machine.work / "lib/wrappers.py", "from fern import gone\n")
    assert "lib/wrappers.py, line 1" in machine.run("sync", "--env", status=1).stdout


def test_an_import_gets_a_package_only_if_that_is_known_or_the_readme_lists_it(machine, index):
    add_module(index, "stranger", "1.0", "2020-01-01")
    readme = "Uses stranger things.\n## Requirements\n* PyTorch 2.4\n* Others: fern, time\n"
    write_files(machine.work, {"README.md": readme, "train.py": "import time, torch, fern\nimport stranger\n"})
    needs(machine, "torch==2.4.0\n")
    assert "No module named 'stranger'" in machine.run("sync", "--env", status=1).stdout
    assert version(machine, "fern") == "1.0" and not any("stranger" in path for path in index.paths())


def test_a_release_whose_metadata_uv_refuses_is_not_passed_over(machine, index):
    add_module(index, "pandas", "0.11.0", "2013-04-22")
    add_module(index, "pandas", "0.24.2", "2019-03-14", "pytz (>=2011k)")
    add_module(index, "numpy", "1.16", "2019-01-13")
    for name in ("pytz", "python-dateutil"):
        add_module(index, name, "2019.1", "2019-01-01")
    needs(machine, "torch==2.4.0\npandas<0.25\n")
    machine.run("sync", "--env")
    assert version(machine, "pandas") == "0.24.2"


def test_a_release_candidate_becomes_its_release(machine):
    needs(machine, "torch==2.4.0rc1\nfern\n")
    machine.run("sync", "--env")
    assert version(machine, "torch") == "2.4.0"


def test_no_later_step_replaces_the_chosen_build(machine, index, torch_index):
    torch_index("2.4.0+cu118", "11.8")
    needs(machine, "--extra-index-url https://download.pytorch.org/whl/cu118\ntorch==2.4.0+cu118\n")
    add_module(index, "greedy", "1.0", "2024-01-01", "torch")
    add_module(index, "greedy", "2.0", "2024-02-01", "torch>=2.5")
    write(machine.work / "README.md", "## Install\n```\npip install -r requirements.txt\npip install -U greedy\n```\n")
    assert "pytorch.org" not in json.dumps(machine.json("match")["steps"])
    machine.run("sync", "--env", "--as-of", "now")
    assert (version(machine, "torch"), version(machine, "greedy")) == ("2.4.0+cu118", "1.0")


def test_an_extension_is_never_taken_from_a_build_for_another_pytorch_or_cuda(machine, index):
    index.add_source("flash-attn", "2.6.3", extension("flash_attn", version="2.6.3"), "2024-07-25")
    doubles.driver(machine)
    for torch, cuda in (("2.5.1", "12.4.131"), ("2.4.0", "12.1.105")):
        doubles.toolkit(machine, cuda)
        needs(machine, f"torch=={torch}\nflash-attn\n")
        machine.run("sync", "--env", "--update")
        built = ask(machine, "module('flash_attn').built")
        assert (built["torch"], built["TORCH_CUDA_ARCH_LIST"]) == (torch, "8.6") and int(built["MAX_JOBS"]) >= 1
        assert built["CUDA_HOME"] == machine.selected()["CUDA_HOME"]
    machine.run("cache", "clean")
    assert not list(machine.store.glob("cache/sync/build-*")) and ask(machine, "module('flash_attn').built") == built


def test_the_pin_decides_the_build_though_this_shell_has_chosen_another(machine):
    doubles.toolkit(machine)
    doubles.toolkit(machine, "12.1.105")
    needs(machine, "torch==2.5.1\n./ops\n")
    write_files(machine.work / "ops", extension("ops"))
    machine.script("bash", "cudaenv use 12.1; cudaenv sync --env")
    assert ask(machine, "module('ops').built['CUDA_HOME']") == machine.selected()["CUDA_HOME"]


def test_a_failed_step_is_explained_and_the_same_command_goes_on(machine):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\n./ops\n")
    write_files(machine.work / "ops", extension("ops"))
    said = "nvcc fatal   : Unsupported gpu architecture 'compute_120' https://me:hunter2@example.org/"
    failed = machine.run("sync", "--env", env={"STAND_IN_FAILS": said}, status=1).stderr
    assert "Build ops" in failed and "likely cause" in failed and "Ready" not in failed
    (log,) = machine.store.glob("cache/sync/*/sync.log")
    assert "compute_120" in log.read_text() and "hunter2" not in log.read_text() + failed
    assert steps_of_sync(machine)[0] == "Build ops"
    assert steps_of_sync(machine) == []
    write(machine.work / "ops/kernel.cu", "__global__ void other() {}\n")
    assert steps_of_sync(machine)[0] == "Build ops"


def test_after_ctrl_c_the_same_command_goes_on_and_a_second_sync_meanwhile_is_refused(machine):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\n./ops\n")
    write_files(machine.work / "ops", extension("ops"))
    sign = machine.folder / "building"
    environment = machine.environment({"STAND_IN_STALLS": sign})
    process = subprocess.Popen([machine.program, "sync", "--env"], env=environment, cwd=machine.work)
    try:
        wait_until(sign.exists)
        assert "another `cudaenv sync`" in machine.run("sync", "--env", status=1).stderr
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    finally:
        process.kill()
    assert steps_of_sync(machine)[0] == "Build ops"


def test_an_environment_that_cudaenv_did_not_make_changes_only_when_it_is_named(machine):
    needs(machine, "torch==2.4.0\nfern\n")
    machine.spawn("uv", "venv", "--python", "3.10")
    before = snapshot(machine.work)
    assert "--for .venv" in machine.run("sync", "--env", status=1).stderr
    assert snapshot(machine.work) == before
    machine.run("sync", "--env", "--for", ".venv")
    assert version(machine, "torch") == "2.4.0"
    machine.run("sync", "--env", status=1)


def test_its_own_environment_is_not_deleted_once_the_user_has_added_to_it(machine):
    needs(machine, "torch==2.4.0\n")
    machine.run("sync", "--env", "--with", "python=3.10")
    machine.run("sync", "--env", "--with", "python=3.12")
    assert ask(machine, "module('sys').version_info[1]") == 12
    machine.spawn("uv", "pip", "install", "fern")
    assert steps_of_sync(machine) == []
    assert "in the way" in machine.run("sync", "--env", "--with", "python=3.10", status=1).stderr
    assert version(machine, "fern") == "2.0"


@pytest.mark.parametrize("name", ["notes.txt", "bin/activate"])
def test_a_file_of_the_users_in_its_own_environment_is_not_deleted(machine, name):
    needs(machine, "torch==2.4.0\n")
    machine.run("sync", "--env", "--with", "python=3.12")
    write(machine.work / ".venv" / name, "mine")
    needs(machine, "torch==2.5.1\n")
    machine.run("sync", "--env")
    assert (machine.work / ".venv" / name).read_text() == "mine" and version(machine, "torch") == "2.5.1"


def test_an_open_framework_stays_as_it_is_until_update(machine):
    needs(machine, "torch<2.7\n")
    machine.run("sync", "--env")
    needs(machine, "torch\n")
    machine.run("sync", "--env")
    assert version(machine, "torch") == "2.6.0" and steps_of_sync(machine) == []
    assert machine.json("sync", "--update", "--no-env")["choice"]["packages"]["torch"] != "2.6.0"


def test_an_environment_that_was_moved_is_named_and_one_with_no_python_is_made_again(machine):
    needs(machine, "torch==2.4.0\n")
    machine.run("sync", "--env")
    (machine.work / ".venv/bin/python").unlink()
    assert steps_of_sync(machine)[0].startswith("Remake")
    moved = machine.work.rename(machine.home / "moved")
    assert "cannot be moved" in machine.run("sync", "--env", cwd=moved, status=1).stderr


def test_after_a_kill_while_the_environment_is_made_the_same_command_goes_on(machine, real):
    needs(machine, "torch==2.4.0\n")
    uv = shlex.quote(str(real / "uv/bin/uv"))
    (machine.bin / "uv").unlink()
    script = f'#!/bin/sh\n{uv} "$@" || exit\n[ "$1" != "$DIES_IN" ] || kill -9 $PPID\n'
    write(machine.bin / "uv", script, executable=True)
    machine.run("sync", "--env", env={"DIES_IN": "venv"}, status=-9)
    machine.run("sync", "--env")


def test_the_options_of_a_readmes_pip_line_count(machine, index):
    add_module(index, "greedy", "1.0", "2024-01-01", "fern>=2")
    index.add_source("rare-ops", "1.0", extension("rare_ops"), "2024-01-01")
    lines = ["-r requirements.txt -c c.txt", "--no-deps greedy"]
    commands = [f"pip install {line}" for line in lines] + ["WITH_X=1 pip install rare-ops --no-build-isolation"]
    write_files(machine.work, {"README.md": "\n".join(["## Install", "```", *commands, "```"]), "c.txt": "fern==1.0"})
    needs(machine, "torch==2.4.0\nfern\n")
    machine.run("sync", "--env", "--as-of", "now")
    assert (version(machine, "fern"), ask(machine, "module('rare_ops').built['WITH_X']")) == ("1.0", "1")
    write(machine.work / "c.txt", "fern==2.0")
    machine.run("sync", "--env", "--as-of", "now")
    assert version(machine, "fern") == "2.0"


def test_a_wheel_that_is_named_by_its_file_is_not_taken_from_the_index(machine, index):
    wheel = machine.work / "fern-1.0-py3-none-any.whl"
    (index.folder / "fern" / wheel.name).rename(wheel)
    needs(machine, f"torch==2.4.0\nfern @ {wheel.as_uri()}\n")
    machine.run("sync", "--env", "--as-of", "now")
    assert version(machine, "fern") == "1.0"


def test_the_extension_of_a_lock_is_built_again(machine):
    doubles.toolkit(machine)
    files = extension("ops")
    files["pyproject.toml"] += '[project]\nname = "ops"\nversion = "1.0"\n'
    write_files(machine.work / "ops", files)
    project = '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.10"\n'
    settings = '[tool.uv]\nno-build-isolation-package = ["ops"]\nsources = { ops = { path = "ops" } }\n'
    write(machine.work / "pyproject.toml", f'{project}dependencies = ["torch==2.5.1", "ops"]\n{settings}')
    machine.spawn("uv", "lock")
    for gpu in ("8.6", "9.0"):
        machine.run("sync", "--env", "--gpu", gpu)
        assert ask(machine, "module('ops').built['TORCH_CUDA_ARCH_LIST']") == gpu


def test_ready_needs_what_was_built_to_load(machine):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\n-e ./ops\n")
    write_files(machine.work, {"train.py": "import torch\nfrom ops import gone\n"})
    write_files(machine.work / "ops", extension("ops"))
    assert "train.py, line 2" in machine.run("sync", "--env", "--with", "python=3.12", status=1).stdout
    write(machine.work / "train.py", "import torch, ops\n")
    machine.run("sync", "--env")
    library = "ops/_C.cpython-312-x86_64-linux-gnu.so"
    machine.spawn("gcc", "-shared", "-fPIC", "-xc", "-", "-o", library, input="int gone(); int f() { return gone(); }")
    assert "undefined symbol" in machine.run("sync", "--env", status=1).stdout


def test_the_steps_for_a_clone_keep_its_folder_and_get_the_environments_pip(machine, index):
    add_module(index, "pip", "1.0", "2020-01-01")
    needs(machine, "torch==2.4.0\n")
    commands = "pip install -r requirements.txt\ngit clone https://example.org/apex.git\ncd apex\npip install -e ."
    write(machine.work / "README.md", f"## Install\n```\n{commands}\ncd ..\ngit apply fix.patch\n```\n")
    said = machine.run("sync", "--env").stderr.splitlines()
    assert said[-2:] == ["  cudaenv exec --in apex -- pip install -e .", "  git apply fix.patch"]
    assert version(machine, "pip") == "1.0"


def test_pips_further_sources_count_though_they_have_no_dates(machine):
    with Index(machine.folder / "more") as more:
        add_module(more, "ivy", "1.0", None)
        needs(machine, "torch==2.4.0\nivy\n")
        for setting in ({"PIP_EXTRA_INDEX_URL": more.url}, {"PIP_FIND_LINKS": f"{more.url}/ivy/"}):
            machine.run("sync", "--env", env=setting)
            assert version(machine, "ivy") == "1.0"
            shutil.rmtree(machine.work / ".venv")


def test_the_way_out_works_as_printed_and_edits_no_file(machine, index, torch_index):
    torch_index("2.7.1+cu128", "12.8")
    doubles.driver(machine, gpus="120", ceiling="12.8", version="570.86.10")
    doubles.toolkit(machine, "12.8.93")
    add_module(index, "nvidia-cublas-cu12", "12.1.3.1", "2023-04-19")
    needs(machine, "torch==2.4.0\nnvidia-cublas-cu12==12.1.3.1\nfern==1.0\n./ops\n")
    write_files(machine.work / "ops", extension("ops", "torch==2.4.0"))
    write(machine.work / ".cuda-version", "# ours\n12.1\n")
    before = snapshot(machine.work)
    refusal = machine.run("sync", "--env", status=1).stderr
    assert snapshot(machine.work) == before and "may need changes" in refusal
    assert machine.json("match")["instead"]["choice"]["packages"] == {"torch": "2.7.1+cu128"}
    machine.script("bash", "cudaenv sync" + refusal.split("cudaenv sync")[1].splitlines()[0], hook=False)
    assert ask(machine, "module('ops').built['torch']") == "2.7.1+cu128"
    assert snapshot(machine.work)["requirements.txt"] == before["requirements.txt"]
    assert (machine.work / ".cuda-version").read_text().startswith("# ours\n12.8\n")


def test_the_mirror_of_pip_is_used_and_its_password_is_not_shown(machine, index):
    machine.env.pop("UV_DEFAULT_INDEX")
    write(machine.home / ".pip/pip.conf", f"[global]\nindex-url = {index.url.replace('//', '//me:hunter2@')}\n")
    # Should the mirror not be passed on, this keeps uv from asking PyPI.
    write(machine.home / ".config/uv/uv.toml", f'index-url = "{index.url}/nothing"\n')
    needs(machine, "torch==2.4.0\n")
    printed = machine.run("sync", "--no-env").stderr
    assert "hunter2" not in printed
    machine.script("bash", "set -e\n" + "\n".join(printed.split("Next")[1].splitlines()[1:]), hook=False)
    assert version(machine, "torch") == "2.4.0"


def test_an_index_with_no_dates_gets_the_known_limits_and_that_is_said(machine, index):
    add_torch(index, "2.1.2", "12.1")
    add_module(index, "numpy", "2.0", None)
    index.days.clear()
    needs(machine, "torch==2.1.2\nnumpy\n")
    assert "has no dates" in machine.run("sync", "--env").stdout
    assert version(machine, "numpy") == "1.0"


def test_a_pin_that_is_later_than_the_framework_moves_the_day_and_picks_the_python(machine, index):
    add_module(index, "late", "3.0", "2026-03-05", pythons=["312"])
    needs(machine, "torch==2.4.0\nlate==3.0\nfern\n")
    assert machine.json("sync", "--env")["choice"]["python"] == "3.12"
    assert (version(machine, "late"), version(machine, "fern")) == ("3.0", "1.0")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_freeze_from_conda_installs(machine, encoding):
    lines = ["torch==2.4.0", "fern @ file:///croot/fern_167/work", "mkl-fft==1.3.1", "wheel=1.0=py_0"]
    needs(machine, "\r\n".join(lines).encode(encoding))
    machine.run("sync", "--env")
    assert (version(machine, "fern"), version(machine, "wheel")) == ("1.0", "1.0")


def test_a_line_that_cudaenv_does_not_know_is_left_to_the_user(machine, index):
    needs(machine, "torch==2.4.0\n")
    add_module(index, "pip", "1.0", "2020-01-01")
    write(machine.work / "setup_more.sh", "touch ran\n./configure\n")
    write(machine.work / "README.md", "## Install\n```\npip install -r requirements.txt\nbash setup_more.sh\n```\n")
    said = machine.run("sync", "--env").stderr
    assert "Ready" not in said and "README.md, line 4" in said and said.endswith("bash setup_more.sh\n")
    assert not (machine.work / "ran").exists()


def test_a_package_of_the_system_is_only_mentioned_once_all_works(machine):
    needs(machine, "torch==2.4.0\n")
    commands = "sudo apt install ffmpeg\npip install -r requirements.txt"
    write(machine.work / "README.md", f"## Install\n```\n{commands}\n```\n")
    said = machine.run("sync", "--env").stderr
    assert "Ready: " in said and "README.md, line 3 also asks for `sudo apt install ffmpeg`" in said


def test_a_uv_project_goes_through_its_lock(machine):
    project = '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.10"\n'
    write(machine.work / "pyproject.toml", project + 'dependencies = ["torch==2.4.0", "fern"]\n')
    machine.spawn("uv", "lock", "--resolution", "lowest")
    lock = (machine.work / "uv.lock").read_text()
    assert "Install uv.lock" in steps_of_sync(machine)
    assert version(machine, "fern") == "1.0" and (machine.work / "uv.lock").read_text() == lock


def test_uv_is_fetched_through_pip_and_with_no_way_one_line_says_what_to_install(machine, index, real):
    (machine.bin / "uv").unlink()
    needs(machine, "torch==2.4.0\n")
    bare = {"PATH": machine.bin}
    assert "install uv" in machine.run("sync", "--env", env=bare, status=1).stderr
    assert [path.name for path in machine.work.iterdir()] == ["requirements.txt"]
    script = f"#!/bin/sh\nexec {shlex.quote(str(real / 'uv/bin/uv'))} \"$@\"\n"
    index.add("uv", "1.0", files={"uv-1.0.data/scripts/uv": script})
    (machine.bin / "pip3").symlink_to(real / "python-3.12/bin/pip3")
    machine.run("sync", "--env", env={**bare, "PIP_INDEX_URL": index.url})
    assert version(machine, "torch") == "2.4.0"
