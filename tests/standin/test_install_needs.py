"""An install fetches nothing that cannot help, and knows its GCC before it asks."""

import sys

import pytest

from support import toolkits
from support.machine import SOURCE, write

MANAGER = f"""#!{sys.executable} -B
import sys
sys.path.insert(0, {str(SOURCE / "tests")!r})
from support.conda_manager import main
sys.exit(main())
"""


@pytest.fixture
def user(machine):
    write(machine.bin / "micromamba", MANAGER, executable=True)
    machine.env.update(PATH=str(machine.bin), STANDIN_LOG=str(machine.folder / "calls"), CUDAENV_SOURCE="conda")
    return machine


def calls(machine):
    log = machine.folder / "calls"
    return log.read_text() if log.exists() else ""


def register_runtime(machine):
    toolkits.conda_runtime(machine.folder / "runtime", "10.0.130")
    machine.run("add", machine.folder / "runtime")


@pytest.mark.parametrize("has_runtime", [False, True])
@pytest.mark.parametrize("words", ["sync --build --with cuda=10.0", "install 10.0 --host-compiler"])
def test_what_needs_nvcc_gets_no_toolkit_without_one(user, words, has_runtime):
    if has_runtime:
        register_runtime(user)
    said = user.run(*words.split(), "--accept-license", status=1).stderr
    assert "conda-forge has none for CUDA 10.0" in said and "--source nvidia" in said
    assert calls(user) == "" and len(user.names()) == has_runtime


@pytest.mark.parametrize("flags", [[], ["--profile", "full"]])
def test_a_runtime_is_not_installed_beside_one_that_is_as_good(user, flags):
    register_runtime(user)
    said = user.run("install", "10.0", "--accept-license", *flags).stderr
    assert "installed already" in said and "has no nvcc" in said
    assert calls(user) == "" and len(user.names()) == 1


@pytest.mark.parametrize("source", ["conda", "nvidia"])
def test_the_smallest_profile_is_not_installed_beside_a_toolkit_that_can_build(user, source):
    toolkits.register(user, "12.4.131")
    said = user.run("install", "12.4", "--profile", "minimal", env={"CUDAENV_SOURCE": source}).stderr
    assert "installed already" in said and calls(user) == ""


def test_a_cudnn_that_is_registered_is_not_fetched_with_the_toolkit(user):
    user.run("install", "12.9", "--cudnn", "8", "--accept-license")
    assert user.json("install", "12.4", "--cudnn", "8", "--dry-run")["cudnn"] is None
