"""`verify` against the double of the driver, with stand-ins that compute on the CPU."""
import shutil

import pytest

from support import doubles, toolkits
from support.doubles import stages, statuses
from support.machine import need, snapshot, write

both_ways = pytest.mark.parametrize("nvcc", [True, False], ids=["nvcc", "nvrtc"])
without_driver = pytest.mark.skipif(doubles.host_has_driver(), reason="this machine has an NVIDIA driver")


def verify(machine, *arguments, status=0, **env):
    return machine.json("verify", "latest", *arguments, status=status, env=env)


def pretend_gcc(path, major, works=True):
    """The machine's g++ under another version number."""
    return write(
        path,
        f"""#!/bin/sh
[ "$1" = -E ] && echo '#define __GNUC__ {major}' && exit
{f'exec {need("g++")} -DPRETENDS "$@"' if works else 'echo "math.h: error: cospi clashes"; exit 1'}
""",
        executable=True,
    )


@both_ways
def test_a_working_selection_is_verified_on_every_gpu_and_leaves_nothing_behind(machine, nvcc):
    root = doubles.toolkit(machine, nvcc=nvcc, cublas=True)
    doubles.register_cudnn(machine)
    doubles.driver(machine, gpus="86 61")
    before = snapshot(root)
    report = verify(machine, "--library-path", "off")
    assert (report["result"], report["compiled_with"]) == ("verified", "nvcc" if nvcc else "nvrtc")
    assert statuses(report) == f"passed passed {'passed' if nvcc else 'skipped'} passed passed passed passed passed"
    for name in ("run", "convolution", "cublas"):
        assert "GPU 0 (Double 86, 8.6), GPU 1 (Double 61, 6.1)" in stages(report)[name]["detail"]
    assert snapshot(root) == before
    assert snapshot(machine.folder / "tmp") == {}


@without_driver
def test_with_no_driver_it_exits_3_and_never_says_verified(machine):
    doubles.toolkit(machine)
    result = machine.run("verify", "12.4", status=3)
    assert "no NVIDIA driver" in result.stdout
    assert "verified" not in result.stdout + result.stderr
    assert "no NVIDIA driver" in machine.run("gpus", status=1).stderr


def test_with_no_gpu_it_exits_3_and_names_a_variable_that_hides_them(machine):
    doubles.toolkit(machine, nvcc=False)
    doubles.driver(machine, gpus="")
    report = verify(machine, status=3, CUDA_VISIBLE_DEVICES="-1")
    assert report["result"] == "not-run"
    assert "CUDA_VISIBLE_DEVICES is '-1'" in stages(report)["run"]["detail"]


def test_compile_only_ignores_the_driver(machine):
    doubles.toolkit(machine)
    doubles.driver(machine)
    report = verify(machine, "--compile-only", DOUBLE_FAULT="crash-init")
    assert report["result"] == "not-run"
    assert statuses(report) == "passed skipped passed passed passed skipped skipped skipped"


@both_ways
@pytest.mark.parametrize(
    "fault, said",
    [
        ("wrong", "1 of 1600 numbers are wrong"),
        ("nan", "nan where"),
        ("idle", "numbers are wrong"),
        ("crash", "crashed"),
    ],
)
def test_one_faulty_gpu_fails_the_check_and_is_named(machine, nvcc, fault, said):
    doubles.toolkit(machine, nvcc=nvcc)
    doubles.driver(machine, gpus="86 75")
    report = verify(machine, status=1, DOUBLE_FAULT=f"{fault}-launch", DOUBLE_FAULTY_GPU=1)
    bad, good = stages(report)["run"]["detail"].split("; ")
    assert bad.startswith("GPU 1") and said in bad
    assert "equals the CPU's on GPU 0" in good


