"""scan, add, remove and list, on a stand-in of every layout."""
import shutil

import pytest

from support import archives, toolkits
from support.machine import snapshot, write


@pytest.mark.parametrize(
    "make, number, version, layout, compiler",
    [
        (toolkits.nvidia, "8.0.61", "8.0.61", "nvidia", True),
        (toolkits.nvidia, "9.0.176", "9.0.176", "nvidia", True),
        (toolkits.nvidia, "11.1.105", "11.1.1", "nvidia", True),
        (toolkits.nvidia, "13.1.80", "13.1.0", "nvidia", True),
        (toolkits.conda_runtime, "10.0.130", "10.0.130", "conda", False),
        (toolkits.conda, "12.4.131", "12.4.1", "conda", True),
        (toolkits.debian, "11.8.89", "11.8.0", "debian", True),
        (toolkits.arch, "12.0.140", "12.0.1", "nvidia", True),
        (toolkits.hpc_sdk, "12.4.131", "12.4.1", "hpc-sdk", True),
        (toolkits.wheels, "12.1.105", "12.1.1", "wheel", False),
        (toolkits.wheels, "13.0.48", "13.0.0", "wheel", True),
    ],
)
def test_each_layout_is_known_by_its_files_and_exposes_only_cuda(machine, make, number, version, layout, compiler):
    folder = machine.folder / "cuda-7.5"
    root = make(folder, number)
    before = snapshot(folder)
    machine.run("add", folder)
    [found] = machine.json("list")["toolkits"]
    assert (found["version"], found["layout"], found["compiler"], found["root"]) == (
        version,
        layout,
        compiler,
        str(root),
    )

    script = 'cd "$CUDA_HOME" && ls bin/ include/ lib64/ 2>/dev/null; command -v gcc python'
    seen = machine.run("exec", version, "--", "sh", "-c", script, status=None).stdout
    assert "libcudart.so\n" in seen
    assert not any(foreign in seen for foreign in ("libstdc++", "libcurl", "zlib.h", "\npython", str(machine.folder)))
    nvcc = machine.run("exec", version, "--", "nvcc", status=0 if compiler else 127)
    assert nvcc.stdout.strip() == number if compiler else "has no compiler" in nvcc.stderr
    assert snapshot(folder) == before


def test_the_math_libraries_of_the_hpc_sdk_join_its_toolkit(machine):
    toolkits.hpc_sdk(machine.sysroot / "opt/nvidia/hpc_sdk", "12.4.131")
    machine.run("scan")
    machine.run("exec", "12.4", "--", "sh", "-c", 'test -e "$CUDA_HOME/lib64/libcublas.so.12"')


def test_the_header_alone_gives_a_version(machine):
    root = toolkits.nvidia(machine.folder / "bare", "11.2.152")
    write(root / "bin/nvcc", "#!/bin/sh\n", executable=True)
    for library in root.glob("lib64/libcudart*"):
        library.unlink()
    machine.run("add", root)
    assert machine.names() == ["11.2"]


def test_scan_looks_everywhere_and_counts_links_once(machine):
    toolkits.nvidia(machine.sysroot / "usr/local/cuda-10.0", "10.0.130")
    toolkits.link(machine.sysroot / "usr/local/cuda", "cuda-10.0")
    toolkits.debian(machine.sysroot / "usr", "11.8.89")
    toolkits.arch(machine.sysroot / "opt/cuda", "12.0.140")
    on_path = toolkits.nvidia(machine.folder / "a", "9.0.176")
    wrapped = toolkits.nvidia(machine.folder / "b", "9.1.85")
    write(machine.bin / "nvcc", f'#!/bin/sh\nexec "{wrapped}/bin/nvcc" "$@"\n', executable=True)
    environment = toolkits.conda_runtime(machine.folder / "envs/tf", "10.2.89")
    write(machine.home / ".conda/environments.txt", f"{environment}\n/gone\n")
    machine.run(
        "scan",
        env={
            "PATH": f"{on_path}/bin:{machine.env['PATH']}",
            "CUDA_PATH": toolkits.nvidia(machine.folder / "c", "8.0.61"),
            "CUDA_HOME": toolkits.nvidia(machine.folder / "d", "9.2.148"),
        },
    )
    assert machine.names() == ["10.0.130", "10.2.89", "11.8.0", "12.0.1", "8.0.61", "9.0.176", "9.1.85", "9.2.148"]


