"""A build folder that was configured under one real toolkit, and is built under another or holds files of another."""

import re
import shutil
from pathlib import Path

import pytest

from support import archives, libraries, toolkits
from support.doctor import among, findings
from support.machine import Machine, need, write

CMAKE = "cmake_minimum_required(VERSION 3.20)\n"
FILES = {
    "k.cu": "int in_cu() { return CUDART_VERSION; }\nint nvcc() { return __CUDACC_VER_MINOR__; }\n",
    "plain.c": "#include <cuda_runtime_api.h>\nint in_c(void) { return CUDART_VERSION; }\n",
    "main.cpp": '#include <cstdio>\n#include <cuda_runtime_api.h>\nint in_cu(), nvcc();\nextern "C" int in_c();\n'
    'int main() { cudaGetLastError(); std::printf("%d %d %d %d", CUDART_VERSION, in_c(), in_cu(), nvcc()); }\n',
    "CMakeLists.txt": CMAKE + "project(k C CXX CUDA)\nfind_package(CUDAToolkit REQUIRED)\n"
    "add_executable(main main.cpp plain.c k.cu)\ntarget_link_libraries(main CUDA::cudart -Wl,--trace)\n",
    "meson.build": "project('k', 'c', 'cpp', 'cuda')\nexecutable('main', 'main.cpp', 'plain.c', 'k.cu',\n"
    "  dependencies: dependency('cuda', modules: ['cudart']), link_args: ['-Xlinker', '--trace'])\n",
}
TOOLS = {
    "cmake": ("cmake -B build", "cmake --build p/build"),
    "cmake again": ("cmake -B build", "touch p/CMakeLists.txt; cmake --build p/build"),
}


@pytest.fixture
def machine(tmp_path, real):
    """Make and nvcc cannot quote a path, so this machine's are plain. 12.9 is the default, and p pins 12.4."""
    machine = Machine(tmp_path / "pc")
    for cuda in ("12.4", "12.9"):
        machine.run("add", real / f"cuda-{cuda}")
    machine.run("global", "12.9")
    machine.project("p", "12.4")
    return machine


def in_nvidia_s_layout(machine):
    """Puts a toolkit that needs no view in the place of 12.4."""
    root = machine.folder / "cuda-12.4"
    shutil.copytree(machine.selected("12.4")["CUDA_HOME"], root, True, shutil.ignore_patterns(".cudaenv*", "linking"))
    (root / "lib").unlink()
    machine.run("add", root, "--name", "plain")
    machine.project("p", "plain")
    return root


def write_project(machine):
    for name, text in FILES.items():
        write(machine.work / "p" / name, text)


def build_across(machine, real, tool):
    configure, build = TOOLS[tool]
    write_project(machine)
    output = machine.script("bash", f"cd p && {configure} >&2 && cd .. && {build} && echo && p/build/main").stdout
    assert output.splitlines()[-1] == "12040 12040 12040 4"
    linked = re.findall(r"/[^\s()]*libcudart[^\s()]*", output)
    assert linked and all(Path(file).resolve().is_relative_to(real / "cuda-12.4") for file in linked)


@pytest.mark.parametrize("tool", TOOLS)
def test_it_builds_wholly_with_its_own_toolkit(machine, real, tool):
    build_across(machine, real, tool)


def test_meson_which_calls_the_nvcc_on_path_stops_with_the_reason(machine):
    need("meson")
    write_project(machine)
    stopped = machine.script("bash", "cd p && meson setup build && cd .. && ninja -C p/build", status=1)
    assert "gives nvcc 12.9 the headers of another CUDA" in stopped.stdout
    assert machine.script("bash", "cd p && ninja -C build >&2 && build/main").stdout == "12040 12040 12040 4"


def test_a_makefile_that_names_another_toolkit_s_headers_stops_with_the_reason(machine, real):
    write_project(machine)
    write(machine.work / "p/Makefile", f"k.o:\n\tnvcc -I{real}/cuda-12.9/targets/x86_64-linux/include -c k.cu\n")
    assert "gives nvcc 12.4 the headers of another CUDA" in machine.script("bash", "cd p && make", status=2).stderr


def test_the_user_s_flags_for_nvcc_stay_and_no_guard_is_left_behind(machine):
    show = "echo $NVCC_APPEND_FLAGS"
    script = f'cd p; NVCC_APPEND_FLAGS+=" -DLATER"; cd ..; {show}; cudaenv use system; {show}'
    moved, left = machine.script("bash", script, env={"NVCC_APPEND_FLAGS": "-DFIRST"}).stdout.splitlines()
    assert re.fullmatch(r"-DFIRST -DLATER --pre-include=\S*/12\.9\.1/\S*", moved) and left == "-DFIRST -DLATER"


def test_a_clean_build_folder_passes_on_the_real_system(machine, real):
    """CMake caches each library that it finds, and this machine may have another CUDA in /usr/local."""
    del machine.env["CUDAENV_SYSROOT"]
    machine.env["CUDAENV_ROOT"] = machine.folder / "store"
    machine.run("add", real / "cuda-12.4")
    write_project(machine)
    machine.script("bash", "cd p && cmake -B build && cudaenv verify --strict --compile-only")


