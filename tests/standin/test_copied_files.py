"""Files that people put into $CUDA_HOME, as NVIDIA's guides tell them to."""
import os
import shutil

import pytest

from support import archives, mirror, toolkits
from support.doctor import among, findings, sole
from support.machine import need, overwrite, write

ARCHIVE = {"cudnn-10.0-linux-x64-v7.6.5.32.tgz": archives.tar(archives.cudnn("7.6.5"), "gz")}


@pytest.fixture
def home(machine):
    """$CUDA_HOME, which is a view."""
    (machine.toolkit,) = toolkits.register(machine, "10.0.130")
    archives.add(machine, ARCHIVE)
    machine.run("global", "10.0")
    machine.tree = machine.store / "cudnn/7.6.5-cuda10.0"
    return machine.store / "views/10.0.130/cudnn-7.6.5"


def set_aside(machine):
    return {path.name: path.read_text() for path in (machine.store / "set-aside").rglob("*") if path.is_file()}


@pytest.mark.parametrize("with_inventory", [True, False], ids=["new", "of format 1"])
def test_what_is_moved_into_a_view_stays_there_and_outlives_it(machine, home, with_inventory):
    if not with_inventory:
        for inventory in list(machine.store.glob("views/*/*/.cudaenv-files")):
            shutil.rmtree(inventory.parent / "linking")
            (inventory.parent / ".cudaenv-origin").unlink()
            inventory.unlink()
    mine = {"libnccl.so.2": "library", "nccl.h": "header", "notes": "text"}
    for place, content in zip(["lib64/libnccl.so.2", "include/nccl.h", "my/own/notes"], mine.values()):
        write(home / place, content)
    (home / "lib64/libmine.so").symlink_to(write(machine.work / "libmine.so", "linked"))
    (machine.toolkit / "bin/ptxas").unlink()
    machine.run("repair")
    assert machine.run("exec", "--", "sh", "-c", 'cat "$CUDA_HOME"/lib64/lib[nm]*').stdout == "linkedlibrary"
    assert not (home / "bin/ptxas").is_symlink()
    assert str(machine.store / "set-aside") in machine.run("remove", "10.0").stderr
    assert set_aside(machine) == {**mine, "libmine.so": "linked"} and not home.exists()


@pytest.mark.parametrize("place", ["include/cudnn.h", "bin/nvcc.profile", "nvvm/inside"])
def test_what_takes_the_place_of_the_selection_is_set_aside(machine, home, place):
    (home / place.removesuffix("/inside")).unlink()
    write(home / place, "mine")
    result = machine.run("exec", "--", "sh", "-c", 'cd "$CUDA_HOME"; ls nvvm; cat include/cudnn.h bin/nvcc.profile')
    assert "libdevice" in result.stdout and "mine" not in result.stdout
    assert str(machine.store / "set-aside") in result.stderr
    assert list(set_aside(machine).values()) == ["mine"]


def test_cp_cannot_write_through_a_view_into_a_cudnn(machine, home):
    # Root may write to anything, so it gives that right up.
    lead = [need("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    for place in ("include/cudnn.h", "lib64/libcudnn.so.7"):
        assert "denied" in machine.spawn(*lead, "cp", write(machine.work / "other"), home / place, status=1).stderr


def test_a_cudnn_that_root_overwrote_cannot_be_selected_until_it_is_added_again(machine, home):
    overwrite(home / "lib64/libcudnn.so.7", "another library")
    assert "has been overwritten" in machine.run("exec", "--", "true", status=1).stderr
    assert "repaired" in archives.add(machine, ARCHIVE).stdout
    machine.run("exec", "--", "true")
    assert set_aside(machine) == {"libcudnn.so.7.6.5": "another library"}


@pytest.mark.parametrize("keeps_time", [False, True])
def test_adding_again_restores_a_file_that_kept_its_size(machine, home, keeps_time):
    library = machine.tree / "lib/libcudnn.so.7.6.5"
    original, before = library.read_bytes(), library.stat()
    overwrite(home / "lib64/libcudnn.so", original[:-1] + b"x")
    if keeps_time:
        os.utime(library, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert bool(among(findings(machine), "file-overwritten")) != keeps_time
    assert "repaired" in archives.add(machine, ARCHIVE).stdout
    assert library.read_bytes() == original and among(findings(machine), "file-overwritten") == []


def test_a_write_into_the_toolkit_is_told_from_a_package_s_update(machine, home):
    library = machine.toolkit / "lib64/libcudart.so.10.0.130"
    write(machine.toolkit / "lib64/update", "updated").replace(library)
    assert among(findings(machine), "file-overwritten") == []
    write(home / "lib64/libcudart.so", "copied over")
    write(home / "lib64/libnew.so")
    text = sole(among(findings(machine), "file-overwritten"), "file-overwritten", "warning")
    assert str(library) in text
    machine.spawn("sh", "-c", text.split("to keep the change: ")[1])
    assert among(findings(machine), "file-overwritten") == []


def test_removing_an_unpacked_tree_sets_aside_only_what_was_copied_in(machine, home):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    machine.run("install", "12.4", "--cudnn", "none", "--accept-license")
    machine.run("install", "12.4", "--cudnn", "none", "--accept-license", "--component", "libnpp")
    write(machine.store / "toolkits/12.4.1/lib64/libnccl.so", "nccl")
    write(machine.tree / "include/notes", "text")
    assert "freed" in machine.run("remove", "12.4").stderr
    machine.run("cudnn", "remove", "7.6.5")
    assert set_aside(machine) == {"libnccl.so": "nccl", "notes": "text"}


def test_a_store_that_was_copied_is_not_taken_for_overwritten(machine, home):
    copy = machine.env["CUDAENV_ROOT"] = machine.folder / "copy"
    machine.spawn("cp", "-r", machine.store, copy)
    assert among(findings(machine), "file-overwritten") == []
    machine.run("cudnn", "remove", "7.6.5")
    machine.run("remove", "10.0")
    assert not (copy / "set-aside").exists()
