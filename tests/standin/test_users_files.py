"""cudaenv changes and deletes only what is its own."""
import os
import shutil

import pytest

from support import mirror, toolkits
from support.machine import snapshot, write

SETUP = ("setup", "--shell", "bash")


@pytest.mark.parametrize(
    "content",
    [None, b"", b"\n\n", b"no newline", b"crlf\r\n", b"# \xe9\xd6\xd0 not UTF-8\n", b"\xef\xbb\xbf# bom\n", b"a\0b\n"],
)
def test_undo_restores_every_byte(machine, content):
    file = machine.home / ".bashrc"
    if content is not None:
        write(file, content)
    machine.run(*SETUP)
    assert file.read_bytes().startswith(content or b"") and b"cudaenv init bash" in file.read_bytes()
    machine.run("setup", "--undo")
    assert (file.read_bytes() if file.exists() else None) == content


def test_lines_around_the_block_are_kept(machine):
    file = write(machine.home / ".bashrc", "before\n")
    machine.run(*SETUP)
    write(file, file.read_text().replace("/shims/", "/stale/") + "after\n")
    machine.run(*SETUP)
    assert "stale" not in file.read_text() and file.read_text().endswith("<<<\nafter\n")
    machine.run("setup", "--undo")
    assert file.read_text() == "before\nafter\n"


def test_a_block_that_lost_a_marker_is_left_for_the_user(machine):
    file = write(machine.home / ".bashrc", "# >>> cudaenv >>>\nmine\n")
    for command in (SETUP, ("setup", "--undo")):
        assert "marker" in machine.run(*command, status=1).stderr
    assert file.read_text() == "# >>> cudaenv >>>\nmine\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_permissions_and_the_owner_are_kept(machine, link):
    kept = write(machine.home / "dotfiles/bashrc", "mine\n")
    kept.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(kept, 1234, 5678)
    link(kept, machine.home / ".bashrc")
    before = kept.stat()
    for command, loads in ((SETUP, True), (("setup", "--undo"), False)):
        machine.run(*command)
        assert kept.samefile(machine.home / ".bashrc") and ("cudaenv" in kept.read_text()) == loads
        after = kept.stat()
        assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert kept.read_text() == "mine\n"


def test_local_does_not_write_through_a_repositorys_link(machine):
    toolkits.register(machine, "10.0.130")
    secret = write(machine.home / "secret", "mine\n")
    (machine.work / ".cuda-version").symlink_to(secret)
    machine.run("local", "10.0")
    assert secret.read_text() == "mine\n" and (machine.work / ".cuda-version").read_text() == "10.0\n"


@pytest.fixture
def installed(machine):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    machine.run("install", "12.4", "--cudnn", "none", "--accept-license")
    return machine.store / "toolkits/12.4.1"


def test_remove_deletes_a_link_and_not_what_it_leads_to(machine, installed):
    outside = write(machine.folder / "outside/12.4.1/file", "mine").parents[1]
    (installed / "link").symlink_to(outside)
    shutil.rmtree(machine.store / "views", ignore_errors=True)
    (machine.store / "views").symlink_to(outside)
    before = snapshot(outside)
    machine.run("remove", "12.4")
    assert not installed.exists() and snapshot(outside) == before


@pytest.mark.parametrize("moved", ["toolkits", "toolkits/12.4.1"])
def test_remove_leaves_a_tree_that_lies_behind_a_link(machine, installed, moved):
    outside = (machine.store / moved).rename(machine.folder / "outside")
    (machine.store / moved).symlink_to(outside)
    before = snapshot(outside)
    assert "untouched" in machine.run("remove", "12.4").stderr
    assert snapshot(outside) == before


@pytest.mark.parametrize(
    "root", ["toolkits/theirs", "toolkits/../../../../work/theirs", "toolkits/..", "toolkits", "."]
)
def test_remove_deletes_nothing_that_it_did_not_unpack_whatever_the_registry_says(machine, installed, root):
    toolkits.nvidia(machine.store / "toolkits/theirs", "12.4.131")
    shutil.copytree(installed, machine.work / "theirs", symlinks=True)
    registry = machine.store / "registry.toml"
    write(registry, registry.read_text().replace("toolkits/12.4.1", root))
    write(machine.store / "journal", f"{root}\n")
    before = snapshot(machine.store / "toolkits"), snapshot(machine.work)
    assert "untouched" in machine.run("remove", "12.4").stderr
    assert (snapshot(machine.store / "toolkits"), snapshot(machine.work)) == before


def test_cache_clean_deletes_only_downloads(machine, installed):
    theirs = write(machine.store / "cache/downloads/thesis.tex")
    machine.run("cache", "clean")
    assert list(theirs.parent.iterdir()) == [theirs]
