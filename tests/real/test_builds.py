"""Real build tools on real toolkits, on a machine whose variables all name another CUDA.

Each program prints the headers, the libraries and the GCC that it got. Only the cuDNN is a stand-in.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import toolkits
from support.doctor import among, findings
from support.machine import LOAD_HOOK, Machine, need, write

PARTS = {"11.2": "nvcc-11.2/usr", "11.8": "nvcc-11.8/usr", "12.4": "cuda-12.4", "12.9": "cuda-12.9"}
# Each decoy has the same soname as the selection, so nothing fails by luck.
DECOYS = {"11.2": "11.8", "11.8": "11.2", "12.4": "12.9", "12.9": "12.4"}
GCC_10 = "gcc-10/bin/x86_64-conda-linux-gnu-g++"

PROGRAM = r"""#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>
#ifdef __CUDACC__
#include <type_traits>
__global__ void nothing() {}
#endif
static const char* file_of(const char* function) {
    Dl_info found;
    return dladdr(dlsym(RTLD_DEFAULT, function), &found) ? realpath(found.dli_fname, NULL) : "none";
}
int main() {
    cudaGetErrorString(cudaSuccess);
    printf("%d\n%s\n%d %d\n%d\n", CUDART_VERSION, file_of("cudaGetErrorString"), CUDNN_MINOR, cudnnMinor(), __GNUC__);
}
"""
CMAKE = "cmake_minimum_required(VERSION 3.20)\n"
CUDNN_IN_CMAKE = """find_library(CUDNN cudnn REQUIRED)
find_path(CUDNN_HEADERS cudnn.h REQUIRED)
target_include_directories(main PRIVATE ${CUDNN_HEADERS})
target_link_libraries(main ${CUDNN} dl)
"""
CMAKE_COMMAND = "cmake -B . && cmake --build ."
MAKEFILE = "main: main.cu\n\t{0}/bin/nvcc -cudart shared -I{0}/include -L{0}/lib64 $< -lcudnn -ldl -o $@\n"
LIBRARIES = "-lcudart -lcudnn -ldl -o main"
C_FLAGS = "-D_GNU_SOURCE -x c main.cu"
# For each tool: whose GCC it gets, its command, and its files.
TOOLS = {
    "nvcc": ("stored", "nvcc -cudart shared main.cu -lcudnn -ldl -o main", {}),
    "gcc": ("own", f"gcc {C_FLAGS} {LIBRARIES}", {}),
    "clang": ("clang", f"clang {C_FLAGS} {LIBRARIES}", {}),
    "pkg-config": (
        "own",
        "unset C_INCLUDE_PATH LIBRARY_PATH; "
        f'eval "gcc {C_FLAGS} $(pkg-config --cflags --libs cudart-$CUDA cudnn) -ldl -o main"',
        {},
    ),
    "ccache": ("stored", f"ccache nvcc -c main.cu && nvcc -cudart shared main.o {LIBRARIES}", {}),
    "make": ("stored", "make", {"Makefile": "CUDA_HOME ?= /usr/local/cuda\n" + MAKEFILE.format("$(CUDA_HOME)")}),
    "make with a fixed path": (
        "stored",
        "cudaenv exec --as-usr-local-cuda -- make",
        {"Makefile": MAKEFILE.format("/usr/local/cuda")},
    ),
    "cmake's language": (
        "stored",
        CMAKE_COMMAND,
        {
            "CMakeLists.txt": f"{CMAKE}set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)\nproject(k CUDA)\n"
            f"add_executable(main main.cu)\n{CUDNN_IN_CMAKE}"
        },
    ),
    "cmake's package": (
        "own",
        # With no LD_LIBRARY_PATH, it is the program's RUNPATH that finds the libraries.
        f"{CMAKE_COMMAND} && unset LD_LIBRARY_PATH",
        {
            "CMakeLists.txt": f"{CMAKE}project(k CXX)\nfind_package(CUDAToolkit REQUIRED)\n"
            f"add_executable(main main.cpp)\ntarget_link_libraries(main CUDA::cudart)\n{CUDNN_IN_CMAKE}"
        },
    ),
    "meson": (
        "stored",
        "meson setup build && ninja -C build && cp build/main .",
        {
            "meson.build": "project('k', 'cuda')\n"
            "executable('main', 'main.cu', link_args: ['-cudart', 'shared', '-lcudnn', '-ldl'])\n"
        },
    ),
    "meson's dependency": (
        "own",
        "meson setup build && ninja -C build && cp build/main .",
        {
            "meson.build": "project('k', 'cpp')\n"
            "executable('main', 'main.cpp', link_args: ['-ldl'],\n"
            "  dependencies: [dependency('cuda', modules: ['cudart'], static: false), dependency('cudnn')])\n"
        },
    ),
}


def add_cudnn(machine, minor, cuda):
    folder = machine.folder / f"cudnn-{minor}"
    toolkits.cudnn(folder / "include", folder / "lib", f"8.{minor}.0")
    with (folder / "include/cudnn.h").open("a") as header:
        header.write('#ifdef __cplusplus\nextern "C"\n#endif\nint cudnnMinor(void);\n')
    library = ("-shared", "-nostdlib", "-Wl,-soname,libcudnn.so.8", "-o", folder / f"lib/libcudnn.so.8.{minor}.0")
    machine.spawn(need("gcc"), *library, "-xc", "-", input=f"int cudnnMinor(void) {{ return {minor}; }}")
    machine.run("cudnn", "add", folder, "--cuda", cuda)


@pytest.fixture
def machine(tmp_path):
    """Make and nvcc cannot quote a path, so this machine's are plain."""
    return Machine(tmp_path / "pc")


