"""How `match` chooses with --with, --for, --as-of, the active environment and the main program."""
import shlex

import pytest

from support import toolkits
from support.machine import write

AMPERE = ("--gpu", "8.6", "--driver", "550.54")


def fill(machine, files):
    for name, text in files.items():
        write(machine.work / name, text)


def choice(machine, *words, **options):
    return machine.json("match", *words, **options)["choice"]


def environment_with_torch(machine, version="2.7.1+cu126", cuda="12.6"):
    prefix = machine.home / "venv"
    write(prefix / "pyvenv.cfg", "version = 3.11.9\n")
    write(prefix / "bin/python", "")
    packages = prefix / "lib/python3.11/site-packages"
    write(packages / f"torch-{version}.dist-info/METADATA", "")
    write(packages / "torch/version.py", f"__version__ = '{version}'\ncuda = '{cuda}'\n")
    return prefix


def test_the_users_framework_overrules_all_that_goes_with_the_old_one(machine):
    lines = ["python=3.7", "pytorch=1.4.0", "torchvision=0.5.0", "cudatoolkit=10.1"]
    fill(machine, {"environment.yml": "dependencies:\n" + "".join(f"- {line}\n" for line in lines)})
    report = machine.json("match", "--with", "torch==2.7")
    assert '"torch==2.7.1+cu126" "torchvision==0.22.1+cu126"' in report["choice"]["pip"]
    assert report["choice"]["python"] == "3.9"
    assert sorted(each["text"] for each in report["evidence"] if each["lost_to"] == "--with torch=2.7") == sorted(lines)


@pytest.mark.parametrize("flags", [(), ("--build",)])
def test_pypis_build_takes_the_place_of_one_that_only_a_readme_names(machine, flags):
    command = "pip install torch==2.7.1 --index-url https://download.pytorch.org/whl/cu128"
    fill(machine, {"README.md": f"```\n{command}\n```\n"})
    assert choice(machine, "--gpu", "8.6", *flags)["packages"] == {"torch": "2.7.1"}
    assert choice(machine, "--gpu", "12.0", *flags)["packages"] == {"torch": "2.7.1+cu128"}


def test_with_can_be_given_for_several_things(machine):
    fill(machine, {"pyproject.toml": "[project]\nrequires-python = '<3.10'\ndependencies = ['torch==1.8.0']\n"})
    chosen = choice(machine, "--with", "torch=2.6.0", "--with", "cuda=11.8", "--with", "python=3.12")
    assert (chosen["cuda"], chosen["python"]) == ("11.8", "3.12") and "2.6.0+cu118" in chosen["pip"]


def test_a_python_that_the_pinned_framework_lacks_is_refused(machine):
    fill(machine, {"requirements.txt": "torch==1.8.0\n"})
    said = machine.run("match", "--with", "python=3.12", status=1).stderr
    assert "--with python=3.12" in said and "PyTorch 1.8.0 needs Python" in said


@pytest.mark.parametrize(
    "words",
    [
        *(["--with", word] for word in ("torch", "torch=new", "torch>=2", "python=3", "numpy=1.26", "torch=2.4.0+cpu")),
        ["--with", "nvidia-tensorflow=2"],
        ["--with", "torch=2.4", "--with", "torch=2.5"],
        *(["--as-of", day] for day in ("2023", "2023-02-30", "yesterday", "")),
    ],
)
def test_a_mistyped_word_is_a_usage_error(machine, words):
    assert words[0] in machine.run("match", "torch", *words, status=2).stderr


@pytest.mark.parametrize("typed", [(), ("--with", "torch=1.4")])
def test_the_way_out_is_one_command_whose_flags_work(machine, typed):
    fill(machine, {"requirements.txt": "torch==1.2.0\ntorchvision==0.4.0\n"})
    (problem,) = machine.json("match", *AMPERE, *typed)["problems"]
    assert "the code may need changes" in problem["cause"] and problem["fix"].startswith("cudaenv sync ")
    chosen = choice(machine, *shlex.split(problem["fix"])[2:])
    assert chosen["packages"] == {"torch": "1.7.1+cu110", "torchvision": "0.8.2+cu110"}


