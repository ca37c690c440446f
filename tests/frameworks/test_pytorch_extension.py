"""PyTorch's own builder of extensions."""
import pytest

from support import archives, wheels
from support.doubles import stages
from support.machine import write

KERNEL = """#include <type_traits>
__global__ void nothing() {}
extern "C" int built_with() { return CUDART_VERSION * 100 + __GNUC__; }
"""
BUILD = """import ctypes, torch.utils.cpp_extension as builder
builder.load("k", ["k.cu"], is_python_module=False, build_directory=".")
print(ctypes.CDLL("./k.so").built_with())
"""
SDIST = {
    "setup.py": """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="ops", ext_modules=[CUDAExtension("ops", ["ops.cpp", "k.cu"])], cmdclass={"build_ext": BuildExtension})
""",
    "k.cu": "__global__ void nothing() {}\n"
    "int in_cu() { return CUDART_VERSION; }\nint nvcc() { return __CUDACC_VER_MINOR__; }\n",
    "ops.cpp": """#include <Python.h>
#include <c10/cuda/CUDAFunctions.h>
int in_cu(), nvcc();
static PyModuleDef definition{PyModuleDef_HEAD_INIT, "ops"};
PyMODINIT_FUNC PyInit_ops() {
    PyObject* module = PyModule_Create(&definition);
    const int gpus = c10::cuda::device_count();
    PyModule_AddObject(module, "got", Py_BuildValue("iiii", CUDART_VERSION, in_cu(), nvcc(), gpus));
    return module;
}
""",
}


def test_an_extension_gets_the_selected_toolkit_and_its_stored_compiler(machine, real):
    machine.env.update(PATH=f"{real}/torch-2.5/bin:{real}/cuda-12.9/bin:{machine.env['PATH']}")
    machine.run("add", real / "cuda-12.4", "--host-compiler", real / "gcc-10/bin/x86_64-conda-linux-gnu-g++")
    write(machine.work / "k.cu", KERNEL)
    write(machine.work / ".cuda-version", "12.4\nlibrary-path=off\narch=8.0\n")
    assert machine.run("exec", "--", "python", "-B", "-c", BUILD).stdout == "1204010\n"
    assert "code=sm_80" in (machine.work / "build.ninja").read_text()


@pytest.mark.parametrize(
    "part, toolkit, pin, got",
    [("torch-2.5", "cuda-12.4", "12.4", "12040 12040 4"), ("torch-2.16", "torch-2.16", "13.2", "13020 13020 2")],
)
def test_pip_builds_an_sdist_with_the_pin_of_a_linked_python(machine, real, part, toolkit, pin, got):
    """No shell has the hook, and the default is another toolkit. 13.2 is NVIDIA's wheels, beside PyTorch."""
    machine.run("add", real / "cuda-12.9")
    machine.run("global", "12.9")
    machine.run("add", real / toolkit)
    write(machine.work / ".cuda-version", f"{pin}\narch=8.0\n")
    python = wheels.linked_copy(machine, real, part, machine.folder / "venv")
    sdist = write(machine.folder / "ops-0.tar", archives.tar({f"ops-0/{name}": SDIST[name].encode() for name in SDIST}))
    machine.spawn(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", sdist, timeout=1200)
    assert machine.spawn(python, "-c", "import torch, ops; print(*ops.got[:3])").stdout == got + "\n"


def test_verify_builds_with_nvcc_s_wheels_and_finds_out_an_nvcc_that_pytorch_refuses(machine, real):
    machine.run("add", real / "torch-2.16")
    machine.run("add", real / "cuda-12.4")
    built = stages(machine.json("verify", "13.2", "--for", real / "torch-2.16", "--build", status=3))["build"]
    assert "built with CUDA 13.2" in built["detail"]
    refused = stages(machine.json("verify", "12.4", "--for", real / "torch-2.16", "--build", status=1))["build"]
    assert "13.2" in refused["detail"]
