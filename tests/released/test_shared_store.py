"""The released program and this one, in turns on one home. The toolkits are stand-ins."""

import copy
import json
import os
import shutil
from pathlib import Path

import pytest

from support import archives, libraries, mirror, toolkits
from support.machine import BUILD, unavailable, write

YES = "--accept-license"
# CHANGELOG.md has the upgrade step for each.
DROPPED_KEYS = {"CPATH"}


@pytest.fixture
def old(machine):
    """The same machine, with the released program."""
    folder = Path(os.environ.get("CUDAENV_TEST_RELEASED") or unavailable("run scripts/test --released"))
    released = copy.copy(machine)
    released.program = folder / "cudaenv"
    released.env = {**machine.env, "PATH": machine.env["PATH"].replace(str(BUILD / "bin"), str(folder))}
    return released


@pytest.fixture(params=["old writes", "new writes"])
def turns(request, machine, old):
    """The program that has filled the store, and the other one."""
    first, second = (old, machine) if request.param == "old writes" else (machine, old)
    toolkits.register(first, "10.1.243", "12.4.131")
    toolkits.register_cudnn(first, "7.6.5", "10.1")
    toolkits.register_cudnn(first, "8.9.7", "12")
    first.run("global", "12.4", "--library-path", "on")
    return first, second


def within(released, now):
    """Whether all that the released program says is said in the same way now."""
    if isinstance(released, dict):
        kept = released.keys() - DROPPED_KEYS
        return isinstance(now, dict) and all(key in now and within(released[key], now[key]) for key in kept)
    if isinstance(released, list):
        return len(released) == len(now) and all(map(within, released, now))
    return released == now


def keys(document):
    if isinstance(document, list):
        return {key for item in document for key in keys(item)}
    members = [one for one in document.items() if one[0] not in DROPPED_KEYS] if isinstance(document, dict) else ()
    return {path for name, part in members for path in (name, *(f"{name}.{key}" for key in keys(part)))}


def test_both_read_the_same_and_use_the_same_views(turns, machine, old):
    for command in (
        ["list"],
        ["current"],
        ["cudnn", "list"],
        ["prefix", "10.1"],
        ["prefix", "12.4", "--cudnn", "none"],
    ):
        # This list has a row for each variable, so the dropped one is in it.
        before = {key: part for key, part in old.json(*command).items() if key != "displaced"}
        assert within(before, machine.json(*command)), command
    for program in (*turns, *turns):
        assert program.run("exec", "10.1", "--", "nvcc").stdout == "10.1.243\n"
        view = Path(program.selected()["CUDA_HOME"])
        assert view == machine.store / "views/12.4.1/cudnn-8.9.7"
        assert "CUDNN_MAJOR 8" in (view / "include/cudnn_version.h").read_text()
    assert not (machine.store / "set-aside").exists()


def test_each_changes_what_the_other_stored(turns):
    first, second = turns
    assert "freed" in second.run("cudnn", "remove", "7.6.5").stdout
    second.run("remove", "10.1")
    toolkits.register_cudnn(second, "9.1.0", "12")
    assert first.names() == ["12.4.1"] and first.json("current")["cudnn"]["version"] == "8.9.7"
    assert first.selected("12.4")["CUDNN_PATH"] == str(first.store / "cudnn/9.1.0-cuda12")


def test_pins_and_locks_are_written_alike(turns):
    folder = turns[0].folder / "empty-mirror"
    mirror.toolkit(folder, "12.4.1", "12.4.131")
    mirror.cudnn(folder, "8.9.7", "12")
    written = []
    for program in turns:
        project = program.work / str(len(written))
        project.mkdir()
        program.run("local", "12.4", "--library-path", "off", cwd=project)
        program.run("lock", cwd=project)
        written.append([(project / name).read_text() for name in (".cuda-version", ".cuda-version.lock")])
    assert written[0] == written[1]
    for program in turns:
        shutil.rmtree(program.store)
        program.run("install", "--locked", YES, cwd=project)
        assert [other.json("current", cwd=project)["cudnn"]["version"] for other in turns] == ["8.9.7"] * 2


@pytest.mark.parametrize(
    "command",
    ["doctor", "gpus", "scan", "match torch==2.4.0", "verify", "install 10.0 --dry-run", "install 10.0", "env 10.1"]
    + ["exec --each all -- true", "inspect /usr/bin/true", "which nvcc", "prefix 9.0", "prefix --cudnn x", "match no"],
)
def test_exit_statuses_and_json_keys_are_kept(turns, machine, old, command):
    words = command.split()
    words.insert(words.index("--") if "--" in words else len(words), "--json")
    before, now = (program.run(*words, status=None) for program in (old, machine))
    assert now.returncode == before.returncode
    assert keys(json.loads(before.stdout or "{}")) <= keys(json.loads(now.stdout or "{}"))


def test_a_shell_that_the_released_program_set_up_is_undone_exactly(turns, machine, old, shell):
    turns[0].run("global", "--unset")
    write(machine.work / "a/.cuda-version", "10.1\n")
    surroundings = {"CUDA_HOME": "/opt/mine", "LD_LIBRARY_PATH": "/opt/mine/lib", "CUDNN_PATH": "/opt/other"}
    show = "cd a; cudaenv use 12.4 --cudnn 8.9; /usr/bin/env -0"
    applied = dict(entry.split("=", 1) for entry in old.script(shell, show, env=surroundings).stdout.split("\0")[:-1])
    assert applied["CUDNN_PATH"].endswith("8.9.7-cuda12")
    undone = machine.selected("system", env=applied)
    names = {name for name in (*applied, *undone) if "CUD" in name or "PATH" in name} - {"CUDAENV_VERSION"}
    expected = old.environment(surroundings)
    assert {name: undone.get(name) for name in names} == {name: expected.get(name) for name in names}


def test_a_program_of_format_1_leaves_a_store_with_another_library_alone_until_that_is_gone(machine, old):
    toolkits.register(machine, "12.4.131")
    libraries.add(machine, {"n.tar": archives.tar(libraries.nccl())})
    before = (machine.store / "registry.toml").read_text()
    assert "upgrade cudaenv" in old.run("global", "12.4", status=1).stderr
    assert (machine.store / "registry.toml").read_text() == before
    machine.run("library", "remove", "nccl")
    assert old.names() == ["12.4.1"]
