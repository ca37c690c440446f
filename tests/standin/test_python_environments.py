"""`inspect`, `verify --for`, `doctor` and `link` find the same Python, and the packages that it would itself import."""
import shutil
import sys
import venv

import pytest

from support import toolkits
from support.doctor import among, findings
from support.doubles import stages
from support.machine import write

PYTHON = "python{}.{}".format(*sys.version_info)


def torch(packages, release, cuda):
    write(packages / "torch/__init__.py", f"__version__ = {release!r}\n")
    write(packages / "torch/version.py", f"cuda = {cuda!r}\n")


@pytest.fixture(params=["linked", "copied"])
def untidy(machine, request):
    """PyTorch 2.4 is installed. An earlier and a later Python have left their packages, and TensorFlow its folders."""
    folder = machine.home / "env"
    venv.create(folder, symlinks=request.param == "linked")
    torch(folder / "lib" / PYTHON / "site-packages", "2.4.0", "12.4")
    for other in ("python3.0", "python3.99"):
        torch(folder / "lib" / other / "site-packages", "1.12.0", "10.2")
        write(folder / "lib" / other / "site-packages/nvidia/cuda_runtime/lib/libcudart.so.10.2")
    (folder / "lib" / PYTHON / "site-packages/tensorflow/__pycache__").mkdir(parents=True)
    (machine.home / "alias").symlink_to(folder)
    return folder


def frameworks_seen_by_doctor(machine, environment):
    report = machine.run("doctor", "--report", env={"VIRTUAL_ENV": environment}, status=None).stdout
    return report.split("\nframework")[1].split("\nfindings")[0].strip()


@pytest.mark.parametrize(
    "name", ["env", "alias/", "env/bin/python", f"alias/bin/{PYTHON}", f"env/lib/{PYTHON}/site-packages"]
)
def test_every_name_of_an_environment_leads_each_command_to_the_same_packages(machine, untidy, name):
    path = f"{machine.home}/{name}"
    assert machine.json("inspect", path)["built_with"] == "12.4"
    assert stages(machine.json("verify", "--for", path, status=3))["import"]["detail"] == "torch 2.4.0"
    assert frameworks_seen_by_doctor(machine, path) == "torch, for CUDA 12.4; built with 12.4"
    follows = (untidy / "bin/python", "-c", "import sys; print('_cudaenv_link' in sys.modules)")
    machine.run("link", path)
    assert machine.spawn(*follows).stdout == "True\n"
    machine.run("link", path, "--undo")
    assert machine.spawn(*follows).stdout == "False\n"


def test_an_upgraded_python_has_lost_its_packages(machine, untidy):
    shutil.rmtree(untidy / "lib" / PYTHON)
    machine.spawn(untidy / "bin/python", "-c", "import torch", status=1)
    assert machine.json("inspect", untidy)["packages"] == []
    assert "has no PyTorch" in machine.run("verify", "--for", untidy, status=1).stderr
    assert frameworks_seen_by_doctor(machine, untidy) == "none"


def test_only_the_wheels_that_python_sees_turn_the_library_path_off(machine, untidy):
    toolkits.register(machine, "12.4.131")
    active = {"VIRTUAL_ENV": untidy, "CUDAENV_VERSION": "12.4"}
    assert "LD_LIBRARY_PATH" in machine.selected(env=active)
    write(untidy / "lib" / PYTHON / "site-packages/nvidia/cuda_runtime/lib/libcudart.so.12")
    assert "LD_LIBRARY_PATH" not in machine.selected(env=active)


def test_a_link_to_a_python_leads_to_its_own_installation(machine):
    conda = machine.home / "conda"
    torch(conda / "lib/python3.11/site-packages", "2.4.0", "12.4")
    torch(machine.home / ".local/lib/python3.11/site-packages", "1.12.0", "10.2")
    link = machine.home / ".local/bin/python"
    link.parent.mkdir()
    link.symlink_to(write(conda / "bin/python3.11", executable=True))
    assert machine.json("inspect", link)["built_with"] == "12.4"
    machine.run("link", link)
    assert list(machine.home.rglob("cudaenv.pth")) == [conda / "lib/python3.11/site-packages/cudaenv.pth"]


def test_an_active_environment_with_no_python_is_no_fault(machine):
    conda = write(machine.home / "conda/conda-meta/history").parents[1]
    assert among(findings(machine, hooked=False, env={"CONDA_PREFIX": conda}), "check-failed") == []
    for command in (("link",), ("verify", "--for")):
        assert "is not a Python environment" in machine.run(*command, conda, status=1).stderr


@pytest.fixture
def of_windows(machine):
    """As WSL sees one under /mnt/c."""
    return write(machine.home / "env/Scripts/python.exe").parents[1]


def test_a_python_of_the_other_system_is_read_but_neither_run_nor_changed(machine, of_windows):
    torch(of_windows / "Lib/site-packages", "2.4.0", "12.4")
    assert machine.json("inspect", of_windows / "Scripts/python.exe")["built_with"] == "12.4"
    for command in (("link",), ("verify", "--for")):
        assert "is not a Python environment for Linux" in machine.run(*command, of_windows, status=1).stderr
    assert not list(of_windows.rglob("*cudaenv*"))


@pytest.mark.parametrize(
    "package, release, severity",
    [("tensorflow", "2.10.1", None), ("tensorflow", "2.11.0", "error"), ("jax", "0.4.30", "warning")],
)
def test_doctor_and_sync_agree_on_what_has_no_gpu_build_for_windows(machine, of_windows, package, release, severity):
    write(of_windows / f"Lib/site-packages/{package}-{release}.dist-info/METADATA")
    found = among(findings(machine, hooked=False, env={"VIRTUAL_ENV": of_windows}), "no-windows-gpu-build")
    assert [one["severity"] for one in found] == ([severity] if severity else [])
    write(machine.work / "requirements.txt", f"{package}{'[cuda12]' * (package == 'jax')}=={release}\n")
    planned = machine.run("sync", "--dry-run", "--platform", "windows-x86_64", status=None)
    assert ("no GPU build for Windows" if severity else "11.") in planned.stdout + planned.stderr
