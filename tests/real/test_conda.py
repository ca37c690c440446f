"""`install --source conda` with the real micromamba and conda-forge."""
import os
import shutil
from pathlib import Path

import pytest

from support.machine import need

NETWORK_SETTINGS = ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")


@pytest.fixture
def user(machine, real):
    (machine.bin / "micromamba").symlink_to(need("micromamba"))
    for name, value in os.environ.items():
        if name in NETWORK_SETTINGS or name.lower().endswith("_proxy"):
            machine.env[name] = value
    machine.env.update(MAMBA_ROOT_PREFIX=str(real / ".mamba"), CUDAENV_MIRROR=(machine.folder / "tmp").as_uri())
    yield machine
    shutil.rmtree(machine.store, ignore_errors=True)


def install(machine, *words, **options):
    return machine.run("install", *words, "--source", "conda", "--profile", "minimal", "--accept-license", **options)


def passed_stages(machine, spec):
    stages = machine.json("verify", spec, "--compile-only")["stages"]
    return {stage["name"]: stage["detail"] for stage in stages if stage["status"] == "passed"}


def test_cuda_12_4_compiles_with_the_host_compiler_that_it_brought(user):
    install(user, "12.4", "--host-compiler")
    compiler = Path(user.selected("12.4")["CUDAHOSTCXX"])
    assert user.store / "toolkits/12.4.1" in compiler.parents
    assert any(compiler.name in detail for detail in passed_stages(user, "12.4").values())
    environments = user.home / ".conda/environments.txt"
    assert not environments.exists() or str(user.store) not in environments.read_text()
    assert "freed" in user.run("remove", "12.4").stderr
    assert not compiler.exists()


def test_cuda_10_0_compiles_with_nvrtc_and_its_cudnn_is_isolated(user):
    install(user, "10.0", "--cudnn", "7.6")
    listed = user.json("list")
    assert [(toolkit["name"], toolkit["compiler"]) for toolkit in listed["toolkits"]] == [("10.0.130", False)]
    assert [Path(cudnn["root"]) for cudnn in listed["cudnn"]] == [user.store / "cudnn/7.6.5-cuda10.0"]
    assert "compile" in passed_stages(user, "10.0")
    assert "already" in install(user, "10.0", "--cudnn", "7.6").stderr


def test_a_version_that_the_channel_lacks_is_refused_with_the_solvers_reason(user):
    assert "does not exist" in install(user, "12.7", status=1).stderr
    assert user.names() == []
