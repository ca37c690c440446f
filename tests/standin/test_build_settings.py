"""`gcc` and `arch` in a choice, and which of several toolkits of one CUDA wins."""

import re
import shutil
from pathlib import Path

import pytest

from support import doubles, toolkits
from support.doctor import among, findings
from support.doubles import stages
from support.machine import write


def pretend_gcc(path, major):
    return write(path, f"#!/bin/sh\necho '#define __GNUC__ {major}'\n", executable=True)


def test_gcc_takes_the_compiler_of_that_major_whatever_it_is_called_or_the_user_has_set(machine):
    toolkits.register(machine, "12.4.131")
    pretend_gcc(machine.bin / "g++-7", 6)
    seven = pretend_gcc(machine.bin / "x86_64-conda-linux-gnu-g++", 7)
    write(machine.work / ".cuda-version", "12.4\ngcc=7\n")
    selected = machine.selected(env={"CUDAHOSTCXX": "/usr/bin/g++"})
    assert selected["CUDAHOSTCXX"] == selected["NVCC_CCBIN"] == str(seven)
    assert machine.spawn(f"{selected['CUDA_HOME']}/host-compiler/gcc").stdout == "#define __GNUC__ 7\n"
    assert machine.json("current")["with"] == {"gcc": "7"} and "CUDAHOSTCXX" not in machine.selected("12.4")
    seven.unlink()
    assert "cudaenv install 12.4.1 --with gcc=7" in machine.run("exec", "--", "true", status=1).stderr
    machine.run("local", "--with", "gcc=none")
    assert (machine.work / ".cuda-version").read_text() == "12.4\n"


@pytest.mark.parametrize("typed", ["8.6,9.0a", "86;90a", "sm_86 SM_90A", "8.6, 9.0a, 8.6"])
def test_arch_reaches_each_tool_in_its_own_spelling(machine, typed):
    toolkits.register(machine, "12.4.131")
    machine.run("local", "12.4", "--arch", typed)
    assert (machine.work / ".cuda-version").read_text() == "12.4\narch=8.6,9.0a\n"
    selected = machine.selected()
    assert (selected["TORCH_CUDA_ARCH_LIST"], selected["CUDAARCHS"]) == ("8.6;9.0a", "86;90a")
    assert selected["NVCC_GENCODE"] == "-gencode=arch=compute_86,code=sm_86 -gencode=arch=compute_90a,code=sm_90a"
    assert selected["CUDA_COMPUTE_CAP"] == "86" and machine.selected("--arch", "9.0a")["CUDA_COMPUTE_CAP"] == "90"
    assert machine.selected("--arch", "7.5")["CUDAARCHS"] == "75" and machine.selected()["CUDAARCHS"] == "86;90a"


def test_bazel_gets_the_toolkit_in_its_own_layout_and_never_another(machine):
    whole, _ = toolkits.register(machine, "12.4.131", "11.8.89")
    write(whole / "lib64/libcublas.so.12")
    write(whole / "extras/CUPTI/include/cupti.h")
    machine.run("add", whole)
    toolkits.register_cudnn(machine, "8.9.7", "12")
    preset = {"LOCAL_CUDA_PATH": "/usr/local/cuda-10.0"}
    selected = machine.selected("12.4", env=preset)
    root = Path(selected["LOCAL_CUDA_PATH"])
    assert machine.spawn(root / "bin/nvcc").stdout == "12.4.131\n" and (root / "nvvm").is_dir()
    assert all((root / file).exists() for file in ("lib/libcublas.so.12", "lib/libcupti.so", "include/cupti.h"))
    assert (Path(selected["LOCAL_CUDNN_PATH"]) / "lib/libcudnn.so.8").exists() and "LOCAL_NCCL_PATH" not in selected
    assert "11.8" in machine.selected("11.8", env=preset)["LOCAL_CUDA_PATH"]
    assert "LOCAL_CUDNN_PATH" not in machine.selected("12.4", "--cudnn", "none", env={"LOCAL_CUDNN_PATH": "/other"})


