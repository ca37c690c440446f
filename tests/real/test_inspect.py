"""`inspect` on the real CuPy, against what the real loader says."""
import re
from pathlib import Path

import pytest

from support.machine import need

OPTIONAL = ("cudnn", "cutensor", "nccl")


@pytest.fixture(autouse=True)
def registered(machine, real):
    for cuda in ("10.0", "10.2"):
        machine.run("add", real / f"cuda-{cuda}")
    machine.env["LD_LIBRARY_PATH"] = real / "driver-535"
    del machine.env["CUDAENV_SYSROOT"]  # ldd reads the machine's own ld.so.cache


def by_ldd(machine, real):
    """Each of NVIDIA's libraries that CuPy's required modules load, and its file."""
    packages = real / "cupy-cuda102/lib/python3.10/site-packages"
    modules = [path for path in packages.glob("cupy*/**/*.so") if not path.name.startswith(OPTIONAL)]
    output = machine.run("exec", "--", need("ldd"), *modules).stdout
    lines = re.findall(r"^\t(lib(?:cu|nv)\S+) => (?:not found|(.+) \(0x)", output, re.M)
    return {name: Path(file).resolve() if file else None for name, file in lines}


def required(report):
    libraries = [library for library in report["libraries"] if not library["optional"]]
    return {library["name"]: library["file"] and Path(library["file"]).resolve() for library in libraries}


def test_under_10_2_each_library_is_the_file_that_ldd_names(machine, real):
    machine.run("global", "10.2")
    report = machine.json("inspect", real / "cupy-cuda102")
    assert report["needs"] == {"cuda": ["10.2"], "cudnn": None, "with": {}, "brings_own_cuda": False}
    assert required(report) == by_ldd(machine, real)
    assert real / "cuda-10.2" in required(report)["libcublasLt.so.10"].parents  # only cuBLAS asks for it
    assert {"libcudnn.so.8", "libcutensor.so.1"} <= {one["name"] for one in report["libraries"] if one["optional"]}


def test_under_10_0_what_is_missing_is_what_ldd_misses(machine, real):
    machine.run("global", "10.0")
    report = machine.json("inspect", real / "cupy-cuda102", status=None)
    assert report["needs"]["cuda"] == ["10.2"]
    assert required(report) == by_ldd(machine, real)
    assert required(report)["libcudart.so.10.2"] is None and not report["will_load"]


def test_without_a_driver_only_the_driver_is_missing(machine, real):
    machine.run("global", "10.2")
    report = machine.json("inspect", real / "cupy-cuda102/bin/python", env={"LD_LIBRARY_PATH": None}, status=1)
    assert [name for name, file in required(report).items() if not file] == ["libcuda.so.1"]
    assert report["needs"]["cuda"] == ["10.2"]
