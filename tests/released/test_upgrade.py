"""A released program fills a home, and this one takes it over. The toolkits are stand-ins."""

import copy
import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest

from support import archives, libraries, mirror, toolkits
from support.machine import BUILD, snapshot, unavailable, write

YES = "--accept-license"
# CHANGELOG.md has the upgrade step for each.
DROPPED_KEYS = {"CPATH"}
# One commit for each format of the store. scripts/test builds them.
RELEASES = ["ca19259", "fe04fbb"]
only_the_last = pytest.mark.parametrize("old", RELEASES[-1:], indirect=True)


@pytest.fixture(params=RELEASES)
def old(request, machine):
    """The same machine with a released program, which has filled the store."""
    builds = Path(os.environ.get("CUDAENV_TEST_RELEASED") or unavailable("run scripts/test --released"))
    folder = builds / f"released-{request.param}/build/bin"
    released = copy.copy(machine)
    released.program = folder / "cudaenv"
    released.env = {**machine.env, "PATH": machine.env["PATH"].replace(str(BUILD / "bin"), str(folder))}
    toolkits.register(released, "10.1.243")
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    released.run("install", "12.4", "--cudnn", "none", YES)
    toolkits.register_cudnn(released, "7.6.5", "10.1")
    toolkits.register_cudnn(released, "8.9.7", "12")
    released.run("global", "12.4", "--library-path", "on")
    return released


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


def flags(program):
    """Each command of its manual, alone and with each of its flags."""
    page = program.run("internal-manual", "man").stdout.replace("\\-", "-").replace("\\&", "")
    sections = page.split("\n.SS\ncudaenv ")[1:]
    assert len(sections) > 20
    flag = re.compile(r"^\.B\n(--[\w-]+)", re.M)
    return {(text.split("\n")[0], name) for text in sections for name in ["", *flag.findall(text)]}


def test_the_store_says_the_same_before_and_after_its_upgrade(machine, old):
    commands = ["list", "current", "cudnn list", "prefix 10.1", "prefix 12.4 --cudnn none"]
    said = {command: old.json(*command.split()) for command in commands}
    # This list has a row for each variable, so the dropped one is in it.
    said["current"].pop("displaced", None)
    for _ in ("before", "after"):
        for command in commands:
            assert within(said[command], machine.json(*command.split())), command
        assert machine.run("exec", "10.1", "--", "nvcc").stdout == "10.1.243\n"
        view = Path(machine.selected()["CUDA_HOME"])
        assert view == machine.store / "views/12.4.1/cudnn-8.9.7"
        assert "CUDNN_MAJOR 8" in (view / "include/cudnn_version.h").read_text()
        machine.run("repair")
    assert "format = 2" in (machine.store / "registry.toml").read_text()
    assert not (machine.store / "set-aside").exists()


def test_what_it_made_can_be_removed_and_what_the_user_added_is_kept(machine, old):
    time.sleep(1.1)
    for folder in ("toolkits/12.4.1", "cudnn/7.6.5-cuda10.1", "views/10.1.243/cudnn-7.6.5"):
        write(machine.store / folder / "mine", "mine")
    assert "freed" in machine.run("cudnn", "remove", "7.6.5").stdout
    machine.run("cudnn", "remove", "8.9.7")
    for toolkit in ("10.1", "12.4"):
        machine.run("remove", toolkit)
    assert [path for kind in ("toolkits", "cudnn", "views") for path in machine.store.glob(f"{kind}/*")] == []
    assert [path.name for path in machine.store.glob("set-aside/**/*") if not path.is_dir()] == ["mine"] * 3


def test_its_store_serves_as_a_site_and_is_not_changed(machine, old):
    before = snapshot(machine.store)
    user = {"CUDAENV_SITE": machine.store, "CUDAENV_ROOT": machine.folder / "user"}
    current = machine.json("current", env=user)
    assert (current["origin"], current["cudnn"]["version"]) == ("site", "8.9.7")
    assert machine.run("exec", "10.1", "--", "nvcc", env=user).stdout == "10.1.243\n"
    assert snapshot(machine.store) == before


def test_its_pin_and_lock_install_the_same_releases(machine, old):
    mirror.cudnn(machine.folder / "empty-mirror", "8.9.7", "12")
    old.run("local", "12.4", "--cudnn", "8", "--library-path", "off")
    old.run("lock")
    written = snapshot(machine.work)
    shutil.rmtree(machine.store)
    machine.run("install", "--locked", YES)
    current = machine.json("current")
    assert (current["toolkit"]["name"], current["cudnn"]["version"]) == ("12.4.1", "8.9.7")
    assert not current["library_path"] and snapshot(machine.work) == written


@only_the_last
def test_its_other_libraries_and_settings_open(machine, old):
    libraries.add(old, {"n.tar": archives.tar(libraries.nccl())})
    old.run("global", "12.4", "--with", "nccl=2.22", "--arch", "8.6")
    machine.run("repair")
    current = machine.json("current")
    assert (current["with"]["nccl"], current["arch"]) == ("2.22.3", ["8.6"])


@only_the_last
def test_commands_and_flags_are_kept(machine, old):
    released = flags(old)
    assert ("install", "--locked") in released and released - flags(machine) == set()


@only_the_last
@pytest.mark.parametrize(
    "command",
    ["doctor", "gpus", "scan", "match torch==2.4.0", "verify", "install 10.0 --dry-run", "install 10.0", "env 10.1"]
    + ["exec --each all -- true", "inspect /usr/bin/true", "which nvcc", "prefix 9.0", "prefix --cudnn x", "match no"]
    + ["list", "list --remote", "current", "library list", "prune --dry-run", "explain /usr/bin/true"]
    + ["match tensorflow-gpu==1.15 --gpu 7.5", "match torch==1.8.0 --gpu 12.0", "sync --dry-run", "match ."],
)
def test_exit_statuses_and_json_keys_are_kept(machine, old, command):
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    words = command.split()
    words.insert(words.index("--") if "--" in words else len(words), "--json")
    before, now = (program.run(*words, status=None) for program in (old, machine))
    assert now.returncode == before.returncode
    assert keys(json.loads(before.stdout or "{}")) <= keys(json.loads(now.stdout or "{}"))


def test_a_shell_that_the_released_program_set_up_is_undone_exactly(machine, old, shell):
    old.run("global", "--unset")
    write(machine.work / "a/.cuda-version", "10.1\n")
    surroundings = {"CUDA_HOME": "/opt/mine", "LD_LIBRARY_PATH": "/opt/mine/lib", "CUDNN_PATH": "/opt/other"}
    show = "cd a; cudaenv use 12.4 --cudnn 8.9; /usr/bin/env -0"
    applied = dict(entry.split("=", 1) for entry in old.script(shell, show, env=surroundings).stdout.split("\0")[:-1])
    assert applied["CUDNN_PATH"].endswith("8.9.7-cuda12")
    undone = machine.selected("system", env=applied)
    names = {name for name in (*applied, *undone) if "CUD" in name or "PATH" in name} - {"CUDAENV_VERSION"}
    expected = old.environment(surroundings)
    assert {name: undone.get(name) for name in names} == {name: expected.get(name) for name in names}
