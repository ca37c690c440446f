"""sync, against a mirror in a folder."""
import json
import signal
import subprocess

import pytest

from support import doubles, mirror, toolkits
from support.machine import snapshot, write
from support.server import Server, stall
from support.waiting import wait_until

YES = "--accept-license"


@pytest.fixture(autouse=True)
def served(machine):
    folder = machine.folder / "served"
    folder.mkdir()
    machine.env["CUDAENV_MIRROR"] = folder.as_uri()
    return folder


def pin(machine):
    return (machine.work / ".cuda-version").read_text()


def needs(machine, text):
    write(machine.work / "requirements.txt", text)


def test_a_wheel_with_its_own_cuda_gets_no_download_whatever_is_registered(machine):
    toolkits.register(machine, "12.1.105")
    needs(machine, "torch==2.4.0\ntorchvision\n")
    result = machine.run("sync")
    assert pin(machine) == "system\nlibrary-path=off\n"
    assert "requirements.txt, line 1" in result.stdout and "No kernel was run" in result.stderr
    framework, rest = result.stderr.splitlines()[-2:]
    assert "torch==2.4.0 torchvision==0.19.0" in framework and "-r requirements.txt torch==2.4.0" in rest


def test_a_project_that_compiles_is_pinned_and_verified_and_a_second_run_changes_nothing(machine):
    doubles.toolkit(machine)
    doubles.driver(machine)
    needs(machine, "torch==2.5.1\n")
    write(machine.work / "ops/k.cu")
    assert machine.json("sync")["verify"]["result"] == "verified"
    assert pin(machine) == "12.4\nlibrary-path=off\n"
    before = snapshot(machine.work), (machine.work / ".cuda-version").stat().st_mtime_ns, machine.json("list")
    machine.run("sync")
    assert (snapshot(machine.work), (machine.work / ".cuda-version").stat().st_mtime_ns, machine.json("list")) == before


def test_with_no_gpu_it_succeeds_and_says_what_was_not_run(machine):
    doubles.toolkit(machine)
    write(machine.work / "a b/requirements.txt", "cupy-cuda12x\ncuda-toolkit==12.4\n")
    result = machine.run("sync", "a b")
    assert "not run" in result.stdout and "  cd " in result.stderr
    assert (machine.work / "a b/.cuda-version").read_text() == "12.4\n"


def test_only_what_is_missing_is_installed_and_only_with_consent(machine, served):
    doubles.toolkit(machine, "12.3.107")
    toolkits.register_cudnn(machine, "8.8.1", "12")
    mirror.cudnn(served, "8.9.6", "12")
    needs(machine, "tensorflow==2.16.1\n")
    assert YES in machine.run("sync", status=1).stderr
    plan = machine.json("sync", "--dry-run")["install"]
    assert plan["toolkit"] is None and plan["cudnn"]["version"].startswith("8.9.6")
    assert not (machine.work / ".cuda-version").exists()
    machine.run("sync", YES, status=None)  # the stand-in cuDNN cannot be loaded
    assert pin(machine) == "12.3\ncudnn=8.9\n"
    assert machine.json("current")["cudnn"]["version"] == "8.9.6"


def test_a_later_cudnn_stands_in_for_one_that_the_source_lacks_and_an_earlier_one_does_not(machine, served):
    doubles.toolkit(machine, "12.1.105")
    needs(machine, "jax==0.5.0\n")
    mirror.cudnn(served, "9.0.0", "12")
    machine.run("sync", "--dry-run", status=1)
    mirror.cudnn(served, "9.3.0", "12")
    assert machine.json("sync", "--dry-run")["install"]["cudnn"]["version"].startswith("9.3.0")


def test_a_failed_download_leaves_no_pin_and_the_same_command_goes_on(machine, served):
    needs(machine, "torch==2.5.1\n")
    assert "no download" in machine.run("sync", "--build", YES, status=1).stderr
    assert [path.name for path in machine.work.iterdir()] == ["requirements.txt"]
    mirror.toolkit(served, "12.4.1", "12.4.131")
    machine.run("sync", "--build", YES, status=None)  # the stand-in nvcc builds nothing
    assert machine.run("exec", "--", "nvcc").stdout == "12.4.131\n"


def test_ctrl_c_in_a_download_leaves_no_pin_and_the_same_command_goes_on(machine, served):
    needs(machine, "torch==2.5.1\n")
    mirror.toolkit(served, "12.4.1", "12.4.131")
    words = ("sync", "--build", YES)
    with Server(served) as server:
        machine.env["CUDAENV_MIRROR"] = server.url
        server.misbehave("*cuda_nvcc*", stall(10))
        process = subprocess.Popen([machine.program, *words], env=machine.environment(), cwd=machine.work)
        try:
            wait_until(lambda: any("cuda_nvcc" in path for path in server.paths()))
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
        assert [path.name for path in machine.work.iterdir()] == ["requirements.txt"]
        assert machine.names() == []
        machine.run(*words, status=None)  # the stand-in nvcc builds nothing
    assert machine.run("exec", "--", "nvcc").stdout == "12.4.131\n"


def test_a_toolkit_without_its_math_libraries_is_not_taken_for_a_complete_one(machine, served):
    doubles.toolkit(machine)
    needs(machine, "torch==2.5.1\n")
    assert "lacks some of its math libraries" in machine.run("sync", "--build", "--dry-run").stderr
    mirror.toolkit(served, "12.4.1", "12.4.131")
    assert "libcublas" in machine.run("sync", "--build", "--dry-run").stdout


