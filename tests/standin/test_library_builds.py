"""Two builds of one version of a library, for two minors of one CUDA. The loader says which one a program gets."""
from pathlib import Path

import pytest

from support import archives, libraries, toolkits
from support.libraries import add, builds, nccl
from support.machine import overwrite, snapshot, write

BANNER = '#include <stdio.h>\nextern const char banner[];\nint main(void) { puts(banner); }\n'


def add_nccl(machine, *minors):
    return add(machine, {f"{at}.tar": archives.tar(nccl(cuda=minor)) for at, minor in enumerate(minors)})


def loaded(machine, cuda):
    write(machine.work / "main.c", BANNER)
    command = ("exec", cuda, "--with", "nccl=2.22", "--", "sh", "-c", "cc main.c -lnccl && ./a.out")
    return machine.run(*command).stdout.strip().split("+cuda")[1]


def as_an_earlier_release_left(tree):
    (tree / ".cudaenv-build").unlink(missing_ok=True)
    inventory = tree / ".cudaenv-files"
    write(inventory, "#".join(row for row in inventory.read_text().split("#") if ".cudaenv-build" not in row))


@pytest.mark.parametrize("first", ["new", "from an earlier release", "in the same command"])
def test_each_toolkit_gets_its_own_build(machine, first):
    toolkits.register(machine, "12.2.140", "12.4.131", "12.6.85")
    if first == "in the same command":
        add_nccl(machine, "12.4", "12.2")
    else:
        add_nccl(machine, "12.4")
        tree = machine.store / "libraries/nccl-2.22.3-cuda12"
        if first != "new":
            as_an_earlier_release_left(tree)
        before = snapshot(tree)
        assert loaded(machine, "12.2") == "12.4"
        said = add_nccl(machine, "12.2").stdout
        assert snapshot(tree) == before and "added NCCL 2.22.3 for CUDA 12.2" in said
    assert [loaded(machine, cuda) for cuda in ("12.2", "12.4", "12.6")] == ["12.2", "12.4", "12.4"]
    assert add_nccl(machine, "12.2", "12.4").stdout.count("already added") == 2


@pytest.mark.parametrize("cuda, left", [("12.2", "12"), ("12.4", "12.2"), ("12", "12.2")])
def test_either_can_be_removed(machine, cuda, left):
    add_nccl(machine, "12.4", "12.2")
    machine.run("library", "remove", "nccl=2.22.3", "--cuda", cuda)
    assert [tree.name for tree in machine.store.glob("libraries/*")] == [f"nccl-2.22.3-cuda{left}"]


def test_a_damaged_build_is_repaired_only_by_itself(machine):
    add_nccl(machine, "12.4")
    library = machine.store / "libraries/nccl-2.22.3-cuda12/lib/libnccl.so.2.22.3"
    overwrite(library, "damaged")
    add_nccl(machine, "12.2")
    assert library.read_bytes() == b"damaged"
    assert "repaired" in add_nccl(machine, "12.4").stdout and b"+cuda12.4" in library.read_bytes()


def test_cudnn_is_asked_when_the_names_give_only_the_major(machine):
    toolkits.register(machine, "12.2.140", "12.4.131")
    for number in (12040, 12020):
        add(machine, {"cudnn-9.1.0_cuda12.tar": archives.tar(archives.cudnn("9.1.0", number))})
    for cuda, number in (("12.4", 12040), ("12.2", 12020)):
        view = Path(machine.selected(cuda)["CUDA_HOME"])
        assert (view / "lib64/libcudnn.so").read_bytes() == archives.library(number)


def test_a_library_that_says_nothing_goes_by_the_flag(machine):
    for cuda in ("12.4", "12.9"):
        entries = {
            name: entry + cuda.encode() if "libnvinfer.so.10." in name else entry
            for name, entry in libraries.tensorrt().items()
        }
        add(machine, {"t.tar": archives.tar(entries)}, "--cuda", cuda)
    ends = [file.read_bytes()[-4:] for file in sorted(machine.store.glob("libraries/*/lib/libnvinfer.so.10.14.1"))]
    assert ends == [b"12.4", b"12.9"]


def test_other_bytes_for_the_same_cuda_change_nothing_in_a_whole_tree(machine):
    add_nccl(machine, "12.4")
    before = snapshot(machine.store / "libraries")
    other = {**nccl(says="2.22.4"), "./lib/libnccl_static.a": b"of the other build"}
    said = add(machine, {"other.tar": archives.tar(other)})
    assert snapshot(machine.store / "libraries") == before and builds(machine) == [("nccl", "2.22.3", "12")]
    assert "cudaenv library remove nccl=2.22.3 --cuda 12" in said.stderr


def test_packages_for_two_minors_are_not_joined(machine):
    entries = nccl(top="./usr")
    runtime, headers = ({name: entries[name] for name in entries if word in name} for word in (".so", ".h"))
    packages = {
        "0.deb": archives.deb("libnccl2", "2.22.3-1+cuda12.4", runtime),
        "1.deb": archives.deb("libnccl-dev", "2.22.3-1+cuda12.2", headers),
    }
    add(machine, packages, status=1)
    assert not list(machine.store.glob("libraries/*"))
