"""--source pypi, with stand-in wheels in an index on loopback."""
import base64
import shutil
import sys

import pytest

from support import mirror, nvidia_wheels, toolkits
from support.machine import write
from support.server import Server, corrupt, cut, redirect, status

PYPI = ("--source", "pypi", "--accept-license")


@pytest.fixture(autouse=True)
def index(machine):
    packages = machine.folder / "index/packages"
    for release, version in (("12.4.0", "12.4.99"), ("12.4.1", "12.4.127"), ("13.0.2", "13.0.88")):
        nvidia_wheels.toolkit(packages, release, version)
    for version in ("8.9.6", "9.1.0"):
        nvidia_wheels.cudnn(packages, version, 12)
    nvidia_wheels.write_pages(packages.parent)
    with Server(packages.parent) as server:
        server.packages = packages
        machine.env.update(UV_DEFAULT_INDEX=None, PIP_INDEX_URL=f"{server.url}/simple")
        yield server


def versions_in(machine, name):
    """Of the wheels that the names for the linker lead to."""
    return {path.read_text() for path in (machine.store / "toolkits" / name / "lib64").glob("*.so")}


def fetched(index):
    return [path for path in index.paths() if path.startswith("/packages/nvidia")]


def test_every_wheel_is_of_the_one_release(machine, index):
    index.misbehave("/packages/nvidia_cublas*", cut(100))
    machine.run("install", "12.4.0", "--cudnn", "8", *PYPI)
    assert machine.names() == ["12.4.0"] and versions_in(machine, "12.4.0") == {"12.4.99"}
    assert [one["version"] for one in machine.json("cudnn", "list")["cudnn"]] == ["8.9.6"]
    assert 100 in index.offsets()
    assert not list(machine.store.glob("toolkits/**/__init__.py"))
    index.requests.clear()
    assert "installed already" in machine.run("install", "12.4", "--cudnn", "8", *PYPI).stderr
    assert index.requests == []


def test_a_missing_wheel_is_not_replaced_by_another_releases(machine, index):
    next(index.packages.glob("nvidia_cufft_cu12-12.4.127*")).unlink()
    nvidia_wheels.write_pages(index.folder)
    said = machine.run("install", "12.4.1", *PYPI, status=1).stderr
    assert "no nvidia-cufft-cu12 12.4.127" in said and "cudaenv install 12.4.1 --source nvidia" in said
    assert fetched(index) == []


def test_a_wheel_that_holds_another_cuda_is_refused(machine, index):
    name = "nvidia_cuda_runtime{}-py3-none-" + nvidia_wheels.LINUX + ".whl"
    shutil.copy(index.packages / name.format("-13.0.88"), index.packages / name.format("_cu12-12.4.127"))
    nvidia_wheels.write_pages(index.folder)
    assert "it is CUDA 13.0, not 12.4.1" in machine.run("install", "12.4", *PYPI, status=1).stderr
    assert machine.names() == []


def test_the_plan_says_what_is_lacking_before_it_downloads(machine, index):
    plan = machine.run("install", "12.4", "--dry-run", *PYPI)
    wheel = next(index.packages.glob("nvidia_cublas_cu12-12.4.127*"))
    (row,) = [line.split() for line in plan.stdout.splitlines() if wheel.name in line]
    assert row[2:] == [str(wheel.stat().st_size), "B", f"{index.url}/packages/{wheel.name}"]
    assert "no nvcc for CUDA 12.4" in plan.stderr and "no static math libraries" in plan.stderr
    assert "wheels start at 11.7" in machine.run("install", "11.2", *PYPI, status=1).stderr
    assert "is there as 8.9, 9.1" in machine.run("cudnn", "install", "9.5", "--cuda", "12", *PYPI, status=1).stderr
    write(machine.work / ".cuda-version", "12.4\n")
    write(machine.work / "requirements.txt", "cupy-cuda12x\n")
    plan = machine.run("sync", "--dry-run", *PYPI)
    assert wheel.name in plan.stdout and "no nvcc" not in plan.stderr
    assert "this needs nvcc" in machine.run("sync", "--build", *PYPI, status=1).stderr
    assert fetched(index) == []


