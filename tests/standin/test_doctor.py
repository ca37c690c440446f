"""`doctor` on the store, the shell and the project. Each test also shows silence without its fault."""

import json
import re
import shutil

import pytest

from support import toolkits
from support.doctor import among, codes, findings, sole
from support.machine import SOURCE, snapshot, write
from support.manual import codes_in_manual


def in_hooked_shell(machine, commands="", shell="bash", **options):
    output = machine.script(shell, f"{commands}\ncudaenv doctor --json", status=None, **options).stdout
    return json.loads(output)["findings"]


def test_a_healthy_machine_gets_three_lines(healthy):
    assert healthy.script("bash", "cudaenv doctor").stdout.splitlines()[2:] == ["no problems found"]
    assert re.match(
        r"selection: +CUDA 12.4.1 \(global\); it lacks .*cuBLAS.*\ndriver: +550.54.14.*GPU 0",
        healthy.script("bash", "cudaenv doctor").stdout,
    )
    assert json.loads(healthy.script("bash", "cudaenv doctor --json").stdout)["findings"] == []


@pytest.mark.parametrize("removed", [("views", "cache"), ("views", "cache", "shims"), ("",)])
def test_doctor_writes_nothing_even_where_derived_files_are_missing(healthy, removed):
    toolkits.register_cudnn(healthy, "8.9.7", "12")
    for name in removed:
        shutil.rmtree(healthy.store / name)
    before = snapshot(healthy.folder)
    assert set(codes(findings(healthy, hooked=False))) <= {"hook-not-loaded"}
    assert snapshot(healthy.folder) == before


def test_the_manual_lists_exactly_the_codes_and_each_has_a_test():
    shared = ("machine/*fit.cpp", "select/effect.cpp", "discover/recognise.cpp", "verify/cmake_caches.cpp")
    sources = "".join(
        path.read_text() for pattern in ("doctor/*.cpp", *shared) for path in SOURCE.glob(f"src/{pattern}")
    )
    reported = set(re.findall(r'"([a-z][a-z0-9]*(?:-[a-z0-9]+)+)"', sources))
    reported -= {"cuda-toolkit", "cuda-version", "cuda-cudart", "cuda-compat"}  # the names of packages
    assert codes_in_manual("doctor") == reported
    tests = "".join(
        path.read_text() for path in SOURCE.glob("tests/*/test_*.py") if "support.doctor" in path.read_text()
    )
    assert {code for code in reported if f'"{code}"' not in tests} == set()


@pytest.mark.parametrize("selected", ["12.4", "system"])
def test_a_shell_without_the_hook_is_told_so(healthy, shell, selected):
    healthy.run("global", selected)
    assert in_hooked_shell(healthy, shell=shell) == []
    assert findings(healthy) == []
    assert "cudaenv setup" in sole(in_hooked_shell(healthy, shell=shell, hook=False), "hook-not-loaded", "warning")


def test_an_unmet_selection_names_its_file_and_the_command_that_meets_it(healthy):
    assert in_hooked_shell(healthy, cwd=healthy.project("new", "12.4")) == []
    text = sole(findings(healthy, hooked=False, cwd=healthy.project("old", "9.0")), "selection-unmet", "error")
    assert "old/.cuda-version" in text and text.endswith("=> cudaenv install 9.0")


def test_a_misspelled_key_in_the_pin_is_reported(healthy):
    assert in_hooked_shell(healthy, cwd=healthy.project("a", "12.4\ncudnn=none")) == []
    found = in_hooked_shell(healthy, cwd=healthy.project("b", "12.4\ncudn=none"))
    assert "cudn" in sole(found, "pin-unknown-key", "warning")


def test_a_moved_toolkit_is_an_error_only_when_it_is_selected(healthy):
    (other,) = toolkits.register(healthy, "11.8.89")
    assert findings(healthy) == []
    shutil.rmtree(other)
    assert "cudaenv remove 11.8.0" in sole(findings(healthy), "toolkit-moved", "warning")
    sole(findings(healthy, hooked=False, env={"CUDAENV_VERSION": "11.8"}), "toolkit-moved", "error")


def test_a_toolkit_upgraded_in_place_is_mended_by_scan(healthy):
    healthy.run("global", "12")
    shutil.rmtree(healthy.toolkit)
    toolkits.nvidia(healthy.toolkit, "12.5.82")
    assert sole(findings(healthy, hooked=False), "toolkit-changed", "error").endswith("=> cudaenv scan")
    healthy.run("scan")
    assert findings(healthy) == []


