"""A release that the tables lack is looked up with the real uv. The index is a stand-in, and its releases made up."""
import io
import shlex
import tarfile

import pytest

from support.index import Index
from support.machine import write
from support.server import stall


@pytest.fixture
def index(machine, real):
    (machine.bin / "uv").symlink_to(real / "uv/bin/uv")
    with Index(machine.folder / "index") as index:
        machine.env.pop("UV_DEFAULT_INDEX")
        machine.env["PIP_INDEX_URL"] = index.url
        for cuda in ("13.1.80", "13.3.29", "13.4.46"):
            index.add("nvidia-cuda-runtime", cuda)
        for cudnn in ("9.20.0.48", "9.31.0.4", "9.33.1.2"):
            index.add("nvidia-cudnn-cu13", cudnn)
        index.add("cuda-toolkit", "13.3.1", "nvidia-cuda-runtime==13.3.29; extra == 'cudart'", extras=["cudart"])
        pins = ["cuda-toolkit[cudart]==13.3.1; platform_system == 'Linux'", "nvidia-cudnn-cu13==9.31.0.4"]
        index.add("torch", "7.1.0", *pins, pythons=["313", "314"])
        yield index


@pytest.mark.parametrize("requirement", ["torch==7.1.0", "torch==7.1", "torch>=7", "torch<8,>=7"])
def test_a_later_pytorch_gets_the_cuda_and_the_pythons_of_its_wheel(machine, index, requirement):
    report = machine.json("match", requirement)
    assert (report["choice"]["cuda"], report["choice"]["python"], report["python"]) == ("13.3", "3.13", "3.13 or 3.14")
    assert report["builds"][0]["cudnn"] == "9.31.0" and '"torch==7.1.0+cu133"' in report["choice"]["pip"]
    assert "PyTorch 7.1.0 comes with CUDA 13.3" in " ".join(report["notes"])


def test_a_range_gets_the_newest_release_for_the_projects_python(machine, index):
    index.add("torch", "7.0.0", "nvidia-cuda-runtime==13.1.80", pythons=["312", "313"])
    assert machine.json("match", "torch>=7", "python==3.12.*")["choice"]["cuda"] == "13.1"
    assert machine.json("match", "torch>=7", "python==3.13.*")["choice"]["cuda"] == "13.3"


def test_the_answer_is_remembered_for_that_index_until_the_cache_is_cleaned(machine, index):
    first = machine.json("match", "torch==7.1.0")
    index.requests.clear()
    assert machine.json("match", "torch==7.1.0") == first and index.requests == []
    machine.run("match", "torch==7.1.0", env={"PIP_INDEX_URL": f"{index.url}/other"}, status=1)
    (answer,) = (machine.store / "cache/index").glob("*.json")
    answer.write_text("{ cut off")
    assert machine.json("match", "torch==7.1.0") == first
    own = write(answer.with_name("mine.json"), "{}")
    machine.run("cache", "clean")
    assert own.exists()
    index.requests.clear()
    assert machine.json("match", "torch==7.1.0") == first and index.requests


def test_a_known_release_causes_no_request(machine, index):
    for requirements in (["torch"], ["torch>=2.4", "torchvision"], ["vllm==0.28.0"], ["tensorflow==2.10.0"]):
        machine.run("match", *requirements)
    assert index.requests == []


def test_a_later_vllm_gets_the_pytorch_that_it_pins_also_when_that_is_unknown_too(machine, index):
    index.add("torch", "2.13.0")
    index.add("vllm", "7.0.0", "torch==2.13.0")
    index.add("vllm", "7.0.0.post1", "torch==7.1.0")
    assert '"torch==2.13.0+cu130"' in machine.json("match", "vllm==7.0.0")["choice"]["pip"]
    assert '"torch==7.1.0+cu133"' in machine.json("match", "vllm==7.0.0.post1")["choice"]["pip"]
    assert "vllm 7.0.0 needs PyTorch 2.13.0" in machine.run("match", "vllm==7.0.0", "torch==2.12.0", status=1).stderr


def test_a_later_torchvision_that_allows_several_releases_keeps_the_projects(machine, index):
    index.add("torch", "2.14.0", pythons=["313"])
    index.add("torchvision", "7.0.0", "torch>=2.14")
    assert machine.json("match", "torchvision==7.0.0")["choice"]["cuda"] == "13.3"
    assert machine.json("match", "torchvision==7.0.0", "torch==2.14.0")["choice"]["cuda"] == "13.0"