def test_leaving_gives_back_the_users_own_architectures(machine, shell):
    toolkits.register(machine, "12.4.131")
    machine.project("a", "12.4\narch=8.6")
    script = (
        "cd a; printenv CUDAARCHS; cudaenv use --arch 9.0; printenv CUDAARCHS; cudaenv use system; printenv CUDAARCHS"
    )
    assert machine.script(shell, script, env={"CUDAARCHS": "native"}).stdout == "86\n90\nnative\n"


def test_an_architecture_that_the_toolkit_cannot_build_is_refused_with_those_that_can(machine):
    toolkits.register(machine, "10.1.243", "11.2.152", "12.4.131")
    error = machine.run("local", "11.2", "--arch", "8.6,9.0", status=1).stderr
    assert (
        "cannot build for architecture 9.0" in error and "that can: 12.4.1" in error and "CUDA 11.8 or newer" in error
    )
    assert re.search(r"that can: 10.1.243, 11.2", machine.run("env", "12.4", "--arch", "3.5", status=1).stderr)
    assert "no GPU architecture 8.4" in machine.run("env", "12.4", "--arch", "8.4", status=1).stderr
    for typed in ("fast", "8", "$(x)", ","):
        machine.run("env", "12.4", "--arch", typed, status=2)
    assert not (machine.work / ".cuda-version").exists()


def toolkit(machine, name, version, headers=True, math=False):
    root = toolkits.conda(machine.folder / name, version)
    if not headers:
        shutil.rmtree(root / toolkits.TARGET / "include")
    for library in "cublas cufft curand cusolver cusparse".split() if math else ():
        write(root / f"lib/lib{library}.so.12")
    machine.run("add", root, "--name", name)


def forget_what_they_hold(machine):
    registry = machine.store / "registry.toml"
    registry.write_text(re.sub(r"^(headers|math-libraries) = .*\n", "", registry.read_text(), flags=re.M))


@pytest.mark.parametrize("from_first_release", [False, True])
def test_the_most_complete_toolkit_of_one_cuda_wins_and_current_says_why(machine, from_first_release):
    toolkit(machine, "torch", "12.6.85", headers=False, math=True)
    toolkit(machine, "small", "12.6.85")
    toolkit(machine, "whole", "12.6.20", math=True)
    toolkit(machine, "older", "12.4.131", math=True)
    if from_first_release:
        forget_what_they_hold(machine)
    write(machine.work / ".cuda-version", "12.6")
    assert machine.run("exec", "--", "nvcc").stdout == "12.6.20\n"
    assert machine.json("current")["passed_over"] == [
        {"name": "small", "reason": "lacks math libraries"},
        {"name": "torch", "reason": "has no headers"},
    ]
    listed = {one["name"]: (one["headers"], one["math_libraries"]) for one in machine.json("list")["toolkits"]}
    assert (listed["torch"], listed["small"]) == ((False, True), (True, False))
    for name in ("whole", "small"):
        machine.run("remove", name)
    assert machine.run("exec", "12", "--", "nvcc").stdout == "12.6.85\n"


def test_an_nvcc_with_no_headers_is_named_and_gcc_is_not_blamed(machine):
    root = doubles.toolkit(machine)
    (root / "include/cuda_runtime.h").unlink()
    machine.run("global", "12.4")
    stage = stages(machine.json("verify", "--compile-only", status=1))["compile"]
    assert "no CUDA headers" in stage["detail"] and stage["fix"] == "cudaenv install 12.4"
    found = findings(machine)
    assert "lacks the headers, cuBLAS" in among(found, "toolkit-incomplete")[0]["cause"] and not among(
        found, "host-compiler"
    )
    assert "no headers, so it cannot build" in machine.run("list").stdout


def test_linux_keeps_msvc_in_the_pin_and_ignores_it(machine):
    doubles.toolkit(machine)
    write(machine.work / "requirements.txt", "torch==2.5.1\n")
    write(machine.work / "ops/k.cu")
    machine.run("local", "12.4", "--with", "msvc=14.29")
    assert "NVCC_CCBIN" not in machine.selected()
    assert "a year such as 2019" in machine.run("local", "--with", "msvc=1929", status=2).stderr
    machine.run("sync", "--update", "--no-env")
    assert "msvc=14.29" in (machine.work / ".cuda-version").read_text().splitlines()
