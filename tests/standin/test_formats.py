"""What a release stored must open in every later one. Add a folder of fixtures for a new format; never change one."""
import os
import shutil
import signal
import time
import tomllib

import pytest

from support import archives, libraries, stored, toolkits
from support.machine import SOURCE, need, snapshot, write

FORMAT_1 = SOURCE / "tests/fixtures/format-1"
FORMAT_2 = SOURCE / "tests/fixtures/format-2"


@pytest.fixture(autouse=True)
def store(machine):
    shutil.copytree(FORMAT_1 / "store", machine.store)
    toolkits.nvidia(machine.store / "toolkits/12.4.1", "12.4.131")
    tree = machine.store / "cudnn/8.9.6-cuda12"
    toolkits.cudnn(tree / "include", tree / "lib", "8.9.6")


def test_the_store_opens_whole_and_reading_changes_nothing(machine):
    before = snapshot(machine.store)
    listed = machine.json("list")
    assert {(entry["name"], entry["version"], entry["root"]) for entry in listed["toolkits"]} == {
        ("old", "10.0.130", "/opt/cudaenv-fixture/cuda-10.0"),
        ("12.4.1", "12.4.1", str(machine.store / "toolkits/12.4.1")),
    }
    assert [(entry["version"], entry["cuda"]) for entry in listed["cudnn"]] == [("8.9.6", "12")]
    assert snapshot(machine.store) == before
    current = machine.json("current")
    assert (current["origin"], current["cudnn"]["version"], current["library_path"]) == ("global", "8.9.6", False)
    assert machine.run("exec", "--", "nvcc").stdout == "12.4.131\n"


def test_a_change_keeps_the_rest_and_its_trees_are_still_known_as_cudaenvs(machine):
    assert "freed" in machine.run("remove", "12.4").stderr
    registry = (machine.store / "registry.toml").read_text()
    assert "/opt/cudaenv-fixture/g++-7" in registry and "linux-aarch64" in registry
    (machine.store / "registry.toml").unlink()
    (machine.store / "registry.toml.last-good").unlink()
    assert "8.9.6-cuda12" in machine.run("repair").stderr


def entries(store):
    return tomllib.loads((store / "registry.toml").read_text())


def test_the_first_change_upgrades_the_store_and_loses_no_value(machine):
    before = entries(machine.store)
    machine.run("repair")
    after = entries(machine.store)
    held = {row["name"]: (row.pop("headers"), row.pop("math-libraries")) for row in after["toolkit"]}
    assert after == {**before, "format": 2} and held["12.4.1"] == (True, False)
    once = snapshot(machine.store)
    machine.run("repair")
    assert snapshot(machine.store) == once


def test_what_was_copied_into_a_tree_before_the_upgrade_outlives_the_tree(machine):
    time.sleep(1.1)
    write(machine.store / "toolkits/12.4.1/include/nccl.h", "mine")
    machine.run("repair")
    machine.run("remove", "12.4")
    assert [path.name for path in machine.store.glob("set-aside/**/*.*") if path.is_file()] == ["nccl.h"]
    assert not (machine.store / "toolkits/12.4.1").exists()


@pytest.mark.parametrize("renamed", range(4))
def test_after_a_kill_the_next_change_finishes_the_upgrade(machine, renamed):
    kill = (need("strace"), "-o", "/dev/null", "-e", f"inject=/^rename:signal=KILL:when={renamed + 1}")
    machine.spawn(*kill, machine.program, "repair", status=-signal.SIGKILL)
    assert machine.names() == ["12.4.1", "old"] and machine.json("current")["cudnn"]["version"] == "8.9.6"
    machine.run("repair")
    assert entries(machine.store)["format"] == 2 and stored.debris(machine) == []
    machine.run("remove", "12.4")
    machine.run("cudnn", "remove", "8.9.6")
    assert [*machine.store.glob("toolkits/*"), *machine.store.glob("cudnn/*"), *machine.store.glob("set-aside")] == []


@pytest.mark.parametrize("whose", ["the user's", "the site's"])
def test_a_read_only_store_works_as_it_is(machine, whose):
    store = machine.store
    if whose == "the site's":
        store = machine.env["CUDAENV_SITE"] = store.rename(machine.folder / "site")
    # Root may write to anything, so it gives that right up.
    lead = [need("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    machine.spawn("chmod", "-R", "a-w", store)
    before = snapshot(store)
    # A cuDNN needs a view, which only a store that can be written has room for.
    choice = ["12.4", "--cudnn", "8.9" if whose == "the site's" else "none"]
    result = machine.spawn(*lead, machine.program, "exec", *choice, "--", "nvcc")
    assert (result.stdout, result.stderr) == ("12.4.131\n", "") and snapshot(store) == before
    machine.spawn("chmod", "-R", "u+w", store)


def test_the_pin_and_the_lock_open(machine):
    shutil.rmtree(machine.store)
    for name in ("cuda-version", "cuda-version.lock"):
        write(machine.work / f".{name}", (FORMAT_1 / name).read_bytes())
    plan = machine.json("install", "--locked", "--dry-run")
    assert (plan["toolkit"]["version"], plan["cudnn"]["version"]) == ("12.4.1", "8.9.6")


def test_format_2_opens_whole(machine):
    shutil.copy(FORMAT_2 / "store/registry.toml", machine.store)
    archives.unpacked(machine.store / "libraries/nccl-2.22.3-cuda12", libraries.nccl())
    libraries.add(machine, {"newer.tar": archives.tar(libraries.nccl("2.26.5"))})
    current = machine.json("current")
    assert (current["origin"], current["with"], current["arch"]) == ("global", {"nccl": "2.22.3"}, ["8.6", "9.0"])
    write(machine.bin / "g++-7", "#!/bin/sh\necho '#define __GNUC__ 7'\n", executable=True)
    for name in ("cuda-version", "cuda-version.lock"):
        write(machine.work / f".{name}", (FORMAT_2 / name).read_bytes())
    current = machine.json("current")
    assert (current["origin"], current["with"], current["arch"]) == ("project", {"nccl": "2.22.3", "gcc": "7"}, ["8.6"])