def test_what_the_selection_lacks_is_not_taken_from_a_cuda_in_usr_local(machine, real):
    """That CUDA is a stand-in. The real gcc is told where this machine's /usr/local lies."""
    local = machine.sysroot / "usr/local"
    toolkits.headers(local / "include", "13.0.88")
    for name in ("cusparse.h", "nvrtc.h", "nccl.h"):
        write(local / "include" / name)
    machine.spawn("gcc", "-shared", "-xc", "/dev/null", "-o", write(local / "lib/libcufft.so"))
    machine.env["LIBRARY_PATH"] = "/nonexistent"

    def build(header, flags="", status=0, **env):
        write(machine.work / "p/a.c", f"#include <{header}>\nint main() {{}}\n")
        command = f'cd p; LIBRARY_PATH="$LIBRARY_PATH:{local}/lib" gcc -idirafter {local}/include a.c {flags}'
        return machine.script("bash", command, status=status, env=env).stderr

    assert "cusparse.h: No such file in CUDA 12.4" in build("cusparse.h", status=1)
    assert "-lcufft: No such file in CUDA 12.4" in build("stdio.h", "-lcufft", status=1)
    assert "nvrtc.h: No such file in CUDA 12.4" in build("nvrtc.h", status=1)
    build("nccl.h")
    write(
        machine.work / "p/CMakeLists.txt",
        f"{CMAKE}list(APPEND CMAKE_SYSTEM_PREFIX_PATH {local})\nproject(k C)\nfind_package(CUDAToolkit REQUIRED)\n"
        "add_executable(main main.c)\ntarget_link_libraries(main CUDA::cufft)\n",
    )
    write(machine.work / "p/main.c", "int main() {}\n")
    stopped = machine.script("bash", "cd p; cmake -B build && cmake --build build", status=2)
    assert "-lcufft: No such file in CUDA 12.4" in stopped.stderr
    build("cusparse.h", C_INCLUDE_PATH=write(machine.folder / "mine/cusparse.h").parent)


@pytest.mark.parametrize("variable", [None, "CPATH", "CPLUS_INCLUDE_PATH"])
def test_the_same_when_the_user_s_own_variable_names_that_toolkit(machine, real, variable):
    root = in_nvidia_s_layout(machine)
    machine.env.update({variable: root / "include"} if variable else {})
    build_across(machine, real, "cmake")


def test_the_same_when_cpath_names_a_conda_environment(machine, real):
    machine.env["CPATH"] = f"{real}/cuda-12.9/targets/x86_64-linux/include"
    build_across(machine, real, "cmake")


def test_another_cuda_on_cpath_loses_and_the_rest_of_cpath_stays(machine):
    shared = machine.folder / "shared/include"
    toolkits.headers(shared, "11.8.89")
    write(shared / "other.h", "other_software")
    machine.env["CPATH"] = f"/first:{shared}:/last"
    write(machine.work / "p/a.c", "#include <cuda_runtime_api.h>\n#include <other.h>\nCUDART_VERSION")
    script = 'cd p; gcc -E -P a.c | tail -2; CPATH=/new:$CPATH; cudaenv use system; echo "$CPATH"'
    assert machine.script("bash", script).stdout.split() == ["other_software", "12040", f"/new:/first:{shared}:/last"]


@pytest.mark.parametrize("has_nccl", [True, False])
def test_a_cache_entry_in_another_toolkit_is_reported_and_the_fix_ends_it(machine, has_nccl):
    """The other toolkit and both NCCLs are stand-ins. The project finds NCCL as whisper.cpp does."""
    other = toolkits.nvidia(machine.folder / "cuda", "13.0.88")
    write(other / "include/nccl.h")
    write(other / "lib64/libnccl.so")
    project = machine.work / "p"
    write(
        project / "CMakeLists.txt",
        f"{CMAKE}project(k CUDA)\nfind_path(NCCL_INCLUDE_DIR nccl.h HINTS {other}/include)\n"
        f"find_library(NCCL_LIBRARY nccl HINTS {other}/lib64)\nfind_library(MATH m)\n"
        'message("uses ${NCCL_LIBRARY} ${NCCL_INCLUDE_DIR}")\n',
    )
    assert str(other) in machine.script("bash", "cmake -B build", cwd=project).stderr
    if has_nccl:
        libraries.add(machine, {"nccl.tar": archives.tar(libraries.nccl())})
        machine.project("p", "12.4\nnccl=2.22")
    [found] = among(findings(machine, cwd=project), "stale-cmake-cache")
    verify = "cudaenv verify --strict --compile-only"
    assert "NCCL_LIBRARY" in machine.script("bash", f"{verify} 2>&1", cwd=project, status=1).stdout
    uses = machine.script("bash", re.search("cmake .*?-DNCCL_LIBRARY=[^\\s`,;]*", found["fix"])[0], cwd=project).stderr
    assert str(other) not in uses and ("libnccl.so" in uses) == has_nccl
    assert not among(findings(machine, cwd=project), "stale-cmake-cache")
    machine.script("bash", verify, cwd=project)