@pytest.mark.parametrize(
    "fault, stage, said",
    [
        ("crash-init", "driver", "crashed"),
        ("hang-init", "driver", "no answer"),
        ("crash-compile", "compile", "crashed"),
        ("hang-launch", "run", "no answer"),
        ("wrong-convolution", "convolution", "1 of 400 numbers are wrong"),
        ("crash-convolution", "convolution", "crashed"),
        ("wrong-cublas", "cublas", "1 of 1600 numbers are wrong"),
        ("crash-cublas", "cublas", "crashed"),
    ],
)
def test_a_library_that_misbehaves_fails_its_own_stage(machine, fault, stage, said):
    doubles.toolkit(machine, nvcc=False, cublas=True)
    doubles.register_cudnn(machine)
    doubles.driver(machine)
    report = verify(machine, status=1, DOUBLE_FAULT=fault, CUDAENV_TIMEOUT=3 if "hang" in fault else None)
    assert [name for name, found in stages(report).items() if found["status"] == "failed"] == [stage]
    assert said in stages(report)[stage]["detail"]


@pytest.mark.parametrize("code, fix", [(34, "stubs"), (803, "reboot"), (12345, "nvidia-smi")])
def test_a_driver_that_cannot_start_is_explained(machine, code, fix):
    doubles.toolkit(machine, nvcc=False)
    doubles.driver(machine)
    assert fix in stages(verify(machine, status=1, DOUBLE_INIT_ERROR=code))["driver"]["fix"]


def test_a_damaged_driver_is_not_taken_for_a_missing_one(machine):
    doubles.toolkit(machine, nvcc=False)
    write(doubles.driver(machine), "cut off")
    assert "does not load" in stages(verify(machine, status=1))["driver"]["detail"]


@both_ways
def test_an_older_driver_of_the_same_major_gets_machine_code(machine, nvcc):
    doubles.toolkit(machine, nvcc=nvcc)
    doubles.driver(machine, ceiling="12.2", version="535.104.05")
    found = stages(verify(machine))
    assert "minor-version compatibility" in found["driver"]["detail"]
    assert found["compile"]["detail"].endswith("sm_86")


def test_a_driver_of_an_older_major_fails_even_with_no_gpu(machine):
    doubles.toolkit(machine, "13.0.88", nvcc=False)
    doubles.driver(machine, gpus="", ceiling="12.2", version="535.104.05")
    stage = stages(verify(machine, status=1))["driver"]
    assert "535.104.05 is too old for CUDA 13.0" in stage["detail"]
    assert "580" in stage["fix"]


@both_ways
def test_a_gpu_newer_than_the_toolkit_gets_ptx(machine, nvcc):
    doubles.toolkit(machine, "10.0.130", nvcc=nvcc)
    doubles.driver(machine, gpus="89")
    assert stages(verify(machine))["compile"]["detail"].endswith("compute_75 (PTX)")


def test_an_nvrtc_that_knows_fewer_targets_than_its_nvcc_gets_an_older_one(machine):
    doubles.toolkit(machine, "8.0.61", nvcc=False)
    doubles.driver(machine, gpus="61")
    assert stages(verify(machine, DOUBLE_NVRTC_NEWEST=53))["compile"]["detail"].endswith("compute_52 (PTX)")


def test_a_gpu_older_than_the_toolkit_fails_with_the_toolkits_that_fit(machine):
    doubles.toolkit(machine, "10.0.130")
    doubles.toolkit(machine, "12.4.131")
    doubles.driver(machine, gpus="35 86")
    stage = stages(verify(machine, status=1))["run"]
    assert "GPU 0 (Double 35, 3.5) is too old for CUDA 12.4" in stage["detail"]
    assert stage["fix"] == "select CUDA 8.0 to 11.x (registered: 10.0.130)"


@pytest.mark.parametrize("major, said", [(5, "too new for CUDA 12.4, which takes GCC up to 3"), (3, "cospi clashes")])
def test_another_compiler_is_tried_and_the_printed_mend_ends_the_warning(machine, major, said):
    doubles.toolkit(machine, newest_gcc=3)
    for name in ("gcc", "g++"):
        pretend_gcc(machine.bin / name, major, works=False)
    pretend_gcc(machine.bin / "g++-3", 3)
    report = verify(machine, "--compile-only")
    [warning] = report["warnings"]
    assert report["compiled_with"] == "nvcc" and "g++-3" in stages(report)["host-compiler"]["detail"]
    assert "your own builds would still fail" in warning["detail"] and said in warning["detail"]
    assert said in stages(verify(machine, "--compile-only", "--strict", status=1))["host-compiler"]["detail"]
    machine.spawn("/bin/sh", "-c", warning["fix"])
    assert verify(machine, "--compile-only", "--strict")["warnings"] == []


