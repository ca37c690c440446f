"""What is left to read: of `sync`, of the help, and beside nvidia-smi."""
import re

import pytest

from support import doubles, mirror, toolkits
from support.machine import write
from support.terminal import on_terminal

FOR_ANOTHER_MACHINE = ("--gpu", "7.5", "--driver", "550.54")


@pytest.fixture
def compiling(machine):
    """A project whose toolkit is there, and really compiles."""
    doubles.toolkit(machine)
    doubles.driver(machine)
    write(machine.work / "Dockerfile", "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n")
    write(machine.work / "kernel.cu", "__global__ void k() {}\n")
    return machine


def log_of(machine):
    (log,) = machine.store.glob("cache/sync/*/sync.log")
    return log


def test_a_sync_from_conda_leaves_few_lines_and_the_rest_is_in_the_log(with_conda):
    write(with_conda.work / "Dockerfile", "FROM nvidia/cuda:12.4.1-cudnn8-runtime-ubuntu22.04\n")
    # The stand-in packages build no kernel, so it ends with a failed check.
    written, screen = on_terminal(with_conda, "sync", "--source", "conda", *FOR_ANOTHER_MACHINE, status=1)
    left = "\n".join(screen)
    assert "Installed CUDA 12.4.1" in left and "Installed cuDNN" in left and len(screen) <= 15, left
    for progress in ("Planning", "Downloading from conda-forge", "Installing with micromamba"):
        assert progress in written and progress not in left
    for detail in ("cuda-cudart-dev", "chatter", "passed   toolkit"):
        assert detail in log_of(with_conda).read_text() and detail not in written
    assert str(log_of(with_conda)) in left


def test_a_failed_install_names_the_log(with_conda):
    write(with_conda.work / ".cuda-version", "12.4")
    said = with_conda.run("sync", "--source", "conda", "--accept-license", env={"STANDIN_LINK": "fail"}, status=1)
    assert str(log_of(with_conda)) in said.stderr and "no space left" in log_of(with_conda).read_text()


def test_the_stages_are_shown_by_verify_and_by_a_verbose_sync_alone(compiling):
    def stages(*words):
        result = compiling.run(*words)
        assert "verified" in result.stdout
        return len(re.findall("^(passed|skipped) ", result.stdout + result.stderr, re.M))

    minimal = ("--profile", "minimal")
    assert (stages("sync", *minimal), stages("sync", "--verbose", *minimal), stages("verify")) == (0, 9, 9)


def test_an_install_lists_each_file_only_on_request(machine):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    listed = machine.run("install", "12.4", "--dry-run").stdout.count(".tar.xz")
    assert listed > 1 and f"{listed} files from file://" in machine.run("install", "12.4", "--accept-license").stdout


def test_a_project_that_compiles_nothing_hears_nothing_of_builds(machine):
    root = doubles.toolkit(machine, nvcc=False, cublas=True)
    for library in ("cufft", "curand", "cusolver", "cusparse"):
        write(root / f"lib64/lib{library}.so.12")
    machine.run("add", root)
    doubles.driver(machine)
    write(machine.work / "requirements.txt", "cupy-cuda12x\n")
    write(machine.work / ".cuda-version", "12.4")
    for command in ("sync", "verify"):
        result = machine.run(command)
        assert "verified" in result.stdout and "own builds" not in result.stderr
    assert "own builds would still fail" in machine.run("verify", "12.4").stderr
    write(machine.work / "kernel.cu", "__global__ void k() {}\n")
    assert "own builds would still fail" in machine.run("verify").stderr


def test_the_way_to_an_nvcc_is_not_the_source_that_has_none(machine):
    doubles.toolkit(machine, "11.8.89", nvcc=False)
    said = machine.run("verify", "11.8", "--compile-only", env={"CUDAENV_SOURCE": "conda"}).stderr
    assert "cudaenv install 11.8 --source nvidia" in said


def test_the_help_fits_one_screen_starts_with_sync_and_names_every_command(machine):
    text = machine.run("--help").stdout
    assert len(text.splitlines()) < 24 and max(map(len, text.splitlines())) < 80
    assert re.findall(r"^  (\w+)", text, re.M) == ["sync", "use", "verify", "doctor", "explain"]
    every = set(re.findall(r"^  (\w+)", machine.run("--help", "--all").stdout, re.M))
    assert len(every) > 20 and every <= set(re.findall(r"\w+", text))
    family = machine.run("cudnn", "-h").stdout
    assert re.findall(r"^  cudnn (\w+)", family, re.M) == ["add", "install", "list", "remove"]


def test_the_flags_of_sync_are_grouped_with_the_rare_ones_last(machine):
    usual, *_, rare = re.split(r"^[A-Z].*:$", machine.run("sync", "--help").stdout, flags=re.M)
    assert "  --env" in usual and "  --component" in rare


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("--dry", "--dry-run?"),
        ("--dryrun", "--dry-run?"),
        ("--sorce=conda", "--source?"),
        ("--licence", "--accept-license?"),
        ("-v", "--verbose?"),
        ("--frobnicate", "`cudaenv sync --help`"),
    ],
)
def test_a_mistyped_flag_gets_the_nearest(machine, typed, meant):
    said = machine.run("sync", typed, status=2).stderr
    assert meant in said and len(said) < 130


@pytest.mark.parametrize("command", ["cudaenv use 11.8", "cudaenv current"])
def test_the_number_of_nvidia_smi_is_explained_once_where_it_differs(machine, command):
    toolkits.register(machine, "11.8.89", "12.4.131")
    machine.run("global", "11.8")
    doubles.driver(machine, ceiling="12.4")
    unasked = "cudaenv current --json; cudaenv current --short; cudaenv use 12.4; cudaenv current"
    assert "nvidia-smi" not in machine.script("bash", unasked).stderr
    assert machine.script("bash", f"{command}; {command}").stderr.count("nvidia-smi shows CUDA 12.4") == 1