def test_cuda_13_has_nvcc_and_can_grow(machine):
    machine.run("install", "latest", "--profile", "minimal", "--accept-license", env={"CUDAENV_SOURCE": "pypi"})
    assert "V13.0.88" in machine.run("exec", "13", "--", "nvcc").stdout
    assert not (machine.store / "toolkits/13.0.2/lib64/libcublas.so").exists()
    added = machine.json("install", "13", "--profile", "default", *PYPI)["toolkit"]
    assert "cuda_nvcc" not in [file["component"] for file in added["files"]]
    assert machine.names() == ["13.0.2"] and (machine.store / "toolkits/13.0.2/lib64/libcublas.so").exists()


def test_nvidias_archives_complete_a_toolkit_of_wheels(machine):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    machine.run("install", "12.4", *PYPI)
    machine.run("install", "12.4.1", "--source", "nvidia", "--accept-license")
    assert machine.names() == ["12.4.1"] and machine.run("exec", "12.4", "--", "nvcc").stdout == "12.4.131\n"


def test_a_registered_toolkit_gets_only_its_cudnn(machine, index):
    toolkits.register(machine, "12.1.105")
    machine.run("install", "12.1", "--cudnn", "9", *PYPI)
    assert machine.names() == ["12.1.1"] and len(fetched(index)) == 1


def test_a_lock_gives_its_release_but_not_its_files(machine):
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.0", "12.4.99")
    write(machine.work / ".cuda-version", "12.4\n")
    machine.run("lock")
    assert "--locked does not go with --source pypi" in machine.run("install", "--locked", *PYPI, status=2).stderr
    machine.run("install", *PYPI)
    assert machine.names() == ["12.4.0"]
    assert "installed already" in machine.run("install").stderr


@pytest.mark.parametrize("setting", ["pip.conf", "uv.toml", "UV_DEFAULT_INDEX", "folder", "extra", "pip", "uv"])
def test_the_index_is_the_users(machine, index, unused_port, setting):
    address = machine.env.pop("PIP_INDEX_URL")
    if setting == "pip.conf":
        write(machine.home / ".config/pip/pip.conf", f"[global]\nindex-url = {address}\n")
    elif setting == "uv.toml":
        write(machine.home / ".config/uv/uv.toml", f'[[index]]\nurl = "{address}"\ndefault = true\n')
    elif setting == "UV_DEFAULT_INDEX":
        machine.env[setting] = f"campus={address}"
    elif setting == "folder":
        machine.env["PIP_INDEX_URL"] = (index.folder / "simple").as_uri()
    elif setting == "extra":
        machine.env.update(PIP_INDEX_URL=f"http://127.0.0.1:{unused_port}", PIP_EXTRA_INDEX_URL=address)
    elif setting == "uv":
        write(machine.bin / "uv", f"#!/bin/sh\necho 'The default package index (by\n default: <{address}>)'\n", True)
        machine.env["PATH"] = machine.bin
    else:
        # The real pip's help, with a default that only it can know.
        start = f'PIP_INDEX_URL={address} exec {sys.executable} "$@"'
        write(machine.bin / "python3", f"#!/bin/sh\n{start}\n", executable=True)
        machine.env["PATH"] = machine.bin
    machine.run("cudnn", "install", "--cuda", "12", *PYPI)
    assert [one["version"] for one in machine.json("cudnn", "list")["cudnn"]] == ["9.1.0"]


def test_with_no_index_and_no_pip_it_says_what_to_set(machine):
    said = machine.run("install", "12.4", *PYPI, env={"PIP_INDEX_URL": None, "PATH": machine.bin}, status=1).stderr
    assert "set PIP_INDEX_URL" in said