@pytest.mark.parametrize(
    "variable, value",
    [("NVCC_CCBIN", "/gone/g++"), ("CUDAHOSTCXX", "/gone/g++ -O2"), ("NVCC_PREPEND_FLAGS", " -ccbin=/gone/g++")],
)
def test_a_setting_that_names_a_missing_compiler_is_pointed_out(machine, variable, value):
    doubles.toolkit(machine)
    [warning] = verify(machine, "--compile-only", **{variable: value})["warnings"]
    assert "/gone/g++" in warning["detail"] and f"unset {variable}" in warning["fix"]


def test_with_no_usable_compiler_nvrtc_runs_the_kernel_and_it_warns(machine):
    doubles.toolkit(machine, newest_gcc=3)
    doubles.driver(machine)
    result = machine.run("verify", "12.4")
    assert "NVRTC compiled" in result.stdout and "\nverified" in result.stdout
    assert "your own builds would still fail" in result.stderr and "install GCC 3 or older" in result.stderr
    assert "install GCC 3 or older" in stages(verify(machine, "--strict", status=1))["host-compiler"]["fix"]


def test_strict_fails_a_toolkit_with_no_nvcc(machine):
    doubles.toolkit(machine, nvcc=False)
    verify(machine, "--compile-only")
    assert "no nvcc" in stages(verify(machine, "--compile-only", "--strict", status=1))["compile"]["detail"]


@pytest.mark.parametrize("lost, said", [("nvvm/bin/cicc", "cicc: not found"), ("bin/nvcc", "is gone")])
def test_a_broken_nvcc_fails_though_nvrtc_would_work(machine, lost, said):
    (doubles.toolkit(machine) / lost).unlink()
    report = verify(machine, "--compile-only", status=1)
    assert said in str(stages(report)["compile"]) and report["compiled_with"] is None
    assert verify(machine, "--compile-only", "--nvrtc")["compiled_with"] == "nvrtc"


@pytest.mark.parametrize("edit", ['PATH="$OTHER/bin:$PATH"', 'export CUDA_HOME="$OTHER"', "unset CPLUS_INCLUDE_PATH"])
def test_strict_fails_in_a_shell_whose_builds_get_something_else(machine, edit):
    doubles.toolkit(machine)
    machine.run("global", "12.4")
    machine.env["OTHER"] = toolkits.nvidia(machine.folder / "other", "11.8.89")
    machine.script("bash", "cudaenv verify --compile-only --strict")
    assert "do not get what was checked" in machine.script("bash", f"{edit}; cudaenv verify --compile-only").stderr
    machine.script("bash", f"{edit}; cudaenv verify --compile-only --strict", status=1)
    machine.script("bash", f"{edit}; cudaenv use; cudaenv verify --compile-only --strict")


def test_a_cublas_that_is_too_old_for_the_gpu_fails_though_the_kernel_runs(machine):
    doubles.toolkit(machine, "10.0.130", nvcc=False, cublas=True)
    doubles.driver(machine, gpus="86")
    found = stages(verify(machine, status=1, DOUBLE_CUBLAS_STATUS=13))
    assert found["run"]["status"] == "passed" and "CUBLAS_STATUS_EXECUTION_FAILED" in found["cublas"]["detail"]
    assert found["cublas"]["fix"].startswith("select CUDA 11.1 or newer")


def test_a_cublas_that_is_mixed_or_lost_fails_with_no_gpu(machine, tmp_path):
    root = doubles.toolkit(machine, nvcc=False, cublas=True)
    assert "loads, but no GPU" in stages(verify(machine, "--compile-only"))["cublas"]["detail"]
    foreign = doubles.install("cublas.so", tmp_path / "other/libcublasLt.so.12")
    report = verify(machine, "--compile-only", status=1, LD_LIBRARY_PATH=foreign.parent)
    assert f"{foreign} loads" in stages(report)["cublas"]["detail"]
    (root / "lib64/libcublas.so.12").unlink()
    assert "has no cuBLAS" in stages(verify(machine, "--compile-only"))["cublas"]["detail"]
    write(root / "include/cublas_v2.h")
    assert "but not its library" in stages(verify(machine, "--compile-only", status=1))["cublas"]["detail"]