def test_an_existing_pin_wins_and_disagreement_is_said(machine):
    doubles.toolkit(machine)
    mine = "# ours\n12.4\n"
    write(machine.work / ".cuda-version", mine)
    needs(machine, "torch==2.4.0\n")
    result = machine.run("sync")
    assert "/cu124" in result.stderr and "disagree" not in result.stderr
    for other in ("tensorflow==2.10.0", "torch==2.1.0"):
        needs(machine, other)
        result = machine.run("sync", "--json")
        assert json.loads(result.stdout)["choice"]["cuda"] == "12.4"
        assert "disagree" in result.stderr and other in result.stderr and pin(machine) == mine


def test_nothing_is_written_when_nothing_can_run_or_is_known(machine):
    assert machine.json("sync", status=1)["choice"] is None
    needs(machine, "torch==2.4.0\n")
    assert "2.7" in machine.run("sync", "--gpu", "12.0", status=1).stderr
    assert not (machine.work / ".cuda-version").exists()


def test_a_conda_environment_with_cuda_and_no_cudnn_gets_the_selected_one(machine):
    toolkits.register(machine, "10.0.130", "10.1.243")
    for cuda in ("10.0", "10.1"):
        toolkits.register_cudnn(machine, "7.6.5", cuda)
    environment = toolkits.conda_runtime(machine.folder / "env", "10.0.130")
    machine.env["CONDA_PREFIX"] = environment
    assert "LD_LIBRARY_PATH" in machine.selected("10.0")
    assert "LD_LIBRARY_PATH" not in machine.selected("10.1")
    write(environment / "lib/libcudnn.so.7")
    assert "LD_LIBRARY_PATH" not in machine.selected("10.0")


def test_a_pin_with_no_toolkit_cannot_build(machine):
    needs(machine, "torch==2.4.0\n")
    machine.run("sync")
    assert "selects none" in machine.run("sync", "--build", status=1).stderr


def test_the_pip_packages_of_a_conda_file_get_the_build_that_was_chosen(machine):
    write(machine.work / "environment.yml", "dependencies:\n- pip: [torch==1.12.1]\n")
    said = machine.run("sync", "--gpu", "8.6").stderr
    assert "conda env create" in said and "torch==1.12.1+cu113" in said.splitlines()[-1]


def test_a_gpu_that_cannot_run_a_pinned_project_is_refused_with_a_way_out(machine):
    doubles.driver(machine)
    write(machine.work / ".cuda-version", "system\n")
    needs(machine, "torch==2.4.0\n")
    assert " fits " in machine.run("sync").stderr
    needs(machine, "torch==1.4.0\ntorchvision==0.5.0\n")
    assert machine.run("sync", "--dry-run", status=1).stderr.endswith("cudaenv sync --with torch=1.7\n")
    assert "python=3.8" in machine.json("match", "--with", "python=3.8")["instead"]["with"]
    instead = machine.json("sync", status=1)["instead"]
    assert instead["choice"]["packages"] == {"torch": "1.7.1+cu110", "torchvision": "0.8.2+cu110"}
    assert instead["steps"] == machine.json("sync", "--with", "torch=1.7")["steps"]


def test_update_follows_changed_files_and_keeps_what_the_user_added(machine):
    doubles.toolkit(machine)
    write(machine.work / ".cuda-version", "# ours\n12.1\narch=8.6\n")
    needs(machine, "torch==2.5.1\n")
    write(machine.work / "ops/k.cu")
    assert "--with torch=2.5 --update" in machine.run("sync", "--with", "torch=2.5", status=1).stderr
    machine.run("sync", "--update")
    assert sorted(pin(machine).splitlines()) == ["# ours", "12.4", "arch=8.6", "library-path=off"]


def test_exec_runs_in_another_folder_under_this_ones_pin_and_with_variables(machine):
    toolkits.register(machine, "12.1.105", "12.4.131")
    write(machine.work / ".cuda-version", "12.1\n")
    write(machine.work / "ops/.cuda-version", "12.4\n")
    write(machine.work / "ops/make.sh", '#!/bin/sh\necho "$A"; nvcc; /bin/pwd\n', executable=True)
    said = machine.run("exec", "--in", "ops", "--set", "A=b=$c d", "--", "./make.sh").stdout
    assert said.splitlines() == ["b=$c d", "12.1.105", str(machine.work / "ops")]
    assert "nowhere" in machine.run("exec", "--in", "nowhere", "--", "true", status=1).stderr
    machine.run("exec", "--set", "A", "--", "true", status=2)


def test_a_toolkit_that_cannot_name_the_gpu_says_what_to_build_for(machine):
    needs(machine, "torch==1.9.1+cu111\n")
    assert "cudaenv local --arch 8.6" in " ".join(machine.json("match", "--build", "--gpu", "8.9")["notes"])
    for flags in (("--build", "--gpu", "8.6"), ("--gpu", "8.9")):
        assert "--arch" not in " ".join(machine.json("match", *flags)["notes"])


def test_a_pin_from_no_build_is_not_only_said_to_be_wrong(machine):
    needs(machine, "torch==2.4.0\n")
    write(machine.work / "kernel.cu", "")
    machine.run("sync", "--no-build")
    assert "keep that file, and add --no-build" in machine.run("sync").stderr
    assert "disagree" not in machine.run("sync", "--no-build").stderr


def test_a_plan_for_another_machine_does_not_warn_of_this_ones_driver(machine):
    doubles.driver(machine, ceiling="9.0")
    write(machine.work / ".cuda-version", "10.0\n")
    assert "may not run" in machine.run("sync", "--dry-run").stderr
    assert "may not run" not in machine.run("sync", "--dry-run", "--gpu", "7.5", "--driver", "550.54").stderr
