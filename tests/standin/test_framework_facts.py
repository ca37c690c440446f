"""What `match` knows of real releases: their GPUs, their commands, and what it does with one that it does not know."""
import shlex

import pytest

from support import binaries
from support.machine import write

WINDOWS = ("--platform", "windows-x86_64")


def pip_of(machine, *arguments):
    return shlex.split(machine.json("match", *arguments)["choice"]["pip"])[2:]


@pytest.mark.parametrize(
    "requirement, bad, good",
    [
        ("tensorflow==2.17.0", "12.0", "8.9"),
        ("tensorflow-gpu==1.4.0", "2.1", "3.5"),
        ("tensorrt==10.5.0", "6.1", "7.5"),
        ("flash-attn==2.7.3", "7.5", "8.0"),
        ("flash-attn", "7.5", "8.0"),
        ("torch==2.15.0", "7.0", "7.5"),
        ("tensorflow==2.3.0", "5.0", "6.1"),
        ("onnxruntime-gpu==1.32.0", "10.0", "12.0"),
    ],
)
def test_a_gpu_that_a_release_has_no_code_for_is_a_problem(machine, requirement, bad, good):
    (problem,) = machine.json("match", requirement, "--gpu", bad)["problems"]
    assert problem["code"] in ("gpu-too-old", "gpu-too-new", "no-kernel-image")
    assert machine.json("match", requirement, "--gpu", good)["problems"] == []


def test_a_package_that_only_a_readme_installs_does_not_stop_the_project(machine):
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    write(machine.work / "README.md", "```\npip install flash-attn==2.6.3\n```\n")
    report = machine.json("match", "--gpu", "7.5")
    assert report["choice"]["cuda"] == "12.1" and [each["severity"] for each in report["problems"]] == ["warning"]


@pytest.mark.parametrize("requirement", ["jax[cuda12]", "tensorflow[and-cuda]==2.21.0"])
def test_pip_is_kept_from_a_cudnn_that_has_dropped_the_gpu(machine, requirement):
    for gpu in ("6.1", "7.0"):
        assert "nvidia-cudnn-cu12<9.11" in pip_of(machine, requirement, "--gpu", gpu)
    assert "cudnn" not in " ".join(pip_of(machine, requirement, "--gpu", "7.5"))


def test_a_freeze_with_such_a_cudnn_cannot_run(machine):
    write(machine.work / "requirements.txt", "jax[cuda12]==0.6.2\nnvidia-cudnn-cu12==9.14.0.64\n")
    assert machine.json("match", "--gpu", "6.1")["choice"] is None
    assert machine.json("match", "--gpu", "8.6")["choice"]["cuda"].startswith("12.")


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["torch==2.14.*", "--gpu", "6.1"], ["torch==2.14.1+cu126", "--extra-index-url"]),
        (["torch==2.4.0", "torchvision", "torchaudio"], ["torchvision==0.19.0+cu121", "torchaudio==2.4.0+cu121"]),
        (["torch==1.9.0+cu111", "torchaudio"], ["torch==1.9.0+cu111", "torchaudio==0.9.0"]),
        (["torch==1.6.0"], ["torch===1.6.0", "--extra-index-url"]),
        (["torch==1.1.0+cu100"], ["torch===1.1.0", "--index-url", "--force-reinstall"]),
        (["torch==2.14.1+cu126", "torchvision"], ["torchvision==0.29.1+cu126", "--extra-index-url"]),
        (["torchaudio==2.11.0"], ["torch==2.14.1+cu130", "torchaudio==2.11.0+cu130"]),
        (["torch", "torchaudio", "--gpu", "12.0", "--driver", "570.86"], ["torchaudio==2.11.0+cu128"]),
        (["torch==2.14.1", "torchvision==0.29.2"], ["torch==2.14.1+cu130", "torchvision==0.29.2", "--extra-index-url"]),
        (["torch==2.1.0", "xformers", "--driver", "470.82"], ["torch==2.1.0+cu118"]),
        (["torch==2.7.1", "xformers", "--gpu", "6.1"], ["torch==2.7.1+cu126"]),
        (["torch==1.0.1.post2"], ["torch===1.0.1.post2"]),
        (["tensorflow-gpu"], ["tensorflow-gpu==2.11.0"]),
        (["tensorflow==2.15.0"], ["tensorflow==2.15.0"]),
        (["torch==2.14.1+cu126", "torchaudio"], ["torchaudio==2.11.0+cu126"]),
        (["torch==2.15.0", "torchvision", "torchaudio", *WINDOWS], ["torchaudio==2.11.1", "--extra-index-url"]),
        (["vllm", "--driver", "550.54"], ["torch==2.10.0+cu128", "vllm==0.19.1"]),
        (["torch==2.4.0", "xformers"], ["xformers==0.0.27.post2"]),
        (["torch==2.10.0+cu129"], ["torch==2.10.0+cu129"]),
        (["jax==0.4.35"], ["jax[cuda12_local]==0.4.35"]),
        (["jax==0.6.2"], ["jax[cuda12-local]==0.6.2"]),
        (["tensorflow[and-cuda]==2.15.0"], ["tensorflow[and-cuda]==2.15.0.post1"]),
        (["cupy-cuda13x<14"], ["cupy-cuda13x==13.6.0"]),
        (["tensorflow-gpu==1.15.0"], ["protobuf<3.21"]),
        (["torch==2.1.0"], ["numpy<2"]),
        (["tensorflow", *WINDOWS], ["tensorflow==2.10.1"]),
        (["xformers==0.0.27"], ["torch==2.3.1+cu121"]),
        (["xformers==0.0.27.post2"], ["torch==2.4.0+cu121"]),
        (["vllm==0.28.0"], ["torch==2.13.0+cu130"]),
    ],
)
def test_the_command_gets_exactly_that_build(machine, arguments, words):
    command = pip_of(machine, *arguments)
    assert [word for word in words if word not in command] == [], command