def test_a_toolkit_that_cannot_compile_at_all_fails(machine):
    doubles.toolkit(machine, nvcc=False, nvrtc=False)
    report = verify(machine, "--compile-only", status=1)
    assert report["compiled_with"] is None
    assert "neither nvcc nor NVRTC" in stages(report)["compile"]["detail"]


def test_a_foreign_runtime_in_the_process_fails_the_load_stage(machine, tmp_path):
    doubles.toolkit(machine)
    foreign = doubles.install("cudart.so", tmp_path / "other/libcudart.so.12")
    report = verify(machine, "--compile-only", status=1, LD_PRELOAD=foreign, ASAN_OPTIONS="verify_asan_link_order=0")
    assert f"{foreign} loads" in stages(report)["load"]["detail"]


@both_ways
@pytest.mark.parametrize(
    "library, said",
    [
        ({"DOUBLE_CUDNN": 8600}, "header is 8.9.7, but its library"),
        ({"DOUBLE_CUDNN_CUDA": 11080}, "built for CUDA 11.8"),
    ],
)
def test_a_pasted_cudnn_is_checked_unless_none_is_asked_for(machine, nvcc, library, said):
    root = doubles.toolkit(machine, nvcc=nvcc)
    doubles.cudnn(root / "include", root / "lib64")
    assert said in stages(verify(machine, "--compile-only", status=1, **library))["load"]["detail"]
    assert verify(machine, "--compile-only", "--cudnn", "none", **library)["cudnn"] is None


def test_the_selected_cudnn_wins_over_a_pasted_one(machine):
    root = doubles.toolkit(machine)
    doubles.cudnn(root / "include", root / "lib64", "8.1.0")
    doubles.register_cudnn(machine)
    assert f"cuDNN 8.9.7 ({machine.store}" in stages(verify(machine, "--compile-only"))["load"]["detail"]


def test_all_reports_every_toolkit_also_one_that_has_moved(machine):
    shutil.rmtree(doubles.toolkit(machine, "10.0.130"))
    doubles.toolkit(machine, nvcc=False)
    doubles.driver(machine)
    moved, well = machine.json("verify", "--all", status=1)
    assert (statuses(moved), well["result"]) == ("failed" + " skipped" * 7, "verified")
    table = machine.run("verify", "--all", status=1).stdout.splitlines()
    assert [row.split()[:4] for row in table[1:3]] == [
        ["10.0.130", "-", "-", "failed"],
        [well["toolkit"], "-", "nvrtc", "verified"],
    ]


def test_nothing_to_verify_is_never_a_success(machine):
    assert "no toolkit is selected" in machine.run("verify", status=1).stdout
    assert "not registered" in machine.json("verify", "9.0", status=1)["stages"][0]["detail"]
    assert "cudaenv scan" in machine.run("verify", "--all", status=1).stderr
    machine.run("verify", "9.0", "--all", status=2)


def test_gpus_keeps_the_drivers_ceiling_apart_from_the_selected_toolkit(machine):
    doubles.toolkit(machine, "10.0.130")
    doubles.driver(machine, gpus="86 61", ceiling="12.2", version="535.104.05")
    machine.run("global", "10.0")
    report = machine.json("gpus")
    assert report["gpus"][1] == {"index": 1, "name": "Double 61", "compute_capability": "6.1", "memory_bytes": 24 << 30}
    assert (report["driver"]["version"], report["driver"]["newest_cuda"]) == ("535.104.05", "12.2")
    text = machine.run("gpus").stdout
    assert "driver's ceiling:  CUDA 12.2" in text and "selected toolkit:  CUDA 10.0.130" in text


def test_the_script_for_real_hardware_passes_on_the_double_and_fails_on_wrong_numbers(machine):
    doubles.toolkit(machine, cublas=True)
    doubles.register_cudnn(machine)
    doubles.driver(machine)
    script = doubles.SOURCE / "tests/gpu-check"
    assert "0 of 6 checks failed" in machine.spawn(script, "12.4").stdout
    machine.env["DOUBLE_FAULT"] = "wrong-launch"
    assert "4 of 6 checks failed" in machine.spawn(script, "12.4", status=1).stdout