def untidy(machine, real, cuda, stored=GCC_10):
    """The project is pinned to `cuda`, and the user's own variables name the decoy and its cuDNN."""
    machine.env["CUDAENV_ROOT"] = machine.folder / "decoy"
    machine.run("add", real / PARTS[DECOYS[cuda]])
    add_cudnn(machine, 1, cuda)
    decoy = machine.selected(DECOYS[cuda])
    del machine.env["CUDAENV_ROOT"]
    machine.env.update({name: value for name, value in decoy.items() if not name.startswith("CUDAENV")}, CUDA=cuda)
    machine.env["CPATH"] = f"{decoy['CUDA_HOME']}/include"
    machine.env["PATH"] = machine.env["PATH"].replace(f"{machine.folder}/decoy/shims:", "")
    machine.run("add", real / PARTS[cuda], "--host-compiler", real / stored if stored else "none")
    add_cudnn(machine, 9, cuda)
    write(machine.work / ".cuda-version", cuda)
    for name in ("main.cu", "main.cpp"):
        write(machine.work / name, PROGRAM)


def assert_got(output, real, cuda, gcc):
    header, library, cudnn, compiler = output.splitlines()[-4:]
    major, minor = toolkits.fields(cuda)
    assert (int(header), cudnn, compiler) == (major * 1000 + minor * 10, "9 9", gcc)
    assert Path(library).is_relative_to(real / PARTS[cuda])


def own_gcc(machine):
    return machine.spawn(need("gcc"), "-dumpversion").stdout.strip()


@pytest.mark.parametrize("cuda", PARTS)
@pytest.mark.parametrize("tool", TOOLS)
def test_the_build_gets_the_selection(machine, real, tool, cuda):
    compiler, command, files = TOOLS[tool]
    need(tool.split("'")[0].split()[0].replace("nvcc", "gcc"))
    untidy(machine, real, cuda)
    for name, text in files.items():
        write(machine.work / name, text)
    output = machine.script("bash", f"{command} && ./main").stdout
    assert_got(output, real, cuda, {"stored": "10", "own": own_gcc(machine), "clang": "4"}[compiler])


@pytest.mark.parametrize("cuda", PARTS)
def test_clang_compiles_cuda_with_the_selected_toolkit(machine, real, cuda):
    untidy(machine, real, cuda)
    # Clang 14 knows no CUDA 12, and conda's smallest toolkit lacks a header that it includes.
    flags = ""
    if cuda.startswith("12"):
        flags = "-nocudainc -D'__global__=__attribute__((global))'"
        write(machine.work / "main.cu", PROGRAM.replace("#ifdef __CUDACC__", "#if 0"))
    command = f"{need('clang++')} -v -x cuda --cuda-gpu-arch=sm_70 {flags} main.cu {LIBRARIES} && ./main"
    result = machine.script("bash", command)
    assert_got(result.stdout, real, cuda, "4")
    root = machine.selected()["CUDA_HOME"]
    assert re.search("Found CUDA installation: ([^,]*)", result.stderr)[1] == root
    assert f'"{root}/bin/ptxas"' in result.stderr