def test_a_password_goes_to_its_own_host_only_and_is_never_shown(machine, index):
    with Server(machine.folder / "empty-mirror") as front:
        front.misbehave("*", redirect(f"{index.url}/simple/nvidia-cudnn-cu12/"), forever=True)
        address = front.url.replace("//", "//bob:hunter2@") + "/a/b/c/simple"
        machine.run("cudnn", "install", "8", "--cuda", "12", *PYPI, env={"PIP_INDEX_URL": address})
    assert not any("Authorization" in request.headers for request in index.requests)
    machine.env["PIP_INDEX_URL"] = machine.env["PIP_INDEX_URL"].replace("//", "//bob:hunter2@")
    index.misbehave("/packages/*", status(401), forever=True)
    for flags in ((), ("--json",)):
        result = machine.run("cudnn", "install", "9", "--cuda", "12", *PYPI, *flags, status=1)
        assert "hunter2" not in result.stdout + result.stderr and "****@127" in result.stdout
    assert index.requests[-1].headers["Authorization"] == "Basic " + base64.b64encode(b"bob:hunter2").decode()
    schemeless = {"PIP_INDEX_URL": machine.env["PIP_INDEX_URL"].split("//")[1]}
    said = machine.run("cudnn", "install", "9", "--cuda", "12", *PYPI, env=schemeless, status=1).stderr
    assert "not a whole address" in said and "hunter2" not in said


def test_a_yanked_wheel_and_a_link_to_this_machine_are_passed_over(machine, index):
    page = index.folder / "simple/nvidia-cudnn-cu12/index.html"
    older, newer = page.read_text().splitlines()
    local = nvidia_wheels.cudnn(machine.folder / "private", "9.2.0", 12).as_uri()
    write(page, older + newer.replace("<a ", '<a data-yanked="" ') + f'<a href="{local}">x</a>')
    assert machine.json("cudnn", "install", "--cuda", "12", "--dry-run", *PYPI)["cudnn"]["version"] == "8.9.6"


def test_download_only_fills_a_folder_for_a_machine_with_no_network(machine, index):
    stick = machine.folder / "a stick"
    assert "PIP_FIND_LINKS" in machine.run("install", "12.4", "--cudnn", "8", "--download-only", stick, *PYPI).stderr
    machine.run("cache", "clean")
    index.requests.clear()
    machine.run("install", "12.4", "--cudnn", "8", *PYPI, env={"PIP_FIND_LINKS": stick, "PIP_NO_INDEX": "1"})
    assert versions_in(machine, "12.4.1") == {"12.4.127"} and index.requests == []
    said = machine.run("cudnn", "install", "--cuda", "12", "--platform", "windows-x86_64", "--dry-run", *PYPI, status=1)
    assert "no cuDNN for CUDA 12 on windows-x86_64" in said.stderr


def test_files_from_a_download_manager_are_used_if_their_checksum_is_right(machine, index):
    index.misbehave("/packages/nvidia*", corrupt, forever=True)
    assert "with a download manager" in machine.run("install", "12.4", *PYPI, status=1).stderr
    for file in index.packages.glob("nvidia*12.4.127*"):
        write(machine.home / "Downloads" / file.name, file.read_bytes())
        write(machine.work / file.name, "half of it")
    assert "has another checksum" in machine.run("install", "12.4", *PYPI).stderr
    assert versions_in(machine, "12.4.1") == {"12.4.127"}
    assert len(list(machine.home.glob("Downloads/*"))) == 8


def test_the_remote_list_is_the_indexs(machine):
    listed = machine.json("list", "--remote", env={"CUDAENV_SOURCE": "pypi"})
    assert [(one["version"], one["compiler"]) for one in listed["toolkits"]] == [
        ("12.4.0", False),
        ("12.4.1", False),
        ("13.0.2", True),
    ]
    assert [one["version"] for one in listed["cudnn"]] == ["8.9.6", "9.1.0"]


def test_a_lock_is_made_from_the_index_and_any_source_installs_its_releases(machine):
    machine.run("install", "12.4.0", *PYPI)
    write(machine.work / ".cuda-version", "12.4\ncudnn=8\n")
    assert "Locked CUDA 12.4.0 with cuDNN 8.9.6" in machine.run("lock", "--source", "pypi").stderr
    machine.run("remove", "12.4")
    served = machine.folder / "empty-mirror"
    for release, version in (("12.4.0", "12.4.99"), ("12.4.1", "12.4.131")):
        mirror.toolkit(served, release, version)
    mirror.cudnn(served, "8.9.6", "12")
    for source in ("pypi", "nvidia"):
        plan = machine.json("install", "--locked", "--source", source, "--dry-run")
        assert (plan["toolkit"]["version"], plan["cudnn"]["version"][:5]) == ("12.4.0", "8.9.6")