def test_the_long_term_release_comes_from_a_folder_of_its_own(machine):
    assert pip_of(machine, "torch==1.8.2+cu111")[-1] == machine.env["CUDAENV_TORCH_INDEX"] + "/lts/1.8/cu111"


@pytest.mark.parametrize(
    "arguments",
    [
        ["cupy-cuda13x==13.5.1"],
        ["torch==1.6.0+cu92", *WINDOWS],
        ["torch==2.10.0+cu129", *WINDOWS],
        ["torch==2.4.0", "torchvision==0.19.1"],
        ["torch==2.12.0", "vllm"],
        ["torch==2.5.1", "torchvision", "python==3.13"],
    ],
)
def test_a_build_that_does_not_exist_is_refused(machine, arguments):
    assert machine.run("match", *arguments, status=1).stdout == ""


@pytest.mark.parametrize(
    "lines, fix",
    [
        ("torch==2.1.2\nnumpy==2.0.0", "numpy<2"),
        ("tensorflow==2.8.0\nprotobuf>=4", "protobuf<3.21"),
        ("tensorflow[and-cuda]==2.15.0", "tensorflow[and-cuda]==2.15.0.post1"),
        ("torch==2.1.2\nnumpy>1.20", None),
        ("torch==2.4.1\nnumpy==2.0.0", None),
        ("tensorflow[and-cuda]==2.15.0.post1", None),
    ],
)
def test_a_line_that_would_undo_the_command_is_named(machine, lines, fix):
    write(machine.work / "requirements.txt", lines)
    fixes = [problem["fix"] for problem in machine.json("match")["problems"]]
    assert fixes == ([f"change that line to {fix}"] if fix else [])


def test_an_extra_has_needs_of_its_own(machine):
    assert machine.json("match", "tensorflow[and-cuda]==2.14.0")["choice"]["python"] == "3.10"
    assert machine.json("match", "tensorflow==2.14.0")["choice"]["python"] == "3.11"
    assert machine.json("match", "onnxruntime-gpu[cuda]==1.27.0")["choice"] is None
    assert machine.json("match", "onnxruntime-gpu==1.27.0")["choice"]["cuda"] == "13.0"


@pytest.mark.parametrize("requirement, cuda", [("tensorrt==9.3.0", "12.2"), ("jax==0.1.60", "10.1")])
def test_the_users_cuda_also_serves_for_an_old_release_that_is_not_known(machine, requirement, cuda):
    assert "--with cuda=" in machine.run("match", requirement, status=1).stderr
    assert machine.json("match", requirement, "--with", f"cuda={cuda}")["choice"]["cuda"] == cuda


def test_on_arm_only_a_release_with_cuda_there_is_chosen(machine):
    arm = ("--platform", "linux-sbsa")
    assert machine.json("match", "torch==2.1.0", *arm)["choice"] is None
    assert machine.json("match", "torch==2.8.0", *arm)["plain_pip_is_cpu"]
    assert not machine.json("match", "torch==2.13.0", *arm)["plain_pip_is_cpu"]


def test_jax_for_cuda_13_asks_for_a_cudnn_that_has_such_a_build(machine):
    assert machine.json("match", "jax[cuda13-local]==0.8.0")["choice"]["cudnn"] == "9.12"


@pytest.mark.parametrize("lines", ["vllm==0.28.0", "torch==2.13.0\ndeepspeed", "torch==2.13.0\nflashinfer-python"])
def test_a_package_that_calls_nvcc_needs_a_toolkit_of_the_frameworks_cuda(machine, lines):
    write(machine.work / "requirements.txt", lines)
    choice = machine.json("match")["choice"]
    assert (choice["cuda"], choice["compiles"]) == ("13.0", True) and "at run time" in machine.run("match").stdout
    assert not machine.json("match", "--no-build")["choice"]["compiles"]
    assert "cudaenv install 13.0" in machine.run("local", "--for", "requirements.txt", status=1).stderr


@pytest.mark.parametrize("requirements", [["vllm==0.6.3"], ["vllm", "torch==2.4.0"]])
def test_a_release_from_before_it_did_needs_only_a_driver(machine, requirements):
    assert not machine.json("match", *requirements)["choice"]["compiles"]


