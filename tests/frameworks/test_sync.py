"""One `sync` from a bare store, with conda-forge as its source, and then the real framework."""
from support import wheels
from support.machine import write

SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="ops", ext_modules=[CUDAExtension("ops", ["ops.cu"])], cmdclass={"build_ext": BuildExtension})
"""
SOURCE = """#include <ATen/cuda/CUDAContextLight.h>
__global__ void nothing() {}
extern "C" int built_with() { return CUDART_VERSION; }
"""
SYNC = ("sync", "--source", "conda", "--accept-license")


def test_tensorflow_loads_its_cuda_and_cudnn(conda_user, real):
    part = "tensorflow-1.15"
    write(conda_user.work / "requirements.txt", "tensorflow-gpu==1.15.5\n")
    assert wheels.loaded(conda_user, real / part / "bin/python", part=part) == {}
    conda_user.run(*SYNC, timeout=1200)
    mapped = wheels.assert_inspect_agrees(conda_user, real, part, "cudart", "cublas", "cufft", "cudnn")
    assert [file.split("/")[-1] for file in mapped["cudart"]] == ["libcudart.so.10.0.130"]


def test_a_pytorch_extension_builds(conda_user, real):
    conda_user.env.update(PATH=f"{real}/torch-2.5/bin:{conda_user.env['PATH']}", TORCH_CUDA_ARCH_LIST="8.0")
    for name, text in {"requirements.txt": "torch==2.5.1\n", "setup.py": SETUP, "ops.cu": SOURCE}.items():
        write(conda_user.work / name, text)
    conda_user.run(*SYNC, timeout=1200)
    conda_user.run("exec", "--", "python", "-B", "setup.py", "build_ext", "--inplace", timeout=1200)
    ask = "import ctypes, glob, torch; print(ctypes.CDLL(glob.glob('./ops*.so')[0]).built_with())"
    assert conda_user.run("exec", "--", "python", "-B", "-c", ask).stdout == "12040\n"
    assert "built with CUDA 12.4" in conda_user.run("verify", "--for", real / "torch-2.5", "--build", status=3).stdout
