"""Tiny stand-in toolkits, one for each layout. Their nvcc is a script that prints its version and its own path."""
import json

from support import archives
from support.machine import write

TARGET = "targets/x86_64-linux"


def fields(version):
    return [int(field) for field in version.split(".")]


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def nvcc(path, version):
    major, minor, _ = fields(version)
    write(
        path,
        f"""#!/bin/sh
case $1 in
    --dryrun) echo "#\\$ TOP=${{0%/*}}/.." ;;
    --self) printf '%s\\n' "$0" ;;
    --version) echo 'Cuda compilation tools, release {major}.{minor}, V{version}' ;;
    *) echo {version} "$@" ;;
esac
""",
        executable=True,
    )


def tool(path):
    write(path, f'#!/bin/sh\necho {path.name} "$@"\n', executable=True)


def headers(folder, version):
    major, minor, _ = fields(version)
    write(folder / "cuda.h", f"#define CUDA_VERSION {major * 1000 + minor * 10}\n")
    write(folder / "cuda_runtime.h")


def cudart(folder, version):
    major, minor, _ = fields(version)
    soname = "libcudart.so." + (f"{major}.{minor}" if major < 11 else "11.0" if major == 11 else str(major))
    write(folder / f"libcudart.so.{version}", version)
    link(folder / soname, f"libcudart.so.{version}")
    link(folder / "libcudart.so", soname)


def cudnn(include, lib, version):
    """The files of a cuDNN, as they lie when pasted into a toolkit or unpacked."""
    major, minor, patch = fields(version)
    macros = f"#define CUDNN_MAJOR {major}\n#define CUDNN_MINOR {minor}\n#define CUDNN_PATCHLEVEL {patch}\n"
    write(include / "cudnn.h", macros if major < 8 else '#include "cudnn_version.h"\n')
    if major >= 8:
        write(include / "cudnn_version.h", macros)
    write(lib / f"libcudnn.so.{version}", archives.library(0))
    link(lib / f"libcudnn.so.{major}", f"libcudnn.so.{version}")
    link(lib / "libcudnn.so", f"libcudnn.so.{major}")


def nvidia(root, version, release=None, version_file=True):
    """NVIDIA's own layout. `version` is nvcc's number; `release` goes into version.json."""
    major, minor, _ = fields(version)
    nvcc(root / "bin/nvcc", version)
    tool(root / "bin/ptxas")
    write(root / "bin/nvcc.profile", "TOP = $(_HERE_)/..\n")
    if (major, minor) > (10, 0):
        link(root / "include", f"{TARGET}/include")
        link(root / "lib64", f"{TARGET}/lib")
    headers((root / "include").resolve(), version)
    cudart((root / "lib64").resolve(), version)
    write(root / "lib64/stubs/libcuda.so")
    write(root / "compat/libcuda.so.1")
    write(root / "nvvm/libdevice/libdevice.10.bc")
    write(root / "extras/CUPTI/lib64/libcupti.so")
    if release:
        write(root / "version.json", json.dumps({"cuda": {"name": "CUDA SDK", "version": release}}))
    elif version_file and major < 11:
        write(root / "version.txt", f"CUDA Version {version}\n")
    return root


def other_software(root, lib="lib"):
    tool(root / "bin/python")
    write(root / lib / "libstdc++.so.6")
    write(root / lib / "libcurl.so.4")
    write(root / "include/zlib.h")


def conda_runtime(root, version):
    other_software(root)
    write(root / f"conda-meta/cudatoolkit-{version}-h0_0.json", "{}")
    cudart(root / "lib", version)
    write(root / "lib/libdevice.10.bc")
    return root


def conda(root, version):
    other_software(root)
    write(root / f"conda-meta/cuda-nvcc-tools-{version}-h0_0.json", "{}")
    nvcc(root / "bin/nvcc", version)
    tool(root / "bin/ptxas")
    link(root / TARGET / "bin/nvcc", "../../../bin/nvcc")
    headers(root / TARGET / "include", version)
    cudart(root / TARGET / "lib", version)
    write(root / "nvvm/libdevice/libdevice.10.bc")
    return root


def debian(usr, version):
    other_software(usr, "lib/x86_64-linux-gnu")
    hidden = usr / "lib/nvidia-cuda-toolkit"
    nvcc(hidden / "bin/nvcc", version)
    for name in ("gcc", "g++", "cicc"):
        tool(hidden / "bin" / name)
    write(hidden / "libdevice/libdevice.10.bc")
    write(usr / "bin/nvcc", f'#!/bin/sh\nexec "{hidden}/bin/nvcc" "$@"\n', executable=True)
    tool(usr / "bin/ptxas")
    (usr / "lib/cuda/bin").mkdir(parents=True)
    headers(usr / "include", version)
    cudart(usr / "lib/x86_64-linux-gnu", version)
    return usr


def arch(root, version):
    nvidia(root, version)
    link(root / "lib", "lib64")
    tool(root / "bin/gcc")
    tool(root / "bin/g++")
    return root


def hpc_sdk(sdk, version):
    series = version.rsplit(".", 1)[0]
    base = sdk / "Linux_x86_64/24.5"
    write(base / "math_libs" / series / "lib64/libcublas.so.12")
    write(base / "math_libs" / series / "include/cublas.h")
    return nvidia(base / "cuda" / series, version)


def wheels(environment, version):
    """A virtual environment with NVIDIA's wheels. `version` is cudart's number. Returns the toolkit's root."""
    major = fields(version)[0]
    site = environment / "lib/python3.11/site-packages"
    write(environment / "pyvenv.cfg", "version = 3.11.2\n")
    tool(environment / "bin/python")
    merged = major >= 13
    runtime = site / "nvidia" / (f"cu{major}" if merged else "cuda_runtime")
    write(site / f"nvidia_cuda_runtime{'' if merged else f'_cu{major}'}-{version}.dist-info/METADATA")
    write(runtime / f"lib/libcudart.so.{major}")
    headers(runtime / "include", version)
    write((runtime if merged else site / "nvidia/cublas") / f"lib/libcublas.so.{major}")
    if merged:
        nvcc(runtime / "bin/nvcc", version)
    return runtime if merged else site / "nvidia"


def register(machine, *versions):
    """Stand-ins in NVIDIA's layout, registered. Returns their roots."""
    roots = [nvidia(machine.folder / "toolkits" / version, version) for version in versions]
    for root in roots:
        machine.run("add", root)
    return roots


def register_cudnn(machine, version, cuda):
    folder = machine.folder / "downloads" / f"unpacked-{len(list(machine.folder.glob('downloads/*')))}"
    cudnn(folder / "include", folder / "lib", version)
    machine.run("cudnn", "add", folder, "--cuda", cuda)
