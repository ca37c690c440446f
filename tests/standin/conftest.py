import pytest

from support import doubles, toolkits
from support.conda_manager import MANAGER
from support.machine import write


@pytest.fixture
def healthy(machine):
    """A machine on which `doctor` finds nothing: CUDA 12.4, a stand-in GCC 7, and the double of the driver."""
    (machine.toolkit,) = toolkits.register(machine, "12.4.131")
    machine.driver = doubles.driver(machine)
    for name in ("gcc", "g++"):
        write(machine.bin / name, "#!/bin/sh\necho '#define __GNUC__ 7'\n", executable=True)
    machine.run("global", "12.4")
    return machine


@pytest.fixture
def with_conda(machine):
    """The stand-in is its only manager."""
    machine.env.update(
        PATH=str(machine.bin),
        STANDIN_LOG=str(machine.folder / "calls"),
        CUDAENV_MIRROR=(machine.folder / "tmp").as_uri(),
    )
    write(machine.bin / "micromamba", MANAGER, executable=True)
    return machine
