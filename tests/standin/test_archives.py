"""A damaged or unsafe archive gets a clear error, and leaves nothing behind."""
import gzip
import tarfile

import pytest

from support.archives import Link, add, builds, cudnn, debs, refusal, rpm, tar, zipped

NAME = "cudnn-10.0-linux-x64-v7.6.5.32.tgz"
PACKERS = {
    "gz": lambda entries: tar(entries, "gz"),
    "xz": lambda entries: tar(entries, "xz"),
    "zst": lambda entries: tar(entries, "zst"),
    "bz2": lambda entries: tar(entries, "bz2"),
    "zip": zipped,
    "rpm": rpm,
    "deb": lambda _: next(iter(debs("7.6.5", "10.0").values())),
}


@pytest.mark.parametrize("form", PACKERS)
def test_a_download_that_is_cut_off_anywhere_is_refused(machine, form):
    whole = PACKERS[form](cudnn("7.6.5"))
    for length in (0, 3, 40, len(whole) // 2, len(whole) - 9, len(whole) - 2):
        message = refusal(machine, {NAME: whole[:length]})
        assert "cut off" in message and NAME in message, length


def test_a_tar_that_is_cut_between_entries_is_refused(machine):
    whole = tar(cudnn("7.6.5"))
    assert "cut off" in refusal(machine, {NAME: whole[: whole.index(b"cuda/LICENSE")]})


def test_a_changed_byte_in_gzip_data_is_noticed(machine):
    stored = gzip.compress(tar(cudnn("7.6.5")), compresslevel=0)
    assert "damaged" in refusal(machine, {NAME: stored.replace(b"stand-in", b"stand-on")})


def test_gzip_in_several_members_is_read_whole(machine):
    whole = tar(cudnn("7.6.5"))
    add(machine, {NAME: gzip.compress(whole[:700]) + gzip.compress(whole[700:]) + bytes(100)})
    assert builds(machine) == [("7.6.5", "10.0")]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_saved_login_page_is_called_one(machine, pack):
    assert "login page" in refusal(machine, {NAME: pack(b"\n<!DOCTYPE html><html><title>Log in</title>")})


@pytest.mark.parametrize(
    "entries, cause",
    [
        ({"../escaped": b"x"}, "leads out"),
        ({"cuda/../../escaped": b"x"}, "leads out"),
        ({"..\\escaped": b"x"}, "leads out"),
        ({"C:/escaped": b"x"}, "leads out"),
        ({"cuda/up": Link("../..")}, "leads out"),
        ({"cuda/a": Link(".."), "cuda/b": Link("a/..")}, "leads out"),
        ({"cuda/a": Link("b"), "cuda/b": Link("a")}, "circle"),
        ({"cuda/a": Link("include"), "cuda/a/file": b"x"}, "through it"),
        ({"cuda/hard": {"type": tarfile.LNKTYPE, "linkname": "../escaped"}}, "leads out"),
        ({"cuda/hard": {"type": tarfile.LNKTYPE, "linkname": "absent"}}, "no file of the archive"),
        ({"cuda/pipe": {"type": tarfile.FIFOTYPE}}, "FIFO"),
        ({"cuda/device": {"type": tarfile.CHRTYPE}}, "device"),
        ({"cuda/program": {"mode": 0o4755}}, "setuid"),
        ({"./cuda/LICENSE": b"x"}, "twice"),
        ({"a/" * 70 + "file": b"x"}, "limit"),
    ],
)
def test_an_unsafe_entry_is_refused(machine, entries, cause):
    assert cause in refusal(machine, {NAME: tar({**cudnn("7.6.5"), **entries}, "gz")})


@pytest.mark.parametrize("pack", [tar, zipped])
def test_nothing_is_written_to_an_absolute_path(machine, pack):
    for entries in ({f"{machine.work}/escaped": b"x"}, {"out": Link(str(machine.work)), "out/escaped": b"x"}):
        assert "leads out" in refusal(machine, {NAME: pack({**cudnn("7.6.5"), **entries})})
        assert list(machine.work.iterdir()) == []


def test_a_stated_size_past_the_limit_is_refused_unread(machine):
    assert "limit" in refusal(machine, {NAME: tar({"huge": {"size": 1 << 40}}, "gz")})


def test_an_endless_name_is_refused_before_it_fills_the_memory(machine):
    name_size = 1 << 30
    header = b"070701" + b"".join(b"%08x" % field for field in (1, 0o100644, 0, 0, 1, 0, 0, 0, 0, 0, 0, name_size, 0))
    assert "in a header" in refusal(machine, {NAME: gzip.compress(header + bytes(40 << 20), compresslevel=1)})


def test_endless_nesting_is_refused(machine):
    packed = tar(cudnn("7.6.5"))
    for _ in range(20):
        packed = tar({"cudnn.tgz": packed}, "gz")
    assert "inside each other" in refusal(machine, {NAME: packed})


@pytest.mark.parametrize("pack", [tar, zipped])
def test_names_in_chinese_are_read_in_any_locale(machine, pack):
    add(machine, {NAME: pack(cudnn("7.6.5", top="下载"))}, env={"LC_ALL": "C"})
    assert builds(machine) == [("7.6.5", "10.0")]