def test_the_way_out_of_a_project_with_no_framework_is_a_cuda(machine):
    fill(machine, {"CMakeLists.txt": "project(x CUDA)\nfind_package(CUDAToolkit 12.4 EXACT)\n"})
    assert "--with cuda=11.4" in machine.run("match", "--gpu", "8.6", "--driver", "470.82").stderr


def test_as_of_dates_an_open_framework(machine):
    fill(machine, {"requirements.txt": "torch\n"})
    report = machine.json("match", "--as-of", "2023-06-01")
    assert "torch==2.0.1" in report["choice"]["pip"] and "as of 2023-06-01" in " ".join(report["guesses"])
    assert "nearest after 2019-01-01" in " ".join(machine.json("match", "--as-of", "2019-01-01", *AMPERE)["guesses"])
    assert choice(machine, "--as-of", "now") == choice(machine)


def test_the_active_environment_settles_only_what_is_left_open(machine):
    active = {"VIRTUAL_ENV": environment_with_torch(machine)}
    fill(machine, {"requirements.txt": "torch>=2.1\n", "k.cu": ""})
    report = machine.json("match", env=active)
    assert report["choice"]["cuda"] == "12.6" and "torch==2.7.1+cu126" in report["choice"]["pip"]
    assert "active environment" in " ".join(report["notes"])
    assert choice(machine, "--gpu", "12.0", env=active) == choice(machine, "--gpu", "12.0")
    for line in ("torch<2.9", "torch>=2.8"):
        fill(machine, {"requirements.txt": line})
        assert machine.json("match", env=active) == machine.json("match")


def test_in_an_empty_folder_the_active_environment_is_the_project(machine):
    chosen = choice(machine, env={"VIRTUAL_ENV": environment_with_torch(machine)})
    assert (chosen["cuda"], chosen["python"], chosen["pip"]) == ("12.6", "3.11", None)


def test_the_environment_of_for_outranks_a_readme_and_conflicts_with_a_pin(machine):
    prefix = environment_with_torch(machine, "2.4.0+cu118", "11.8")
    fill(machine, {"README.md": "```\nconda create -n a python=3.8\npip install torch==1.13.1\n```\n"})
    chosen = choice(machine, "--for", prefix)
    assert (chosen["cuda"], chosen["python"]) == ("11.8", "3.11")
    fill(machine, {"requirements.txt": "torch==1.13.1\n"})
    said = machine.run("match", "--for", prefix, status=1).stderr
    assert "PyTorch 2.4.0" in said and "torch==1.13.1" in said and "--for" in said
    assert choice(machine, "--for", prefix, "--with", "torch=2.4")["cuda"] == "11.8"
    assert "not a Python environment" in machine.run("match", "--for", ".", status=1).stderr


def test_an_environments_build_that_the_tables_lack_is_taken_as_it_is(machine):
    fill(machine, {"requirements.txt": "torch\n", "k.cu": ""})
    assert choice(machine, "--for", environment_with_torch(machine, "2.5.1", "12.0"))["cuda"] == "12.0"


def test_a_framework_that_is_only_imported_is_used_as_a_guess(machine):
    fill(machine, {"train.py": "import os\nfrom tensorflow.contrib import crf\n"})
    report = machine.json("match")
    assert "tensorflow-gpu==1.15" in report["choice"]["pip"] and "train.py, line 2" in " ".join(report["guesses"])


def test_a_helper_scripts_framework_does_not_steer_a_native_project(machine):
    cmake = "project(x CUDA)\nadd_executable(x k.cu)\n"
    fill(machine, {"CMakeLists.txt": cmake, "k.cu": "", "README.md": "To convert weights: `pip install torch==1.4.0`"})
    chosen = choice(machine, *AMPERE)
    assert (chosen["cuda"], chosen["python"], chosen["pip"]) == ("12.4", None, None)


