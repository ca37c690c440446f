"""`link` and `verify --for`, on a real Python. Its frameworks are stand-ins."""
import shutil

import pytest

from support import binaries, doubles, toolkits
from support.doubles import stages
from support.machine import snapshot, write

ASK = """import ctypes, os, subprocess, sys
ctypes.CDLL("libcudart.so.11.0")
print({line.split("/")[-1].strip() for line in open("/proc/self/maps") if "libcudart" in line}.pop())
print(subprocess.check_output("nvcc", text=True).strip(), sys.argv[1:], sys.stdin.read(), sys.prefix != sys.base_prefix)
"""
TORCH = """import os, types
__version__ = "2.4.0"
if "TORCH_FAILS" in os.environ:
    raise ImportError(os.environ["TORCH_FAILS"])
from __main__ import on_the_cpu
class Tensor(list):
    is_cuda = "TORCH_FALLS_BACK" not in os.environ
    def __getitem__(self, index): return self if isinstance(index, tuple) else list.__getitem__(self, index)
    def tolist(self): return [[value * int(os.environ.get("TORCH_SCALE", 1)) for value in row] for row in self]
    def mm(self, other): return Tensor(on_the_cpu()[0])
def tensor(rows, device): return Tensor(rows)
nn = types.SimpleNamespace(functional=types.SimpleNamespace(conv2d=lambda *_: Tensor(on_the_cpu()[1])))
"""


@pytest.fixture
def venv(machine):
    machine.spawn("/usr/bin/python3", "-m", "venv", "--without-pip", machine.home / "venv")
    return machine.home / "venv"


@pytest.fixture
def packages(venv):
    return next(venv.glob("lib/python3*/site-packages"))


def test_a_linked_python_and_its_children_follow_the_pin_of_the_working_folder(machine, venv, packages):
    for root in toolkits.register(machine, "11.2.152", "11.8.89"):
        (root / "lib64/libcudart.so.11.0").resolve().write_bytes(binaries.elf_bytes("libcudart.so.11.0"))
        machine.run("add", root)
    before = snapshot(packages)
    machine.run("link", venv)
    for version in ("11.2.152", "11.8.89"):
        folder = machine.project(version, version[:4])
        result = machine.spawn(venv / "bin/python", "-c", ASK, "", "a b", cwd=folder, input="typed")
        assert (result.stdout, result.stderr) == (f"libcudart.so.{version}\n{version} ['', 'a b'] typed True\n", "")
    machine.run("link", venv / "bin/python", "--undo")
    machine.spawn(venv / "bin/python", "-c", ASK, cwd=folder, status=1)
    assert {name for name in snapshot(packages) if "__pycache__" not in str(name)} == set(before)


def test_a_link_never_breaks_its_python(machine, venv):
    copy = shutil.copytree(
        machine.program.parent, machine.folder / "copy", ignore=shutil.ignore_patterns("unit*", "ask*")
    )
    machine.spawn(copy / "cudaenv", "link", venv)
    hello = (venv / "bin/python", "-c", "print(1)")
    result = machine.spawn(*hello, cwd=machine.project("unmet", "11.8"))
    assert result.stdout == "1\n" and result.stderr.count("11.8 is not registered") == 1
    shutil.rmtree(copy)
    shutil.rmtree(machine.store, ignore_errors=True)
    result = machine.spawn(*hello, env={"PATH": machine.bin})
    assert result.stdout == "1\n" and "cudaenv link" in result.stderr


@pytest.fixture
def torch(packages):
    write(packages / "torch/__init__.py", TORCH)
    return write(packages / "torch/version.py", "cuda = '12.4'\n")


def test_verify_for_exits_3_after_the_import_when_there_is_no_gpu(machine, venv, torch):
    found = stages(machine.json("verify", "--for", venv, status=3))
    assert (found["import"]["detail"], found["run"]["status"]) == ("torch 2.4.0", "skipped")


def test_verify_for_passes_only_a_right_result_from_the_gpu(machine, venv, torch):
    doubles.driver(machine)
    assert machine.json("verify", "--for", venv)["result"] == "verified"
    assert "is wrong" in machine.run("verify", "--for", venv, env={"TORCH_SCALE": 2}, status=1).stdout
    assert "fell back" in machine.run("verify", "--for", venv, env={"TORCH_FALLS_BACK": 1}, status=1).stdout


def test_verify_for_fails_a_build_for_the_cpu(machine, venv, torch):
    write(torch, "cuda = None\n")
    assert "CPU only" in machine.run("verify", "--for", venv, status=1).stdout


def test_verify_for_explains_a_failure_and_ends_a_hang(machine, venv, torch):
    error = "libcublas.so.9.0: cannot open shared object file: No such file or directory"
    failed = stages(machine.json("verify", "--for", venv, env={"TORCH_FAILS": error}, status=1))["import"]
    assert "cudaenv install 9.0" in failed["fix"] and error in failed["log"][-1]
    write(torch.with_name("__init__.py"), "import time; time.sleep(600)")
    assert (
        stages(machine.json("verify", "--for", venv, env={"CUDAENV_TIMEOUT": 2}, status=1))["import"]["status"]
        == "failed"
    )


def test_verify_for_does_not_blame_a_harmless_line(machine, venv, torch):
    write(torch.with_name("__init__.py"), "print('successful NUMA node read from SysFS'); raise SystemExit(1)")
    failed = stages(machine.json("verify", "--for", venv, status=1))["import"]
    assert failed["detail"] == "import torch: it failed"


def test_verify_for_keeps_jax_from_taking_the_gpu_s_memory(machine, venv, torch):
    write(torch.with_name("__init__.py"), "import os; __version__ = os.environ['XLA_PYTHON_CLIENT_PREALLOCATE']")
    report = machine.json("verify", "--for", venv, env={"XLA_PYTHON_CLIENT_PREALLOCATE": "true"}, status=3)
    assert stages(report)["import"]["detail"] == "torch false"


def test_the_pin_for_an_environment_does_not_depend_on_the_toolkits(machine, venv, packages):
    write(packages / "tensorflow/python/platform/build_info.py", "cuda_version = '11.2'\ncudnn_version = '8'\n")
    toolkits.register_cudnn(machine, "8.9.7", "11")
    for version, name in (("11.8.89", "new"), ("11.2.152", "mine")):
        machine.run("add", toolkits.nvidia(machine.folder / name, version), "--name", name)
        machine.run("local", "--for", venv)
        assert (machine.work / ".cuda-version").read_text() == "11.2\ncudnn=8\n"


def test_undoing_the_setup_unlinks_each_python_of_this_store(machine, venv, packages):
    before = snapshot(packages)
    elsewhere = {"CUDAENV_ROOT": machine.folder / "other-store"}
    machine.run("link", venv)
    machine.run("setup", "--undo", env={**elsewhere, "VIRTUAL_ENV": venv})
    machine.run("setup", "--undo", "--shell", "bash")
    assert snapshot(packages) != before
    assert "from the Python in ~/venv" in machine.run("setup", "--undo").stderr
    assert snapshot(packages) == before
