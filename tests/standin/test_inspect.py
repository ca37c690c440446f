"""`inspect`, on real ELF and PE files that stand in for NVIDIA's libraries and for the frameworks."""

import os
import re
import zipfile

import pytest

from support import toolkits
from support.binaries import elf, pe
from support.machine import need, snapshot, write

CUDART = "libcudart.so.10.0"
TENSORFLOW_2 = "build_info = collections.OrderedDict([('cuda_version', '{}'), ('cudnn_version', '{}')])"


def inspect(machine, path, *flags, status=0, **env):
    report = machine.json("inspect", path, *flags, status=status, env=env)
    report["named"] = {library["name"]: library for library in report["libraries"]}
    report["missing"] = [one["name"] for one in report["libraries"] if one["state"] == "missing"]
    return report


def toolkit(machine, version, *names):
    root = toolkits.nvidia(machine.folder / "toolkits" / version, version)
    for name in names:
        elf(root / "lib64" / name)
    machine.run("add", root)
    machine.run("global", version)


@pytest.fixture
def site(machine):
    write(machine.work / "env/pyvenv.cfg")
    folder = machine.work / "env/lib/python3.11/site-packages"
    folder.mkdir(parents=True)
    return folder


def wheel(path, folder):
    with zipfile.ZipFile(path, "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return path


def test_a_library_is_missing_until_its_toolkit_is_selected(machine):
    program = elf(machine.work / "app.so", CUDART, "libcublas.so.10.0")
    result = machine.run("inspect", "app.so", status=1)
    assert re.search(r"needs +CUDA 10\.0\n", result.stdout) and "use --for" in result.stdout
    assert re.search(rf"missing +{CUDART} +needed by app.so", result.stdout)
    toolkit(machine, "10.0.130", CUDART, "libcublas.so.10.0")
    assert inspect(machine, program)["named"][CUDART]["file"] == f"{machine.folder}/toolkits/10.0.130/lib64/{CUDART}"
    assert CUDART in inspect(machine, program, "--library-path", "off", status=1)["missing"]


@pytest.mark.parametrize(
    "outer, inner, winner",
    [
        ({"rpath": "$ORIGIN/own"}, {}, "own"),  # RPATH is inherited, and comes first
        ({"runpath": "$ORIGIN/own"}, {}, "path"),
        ({"rpath": "$ORIGIN/own"}, {"runpath": "$ORIGIN"}, "path"),  # a RUNPATH turns the inherited RPATH off
        ({"runpath": "${ORIGIN}/own"}, {"rpath": "$ORIGIN"}, "own"),
    ],
)
def test_an_indirect_dependency_is_the_file_that_the_real_loader_takes(machine, outer, inner, winner):
    program = elf(machine.work / "app.so", "libmiddle.so", **outer)
    elf(machine.work / "own/libmiddle.so", CUDART, **inner)
    files = {name: elf(machine.work / name / CUDART) for name in ("own", "path")}
    path = {"LD_LIBRARY_PATH": machine.work / "path"}
    assert f"{CUDART} => {files[winner]} " in machine.spawn(need("ldd"), program, env=path).stdout
    report = inspect(machine, program, **path)
    assert report["named"][CUDART]["file"] == str(files[winner])
    assert report["needs"]["cuda"] == ["10.0"]


def test_runpath_is_not_inherited_but_a_loaded_library_is_reused(machine):
    elf(machine.work / "own/libmiddle.so", CUDART)
    elf(machine.work / "own" / CUDART)
    alone = elf(machine.work / "alone.so", "libmiddle.so", runpath="$ORIGIN/own")
    both = elf(machine.work / "both.so", "libmiddle.so", CUDART, runpath="$ORIGIN/own")
    assert inspect(machine, alone, status=1)["missing"] == [CUDART]
    assert inspect(machine, both)["missing"] == []


def test_a_32_bit_library_is_passed_over_and_can_be_read(machine):
    narrow = elf(machine.work / "32" / CUDART, flags=("-m32", "-Wl,--enable-new-dtags,-rpath,/none"))
    wide = elf(machine.work / "64" / CUDART)
    path = f"{narrow.parent}:{wide.parent}"
    assert inspect(machine, elf(machine.work / "a.so", CUDART), LD_LIBRARY_PATH=path)["named"][CUDART]["file"] == str(
        wide
    )
    program = elf(machine.work / "b.so", flags=("-m32", "-Wl,--no-as-needed", str(narrow)))
    path = f"{wide.parent}:{narrow.parent}"
    assert inspect(machine, program, LD_LIBRARY_PATH=path)["named"][CUDART]["file"] == str(narrow)


def test_ld_so_conf_counts_until_there_is_a_cache(machine):
    program = elf(machine.work / "app.so", CUDART)
    write(machine.sysroot / "etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\ninclude ld.so.conf\n")
    configuration = write(machine.sysroot / "etc/ld.so.conf.d/cuda.conf", "/opt/a # the first\n")
    first, _ = (elf(machine.sysroot / "opt" / name / CUDART) for name in "ab")
    assert inspect(machine, program)["named"][CUDART]["file"] == str(first)
    machine.spawn(need("/sbin/ldconfig"), "-X", "-r", machine.sysroot)
    configuration.write_text("/opt/b\n")
    assert inspect(machine, program)["named"][CUDART]["file"] == str(first)


def test_a_stub_or_a_damaged_library_will_not_load(machine):
    program = elf(machine.work / "app.so", "libcuda.so.1")
    stub = elf(machine.work / "stubs/libcuda.so.1")
    assert "stub" in inspect(machine, program, status=1, LD_LIBRARY_PATH=stub.parent)["problems"][0]
    empty = write(machine.work / "lib/libcuda.so.1")
    assert "damaged" in inspect(machine, program, status=1, LD_LIBRARY_PATH=empty.parent)["problems"][0]


def test_the_needs_are_shown_when_the_selection_cannot_be_met(machine):
    project = machine.project("project", "9.0")
    result = machine.run("inspect", elf(machine.work / "app.so", "libcublas.so.10"), cwd=project, status=1)
    assert "9.0 is not registered" in result.stderr and "CUDA 10.1 or 10.2" in result.stdout


def test_a_community_tensorflow_is_judged_by_its_files(machine, site):
    write(site / "tensorflow-1.12.0.dist-info/METADATA")
    write(
        site / "tensorflow/python/platform/build_info.py", "cuda_version_number = '10.0'\ncudnn_version_number = '7.3'"
    )
    elf(site / "tensorflow/libtensorflow_framework.so", CUDART, "libcudnn.so.7")
    for name in (CUDART, "libcuda.so.1"):
        elf(machine.sysroot / "usr/lib" / name)
    for version, status in (("7.1.4", 1), ("7.6.5", 0)):
        toolkits.cudnn(machine.work / version / "include", machine.work / version / "lib", version)
        report = inspect(machine, "env", status=status, LD_LIBRARY_PATH=machine.work / version / "lib")
        assert report["needs"] == {"cuda": ["10.0"], "cudnn": "7.3", "with": {"cudnn": "7.3"}, "brings_own_cuda": False}
        assert ["refuses the older 7.1.4" in problem for problem in report["problems"]] == [True] * status


@pytest.mark.parametrize(
    "record, cuda, missing",
    [
        (("10.1", "7"), ["10.1"], {"libcudart.so.10.1", "libcublas.so.10", "libcudnn.so.7", "libcuda.so.1"}),
        (("11.2", "8"), [f"11.{minor}" for minor in (2, 3, 4, 5, 6, 7, 8, 1)], {"libcusolver.so.11"}),
        (("64_110", "64_8"), ["11.0"], {"cudart64_110.dll", "cusolver64_10.dll", "cudnn64_8.dll"}),
    ],
)
def test_what_tensorflow_opens_by_name_follows_from_its_record(machine, site, record, cuda, missing):
    write(site / "tensorflow/python/platform/build_info.py", TENSORFLOW_2.format(*record))
    report = inspect(machine, "env", status=1)
    assert report["needs"]["cuda"] == cuda and missing <= set(report["missing"])


def test_jax_is_known_by_the_name_of_its_build(machine, site):
    write(site / "jaxlib-0.3.25+cuda11.cudnn82.dist-info/METADATA")
    needs = inspect(machine, "env", status=1)["needs"]
    assert (needs["cuda"][0], needs["cudnn"]) == ("11.8", "8.2")


def torch(site):
    write(site / "torch/version.py", "__all__ = ['cuda', 'hip']\ncuda: Optional[str] = '12.1'\n")
    elf(site / "torch/lib/libtorch_cuda.so", "libcudart.so.12", runpath="$ORIGIN/../../nvidia/cuda_runtime/lib")


def test_a_selection_shadows_the_libraries_that_torch_brings(machine, site):
    torch(site)
    own = elf(site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    elf(site / "torchvision/_C.so", "libtorch_cuda.so", "libcudart.so.12")
    toolkit(machine, "12.4.131", "libcudart.so.12")
    report = inspect(machine, "env", "--library-path", "on")
    assert report["needs"]["brings_own_cuda"] and report["needs"]["cuda"][0] == "12.1"
    assert [(one["state"], one["own_copy"]) for one in report["libraries"]] == [("shadowed", str(own))]
    report = inspect(machine, "env", "--library-path", "off")
    assert [(one["state"], one["file"]) for one in report["libraries"]] == [("found", str(own))]


def test_only_packages_without_their_own_cuda_decide_and_can_conflict(machine, site):
    torch(site)
    elf(site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    elf(site / "first/a.so", CUDART)
    report = inspect(machine, "env", status=1)
    assert (
        report["needs"] == {"cuda": ["10.0"], "cudnn": None, "with": {}, "brings_own_cuda": False}
        and not report["problems"]
    )
    elf(site / "second/b.so", "libcublas.so.10")
    assert "second needs CUDA 10.1 or 10.2, and first 10.0" in inspect(machine, "env", status=1)["problems"][0]


def test_optional_modules_and_other_packages_do_not_fail_an_environment(machine, site):
    elf(site.parents[2] / "bin/python", rpath="$ORIGIN/../lib")
    library = elf(site.parents[1] / CUDART)
    elf(site / "cupy_backends/runtime.so", CUDART)
    module = elf(site / "cupy_backends/cudnn.so", "libcudnn.so.8")
    elf(site / "numba/tbbpool.so", "libtbb.so.12")
    report = inspect(machine, "env/bin/python")
    assert report["named"][CUDART]["file"] == str(library)  # through python's own RPATH
    assert report["missing"] == ["libcudnn.so.8"] and report["needs"]["cudnn"] is None
    assert inspect(machine, module, status=1)["needs"]["cudnn"] == "8"


def test_a_wheel_is_read_and_leaves_nothing_behind(machine, site):
    torch(site)
    metadata = write(site / "torch-2.4.0.dist-info/METADATA", 'Requires-Dist: nvidia-cublas-cu12; extra == "cuda"')
    file = wheel(machine.work / "torch.whl", site)
    before = snapshot(machine.folder)
    report = inspect(machine, file, status=1)
    assert snapshot(machine.folder) == before
    assert report["named"]["libcudart.so.12"]["needed_by"] == f"{file}/torch/lib/libtorch_cuda.so"
    metadata.write_text('Requires-Dist: nvidia-cuda-runtime-cu12==12.1.105; platform_system == "Linux"')
    assert inspect(machine, wheel(file, site))["needs"]["brings_own_cuda"]


def test_a_windows_program_is_followed_through_its_folder_and_path(machine):
    program = pe(machine.work / "app.exe", "Helper.DLL", "MSVCP140.dll", "api-ms-win-crt-heap-l1-1-0.dll", "nvcuda.dll")
    pe(machine.work / "helper.dll", "cudart64_90.dll", "cudnn64_7.dll", "zlibwapi.dll")
    cudart = pe(machine.bin / "cudart64_90.dll")
    report = inspect(machine, program, status=1)
    assert report["needs"] == {"cuda": ["9.0"], "cudnn": "7", "with": {"cudnn": "7"}, "brings_own_cuda": False}
    assert report["missing"] == ["cudnn64_7.dll", "zlibwapi.dll"]
    assert report["named"]["cudart64_90.dll"]["file"] == str(cudart)


def test_python_3_8_on_windows_ignores_path_until_it_is_linked(machine):
    site = machine.work / "env/Lib/site-packages"
    pe(machine.bin / "cudart64_90.dll")
    pe(site / "dlib/_dlib.pyd", "python37.dll", "cudart64_90.dll")
    assert inspect(machine, "env")["missing"] == []
    pe(site / "dlib/_dlib.pyd", "python310.dll", "cudart64_90.dll")
    assert "cudaenv link" in inspect(machine, "env", status=1)["notes"][-1]
    write(site / "cudaenv.pth", "C:/my/modules\n")  # as `link --undo` may leave it
    assert inspect(machine, "env", status=1)["missing"] == ["cudart64_90.dll"]
    write(site / "cudaenv.pth", "import _cudaenv_link; _cudaenv_link.apply('cudaenv.exe', 'store')\n")
    assert inspect(machine, "env")["missing"] == []


def test_what_cannot_be_inspected_gets_a_clear_error(machine):
    write(machine.work / "train.py", "import torch")
    write(machine.work / "cut.so", elf(machine.work / "whole.so", CUDART).read_bytes()[:700])
    write(machine.work / "page.whl", "<html>")
    wheel(machine.work / "other.whl", write(machine.work / "folder/file").parent)
    os.mkfifo(machine.work / "pipe")
    for name, words in {
        "train.py": "is not a program, a library, a wheel or a Python environment",
        "cut.so": "is damaged: it is cut short",
        "page.whl": "page.whl",
        "other.whl": "is not a wheel",
        "folder": "not a Python environment",
        "absent": "there is no file or folder",
        "pipe": "pipe",
    }.items():
        result = machine.run("inspect", name, status=1, timeout=30)
        assert words in result.stderr and not result.stdout
    assert not list((machine.folder / "tmp").iterdir())