@pytest.mark.parametrize("form", ["modulefile", "dotenv", "github"])
def test_the_exports_carry_the_selection_to_gcc(machine, real, form):
    untidy(machine, real, "11.8")
    load = {
        "modulefile": "cudaenv export modulefile > cuda; . /usr/share/modules/init/bash; module load ./cuda",
        "dotenv": "cudaenv env --shell dotenv > .env; set -a; . ./.env",
        "github": "GITHUB_ENV=values GITHUB_PATH=paths cudaenv env --shell github; set -a; . ./values",
    }[form]
    output = machine.script("bash", f"{load}; {TOOLS['gcc'][1]} && ./main", hook=False).stdout
    assert_got(output, real, "11.8", own_gcc(machine))


def test_the_driver_s_stub_is_linked_and_never_loaded(machine, real):
    untidy(machine, real, "11.2")
    write(machine.work / "main.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }\n")
    project = (
        "project(k C)\nfind_library(DRIVER cuda)\nadd_executable(main main.c)\ntarget_link_libraries(main ${DRIVER})"
    )
    write(machine.work / "CMakeLists.txt", CMAKE + project)
    linked = machine.script("bash", "gcc main.c -lcuda -Wl,--trace").stdout
    stub = re.search(r"\S*libcuda\.so", linked)[0]
    assert Path(stub).resolve() == real / PARTS["11.2"] / "lib/x86_64-linux-gnu/stubs/libcuda.so"
    searched = machine.script("bash", f"{CMAKE_COMMAND} && LD_DEBUG=libs ./main", status=None).stderr
    assert "find library=libcuda.so.1" in searched and "stubs" not in searched and "linking" not in searched


def test_the_selection_wins_over_a_cuda_in_the_system_s_own_folders(machine, real):
    """Debian's toolkit stands for /usr. The selection is in NVIDIA's layout, with no view."""
    machine.run("add", real / PARTS["12.4"])
    root = machine.folder / "cuda-12.4"
    shutil.copytree(machine.selected("12.4")["CUDA_HOME"], root, True, shutil.ignore_patterns(".cudaenv*", "linking"))
    (root / "lib").unlink()
    machine.run("add", root, "--name", "plain")
    assert machine.selected("plain")["CUDA_HOME"] == str(root)
    write(machine.work / "main.c", "int main(void) { return 0; }")
    system = f"--sysroot={real}/nvcc-11.8 -nostdlib -Wl,-e,main,--trace,--allow-shlib-undefined main.c -lcudart"

    def linked_by(compiler):
        return Path(machine.run("exec", "plain", "--", compiler, *system.split()).stdout.split()[-1]).resolve()

    assert linked_by("gcc").is_relative_to(real / "cuda-12.4")
    machine.env["CUDAENV_SYSROOT"] = real / "nvcc-11.8"
    assert linked_by(need("clang")).is_relative_to(real / "cuda-12.4")
    assert machine.run("exec", "plain", "--", "clang", "-Werror", "-c", "main.c").stderr == ""
    assert not among(findings(machine, "plain"), "clang-links-system-cuda")
    # The user's own edits are left alone, and then `doctor` reports it.
    machine.env["CCC_OVERRIDE_OPTIONS"] = "# +-O1"
    assert linked_by("clang").is_relative_to(real / "nvcc-11.8")
    assert among(findings(machine, "plain"), "clang-links-system-cuda")


def test_a_stored_compiler_leaves_the_user_s_gcc_and_an_explicit_ccbin_alone(machine, real):
    untidy(machine, real, "12.4", stored=need("g++"))
    for name in ("gcc", "g++"):
        write(machine.bin / name, f'#!/bin/sh\nexec {real}/gcc-14/bin/x86_64-conda-linux-gnu-g++ "$@"\n', True)
    build = TOOLS["nvcc"][1]
    assert_got(machine.script("bash", f"{build} && ./main").stdout, real, "12.4", own_gcc(machine))
    assert_got(machine.script("bash", f"{build} -ccbin {real / GCC_10} && ./main").stdout, real, "12.4", "10")
    assert machine.script("bash", "gcc -dumpversion").stdout.startswith("14")
    assert "unsupported GNU version" in machine.script("bash", f"{build} -ccbin g++", status=1).stderr


VERSIONS = '#include <cstdio>\nint main() { std::printf("%d.%d %d", CUDART_VERSION, __CUDACC_VER_MINOR__, __GNUC__); }'


