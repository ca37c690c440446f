"""Fills a folder as NVIDIA's redistribution service is laid out."""
import hashlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import archives, toolkits
from support.machine import write

QUICK_XZ = "-0 -T0"
# In the form of NVIDIA's own; conda's profile is written for conda's layout.
PROFILE = """TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/$(_NVVM_BRANCH_)/libdevice
PATH += $(TOP)/$(_NVVM_BRANCH_)/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
"""


def entries_of(folder):
    return {
        str(path.relative_to(folder)): archives.Link(str(path.readlink())) if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def publish(mirror, product, component, platform, version, content):
    """Saves one archive, and returns its entry in a manifest."""
    suffix = "zip" if platform.startswith("windows") else "tar.xz"
    path = f"{component}/{platform}/{component}-{platform}-{version}-archive.{suffix}"
    write(mirror / f"compute/{product}/redist" / path, content)
    return {"relative_path": path, "sha256": hashlib.sha256(content).hexdigest(), "size": str(len(content))}


def manifest(mirror, product, label, components):
    return write(
        mirror / f"compute/{product}/redist/redistrib_{label}.json",
        json.dumps({"release_date": "2024-04-03", **components}),
    )


def pack(folder, xz=QUICK_XZ):
    """A tar.xz of one folder, with its permissions and links."""
    return subprocess.run(
        ["tar", "-C", folder.parent, "-I", f"xz {xz}", "-c", folder.name], capture_output=True, check=True
    ).stdout


def stand_in_components(version):
    def nvcc(root):
        toolkits.nvcc(root / "bin/nvcc", version)
        write(root / "bin/nvcc.profile", "TOP = $(_HERE_)/..\n")

    def cudart(root):
        toolkits.headers(root / "include", version)
        toolkits.cudart(root / "lib", version)

    return {
        "cuda_nvcc": nvcc,
        "cuda_cudart": cudart,
        **{
            name: lambda root, name=name: write(root / f"lib/{name}.so.12", name)
            for name in ("libcublas", "libnpp", "nvidia_driver")
        },
    }


def real_components(real):
    """The real nvcc and runtime of 12.4."""
    conda = real / "cuda-12.4"

    def nvcc(top):
        for part in ("bin", "nvvm"):
            shutil.copytree(conda / part, top / part, ignore=shutil.ignore_patterns("libnvvm.so*", "nvcc.profile"))
        write(top / "bin/nvcc.profile", PROFILE)

    def cudart(top):
        for part in ("include", "lib"):
            shutil.copytree(
                conda / "targets/x86_64-linux" / part,
                top / part,
                symlinks=True,
                ignore=shutil.ignore_patterns("libnvptxcompiler*"),
            )

    return {"cuda_nvcc": nvcc, "cuda_cudart": cudart}


def toolkit(mirror, release, version, components=None, xz=QUICK_XZ):
    """`components` maps each name to a function that fills its folder. The default is a stand-in toolkit."""
    listed = {}
    for name, fill in (components or stand_in_components(version)).items():
        with tempfile.TemporaryDirectory() as temporary:
            top = Path(temporary) / f"{name}-linux-x86_64-{version}-archive"
            write(top / "LICENSE", name)
            fill(top)
            content = pack(top, xz)
        listed[name] = {
            "name": name,
            "version": version,
            **{
                platform: publish(mirror, "cuda", name, platform, version, content)
                for platform in ("linux-x86_64", "linux-sbsa")
            },
        }
    return manifest(mirror, "cuda", release, listed)


def cudnn(mirror, version, cuda, content=None, platform="linux-x86_64"):
    top = f"cudnn-{platform}-{version}.1_cuda{cuda}-archive"
    content = content or archives.tar(archives.cudnn(version, 0, top, "lib"), "xz")
    entry = publish(mirror, "cudnn", "cudnn", platform, f"{version}.1_cuda{cuda}", content)
    return manifest(mirror, "cudnn", version, {"cudnn": {"cuda_variant": [cuda], platform: {f"cuda{cuda}": entry}}})