def test_a_deleted_cudnn_is_reported(healthy):
    toolkits.register_cudnn(healthy, "8.9.7", "12")
    assert findings(healthy) == []
    shutil.rmtree(healthy.store / "cudnn/8.9.7-cuda12/lib")
    assert "cudnn remove 8.9.7 --cuda 12" in sole(findings(healthy, hooked=False), "cudnn-missing", "error")


def test_stale_shims_are_mended_by_scan(healthy):
    (shim,) = healthy.store.rglob(".cudaenv-shim")
    write(shim, "from an earlier release")
    assert sole(among(findings(healthy, hooked=False), "stale-shims"), "stale-shims", "warning").endswith(
        "cudaenv scan"
    )
    healthy.run("scan")
    assert among(findings(healthy, hooked=False), "stale-shims") == []


@pytest.mark.parametrize(
    "file, code, fix",
    [("registry.toml", "damaged-store", "cudaenv repair"), ("registry.d/mine.toml", "damaged-knowledge", "registry.d")],
)
def test_a_damaged_file_does_not_stop_the_other_checks(healthy, file, code, fix):
    assert findings(healthy) == []
    write(healthy.store / file, "format = 1\n[[toolkit\n")
    found = findings(healthy, hooked=False, env={"DOUBLE_GPUS": "", "CUDA_HOME": "/nowhere"})
    assert codes(found) == [code, "no-gpu", "stale-variable"]
    assert file in found[0]["cause"] and fix in found[0]["fix"]


def test_a_check_that_cannot_run_says_so(healthy):
    write(healthy.sysroot / "lib64/libc.so.6", "GNU C Library stable release version 2.36.")
    assert findings(healthy) == []
    write(healthy.store / "registry.d/mine.toml", 'glibc_limits = [{ oldest = "new" }]')
    assert "mine.toml" in sole(findings(healthy), "check-failed", "warning")


def test_another_nvcc_is_reported_only_when_it_is_in_front(healthy):
    other = healthy.env["OTHER"] = toolkits.nvidia(healthy.folder / "other", "11.8.89")
    assert in_hooked_shell(healthy, 'PATH="$PATH:$OTHER/bin"') == []
    assert f"{other}/bin/nvcc" in sole(in_hooked_shell(healthy, 'PATH="$OTHER/bin:$PATH"'), "nvcc-shadowed", "error")


def test_another_toolkit_s_libraries_are_reported_only_when_they_are_in_front(healthy):
    healthy.env["OTHER"] = toolkits.nvidia(healthy.folder / "other", "12.1.105") / "lib64"
    assert in_hooked_shell(healthy, 'LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$OTHER"') == []
    found = in_hooked_shell(healthy, 'LD_LIBRARY_PATH="$OTHER:$LD_LIBRARY_PATH"')
    assert "other/lib64/libcudart.so.12" in sole(found, "library-shadowed", "error")


@pytest.mark.parametrize("setting", ["CUDA_HOME=$ROOT", "CUDAToolkit_ROOT=$ROOT", "CUDACXX=$ROOT/bin/nvcc"])
def test_a_variable_that_names_another_toolkit_is_reported(healthy, setting):
    toolkits.register_cudnn(healthy, "8.9.7", "12")
    other = toolkits.nvidia(healthy.folder / "other", "11.8.89")
    assert in_hooked_shell(healthy, f'export "{setting}"', env={"ROOT": healthy.toolkit}) == []
    found = in_hooked_shell(healthy, f'export "{setting}"', env={"ROOT": other})
    assert f"{setting.split('=')[0]} is {other}" in sole(found, "variables-disagree", "warning")


def test_a_variable_that_names_another_cudnn_is_reported(healthy):
    assert in_hooked_shell(healthy, "export CUDNN_PATH=$HOME") == []
    toolkits.register_cudnn(healthy, "8.9.7", "12")
    assert "CUDNN_PATH" in sole(in_hooked_shell(healthy, "export CUDNN_PATH=$HOME"), "variables-disagree", "warning")


def test_under_system_the_variables_are_held_against_the_nvcc_on_path(healthy):
    other = toolkits.nvidia(healthy.folder / "other", "11.8.89")
    healthy.env["PATH"] += f":{other}/bin"
    assert findings(healthy, "system", env={"CUDA_HOME": other}) == []
    found = findings(healthy, "system", env={"CUDA_HOME": healthy.toolkit})
    assert "the nvcc on PATH is of CUDA 11.8" in sole(found, "variables-disagree", "warning")
    assert "CUDA_PATH" in sole(findings(healthy, "system", env={"CUDA_PATH": "/gone"}), "stale-variable", "warning")


