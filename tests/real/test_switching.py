"""NVIDIA's real toolkits, side by side."""
import shutil
import subprocess

import pytest

from support.machine import LOAD_HOOK, need, snapshot, write

KERNEL = """
#include <cstdio>
__global__ void nothing() {}
int main() { std::printf("%d.%d\\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__); }
"""


@pytest.fixture(autouse=True)
def registered(machine, real):
    for cuda in ("9.2", "10.0", "10.2", "12.4", "12.9"):
        machine.run("add", real / f"cuda-{cuda}")
    yield
    shutil.rmtree(machine.store)


def test_each_is_known_by_its_files(machine, real):
    machine.run("add", real / "nvcc-11.8")
    assert machine.names() == ["10.0.130", "10.2.89", "11.8.0", "12.4.1", "12.9.1", "9.2.148"]


def test_two_shells_use_different_toolkits_at_once(machine):
    script = LOAD_HOOK["bash"] + '; cudaenv use "$0"; echo ready; read -r; nvcc --version'
    shells = {
        cuda: subprocess.Popen(
            ["bash", "-c", script, cuda],
            env=machine.environment(),
            cwd=machine.work,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for cuda in ("12.4", "12.9")
    }
    assert [shell.stdout.readline() for shell in shells.values()] == ["ready\n"] * 2
    for cuda, shell in shells.items():
        assert f"release {cuda}" in shell.communicate("\n")[0]


def test_cupy_fails_under_10_0_and_imports_in_a_project_pinned_to_10_2(machine, real):
    machine.project("project", "10.2")
    machine.env["LD_LIBRARY_PATH"] = real / "driver-535"  # CuPy links the driver's library too
    python = f'"{real}/cupy-cuda102/bin/python" -B -c "import cupy; print(cupy.__version__)"'
    result = machine.script(
        "bash", f"cudaenv use 10.0; cd project; {python}; cd ..; cudaenv use --unset; cd project && {python}"
    )
    assert "libcudart.so.10.2: cannot open shared object file" in result.stderr
    assert result.stdout == "12.0.0\n"


def test_local_for_the_cupy_environment_pins_10_2_and_cupy_then_imports(machine, real):
    machine.env["LD_LIBRARY_PATH"] = real / "driver-535"
    machine.run("local", "--for", real / "cupy-cuda102")
    assert (machine.work / ".cuda-version").read_text() == "10.2\n"
    machine.run("exec", "--", real / "cupy-cuda102/bin/python", "-B", "-c", "import cupy")


def test_each_cudnn_loads_with_its_own_toolkit_and_no_toolkit_changes(machine, real):
    before = [snapshot(real / f"cuda-{cuda}") for cuda in ("9.2", "10.0")]
    machine.run("cudnn", "add", *real.glob("cudnn-7-*/*.tgz"))
    load = "import ctypes; c = ctypes.CDLL('libcudnn.so.7'); print(c.cudnnGetVersion(), c.cudnnGetCudartVersion())"
    for cuda, expected in (("9.2", "7605 9020\n"), ("10.0", "7605 10000\n")):
        assert machine.run("exec", cuda, "--", "/usr/bin/python3", "-c", load).stdout == expected
    assert [snapshot(real / f"cuda-{cuda}") for cuda in ("9.2", "10.0")] == before


@pytest.mark.parametrize("cuda", ["12.4", "12.9"])
def test_a_kernel_builds_through_the_shim_with_no_hook(machine, cuda):
    project = machine.project("project", cuda)
    machine.spawn(machine.store / "shims/nvcc", write(project / "kernel.cu", KERNEL).name, cwd=project)
    assert machine.spawn(project / "a.out").stdout == f"{cuda}\n"


def test_a_kernel_builds_through_cmake_under_exec(machine):
    project = machine.project("project", "12.4")
    write(project / "kernel.cu", KERNEL)
    write(
        project / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(k CUDA)\nadd_executable(k kernel.cu)\n",
    )
    machine.run("exec", "--", need("cmake"), "-B", "build", cwd=project)
    machine.run("exec", "--", need("cmake"), "--build", "build", cwd=project)
    assert machine.spawn(project / "build/k").stdout == "12.4\n"


def test_a_stored_host_compiler_reaches_an_nvcc_that_ignores_nvcc_ccbin(machine, real):
    source = write(machine.work / "kernel.cu", KERNEL).name
    machine.run("add", real / "cuda-12.4", "--host-compiler", real / "gcc-14/bin/x86_64-conda-linux-gnu-g++")
    assert "unsupported GNU version" in machine.run("exec", "12.4", "--", "nvcc", "-c", source, status=1).stderr
    machine.run("exec", "12.4", "--", "nvcc", "-ccbin", "/usr/bin/g++", "-c", source)


def test_the_selected_cudnn_wins_over_a_pasted_one_when_compiling_linking_and_loading(machine, real, tmp_path):
    pasted = tmp_path / "pasted"
    machine.spawn("cp", "-as", real / "cuda-12.4", pasted)
    write(pasted / "targets/x86_64-linux/include/cudnn.h", "#error the pasted header\n")
    write(pasted / "targets/x86_64-linux/lib/libcudnn.so", "the pasted library")
    machine.run("add", pasted, "--name", "pasted")
    machine.run("cudnn", "add", *real.glob("cudnn-8-cu12/*.conda"))
    program = 'int main() { std::printf("%d %zu", CUDNN_VERSION, cudnnGetVersion()); }'
    write(machine.work / "main.cu", f"#include <cstdio>\n#include <cudnn.h>\n{program}")
    assert machine.run("exec", "pasted", "--", "sh", "-c", "nvcc main.cu -lcudnn && ./a.out").stdout == "8907 8907"
