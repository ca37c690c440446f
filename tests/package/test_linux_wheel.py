"""The Linux wheel, through the real pip and uv."""
import os
import shutil

import pytest

from support import toolkits
from support.machine import Machine, snapshot, unavailable, write

SYSTEM_PYTHON = "/usr/bin/python3"
SHOW_CUDA = "import os; print(os.environ['CUDA_HOME'])"


@pytest.fixture
def wheel(packages):
    return packages("manylinux*.whl")


@pytest.fixture
def user(scratch):
    """A machine with no cudaenv on PATH, and no index."""
    machine = Machine(scratch / "it's 我的 pc")
    machine.env.update(PATH=machine.env["PATH"].split(":")[-1], PIP_NO_INDEX=1, PIP_DISABLE_PIP_VERSION_CHECK=1)
    return machine


def part(real, name):
    if not (real / f".{name}.done").exists():
        unavailable(f"{name} has not been fetched; run scripts/test --packages")
    return real / name


def conda_environment(user, real, pip):
    return shutil.copytree(part(real, pip), user.home / "conda", symlinks=True)


def with_pip(user, wheel, python, *flags):
    user.spawn(python, "-m", "pip", "install", *flags, wheel)
    return (python, "-m", "pip", "uninstall", "-y", "cudaenv")


# Each of these installs the wheel. It returns the folder that has the program, and the command that removes it.
def pip_in_venv(user, wheel, real):
    user.spawn(SYSTEM_PYTHON, "-m", "venv", user.home / "venv")
    return user.home / "venv/bin", with_pip(user, wheel, user.home / "venv/bin/python")


def old_pip_in_conda(user, wheel, real):
    prefix = conda_environment(user, real, "pip-19.3.1")
    return prefix / "bin", with_pip(user, wheel, prefix / "bin/python")


def pip_for_user(user, wheel, real):
    python = conda_environment(user, real, "pip-19.3.1") / "bin/python"
    return user.home / ".local/bin", with_pip(user, wheel, python, "--user")


def uv_tool(user, wheel, real):
    uv = part(real, "uv") / "bin/uv"
    user.spawn(uv, "tool", "install", "--no-index", "--python", SYSTEM_PYTHON, wheel)
    return user.home / ".local/bin", (uv, "tool", "uninstall", "cudaenv")


def in_new_shell(user, text, **options):
    return user.spawn("bash", "-ic", text, **options).stdout.splitlines()


def set_up(user, folder):
    """Returns a project that pins CUDA 10.0, and a Python that is linked."""
    user.program = folder / "cudaenv"
    user.run("setup", "--shell", "bash")
    toolkits.register(user, "9.0.176", "10.0.130")
    user.project("nine", "9.0")
    user.spawn(SYSTEM_PYTHON, "-m", "venv", "--without-pip", user.work / "linked")
    in_new_shell(user, "cudaenv link linked")
    return user.project("ten", "10.0"), user.work / "linked/bin/python"


@pytest.mark.parametrize("install", [pip_in_venv, old_pip_in_conda, pip_for_user, uv_tool])
def test_it_installs_switches_links_and_leaves_again(user, wheel, real, install):
    start_up = write(user.home / ".bashrc", "# mine\n")
    folder, uninstall = install(user, wheel, real)
    ten, python = set_up(user, folder)
    assert in_new_shell(user, "cudaenv --version") == [f"cudaenv {wheel.name.split('-')[1]}"]
    switching = "cd nine; nvcc; cd ../ten; nvcc; cudaenv use 9.0; nvcc"
    assert in_new_shell(user, switching) == ["9.0.176", "10.0.130", "9.0.176"]
    assert user.spawn(user.store / "shims/nvcc", cwd=ten).stdout == "10.0.130\n"
    assert user.spawn(python, "-c", SHOW_CUDA, cwd=ten).stdout == user.run("prefix", "10.0").stdout

    (path,) = in_new_shell(user, 'echo "$PATH"')
    added = set(path.split(":")) - {user.env["PATH"]}
    assert {name for entry in added for name in os.listdir(entry)} <= {"cudaenv", "cudaenv-shim"}

    in_new_shell(user, "cudaenv link linked --undo && cudaenv setup --undo")
    assert start_up.read_text() == "# mine\n"
    user.spawn(*uninstall)
    assert list(folder.glob("*cudaenv*")) == []


@pytest.mark.parametrize("ending", ["uninstalled", "deleted"])
def test_switching_outlives_the_environment_without_a_complaint(user, wheel, real, ending):
    folder, uninstall = pip_in_venv(user, wheel, real)
    ten, python = set_up(user, folder)
    root = user.run("prefix", "10.0").stdout
    user.spawn(*uninstall) if ending == "uninstalled" else shutil.rmtree(folder.parent)
    result = user.spawn("bash", "-c", ". ~/.bashrc; cd ten; nvcc")
    assert (result.stdout, result.stderr) == ("10.0.130\n", "")
    assert user.spawn(python, "-c", SHOW_CUDA, cwd=ten).stdout == root


def test_pip_removes_every_file_that_it_installed(user, wheel):
    prefix = user.home / "venv"
    user.env["PYTHONDONTWRITEBYTECODE"] = 1
    user.spawn(SYSTEM_PYTHON, "-m", "venv", prefix)
    before = snapshot(prefix)
    uninstall = with_pip(user, wheel, prefix / "bin/python")
    assert (prefix / "share/man/man1/cudaenv.1").exists() and (prefix / "share/doc/cudaenv/NOTICES.txt").exists()
    user.spawn(*uninstall)
    assert {name: what for name, what in snapshot(prefix).items() if name in before or what != "folder"} == before


def test_a_pip_before_19_3_refuses_it(user, wheel, real):
    python = part(real, "pip-18.1") / "bin/python"
    assert "not a supported wheel" in user.spawn(python, "-B", "-m", "pip", "install", "--user", wheel, status=1).stderr
