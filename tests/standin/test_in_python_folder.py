"""cudaenv beside a Python, where pip and uv put it. tests/package has the real wheels."""
import shutil

import pytest

from support import toolkits
from support.machine import BUILD, need, write

pytestmark = pytest.mark.usefixtures("tools")


@pytest.fixture
def tools(machine):
    """An environment's folder of programs, with cudaenv in it. It is not on PATH."""
    folder = machine.home / "env/bin"
    write(folder / "python9", "#!/bin/sh\n", executable=True)
    machine.program = shutil.copy(BUILD / "bin/cudaenv", folder)
    shutil.copy(BUILD / "bin/cudaenv-shim", folder)
    machine.env["PATH"] = machine.env["PATH"].split(":")[-1]
    toolkits.register(machine, "10.0.130")
    machine.project("ten", "10.0")
    return folder


def in_new_shell(machine, shell, text, **options):
    return machine.spawn(need(shell), "-c" if shell == "tcsh" else "-ic", text, **options).stdout


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "tcsh"])
def test_a_new_shell_gets_cudaenv_and_not_the_python_and_outlives_both(machine, tools, shell):
    machine.run("setup", "--shell", shell)
    text = "cd ten; nvcc; cudaenv --version; sh -c 'command -v python9; cudaenv --version'"
    assert in_new_shell(machine, shell, text) == "10.0.130\n" + machine.run("--version").stdout * 2
    shutil.rmtree(tools.parent)
    assert in_new_shell(machine, shell, "cd ten; nvcc") == "10.0.130\n"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("leave", ['PATH=${PATH#"$VIRTUAL_ENV/bin:"}', "PATH=$SAVED"], ids=["conda", "venv"])
def test_cudaenv_stays_when_the_environment_that_the_shell_began_in_is_left(machine, tools, shell, leave):
    machine.run("setup", "--shell", shell)
    active = {"PATH": f"{tools}:{machine.env['PATH']}", "VIRTUAL_ENV": tools.parent, "SAVED": machine.env["PATH"]}
    text = f"{leave}; unset VIRTUAL_ENV; cd ten; command -v python9; cudaenv use 10.0 && cd .. && nvcc"
    assert in_new_shell(machine, shell, text, env=active) == "10.0.130\n"


def test_the_cudaenv_that_was_set_up_last_is_the_one_that_runs(machine, tools):
    machine.run("setup", "--shell", "bash")
    machine.spawn(BUILD / "bin/cudaenv", "setup", "--shell", "bash")
    assert in_new_shell(machine, "bash", "type -aP cudaenv") == f"{BUILD}/bin/cudaenv\n"


def test_a_file_of_the_users_in_the_links_place_is_kept(machine):
    write(machine.store / "program/cudaenv", "mine")
    machine.run("setup", "--shell", "bash")
    assert (machine.store / "set-aside/program/cudaenv").read_text() == "mine"
