"""A store may be a folder that holds the user's files too, and may serve machines that this one cannot see."""
import os
import shutil
from pathlib import Path

import pytest

from support import archives, mirror, toolkits
from support.machine import overwrite, snapshot, write

INSTALL = ("install", "12.4", "--cudnn", "none", "--accept-license")


def clean_up(machine, **options):
    for command in (["prune"], ["cache", "clean"], ["repair"]):
        machine.run(*command, **options)


def set_aside(machine):
    return [path.read_text() for path in machine.store.glob("set-aside/**/*") if path.is_file()]


@pytest.mark.parametrize(
    "place",
    [
        "views/home/index.html",
        "views/notes.txt",
        "views/12.4.1/notes.txt",
        "views/12.4.1/drafts/one.txt",
        "copies/thesis/one.tex",
        "copies/screenshots/one.png",
        "copies/notes.txt",
        "staging/Cargo.lock",
        "staging/Cargo/main.rs",
        "journal",
        "shims/nvprof",
        "cache/selections/me@home@work",
        "cache/downloads/sha256-sums.txt",
        "cache/downloads/address-book/friends.txt",
    ],
)
def test_the_users_files_in_the_stores_folder_stay_where_they_are(machine, place):
    mine = write(machine.store / place, "mine\n")
    write(machine.store / "staging/Cargo.lock", "mine\n")
    toolkits.register(machine, "12.4.131")
    clean_up(machine)
    machine.run("remove", "12.4")
    clean_up(machine)
    assert mine.read_text() == "mine\n" and not (machine.store / "views/12.4.1/default").exists()


def test_a_copy_of_a_view_is_the_users(machine):
    toolkits.register(machine, "12.4.131")
    views = machine.store / "views"
    shutil.copytree(views / "12.4.1", views / "backup", symlinks=True)
    before = snapshot(views / "backup")
    machine.run("remove", "12.4")
    machine.run("prune")
    assert os.listdir(views) == ["backup"] and snapshot(views / "backup") == before


def test_a_script_in_the_place_of_a_shim_is_set_aside(machine):
    write(machine.store / "shims/nvcc", "mine")
    toolkits.register(machine, "12.4.131")
    assert set_aside(machine) == ["mine"]
    assert machine.spawn(machine.store / "shims/nvcc", env={"CUDAENV_VERSION": "12.4"}).stdout == "12.4.131\n"


def test_a_shim_that_is_a_copy_is_still_known_for_one(machine):
    toolkits.register(machine, "12.4.131")
    left = Path(shutil.copy(machine.store / "shims/nvcc", machine.store / "shims/nvprof"))
    machine.run("repair")
    assert not left.exists() and set_aside(machine) == []


def test_copies_that_an_earlier_release_made_go_with_their_last_view(machine):
    toolkits.register(machine, "12.4.131")
    mine = write(machine.store / "copies/1x2y3z4a5b6c7/mine.txt")
    os.link(machine.store / "views/12.4.1/default/bin/nvcc.profile", mine.parent / "nvcc.profile")
    (machine.store / "views/12.4.1/default/.cudaenv-origin").unlink()
    machine.run("remove", "12.4")
    assert [path.name for path in mine.parent.glob("[!.]*")] == ["mine.txt"]


@pytest.fixture
def download(machine):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    machine.run(*INSTALL)
    return next(machine.store.glob("cache/downloads/*/*nvcc*"))


def test_what_is_unpacked_beside_a_download_stays(machine, download):
    mine = [write(download.parent / name, "mine") for name in ("README", "unpacked/file")]
    machine.run("remove", "12.4")
    machine.run(*INSTALL)
    for _ in range(2):
        machine.run("cache", "clean")
    assert all(file.exists() for file in mine) and not download.exists()


def test_more_components_overwrite_nothing_of_the_users(machine, download):
    overwrite(machine.store / "toolkits/12.4.1/version.json", '{"cuda": {"version": "12.4.1"}, "mine": 1}')
    machine.run(*INSTALL, "--component", "libnpp")
    assert any('"mine"' in file.read_text() for file in machine.store.rglob("version.json") if file.is_file())


def test_a_repair_sets_the_users_link_aside(machine):
    archive = {"cudnn-10.0-linux-x64-v7.6.5.32.tgz": archives.tar(archives.cudnn("7.6.5"), "gz")}
    archives.add(machine, archive)
    link = machine.store / "cudnn/7.6.5-cuda10.0/lib/libcudnn.so"
    link.unlink()
    link.symlink_to(write(machine.work / "patched.so", "mine"))
    assert "repaired" in archives.add(machine, archive).stdout and set_aside(machine) == ["mine"]


@pytest.mark.parametrize("platform", ["linux-aarch64", "windows-x86_64"])
def test_prune_keeps_the_views_of_another_platform(machine, platform):
    toolkits.register(machine, "12.4.131")
    toolkits.register_cudnn(machine, "8.9.7", "12")
    registry = machine.store / "registry.toml"
    write(registry, registry.read_text().replace("linux-x86_64", platform))
    before = snapshot(machine.store / "views")
    machine.run("prune")
    assert snapshot(machine.store / "views") == before


@pytest.fixture
def site(machine):
    """Has CUDA 12.4 and a cuDNN. The user has CUDA 12.2, and has used all of them."""
    site = machine.env["CUDAENV_ROOT"] = machine.folder / "site"
    toolkits.register(machine, "12.4.131")
    toolkits.register_cudnn(machine, "8.9.7", "12")
    machine.env.update(CUDAENV_ROOT=None, CUDAENV_SITE=site)
    toolkits.register(machine, "12.2.140")
    toolkits.register_cudnn(machine, "9.1.0", "12")
    machine.views = [
        Path(machine.selected(cuda, "--cudnn", cudnn)["CUDA_HOME"]) for cuda, cudnn in (("12.2", "8"), ("12.4", "9"))
    ]
    assert all(machine.store in view.parents for view in machine.views)
    return site


@pytest.mark.parametrize("says_its_site", [True, False], ids=["new", "from an earlier release"])
@pytest.mark.parametrize("now", ["not set", "another site", "not mounted"])
def test_the_views_of_a_site_that_is_out_of_sight_stay(machine, site, now, says_its_site):
    for view in [] if says_its_site else machine.views:
        (view / ".cudaenv-origin").unlink(missing_ok=True)
    if now == "not set":
        machine.env["CUDAENV_SITE"] = None
    elif now == "another site":
        other = machine.env["CUDAENV_SITE"] = machine.folder / "other"
        machine.run("add", toolkits.nvidia(machine.folder / "old", "11.8.89"), env={"CUDAENV_ROOT": other})
    else:
        site.rename(machine.folder / "away")
        site.mkdir()
    before = [snapshot(view) for view in machine.views]
    machine.run("prune")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    machine.run("cudnn", "remove", "7.6.5")
    assert [snapshot(view) for view in machine.views] == before


def test_prune_frees_the_views_of_what_the_site_has_removed(machine, site):
    machine.run("remove", "12.4", env={"CUDAENV_ROOT": site})
    machine.run("cudnn", "remove", "8.9.7", env={"CUDAENV_ROOT": site})
    machine.run("prune")
    assert not any(view.exists() for view in machine.views)
    assert (machine.store / "views/12.2.2/cudnn-9.1.0").is_dir()