def test_a_pasted_cudnn_is_a_note_until_another_is_selected(healthy):
    assert findings(healthy) == []
    toolkits.cudnn(healthy.toolkit / "include", healthy.toolkit / "lib64", "8.9.2")
    assert "cuDNN 8.9.2" in sole(findings(healthy), "pasted-cudnn", "note")
    toolkits.register_cudnn(healthy, "9.1.0", "12")
    assert "selected 9.1.0" in sole(findings(healthy, "--cudnn", "9"), "pasted-cudnn", "warning")


@pytest.mark.parametrize(
    "folder, line",
    [
        (".", "CMAKE_CUDA_COMPILER:FILEPATH={}/bin/nvcc"),
        ("build", "CUDAToolkit_BIN_DIR:PATH={}/bin"),
        ("build-debug/x", "CUDA_NVCC_EXECUTABLE:FILEPATH={}/bin/nvcc"),
    ],
)
def test_a_cmake_cache_from_another_toolkit_is_reported(healthy, folder, line):
    (other,) = toolkits.register(healthy, "11.8.89")
    rest = "\nCMAKE_CUDA_COMPILER-ADVANCED:INTERNAL=1\nCUDAToolkit_NVCC_EXECUTABLE:FILEPATH=nvcc-NOTFOUND\n"
    write(healthy.work / folder / "CMakeCache.txt", line.format(other) + rest)
    assert findings(healthy, "11.8") == []
    assert f"{other}/bin/nvcc" in sole(findings(healthy), "stale-cmake-cache", "warning")


@pytest.mark.parametrize(
    "variable, folder, name",
    [
        ("CPLUS_INCLUDE_PATH", "include", "cuda.h"),
        ("LIBRARY_PATH", "lib64", "libcudart.so"),
        ("CMAKE_PREFIX_PATH", "", "cuda.h"),
    ],
)
def test_another_toolkit_in_front_on_a_build_path_is_reported(healthy, variable, folder, name):
    healthy.env["OTHER"] = toolkits.nvidia(healthy.folder / "other", "12.1.105") / folder
    assert in_hooked_shell(healthy, f'{variable}="${variable}:$OTHER"') == []
    assert name in sole(in_hooked_shell(healthy, f'{variable}="$OTHER:${variable}"'), "build-path-shadowed", "error")
    assert variable in sole(in_hooked_shell(healthy, f"unset {variable}"), "selection-taken-out", "warning")


def test_another_toolkit_that_is_put_on_cpath_is_reported(healthy):
    healthy.env["OTHER"] = toolkits.nvidia(healthy.folder / "other", "12.1.105") / "include"
    assert "cuda.h" in sole(in_hooked_shell(healthy, 'export CPATH="$OTHER"'), "build-path-shadowed", "error")


@pytest.mark.parametrize(
    "file, line, fix",
    [
        ("Makefile", "COMMON+= -DGPU -I/usr/local/cuda/include/", "--as-usr-local-cuda"),
        ("src/Makefile", "CUDA_DIR ?= /usr/local/cuda", 'make CUDA_DIR="$CUDA_HOME"'),
        ("CMakeLists.txt", "include_directories(/usr/local/cuda-11.8/include)", "write $CUDA_HOME"),
        ("Makefile", "CUDA_HOME ?= /usr/local/cuda", None),
        ("Makefile", "# see /usr/local/cuda", None),
        ("setup.py", "home = os.environ.get('CUDA_HOME', '/usr/local/cuda')", None),
    ],
)
def test_a_build_file_that_names_another_toolkit_is_reported(healthy, file, line, fix):
    write(healthy.work / file, f"\r\n{line}\r\n")
    if fix:
        text = sole(findings(healthy), "hard-coded-cuda", "warning")
        assert f"{file}, line 2" in text and fix in text
        for name in ("cuda", "cuda-11.8"):
            toolkits.link(healthy.sysroot / "usr/local" / name, healthy.toolkit)
    assert findings(healthy) == []


def test_a_cuda_in_the_system_s_folders_is_reported_where_there_is_a_clang(healthy):
    toolkits.tool(healthy.bin / "clang")
    assert findings(healthy) == []
    toolkits.cudart(healthy.sysroot / "usr/lib/x86_64-linux-gnu", "11.8.89")
    assert "libcudart.so" in sole(findings(healthy), "clang-links-system-cuda", "warning")
