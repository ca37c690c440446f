"""The build commands that sync prints, pasted into a shell whose own variables all name another CUDA."""

import re

import pytest

from support.machine import Machine, need, write

PROGRAM = r"""#include <stdio.h>
#include <cuda_runtime_api.h>
__global__ void nothing() {}
int main() { printf("%d.%d %d %d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION, __CUDA_ARCH_LIST__); }
"""
OPTIONAL = """cmake_minimum_required(VERSION 3.20)
project(k CXX)
option(K_CUDA "the GPU" OFF)
if(K_CUDA)
  enable_language(CUDA)
  add_executable(main main.cu)
endif()
"""
# For each project: its tool, where its program ends up, and its files. {decoy} is the other toolkit's folder.
PROJECTS = {
    "cmake with an option": ("cmake", "build/main", {"CMakeLists.txt": OPTIONAL}),
    "cmake from the readme": (
        "cmake",
        "out/main",
        {
            "CMakeLists.txt": OPTIONAL,
            "README.md": "## Build\n```\nmkdir out\ncd out\n"
            "cmake .. -DCMAKE_CUDA_ARCHITECTURES=35\nmake -j$(nproc)\n```\n",
        },
    ),
    "meson": ("meson", "build/main", {"meson.build": "project('k', 'cuda')\nexecutable('main', 'main.cu')\n"}),
    "make with variables": (
        "make",
        "main",
        {
            "Makefile": "GPU=0\nCAP=30\nCUDA_HOME={decoy}\nHOST=/nowhere/g++-4.8\nifeq ($(GPU),1)\nmain: main.cu\n"
            "\t$(CUDA_HOME)/bin/nvcc -ccbin $(HOST) -gencode=arch=compute_$(CAP),code=sm_$(CAP) $< -o $@\nendif\n"
        },
    ),
    "make with a configuration": (
        "make",
        "main",
        {
            "Makefile": "include Makefile.config\nmain: main.cu\n\t/usr/local/cuda/bin/nvcc $(FLAGS) $< -o $@\n",
            "Makefile.config.example": "FLAGS := -O2 -gencode arch=compute_20,code=sm_20\n",
        },
    ),
}


@pytest.fixture
def machine(tmp_path):
    """Make and nvcc cannot quote a path, so this machine's are plain. They are long, as a cluster's are."""
    return Machine(tmp_path / ("long-" * 10 + "pc"))


@pytest.mark.parametrize("project", PROJECTS)
def test_the_printed_commands_build_with_the_selection_for_this_gpu(machine, real, project):
    tool, program, files = PROJECTS[project]
    need(tool)
    machine.run("add", real / "cuda-12.9")
    decoy = machine.selected("12.9")["CUDA_HOME"]
    machine.env.update(CUDA_HOME=decoy, CUDA_PATH=decoy, PATH=f"{decoy}/bin:{machine.env['PATH']}")
    machine.run("add", real / "cuda-12.4")
    for name, text in {**files, "main.cu": PROGRAM, ".cuda-version": "12.4\n"}.items():
        write(machine.work / name, text.replace("{decoy}", decoy))
    assert re.search(r"release 12\.9", machine.script("bash", "nvcc --version", hook=False).stdout)

    report = machine.json("sync", "--no-env", "--profile", "minimal", "--gpu", "8.6", "--driver", "550.54")
    commands = [step["command"] for step in report["steps"]]
    output = machine.script("bash", " && ".join([*commands, f"./{program}"]), hook=False).stdout
    assert output.splitlines()[-1] == "12.4 12040 860"
