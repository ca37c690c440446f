"""The small wheels: NVIDIA's nvcc 13 as a toolkit, and CuPy beside NVIDIA's runtime and NVRTC."""
from pathlib import Path

import pytest

from support import wheels
from support.doctor import among, findings
from support.doubles import stages
from support.machine import Machine, write

PROGRAM = r"""#include <cstdio>
#include <cuda_runtime.h>
#include <dlfcn.h>
#ifdef __CUDACC__
#include <cuda/std/array>
__global__ void nothing() {}
#endif
int main() {
    Dl_info library;
    dladdr((void*)cudaGetLastError, &library);
    std::printf("%d %s", CUDART_VERSION, library.dli_fname);
}
"""
CMAKE = "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_RUNTIME_LIBRARY Shared)\n"
WITH_CMAKE = "cmake -B build >&2 && cmake --build build >&2 && cp build/main ."
BUILDS = {
    "nvcc": ("nvcc -cudart shared main.cu -o main", ""),
    "g++": ("g++ main.cpp -lcudart -o main", ""),
    "cmake's language": (WITH_CMAKE, CMAKE + "project(k CUDA)\nadd_executable(main main.cu)\n"),
    "cmake's package": (
        WITH_CMAKE,
        CMAKE + "project(k CXX)\nfind_package(CUDAToolkit REQUIRED)\nadd_executable(main main.cpp)\n"
        "target_link_libraries(main CUDA::cudart)\n",
    ),
}


@pytest.fixture
def machine(tmp_path):
    """nvcc cannot quote a path. The real loader searches the real system, so cudaenv must."""
    machine = Machine(tmp_path / "pc")
    del machine.env["CUDAENV_SYSROOT"]
    return machine


@pytest.mark.parametrize("tool", BUILDS)
def test_nvcc_s_wheels_build_a_program_that_loads_their_runtime(machine, real, tool):
    command, cmake_lists = BUILDS[tool]
    machine.run("add", real / "nvcc-13.0")
    for name, text in {".cuda-version": "13.0", "main.cu": PROGRAM, "main.cpp": PROGRAM}.items():
        write(machine.work / name, text)
    write(machine.work / "CMakeLists.txt", cmake_lists)
    header, library = machine.script("bash", f"{command} && ./main").stdout.split()
    assert header == "13000" and Path(library).samefile(next((real / "nvcc-13.0").rglob("libcudart.so.13")))


def test_scan_finds_them_in_the_active_environment_and_they_verify(machine, real):
    machine.run("scan", env={"VIRTUAL_ENV": real / "nvcc-13.0", "CUDAENV_SYSROOT": machine.sysroot})
    assert machine.names() == ["13.0.2"]
    assert machine.json("verify", "13.0", "--compile-only", "--strict")["compiled_with"] == "nvcc"


@pytest.mark.parametrize("pin", ["system", "12.4"])
def test_cupy_takes_nvrtc_from_its_wheel_and_lacks_cufft(machine, real, pin):
    machine.run("add", real / "cuda-12.4")
    write(machine.work / ".cuda-version", pin)
    wheels.assert_inspect_agrees(machine, real, "cupy-cuda12x", "nvrtc")
    python = real / "cupy-cuda12x/bin/python"
    assert "libcufft" in machine.run("exec", "--", python, "-B", "-c", "import cupy.cuda.cufft", status=1).stderr
    [lacks] = among(findings(machine, env={"VIRTUAL_ENV": real / "cupy-cuda12x"}), "environment-lacks-library")
    assert lacks["cause"].endswith("cannot load libcufft.so.11")
    load = stages(machine.json("verify", "--for", real / "cupy-cuda12x", status=1))["load"]
    assert load["detail"] == "libcufft.so.11 is missing"
