import pytest

from support.machine import Machine


@pytest.fixture
def machine(tmp_path):
    """PyTorch's builder does not quote the path of nvcc. The real loader searches the real system, so cudaenv must."""
    machine = Machine(tmp_path / "pc")
    del machine.env["CUDAENV_SYSROOT"]
    return machine