def test_a_framework_that_allows_a_range_of_wheels_gets_that_range(machine, index):
    wheels = ["nvidia-cuda-runtime>=13.2; extra == 'cuda13'", "nvidia-cudnn-cu13>=9.30,<10; extra == 'cuda13'"]
    index.add("jax", "7.0.0", *wheels, extras=["cuda13", "cuda13-local"])
    report = machine.json("match", "jax[cuda13-local]==7.0.0")
    assert sorted(report["builds"][0]["accepted_cuda"]) == ["13.3", "13.4"] and report["choice"]["cudnn"] == "9.31"


def test_sync_and_for_look_it_up_too(machine, index):
    write(machine.work / "requirements.txt", "torch==7.1.0\n")
    assert machine.json("sync")["choice"]["cuda"] == "13.3"
    assert "brings its own CUDA 13.3" in machine.run("local", "--for", "torch>=7.1").stderr


@pytest.mark.parametrize("file", [".config/pip/pip.conf", ".pip/pip.conf"])
@pytest.mark.parametrize(
    "text",
    [
        "[global]\nindex-url = {}\n",
        "\ufeff[global]\r\ntrusted-host =\r\n  a.example\r\n  b.example\r\n# a mirror\r\nindex_url: {}\r\n",
        "[install]\nindex-url={0}\n[global]\nindex-url = {0}/other\n",
    ],
)
def test_the_index_in_pips_own_file_is_the_one_that_is_asked(machine, index, unused_port, file, text):
    write(machine.home / file, text.format(index.url))
    # Should the file be missed, uv's default index is then out of reach.
    guard = {"PIP_INDEX_URL": None, "HTTPS_PROXY": f"http://127.0.0.1:{unused_port}"}
    assert machine.json("match", "torch==7.1.0", env=guard)["choice"]["cuda"] == "13.3"


def test_a_project_cannot_choose_the_index_or_the_python_and_no_source_is_built(machine, index):
    mark = machine.folder / "tmp/ran"
    write(machine.work / "uv.toml", f'[[index]]\nurl = "{index.url}/projects"\n')
    write(machine.work / ".venv/pyvenv.cfg", "")
    write(machine.work / ".venv/bin/python3", f"#!/bin/sh\ntouch {shlex.quote(str(mark))}\n").chmod(0o755)
    (machine.work / ".venv/bin/python").symlink_to("python3")
    with tarfile.open(index.folder / "torch/torch-7.2.0.tar.gz", "w:gz") as source:
        code = f"open({str(mark)!r}, 'w')".encode()
        entry = tarfile.TarInfo("torch-7.2.0/setup.py")
        entry.size = len(code)
        source.addfile(entry, io.BytesIO(code))
    write(machine.work / "requirements.txt", f"--extra-index-url {index.url}/projects\ntorch==7.2.0\n")
    assert "no usable wheels" in machine.run("match", status=1).stderr
    assert not mark.exists() and not any("projects" in path for path in index.paths())


def test_an_index_with_no_answer_is_named_as_the_cause_and_its_password_is_not(machine, index):
    machine.env["PIP_INDEX_URL"] = index.url.replace("//", "//me:s3cret@")
    said = machine.run("match", "torch==7.9.0", status=1).stderr
    assert "no version of torch==7.9.0" in said and "--with cuda=" in said and "s3cret" not in said
    index.misbehave("*", stall(0), forever=True)
    assert "no answer in 2 seconds" in machine.run("match", "torch>=7", env={"CUDAENV_TIMEOUT": 2}, status=1).stderr


def test_the_printed_command_replaces_another_build_of_the_same_release(machine, real, index):
    index.add("typing-extensions", "4.12.2")
    machine.spawn(real / "python-3.12/bin/python", "-m", "venv", "venv")
    pip = [machine.work / "venv/bin/python", "-m", "pip", "--disable-pip-version-check"]
    with Index(machine.folder / "whl") as pytorchs:
        for build in ("cu130", "cu126"):
            pytorchs.add("torch", f"2.12.0+{build}", "typing-extensions")
            pytorchs.add("torchvision", f"0.27.0+{build}", "torch==2.12.0")
        for build, gpu in (("cu130", "8.6"), ("cu126", "6.1")):
            choice = machine.json("match", "torch==2.12.0", "torchvision", "--gpu", gpu)["choice"]
            *words, address = shlex.split(choice["pip"])
            assert address == f"{machine.env['CUDAENV_TORCH_INDEX']}/{build}"
            machine.spawn(*pip, *words[1:], pytorchs.url)
            installed = machine.spawn(*pip, "freeze").stdout
            assert f"torch==2.12.0+{build}" in installed and f"torchvision==0.27.0+{build}" in installed