@pytest.mark.parametrize("cache, hooked", [("ccache", False), ("ccache", True), ("sccache", True)])
def test_a_compiler_cache_never_returns_another_selection_s_object(machine, real, cache, hooked, unused_port):
    machine.env.update(SCCACHE_SERVER_PORT=unused_port, SCCACHE_IDLE_TIMEOUT=60)
    # ccache distrusts a file that is newer than its own start.
    os.utime(write(machine.work / "k.cu", VERSIONS), (1, 1))
    nvcc = "nvcc" if hooked else machine.store / "shims/nvcc"
    build = f"{need(cache)} {nvcc} -c k.cu -o k.o && {nvcc} k.o && ./a.out"
    own = own_gcc(machine)
    try:
        for cuda, stored, expected in (
            ("12.4", "none", f"12040.4 {own}"),
            ("12.9", "none", f"12090.9 {own}"),
            ("12.4", need("g++"), f"12040.4 {own}"),
            ("12.4", real / GCC_10, "12040.4 10"),
        ):
            machine.run("add", real / PARTS[cuda], "--host-compiler", stored)
            write(machine.work / ".cuda-version", cuda)
            assert machine.script("bash", build, hook=hooked).stdout == expected
    finally:
        machine.spawn(need("sccache"), "--stop-server", status=None)


def test_sccache_is_refused_through_the_shim(machine, real, unused_port):
    machine.env.update(SCCACHE_SERVER_PORT=unused_port, SCCACHE_IDLE_TIMEOUT=60)
    machine.run("add", real / PARTS["12.4"])
    machine.run("global", "12.4")
    write(machine.work / "k.cu", VERSIONS)
    try:
        result = machine.spawn(need("sccache"), machine.store / "shims/nvcc", "-c", "k.cu", status=None)
    finally:
        machine.spawn(need("sccache"), "--stop-server", status=None)
    assert result.returncode != 0 and "cudaenv which nvcc" in result.stderr


def test_the_toolkit_s_headers_give_no_warnings(machine, real):
    untidy(machine, real, "12.4")
    write(machine.work / "main.cpp", "#include <cuda_runtime.h>\nint main() {}\n")
    machine.script("bash", "g++ -Wold-style-cast -Werror main.cpp")
    machine.script("bash", 'g++ -Wold-style-cast -Werror -I"$CUDA_HOME/include" main.cpp', status=1)


def test_each_keeps_the_pin_s_gcc(machine, real):
    (machine.bin / "g++-10").symlink_to(real / GCC_10)
    for cuda in ("12.4", "12.9"):
        machine.run("add", real / PARTS[cuda])
    write(machine.work / ".cuda-version", "12.4\ngcc=10\n")
    write(machine.work / "k.cu", VERSIONS)
    output = machine.run("exec", "--each", "12.4,12.9", "--", "sh", "-c", "nvcc k.cu && ./a.out").stdout
    assert output.startswith("12040.4 1012090.9 10")


def test_ccache_s_depend_mode_is_refused_through_the_shim(machine, real):
    machine.run("add", real / PARTS["12.4"])
    machine.run("local", "12.4")
    write(machine.work / "k.cu", VERSIONS)
    command = (need("ccache"), machine.store / "shims/nvcc", "-MD", "-c", "k.cu")
    assert "cudaenv which nvcc" in machine.spawn(*command, env={"CCACHE_DEPEND": 1}, status=1).stderr


def test_a_cmake_cache_that_holds_the_shim_refuses_another_toolkit(machine, real):
    for cuda in ("12.4", "12.9"):
        machine.run("add", real / PARTS[cuda])
    machine.run("local", "12.4")
    write(machine.work / "k.cu", VERSIONS)
    write(machine.work / "CMakeLists.txt", CMAKE + "project(k CUDA)\nadd_executable(k k.cu)\n")
    configure = (need("cmake"), "--fresh", "-B", "build", f"-DCMAKE_CUDA_COMPILER={machine.store}/shims/nvcc")
    machine.spawn(*configure)
    assert not among(findings(machine), "stale-cmake-cache")
    machine.run("local", "12.9")
    assert among(findings(machine), "stale-cmake-cache")
    assert "configured with CUDA 12.4" in machine.spawn("cmake", "--build", "build", status=2).stderr
    machine.spawn(*configure)
    assert machine.spawn("sh", "-c", "cmake --build build >&2 && build/k").stdout.startswith("12090.9")


@pytest.mark.parametrize("zoxide_first", [True, False])
def test_zoxide_s_jump_selects_before_the_next_command(machine, real, zoxide_first):
    toolkits.register(machine, "10.0.130")
    machine.env["PATH"] += f":{real}/zoxide/bin"
    machine.spawn("zoxide", "add", machine.project("project", "10.0"))
    lines = ['eval "$(zoxide init bash)"', LOAD_HOOK["bash"]]
    write(machine.home / ".bashrc", "\n".join(lines if zoxide_first else lines[::-1]))
    assert machine.spawn("bash", "-i", input="z proj && nvcc\n").stdout == "10.0.130\n"
