"""One `sync --env` from a bare store, with PyPI and conda-forge as its sources, and then the real framework."""
import json
import shutil

import pytest

from support import wheels
from support.machine import write
from support.python_packages import commit, write_files

SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="ops", ext_modules=[CUDAExtension("ops", ["ops.cu", "bind.cpp"])], cmdclass={"build_ext": BuildExtension})
"""
KERNEL = """#include <cuda_runtime_api.h>
__global__ void nothing() {}
int built_with() { return CUDART_VERSION; }
"""
BINDING = """#include <pybind11/pybind11.h>
#include <torch/version.h>
int built_with();
PYBIND11_MODULE(ops, module) {
    module.def("built_for", [] { return std::make_pair(built_with(), TORCH_VERSION_MINOR); });
}
"""
SYNC = ("sync", "--env", "--source", "conda", "--accept-license")


@pytest.fixture
def user(conda_user, real):
    """With micromamba and uv, and no Python."""
    del conda_user.env["UV_DEFAULT_INDEX"]
    (conda_user.bin / "uv").symlink_to(real / "uv/bin/uv")
    yield conda_user
    shutil.rmtree(conda_user.home)


def sync(user, *flags):
    said = user.run(*SYNC, *flags, timeout=2400).stderr
    assert "Ready: " in said
    return said


def printed_by(user, code):
    return user.spawn(user.work / ".venv/bin/python", "-B", "-c", code).stdout.strip()


def test_tensorflow_1_loads_its_cuda_and_cudnn_from_a_python_with_no_hook(user):
    (user.bin / "uv").unlink()
    write(user.work / "requirements.txt", "tensorflow-gpu==1.15.5\nkeras\n")
    sync(user)
    mapped = wheels.loaded(user, user.work / ".venv/bin/python", part="tensorflow-1.15")
    assert [file.split("/")[-1] for file in mapped["cudart"]] == ["libcudart.so.10.0.130"]
    assert all(file.startswith(str(user.store)) for name in ("cudart", "cublas", "cudnn") for file in mapped[name])
    assert printed_by(user, "import keras; print(keras.__version__)") == "2.3.1"
    assert "[1/" not in sync(user, "--verbose")


def test_a_pytorch_extension_builds_and_is_built_again_for_another_pytorch(user):
    readme = "## Install\n```\npip install -r requirements.txt\ncd ops && python setup.py install\n```\n"
    files = {"ops/setup.py": SETUP, "ops/ops.cu": KERNEL, "ops/bind.cpp": BINDING, "README.md": readme}
    write_files(user.work, {**files, "requirements.txt": "torch==2.5.1\n", "train.py": "import torch\nimport ops\n"})
    ask = "import os; os.chdir('/'); import torch, ops; print(ops.built_for())"
    sync(user, "--gpu", "8.6")
    assert printed_by(user, ask) == "(12040, 5)"
    # As by hand, which leaves objects beside the sources.
    by_hand = ("exec", "--in", "ops", "--set", "TORCH_CUDA_ARCH_LIST=8.6", "--", "../.venv/bin/python", "setup.py")
    user.run(*by_hand, "build", timeout=1200)
    sync(user, "--gpu", "8.6", "--with", "torch=2.6")
    assert printed_by(user, ask) == "(12040, 6)"


def test_a_uv_project_goes_through_uv(user):
    lines = ["[project]", 'name = "p"', 'version = "1"', 'requires-python = ">=3.11"']
    write(user.work / "pyproject.toml", "\n".join([*lines, 'dependencies = ["torch==2.5.1", "numpy"]\n']))
    user.spawn("uv", "lock", "--exclude-newer", "2024-12-01")
    lock = (user.work / "uv.lock").read_text()
    assert "Install uv.lock" in sync(user, "--verbose")
    assert printed_by(user, "import numpy, torch; print(numpy.__version__, torch.version.cuda)") == "2.1.3 12.4"
    assert (user.work / "uv.lock").read_text() == lock


def test_a_conda_project_goes_through_conda_and_gets_the_build_for_cuda(user):
    user.env["MAMBA_ROOT_PREFIX"] = str(user.home / "mamba")
    packages = "- python=3.11\n- pytorch=2.5\n- pip\n- pip:\n  - einops\n"
    write(user.work / "environment.yml", f"name: p\nchannels: [conda-forge]\ndependencies:\n{packages}")
    commit(user, "2024-12-20")
    sync(user)
    ask = "import einops, json, torch; print(json.dumps([einops.__version__, torch.version.cuda]))"
    einops, cuda = json.loads(printed_by(user, ask))
    assert einops == "0.8.0" and cuda and (user.work / ".venv/conda-meta").is_dir()


@pytest.mark.parametrize("python", ["2.7", "3.5"])
def test_a_python_that_uv_cannot_install_into_gets_the_packages_of_its_day(user, python):
    files = {"requirements.txt": "torch==1.1.0\nrequests\n", "main.py": "import torch, requests\n"}
    write_files(user.work, {**files, ".python-version": python})
    said = user.run(*SYNC, "--as-of", "2019-06-01", timeout=1200).stderr
    assert ("Ready: " in said) == (python != "2.7")
    assert printed_by(user, "import requests, torch; print(requests.__version__ + torch.__version__)") == "2.22.01.1.0"


@pytest.mark.parametrize("verb", ["install", "develop"])
def test_the_pip_of_an_old_project_builds_afresh_for_each_gpu(user, real, verb):
    user.run("add", real / "cuda-12.4")
    setup = "import numpy, os, setuptools\nmacros = [('GPU', os.environ['TORCH_CUDA_ARCH_LIST'])]\n"
    setup += "setuptools.setup(name='ops', ext_modules=[setuptools.Extension('ops', ['k.c'], define_macros=macros)])\n"
    readme = f"Needs CUDA 12.4 and Python 3.7.\n## Install\n```\ncd ops\npython setup.py {verb}\n```\n"
    files = {"ops/setup.py": setup, "ops/k.c": "int gpu() { return GPU * 10; }", "ops/k.cu": "", "README.md": readme}
    write_files(user.work, {**files, "train.py": "import numpy\n"})
    ask = "import ctypes, importlib.util as util, os; os.chdir('/')\n"
    ask += "print(ctypes.CDLL(util.find_spec('ops').origin).gpu())"
    for gpu in ("8.0", "9.0"):
        user.run(*SYNC, "--as-of", "2020-06-01", "--gpu", gpu, timeout=1200)
        assert printed_by(user, ask) == gpu.replace(".", "")