def test_what_an_optional_step_builds_needs_no_toolkit(machine):
    steps = "```\npip install torch==2.4.0\n```\n{} speed it up:\n```\npip install mamba-ssm\n```\n"
    fill(machine, {"README.md": steps.format("Optionally,")})
    assert not choice(machine)["compiles"]
    fill(machine, {"README.md": steps.format("Then")})
    assert choice(machine)["compiles"]


def test_a_command_under_a_floor_gives_way_to_the_nearest_release(machine):
    command = "```\nconda install pytorch=1.5.1 torchvision=0.6.1 cudatoolkit=9.2 -c pytorch\n```\n"
    fill(machine, {"README.md": "It needs PyTorch>=1.5.1. For example:\n" + command, "k.cu": "", "train.py": ""})
    report = machine.json("match", *AMPERE)
    assert '"torch==1.8.1+cu111" "torchvision==0.9.1+cu111"' in report["choice"]["pip"]
    assert "only an example" in " ".join(report["guesses"])
    assert choice(machine, "--gpu", "7.0")["cuda"] == "9.2"


def test_pypis_build_stands_in_for_a_readmes_only_where_nothing_is_compiled(machine):
    fill(machine, {"README.md": "pip install torch==2.1.0 --index-url https://download.pytorch.org/whl/cu118\n"})
    flags = [AMPERE, (*AMPERE, "--build"), ("--gpu", "8.6", "--driver", "470.82"), ()]
    assert [choice(machine, *words)["cuda"] for words in flags] == ["12.1", "11.8", "11.8", "11.8"]


def test_where_any_cuda_will_do_one_is_guessed(machine):
    fill(machine, {"k.cu": ""})
    report = machine.json("match")
    assert report["choice"]["cuda"] == "12.9" and "any is taken to do" in " ".join(report["guesses"])
    assert [choice(machine, *words)["cuda"] for words in (AMPERE, ("--gpu", "3.5"))] == ["12.4", "11.8"]
    toolkits.register(machine, "10.1.243", "11.2.152")
    assert [choice(machine, "--gpu", gpu)["cuda"] for gpu in ("8.6", "3.0")] == ["11.2", "10.1"]


def test_a_readmes_cuda_gives_way_to_the_gpu_in_a_native_project(machine):
    fill(machine, {"README.md": "Built with CUDA 10.1.\n", "k.cu": ""})
    assert [choice(machine, "--gpu", gpu)["cuda"] for gpu in ("7.5", "8.6")] == ["10.1", "11.8"]


def test_a_framework_for_the_tests_does_not_take_the_place_of_the_programs(machine):
    project = "[project]\nauthors = [{name = 'A'}]\nname = 'fern'\ndependencies = ['jax>=0.5']\n"
    rest = "optional-dependencies.dev = ['torch']\n[build-system]\nbuild-backend = 'hatchling.build'\n"
    code = "import jax\ndef convert():\n    import torch\n"
    readme = "## Install\n```\npip install fern\n```\n"
    fill(machine, {"pyproject.toml": project + rest, "fern/__init__.py": code, "README.md": readme})
    report = machine.json("match")
    assert list(report["choice"]["packages"]) == ["jax"]
    assert not any(" fern " in step["command"] for step in report["steps"])


def test_a_build_that_the_readme_tells_to_leave_cuda_out_needs_no_toolkit(machine):
    readme = "## Install\n```\npip install torch==2.4.0\npython setup.py develop --no_cuda_ext\n```\n"
    fill(machine, {"README.md": readme, "setup.py": "CUDAExtension('k', ['k.cu'])\n", "k.cu": ""})
    report = machine.json("match")
    assert not report["choice"]["compiles"] and not any(" -e ." in step["command"] for step in report["steps"])
    last = report["steps"][-1]
    assert (last["command"], last["by"]) == ("python setup.py develop --no_cuda_ext", "you")
