"""The Windows wheel under Wine, through Windows' real Python, pip and uv."""
import shutil

import pytest

from support.machine import write
from support.wine import PARTS, Windows, win
from windows.conftest import wine_server  # noqa: F401

LOAD = "import ctypes; print(ctypes.WinDLL('cudart64_100.dll').answer())"


@pytest.fixture
def wheel(packages):
    return packages("win_amd64.whl")


@pytest.fixture
def windows(wine_server, scratch):  # noqa: F811
    """With no cudaenv on PATH, and no index."""
    machine = Windows(scratch / "张三 (pc)")
    built = machine.program
    machine.env.update(WINEPATH=None, PIP_NO_INDEX=1, PIP_DISABLE_PIP_VERSION_CHECK=1, PIP_NO_CACHE_DIR=1)
    yield machine
    # All tests share the registry.
    machine.spawn(built, "setup", "--undo")


def conda_environment(windows, part, name="conda"):
    """Returns its Python."""
    return shutil.copytree(PARTS / part, windows.folder / name, ignore=shutil.ignore_patterns("*.pdb")) / "python.exe"


def with_pip(windows, wheel, python, *flags):
    windows.spawn(python, "-m", "pip", "install", *flags, wheel)
    return (python, "-m", "pip", "uninstall", "-y", "cudaenv")


# Each of these installs the wheel. It returns the folder that has the program, and the command that removes it.
def pip_in_conda(windows, wheel):
    python = conda_environment(windows, "py37")
    return python.parent / "Scripts", with_pip(windows, wheel, python)


def pip_in_venv(windows, wheel):
    windows.spawn(PARTS / "py312/python.exe", "-m", "venv", windows.folder / "venv")
    return windows.folder / "venv/Scripts", with_pip(windows, wheel, windows.folder / "venv/Scripts/python.exe")


def pip_for_user(windows, wheel):
    windows.env["PYTHONUSERBASE"] = win(windows.folder / "Python")
    python = conda_environment(windows, "py37")
    return windows.folder / "Python/Python37/Scripts", with_pip(windows, wheel, python, "--user")


def uv_tool(windows, wheel):
    uv, folder = PARTS / "uv/uv.exe", windows.folder / ".local/bin"
    windows.env.update(UV_TOOL_DIR=win(windows.folder / "tools"), UV_TOOL_BIN_DIR=win(folder))
    windows.spawn(uv, "tool", "install", "--no-index", "--python", PARTS / "py312/python.exe", wheel)
    return folder, (uv, "tool", "uninstall", "cudaenv")


def users_variables(windows):
    windows.spawn("reg", "export", r"HKCU\Environment", "user.reg", "/y")
    return sorted((windows.work / "user.reg").read_text("utf-16").splitlines())


def in_new_window(windows, *lines, **options):
    """Its PATH is the registry's. Wine's cmd has no AutoRun, so the batch file runs what AutoRun names."""
    write(windows.work / "window.bat", "\r\n".join(["@echo off", 'call "%START%"', *lines, ""]))
    env = {"START": win(windows.store / "shims/.cudaenv-start.bat"), "CMDCMDLINE": "cmd.exe"}
    return windows.spawn("cmd", "/c", "window.bat", env=env, **options).stdout.splitlines()


def set_up(windows, folder):
    windows.program = folder / "cudaenv.exe"
    windows.run("setup", "--shell", "cmd")
    windows.register("9.0.176", "10.0.130")
    windows.project("nine", "9.0")
    return windows.project("ten", "10.0")


@pytest.mark.parametrize("install", [pip_in_conda, pip_in_venv, pip_for_user, uv_tool])
def test_it_installs_switches_links_and_leaves_again(windows, wheel, install):
    before = users_variables(windows)
    folder, uninstall = install(windows, wheel)
    ten = set_up(windows, folder)
    lines = ["call cudaenv --version", "cd nine", "nvcc", r"cd ..\ten", "nvcc", "call cudaenv use 9.0", "nvcc"]
    assert in_new_window(windows, *lines) == [f"cudaenv {wheel.name.split('-')[1]}", "9.0.176", "10.0.130", "9.0.176"]

    path = windows.spawn(windows.store / "shims/nvcc.exe", "--get", "PATH", cwd=ten).stdout.strip().split(";")
    assert win(windows.store / "shims") in path and [entry for entry in path if "Scripts" in entry] == []

    python = conda_environment(windows, "py37", "work/linked")
    in_new_window(windows, "call cudaenv link linked")
    assert windows.spawn(python, "-c", LOAD, cwd=ten).stdout.strip() == "10000"

    in_new_window(windows, "call cudaenv link linked --undo", "call cudaenv setup --undo")
    assert users_variables(windows) == before
    windows.spawn(*uninstall)
    assert list(folder.glob("cudaenv*")) == []


def test_powershell_switches_after_setup_and_gets_no_python(windows, wheel):
    folder, _ = pip_in_conda(windows, wheel)
    set_up(windows, folder)
    windows.run("setup", "--shell", "powershell")
    text = "cd ten; $env:CUDA_PATH; cudaenv use 9.0 2>$null; $env:CUDA_PATH; $env:PATH.Contains('Scripts')"
    roots = [windows.run("prefix", version).stdout.strip() for version in ("10.0", "9.0")]
    assert windows.powershell(text, profile=True) == [*roots, "False"]


def test_the_batch_file_switches_while_the_environment_is_ahead_of_it(windows, wheel):
    """`cudaenv.bat` is what the doskey macro makes of a typed `cudaenv`."""
    folder, _ = pip_in_conda(windows, wheel)
    set_up(windows, folder)
    windows.env["SCRIPTS"] = win(folder)
    assert in_new_window(windows, 'set "PATH=%SCRIPTS%;%PATH%"', "call cudaenv.bat use 9.0", "nvcc") == ["9.0.176"]


def test_the_next_window_takes_up_what_pip_has_upgraded(windows, wheel):
    folder, _ = pip_in_conda(windows, wheel)
    set_up(windows, folder)
    copies = {folder / name: windows.store / "shims" / f".{name}" for name in ("cudaenv.exe", "cudaenv-shim.exe")}
    for program in copies:
        write(program, program.read_bytes() + b"a later release")
    assert in_new_window(windows, "cd ten", "nvcc") == ["10.0.130"]
    assert [copy.name for program, copy in copies.items() if copy.read_bytes() != program.read_bytes()] == []


def test_cudaenv_outlives_the_environment_and_can_still_be_undone(windows, wheel):
    before = users_variables(windows)
    folder, _ = pip_in_conda(windows, wheel)
    set_up(windows, folder)
    shutil.rmtree(folder.parent)
    assert in_new_window(windows, "cd ten", "nvcc", "call cudaenv setup --undo") == ["10.0.130"]
    assert users_variables(windows) == before
