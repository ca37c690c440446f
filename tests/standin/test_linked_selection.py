"""Which selection a linked Python and its children get, and what `link` does to files that are not its own."""

import venv

import pytest

from support import toolkits
from support.machine import snapshot, write

NVCC = "import subprocess; subprocess.call('nvcc; \"$CUDA_HOME/bin/nvcc\"', shell=True)"
# As pip starts a build.
IN_TMP = f"import os, subprocess, sys; subprocess.call([sys.executable, '-c', {NVCC!r}], cwd=os.environ['TMPDIR'])"


def linked(machine, folder):
    venv.create(folder, symlinks=True)
    machine.run("link", folder)
    return folder / "bin/python"


@pytest.fixture
def python(machine):
    """It belongs to no project. The default is 12.4, and the machine's own set-up is 13.0."""
    toolkits.register(machine, "11.8.89", "12.4.131", "12.9.86")
    machine.run("global", "12.4")
    decoy = toolkits.nvidia(machine.folder / "decoy", "13.0.88")
    machine.env.update(CUDA_HOME=decoy, PATH=f"{decoy}/bin:{machine.env['PATH']}", NVCC=NVCC, IN_TMP=IN_TMP)
    machine.env["PYTHON"] = linked(machine, machine.home / "venv")
    machine.env["MINE"] = toolkits.nvidia(machine.folder / "mine", "10.2.89")
    machine.project("p", "11.8")
    return machine.env["PYTHON"]


def got(result):
    return set(result.stdout.split())


@pytest.mark.parametrize("pin, version", [("11.8", "11.8.89"), ("system", "13.0.88")])
def test_a_child_in_a_temporary_folder_keeps_the_project_s_selection(machine, python, pin, version):
    result = machine.spawn(python, "-c", IN_TMP, cwd=machine.project("p", pin))
    assert (got(result), result.stderr) == ({version}, "")
    assert got(machine.spawn(python, "-c", IN_TMP)) == {"12.4.131"}


def test_it_keeps_the_selection_of_the_hook_over_a_pin_in_a_source_archive(machine, python):
    write(machine.folder / "tmp/.cuda-version", "12.9")
    result = machine.script("bash", """cd p; sh -c 'cd "$TMPDIR"; "$PYTHON" -c "$NVCC"'""")
    assert got(result) == {"11.8.89"} and "pins 12.9" in result.stderr


def test_it_follows_the_project_that_its_environment_lies_in(machine, python):
    own = linked(machine, machine.project("q", "12.9") / ".venv")
    assert got(machine.spawn(own, "-c", NVCC, cwd="/")) == {"12.9.86"}
    assert got(machine.spawn(own, "-c", NVCC, cwd=machine.work / "p")) == {"11.8.89"}
    # As a notebook's kernel does, whose server was started in another project.
    kernel = machine.script("bash", """cd p; sh -c 'cd ../q; .venv/bin/python -c "$NVCC"'""")
    assert got(kernel) == {"12.9.86"}


@pytest.mark.parametrize("hook", [True, False])
def test_a_variable_that_was_set_by_hand_stays(machine, python, hook):
    result = machine.script("bash", 'cd p; CUDA_HOME=$MINE "$PYTHON" -c "$IN_TMP"', hook=hook)
    assert result.stdout.split() == ["11.8.89", "10.2.89"]
    assert result.stderr.count("keeps CUDA_HOME") == (0 if hook else 1)


def test_an_entry_that_was_put_on_path_by_hand_stays_first(machine, python):
    result = machine.script("bash", 'cd p; PATH=$MINE/bin:$PATH "$PYTHON" -c "$IN_TMP"')
    assert result.stdout.split() == ["10.2.89", "11.8.89"]


def test_with_no_path_the_system_s_programs_are_found(machine, python):
    bare = {"PATH": None, "CUDA_HOME": None}
    ask = "import subprocess; subprocess.check_call(['env', 'nvcc'])"
    assert machine.spawn(python, "-c", ask, env=bare, cwd=machine.work / "p").stdout == "11.8.89\n"
    assert machine.run("exec", "11.8", "--", "env", "nvcc", env=bare).stdout == "11.8.89\n"


def test_under_an_unmet_pin_no_child_gets_an_nvcc(machine, python):
    result = machine.spawn(python, "-c", IN_TMP, cwd=machine.project("unmet", "10.1"))
    assert result.stdout == "" and "10.1 is not registered" in result.stderr


@pytest.fixture
def packages(machine):
    venv.create(machine.home / "venv", symlinks=True)
    return next(machine.home.glob("venv/lib/python3*/site-packages"))


@pytest.mark.parametrize("name", ["cudaenv.pth", "_cudaenv_link.py"])
def test_link_never_writes_through_a_link(machine, packages, name):
    (packages / name).symlink_to(write(machine.home / "notes.txt", "mine\n"))
    assert "is a link" in machine.run("link", machine.home / "venv", status=1).stderr
    machine.run("link", machine.home / "venv", "--undo")
    assert (packages / name).is_symlink() and (machine.home / "notes.txt").read_text() == "mine\n"


def test_link_and_undo_keep_the_user_s_lines(machine, packages):
    write(packages / "cudaenv.pth", "/my/modules\n")
    before = snapshot(packages)
    for _ in range(2):
        machine.run("link", machine.home / "venv")
    assert (packages / "cudaenv.pth").read_text().splitlines()[1:] == ["/my/modules"]
    machine.run("link", machine.home / "venv", "--undo")
    assert snapshot(packages) == before
