"""A stand-in for micromamba, mamba and conda, with a tiny channel. Variables that start with STANDIN_ make it fail."""
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

from support import archives, libraries, toolkits
from support.machine import SOURCE, write

MANAGER = f"""#!{sys.executable} -B
import sys
sys.path.insert(0, {str(SOURCE / "tests")!r})
from support.conda_manager import main
sys.exit(main())
"""
# Newest first, with nvcc's number for each series.
NVCC = {"12.9": "12.9.86", "12.4": "12.4.131"}
CUDATOOLKIT = ["11.8.0", "10.0.130"]
OTHERS = {"cudnn": "8.9.7.29"}
# Each NCCL, newest first, with the libstdc++ that it asks for.
NCCL = {"2.32.3.1": 99, "2.26.5.1": 98}


def calls(machine):
    return [json.loads(line) for line in (machine.folder / "calls").read_text().splitlines()]


def newest(versions, spec):
    wanted = spec.partition("=")[2]
    return next((one for one in versions if ">" in spec or f"{one}.".startswith(f"{wanted}.")), None)


def solve(specs):
    """A version for each name, or None."""
    named = {re.split("[<=>]", spec)[0]: spec for spec in specs}
    if os.environ.get("STANDIN_LACKS") in named:
        return None
    if "nccl" in named:
        chosen = {"nccl": named["nccl"].partition("<=")[2] or newest(NCCL, named["nccl"]) or next(iter(NCCL))}
    elif list(named) == ["gxx_impl_linux-64"]:
        chosen = {"gxx_impl_linux-64": "12.4.0" if "<" in specs[0] else specs[0].partition("=")[2] + ".4.0"}
    elif "cudatoolkit" in named:
        chosen = {"cudatoolkit": newest(CUDATOOLKIT, named["cudatoolkit"])}
    else:
        if "cudnn" in named or "cuda-libraries-dev" in named:
            named["libcublas"] = "libcublas"
        series = newest(NVCC, named["cuda-version"])
        if "=" in named.get("cuda-nvcc-impl", "") and not newest(NVCC.values(), named["cuda-nvcc-impl"]):
            return None
        chosen = {"cuda-version": series, "cuda-nvcc-impl": NVCC.get(series)}
    return {**{name: OTHERS.get(name, "1.0") for name in named}, **chosen} if all(chosen.values()) else None


def answer(specs):
    print("warning: something on standard error", file=sys.stderr, flush=True)
    if os.environ.get("STANDIN_TIMES_OUT") in specs:
        sys.exit("critical: the download timed out")
    solved = solve(specs)
    if solved:
        link = [{"name": name, "version": version, "build_string": "h0_0"} for name, version in solved.items()]
        for package in link if "STANDIN_ADDRESSES" in os.environ else []:
            package["url"] = f"file:///channel/{package['name']}={package['version']}"
        fetch = [{"name": name, "size": 1 << 20} for name in solved]
        print(json.dumps({"actions": {"FETCH": fetch, "LINK": link}, "success": True}, indent=2))
    else:
        print(json.dumps({"exception_name": "PackagesNotFoundError", "message": "no such package"}, indent=2))
    return 0 if solved else 1


def link(prefix, specs):
    packages = dict(spec.split("=")[:2] for spec in specs)
    before = set(prefix.rglob("*"))
    if "cuda-nvcc-impl" in packages:
        toolkits.conda(prefix, packages["cuda-nvcc-impl"])
    if "cudatoolkit" in packages:
        toolkits.conda_runtime(prefix, packages["cudatoolkit"])
    if "cudnn" in packages:
        toolkits.cudnn(prefix / "include", prefix / "lib", "8.9.7")
    if "nccl" in packages:
        archives.unpacked(prefix, libraries.nccl(packages["nccl"][:-2]))
    if "libcublas" in packages:
        write(prefix / "lib/libcublas.so.12")
    if "gxx_impl_linux-64" in packages:
        toolkits.tool(prefix / "bin/x86_64-conda-linux-gnu-g++")
    files = [str(file.relative_to(prefix)) for file in set(prefix.rglob("*")) - before if not file.is_dir()]
    for name, version in packages.items():
        write(prefix / f"conda-meta/{name}-{version}-h0_0.json", json.dumps({"files": files}))


def search(spec):
    name, _, wanted = spec.partition("=")
    versions = {"nccl": NCCL, "cuda-nvcc-impl": NVCC.values(), "cudatoolkit": CUDATOOLKIT, "cudnn": [OTHERS["cudnn"]]}
    builds = [{"version": one, "depends": [f"libstdcxx >={NCCL.get(one, 1)}"]} for one in versions[name]]
    print(json.dumps({name: [build for build in builds if build["version"].startswith(wanted)]}))


def main():
    os.environ["PATH"] = os.defpath  # the tests give cudaenv an empty one, and the stand-in cuDNN needs cc
    words = sys.argv[1:]
    with open(os.environ["STANDIN_LOG"], "a") as log:
        call = {"program": sys.argv[0], "words": words, "driver": os.environ.get("CONDA_OVERRIDE_CUDA")}
        print(json.dumps(call), file=log)
    if words[0] == "info":
        return print(json.dumps({"pkgs_dirs": []}))
    specs = words[words.index("conda-forge") :][1:]
    if words[0] == "search":
        return search(specs[0])
    if "--file" in words:
        if os.environ["STANDIN_ADDRESSES"] != "cached":
            sys.exit("critical: offline")
        specs = [line.split("/")[-1] for line in Path(words[words.index("--file") + 1]).read_text().split()[1:]]
    if "--dry-run" in words:
        return answer(specs)
    print("the manager's chatter", flush=True)
    step = "download" if "--download-only" in words else "link"
    prefix = Path(words[words.index("--prefix") + 1])
    if step == "link":
        link(prefix, specs)
    fault = os.environ.get(f"STANDIN_{step.upper()}")
    if fault == "fail":
        sys.exit("critical: no space left on the device")
    if fault == "lose-nvcc":
        (prefix / "bin/nvcc").unlink()
    if fault in ("SIGKILL", "SIGINT"):
        os.kill(os.getppid(), getattr(signal, fault))
        time.sleep(60)
    return 0