@pytest.mark.parametrize("requirement", ["tensorflow-gpu==1.15.0", "tensorflow-gpu==1.4.0"])
def test_code_for_tensorflow_1_is_never_sent_to_tensorflow_2(machine, requirement):
    for gpu in ("8.6", "12.0"):
        assert "TensorFlow 2" not in machine.run("match", requirement, "--gpu", gpu).stderr
    assert "nvidia-tensorflow" in machine.run("match", requirement, "--gpu", "8.6").stderr
    assert "WSL 2" in machine.run("match", requirement, "--gpu", "8.6", *WINDOWS).stderr


def test_nor_is_an_installed_tensorflow_1(machine):
    packages = machine.work / "venv/lib/python3.7/site-packages"
    write(machine.work / "venv/pyvenv.cfg", "")
    write(packages / "tensorflow_gpu-1.15.0.dist-info/METADATA", "")
    write(packages / "tensorflow_core/python/platform/build_info.py", "cuda_version_number = '10.0'\n")
    binaries.with_gpu_code(packages / "tensorflow_core/libtensorflow_framework.so.1", [70])
    (problem,) = machine.json("inspect", "venv", "--gpu", "8.6", status=1)["gpu_problems"]
    assert "nvidia-tensorflow" in problem["fix"] and "TensorFlow 2" not in problem["fix"]


def test_the_way_out_takes_the_packages_that_go_with_the_new_release(machine):
    said = machine.run("match", "torch==1.4.0", "torchvision==0.5.0", "--gpu", "8.6").stderr
    assert '"torch==1.7.1+cu110" "torchvision==0.8.2+cu110"' in said
    assert "TensorFlow 2.21.0" in machine.run("match", "tensorflow==2.17.0", "--gpu", "12.0").stderr


def test_the_pythons_are_those_that_all_packages_have(machine):
    assert machine.json("match", "vllm==0.36.0")["python"] == "3.11 to 3.14"


def test_what_a_build_needs_first_and_where_built_wheels_are(machine):
    write(machine.work / "requirements.txt", "torch==2.1.2+cu118\nflash-attn==2.5.8\ntorch-scatter\n")
    said = machine.run("match", "requirements.txt").stdout
    (tools,) = [line for line in said.splitlines() if line.startswith("Before pip compiles")]
    assert '"psutil"' in tools and '"setuptools<' in tools and "torch-2.1.2+cu118.html" in said


UNKNOWN = ["torch==7.1.0", "torch>=7", "vllm==7.0.0", "torchvision==7.0.0", "xformers>=7", "tensorflow==7.0.0"]


@pytest.mark.parametrize("requirement", UNKNOWN)
def test_with_no_uv_a_later_release_is_refused_until_the_user_names_its_cuda(machine, requirement):
    write(machine.work / "requirements.txt", requirement)
    for command in (["match", requirement], ["match"], ["sync"]):
        said = machine.run(*command, env={"PATH": machine.bin}, status=1).stderr
        assert requirement in said and "uv is not on PATH" in said and "--with cuda=" in said
    report = machine.json("match", "--with", "cuda=13.4")
    assert report["choice"]["cuda"] == "13.4" and "on trust" in " ".join(report["guesses"])
    assert "==2." not in (report["choice"]["pip"] or "")


@pytest.mark.parametrize(
    "requirements", [["torch==2.4.9"], ["torch==2.16.0", "vllm==7.0.0"], ["torch>2.15", "vllm"], ["torch==7.1.0+cu134"]]
)
def test_an_answer_that_rests_on_an_unknown_release_is_a_guess(machine, requirements):
    assert "does not know" in " ".join(machine.json("match", *requirements)["guesses"])


def test_an_open_vllm_is_a_guess_that_names_it(machine):
    assert any("vllm 0." in guess for guess in machine.json("match", "vllm")["guesses"])


def test_a_later_image_of_nvidias_is_not_taken_for_an_earlier_one(machine):
    write(machine.work / "Dockerfile", "FROM nvcr.io/nvidia/pytorch:29.01-py3\n")
    assert "does not know the CUDA of" in " ".join(machine.json("match")["guesses"])


def test_the_users_cuda_outranks_the_files_but_never_passes_over_a_pin(machine):
    write(machine.work / "requirements.txt", "torch==2.6.0\ncuda-toolkit==12.4.1\n")
    report = machine.json("match", "--with", "cuda=11.8")
    assert "2.6.0+cu118" in report["choice"]["pip"]
    assert "--with cuda=11.8" in [each["lost_to"] for each in report["evidence"]]
    assert "no one release" in machine.run("match", "tensorflow==2.10.0", "--with", "cuda=12.4", status=1).stderr
    write(machine.work / ".cuda-version", "12.4\n")
    assert "disagrees" in machine.run("sync", "--with", "cuda=11.8", status=1).stderr


@pytest.mark.parametrize("word", ["cuda", "cuda=12", "cuda=x", "nccl=2.22"])
def test_a_mistyped_cuda_is_a_usage_error(machine, word):
    assert "--with cuda=12.4" in machine.run("match", "torch", "--with", word, status=2).stderr
