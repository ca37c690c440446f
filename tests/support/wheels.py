"""Asks real wheels which of NVIDIA's libraries they have loaded, to compare with what `inspect` says."""
import json
import os
import re

MAPS = "\nimport json; print(json.dumps([line.split(None, 5)[-1].strip() for line in open('/proc/self/maps')]))"
# TensorFlow calls this function only once it has seen a GPU. Its result may come back through the argument.
TENSORFLOW = """import ctypes, glob, sysconfig, tensorflow
(core,) = glob.glob(sysconfig.get_path("platlib") + "/tensorflow*/libtensorflow_framework.so.?")
ctypes.CDLL(core)["_ZN{}8internal9DsoLoader22TryDlopenCUDALibrariesEv"](ctypes.create_string_buffer(64))"""
JAX = """import jax
from jax_cuda12_plugin import _versions as of
of.cudnn_get_version(), of.cuda_runtime_get_version(), of.cufft_get_version()"""
CUPY = "import cupy; cupy.cuda.nvrtc.getVersion()"
# What makes each load its libraries, with no GPU.
LOADS = {
    "torch-1.12": "import torch",
    "torch-2.5": "import torch",
    "torch-2.16": "import torch",
    "tensorflow-1.15": TENSORFLOW.format("15stream_executor"),
    "tensorflow-2.22": TENSORFLOW.format("3tsl"),
    "jax": JAX,
    "onnxruntime": "import onnxruntime; onnxruntime.preload_dlls()",
    "cupy-cuda12x": CUPY,
    "cupy-whole": CUPY + "; cupy.cuda.cufft",
}


def by_library(files):
    """Such as {"cudart": {FILE}}, for NVIDIA's libraries."""
    found = {}
    for file in files:
        if name := re.search(r"/lib(cudart|cublas|cufft|curand|cudnn|nccl|nvrtc)(-[0-9a-f]{8})?\.so[.\d]*$", file):
            found.setdefault(name[1], set()).add(os.path.realpath(file))
    return found


def loaded(machine, *python, part):
    """`python` is the command that starts it."""
    return by_library(json.loads(machine.spawn(*python, "-B", "-c", LOADS[part] + MAPS).stdout.splitlines()[-1]))


def assert_inspect_agrees(machine, real, part, *libraries):
    """Under the selection here. Each of `libraries` must have been loaded. Returns what was."""
    report = machine.json("inspect", real / part, status=None)
    told = by_library(one["file"] for one in report["libraries"] if one["file"])
    mapped = loaded(machine, machine.program, "exec", "--", real / part / "bin/python", part=part)
    assert {name: told.get(name) for name in libraries} == {name: mapped[name] for name in libraries}
    return mapped


def linked_copy(machine, real, part, folder):
    """A virtual environment that sees a part's packages, and that a test may write to."""
    machine.spawn(real / part / "bin/python", "-B", "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/python*/site-packages")
    for entry in next((real / part).glob("lib/python*/site-packages")).iterdir():
        (packages / entry.name).symlink_to(entry)
    machine.env["PYTHONDONTWRITEBYTECODE"] = "1"
    machine.run("link", folder)
    return folder / "bin/python"
