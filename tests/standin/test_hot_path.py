"""What keeps the shim, the hook and unpacking fast, and that no cache gives a stale answer. Nothing here is timed."""
import lzma
import os
import random
import re
import subprocess

import pytest

from support import archives, toolkits
from support.machine import need, write


@pytest.fixture
def shim(machine):
    toolkits.register(machine, "10.0.130", "10.1.243")
    toolkits.register_cudnn(machine, "7.4.2", "10.0")
    write(machine.work / ".cuda-version", "10.0\n")
    machine.spawn(machine.store / "shims/nvcc")
    return machine.store / "shims/nvcc"


def traced(machine, *command):
    trace = machine.folder / "trace"
    machine.spawn(need("strace"), "-o", trace, *command, env={"LSAN_OPTIONS": "detect_leaks=0"})
    return trace.read_text()


@pytest.mark.parametrize("pinned", [True, False])
def test_once_used_the_shim_and_the_hook_start_no_child_and_write_nothing(machine, shim, pinned):
    if not pinned:
        (machine.work / ".cuda-version").unlink()
        machine.run("global", "10.1")
        machine.spawn(shim)
    for command in ([shim], [machine.program.with_name("cudaenv-shim"), "hook", "bash"]):
        until_the_tool = "execve(".join(traced(machine, *command).split("execve(")[:2])
        assert "registry.toml" in until_the_tool
        assert re.findall(r"^(?:clone|v?fork|mkdir|rename|unlink|symlink)|O_WRONLY|O_RDWR", until_the_tool, re.M) == []


def test_a_command_that_unpacks_and_fetches_nothing_loads_no_library_for_that(machine):
    assert re.findall(r"lib(?:archive|curl|crypto|lzma|z)\.so", traced(machine, machine.program, "init", "bash")) == []


def rewritten(path, old, new):
    """With its size and its time kept, as `cp -p` or a checkout can leave it."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_edit_or_a_new_toolkit_counts_at_the_next_call(machine, shim):
    rewritten(machine.work / ".cuda-version", "10.0", "10  ")
    assert machine.spawn(shim).stdout == "10.1.243\n"
    toolkits.register(machine, "10.2.89")
    assert machine.spawn(shim).stdout == "10.2.89\n"
    (machine.work / ".cuda-version").unlink()
    machine.run("global", "10.1")
    assert machine.spawn(shim).stdout == "10.1.243\n"
    rewritten(machine.store / "registry.toml", 'cuda = "10.1"', 'cuda = "10.0"')
    assert machine.spawn(shim).stdout == "10.0.130\n"


def test_a_cache_that_is_cut_off_anywhere_is_not_believed(machine, shim):
    machine.run("global", "10.0")
    expected = machine.json("list"), machine.json("current")
    for file in list(machine.store.glob("cache/selections/*")):
        whole = file.read_bytes()
        for length in range(0, len(whole), len(whole) // 6):
            file.write_bytes(whole[:length])
            assert (machine.json("list"), machine.json("current")) == expected


def large_cudnn():
    generator = random.Random(7)
    large = {f"cuda/lib64/libcudnn_part{number}.so.8": generator.randbytes(5000) * 1000 for number in range(3)}
    return {**archives.cudnn("8.9.7"), **large}, large


def in_xz_blocks(entries):
    command = [need("xz"), "-0", "-T2", "--block-size=1MiB"]
    return subprocess.run(command, input=archives.tar(entries), capture_output=True, check=True).stdout


@pytest.mark.parametrize("pack", [archives.zipped, in_xz_blocks])
def test_what_several_threads_unpack_is_whole_and_checked(machine, pack):
    entries, large = large_cudnn()
    packed = pack(entries)
    middle = len(packed) // 2
    damaged = packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :]
    assert "damaged" in archives.refusal(machine, {"cudnn": damaged}, "--cuda", "12")
    archives.add(machine, {"cudnn": packed}, "--cuda", "12")
    for name, content in large.items():
        assert (machine.store / "cudnn/8.9.7-cuda12/lib" / name.split("/")[-1]).read_bytes() == content


def test_the_dictionary_of_xz_9_is_the_largest_allowed(machine):
    def packed(mebibytes):
        filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": mebibytes << 20}]
        return lzma.compress(archives.tar(archives.cudnn("8.9.7")), filters=filters)

    assert "xz dictionary" in archives.refusal(machine, {"cudnn": packed(96)}, "--cuda", "12")
    archives.add(machine, {"cudnn": packed(64)}, "--cuda", "12")
