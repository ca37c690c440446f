"""`install FILE` on stand-ins for NVIDIA's Windows installers."""
import pytest

from support import installers, wine
from support.machine import write


@pytest.mark.parametrize("version", ["9.0.176", "10.2.89", "11.0.221"])
def test_an_installer_becomes_a_toolkit_without_the_driver(windows, version):
    toolkit = wine.toolkit(windows.folder / "toolkit", version)
    content = installers.windows_content(windows.folder / "content", version, toolkit)
    installer = write(windows.work / "cuda_win10-exe", installers.self_extracting(content))
    windows.run("install", installer, "--accept-license")

    assert version in windows.run("exec", version, "--", "nvcc", "--version").stdout
    names = {path.name for path in windows.store.rglob("*")}
    assert "cublas.h" in names
    assert not names & {"nvcuda.dll", "nvcc.nvi", "setup.exe"}
