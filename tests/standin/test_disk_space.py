"""Who uses what, what nothing uses, and what a removal really frees."""
import os
import re
import shutil

import pytest

from support import toolkits
from support.machine import write
from support.terminal import on_terminal


@pytest.fixture
def user(with_conda):
    """With CUDA 12.4, cuDNN 8.9 and GCC 12 for the project `new`, and CUDA 11.8 for nobody."""
    machine = with_conda
    machine.env["CUDAENV_SOURCE"] = "conda"
    machine.run("install", "12.4", "--cudnn", "8.9", "--host-compiler", "--accept-license")
    machine.run("install", "11.8", "--accept-license")
    machine.new = write(machine.work / "new/main.py").parent
    machine.run("local", "12.4", cwd=machine.new)
    return machine


def projects(machine):
    listed = machine.json("list")
    entries = [*listed["toolkits"], *listed["libraries"], *listed["compilers"]]
    return {entry["version"]: [os.path.basename(folder) for folder in entry["projects"]] for entry in entries}


def unused(machine):
    return [entry["command"] for entry in machine.json("prune", "--dry-run")["unused"]]


def test_list_follows_each_remembered_pin_as_it_is_now(user):
    assert projects(user) == {"12.4.1": ["new"], "11.8.0": [], "8.9.7": ["new"], "12.4.0": ["new"]}
    assert user.run("list").stdout.count("used by ~/work/new") == 3
    write(user.new / ".cuda-version", "11.8\nnccl=2\n")
    assert projects(user) == {"12.4.1": [], "11.8.0": ["new"], "8.9.7": [], "12.4.0": []}
    write(user.new / ".cuda-version", b"\xff\xfe\x00")
    assert projects(user)["11.8.0"] == []
    shutil.rmtree(user.new)
    assert projects(user)["11.8.0"] == []


@pytest.mark.parametrize("command", [["sync", "--profile", "minimal"], ["install"], ["lock"]])
def test_a_cloned_project_is_remembered_once_it_is_worked_on(user, command):
    old = user.project("old", "11.8")
    user.run(*command, *(["--dry-run"] if command != ["lock"] else ["--help"]), cwd=old)
    assert projects(user)["11.8.0"] == []
    user.run(*command, cwd=old, status=None)
    assert projects(user)["11.8.0"] == ["old"]


@pytest.mark.parametrize(
    "command, fate",
    [
        (["remove", "12.4"], "would break"),
        (["cudnn", "remove", "8.9"], "would break"),
        (["compiler", "remove", "12"], "would change to the system's compiler"),
    ],
)
def test_a_removal_names_the_projects_and_asks_on_a_terminal(user, command, fate):
    before = projects(user)
    written, _ = on_terminal(user, *command, answer="n", status=1)
    assert f"~/work/new {fate}" in written and projects(user) == before
    on_terminal(user, *command)
    assert len(projects(user)) == len(before) - 1


def test_it_does_not_ask_with_yes_with_no_terminal_or_for_what_nobody_uses(user):
    assert "[y/N]" not in on_terminal(user, "remove", "11.8", answer="n")[0]
    assert "[y/N]" not in on_terminal(user, "cudnn", "remove", "8.9", "--yes", answer="n")[0]
    assert "~/work/new would break" in user.run("remove", "12.4").stderr
    assert user.names() == []


def test_a_project_that_would_get_another_toolkit_is_told_which(user):
    toolkits.register(user, "12.4.99")
    assert "new would change to CUDA 12.4.0 with cuDNN 8.9.7" in user.run("remove", "12.4.1").stderr


def test_prune_names_what_nothing_uses_and_its_commands_remove_it(user):
    toolkits.register(user, "9.0.176")
    assert unused(user) == ["cudaenv remove 11.8.0"]
    user.run("global", "11.8")
    assert unused(user) == []
    user.run("local", "--unset", cwd=user.new)
    commands = re.findall(r"B  +cudaenv (.*)", user.run("prune").stdout)
    assert len(commands) == 3 and len(user.names()) == 3
    for command in commands:
        assert "warning" not in user.run(*command.split()).stderr
    assert list(projects(user)) == ["11.8.0", "9.0.176"] and not (user.store / "set-aside").exists()


def test_files_that_conda_holds_too_are_not_counted_as_freed(user):
    root = user.store / "toolkits/11.8.0"
    library = next(root.glob("lib/libcudart.so.11.*.*"))
    os.link(write(library, bytes(5_000_000)), user.folder / "cached")
    # Both names of this one go.
    os.link(write(root / "lib/one", bytes(2_000_000)), root / "lib/other")
    (root / ".cudaenv-files").unlink()
    (entry,) = user.json("prune")["unused"]
    assert (entry["bytes"] // 1_000_000, entry["shared_bytes"]) == (2, 5_000_000)
    said = user.run("remove", "11.8").stderr
    assert "freed 2.0 MB" in said and re.search("5.0 MB more .*: micromamba clean --packages", said)


def test_a_removed_compiler_leaves_its_toolkit_working_and_the_users_files_safe(user):
    folder = user.store / "compilers/gcc-12.4.0"
    places = ["bin/mine", "bin/x86_64-conda-linux-gnu-g++", "conda-meta/pinned"]
    for place in places:
        os.utime(write(folder / place, place), (0, 0))
    assert "give one of these: gcc-12.4.0" in user.run("compiler", "remove", "9", status=1).stderr
    user.run("compiler", "remove", "gcc=12")
    assert "CUDAHOSTCXX" not in user.selected("12.4") and list(user.store.glob("compilers/*")) == []
    assert sorted(file.read_text() for file in user.store.glob("set-aside/**/*") if file.is_file()) == places


def test_a_compiler_with_no_list_of_its_files_goes_by_condas_records(user):
    (user.store / "compilers/gcc-12.4.0/.cudaenv-files").unlink()
    write(user.store / "compilers/gcc-12.4.0/bin/mine")
    user.run("compiler", "remove", "12")
    assert [file.name for file in user.store.glob("set-aside/**/*") if file.is_file()] == ["mine"]