def test_a_scan_under_a_selection_does_not_register_the_view(machine):
    machine.run("add", toolkits.conda(machine.folder / "env", "12.4.131"))
    machine.script("bash", "cudaenv use 12.4 && cudaenv scan")
    assert machine.names() == ["12.4.1"]


def test_a_second_toolkit_of_a_version_gets_a_longer_name_that_lasts(machine):
    toolkits.conda(machine.home / ".conda/envs/myenv", "12.4.131")
    full = toolkits.nvidia(machine.sysroot / "usr/local/cuda-12.4", "12.4.131")
    machine.run("scan")
    assert machine.names() == ["12.4.1", "12.4.1-conda-myenv"]
    assert machine.selected("12.4")["CUDA_HOME"] == str(full)
    assert "several" in machine.run("remove", "12.4", status=1).stderr
    machine.run("remove", "12.4.1")
    shutil.rmtree(full)
    machine.run("scan")
    assert machine.names() == ["12.4.1-conda-myenv"]


def test_scan_notes_a_pasted_cudnn_and_registers_the_systems(machine):
    root = toolkits.nvidia(machine.sysroot / "usr/local/cuda", "10.0.130")
    toolkits.cudnn(root / "include", root / "lib64", "7.4.1")
    lib = machine.sysroot / "usr/lib/x86_64-linux-gnu"
    toolkits.cudnn(machine.sysroot / "usr/include", lib, "7.6.5")
    write(lib / "libcudnn.so.7.6.5", archives.library(10000))
    assert "cuDNN 7.4.1 is pasted into it" in machine.run("scan").stdout
    assert [(build["version"], build["cuda"]) for build in machine.json("list")["cudnn"]] == [("7.6.5", "10.0")]
    assert str(lib) not in machine.selected("10.0")["LD_LIBRARY_PATH"]


def test_a_moved_toolkit_is_reported_and_keeps_its_name_when_added_again(machine):
    root = toolkits.nvidia(machine.folder / "old", "10.0.130")
    machine.run("add", root, "--name", "tf1")
    machine.selected("tf1")
    root.rename(machine.folder / "new")
    assert "moved" in machine.run("list").stdout
    assert "moved" in machine.run("exec", "tf1", "--", "true", status=1).stderr
    assert "has moved" in machine.run("add", machine.folder / "new").stderr
    assert machine.selected("tf1")["CUDA_HOME"] == str(machine.folder / "new")


def test_a_toolkit_upgraded_in_place_is_not_passed_off_as_the_old_one(machine):
    root = toolkits.nvidia(machine.folder / "cuda", "12.4.99")
    machine.run("add", root)
    machine.selected("12.4.0")
    shutil.rmtree(root)
    toolkits.nvidia(root, "12.4.131")
    assert "upgraded in place" in machine.run("exec", "12.4.0", "--", "true", status=1).stderr
    assert machine.json("list")["toolkits"][0]["state"] == "changed"
    assert "upgraded in place" in machine.run("scan").stdout
    assert machine.names() == ["12.4.1"]


def test_remove_forgets_a_toolkit_and_leaves_its_files(machine):
    [root] = toolkits.register(machine, "10.0.130")
    before = snapshot(root)
    machine.run("remove", "10.0")
    assert machine.names() == []
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "name, complaint", [("system", "selects by itself"), ("9.0", "its version is"), ("a/b", "letter")]
)
def test_a_name_that_would_mislead_is_refused(machine, name, complaint):
    root = toolkits.nvidia(machine.folder / "cuda", "10.0.130")
    assert complaint in machine.run("add", root, "--name", name, status=2).stderr
    assert machine.names() == []


def test_a_folder_with_no_toolkit_is_refused(machine):
    assert "holds no CUDA toolkit" in machine.run("add", machine.work, status=1).stderr
    assert "there is no folder" in machine.run("add", "absent", status=1).stderr
