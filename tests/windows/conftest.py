import subprocess

import pytest

from support.machine import need, unavailable
from support.wine import BUILD, PARTS, Windows


@pytest.fixture(scope="session")
def wine_server(tmp_path_factory):
    """Started apart from the tests, since it would hold their pipes open."""
    if not (BUILD / "bin/cudaenv.exe").exists() or not (PARTS / "done").exists():
        unavailable("cudaenv.exe or Wine's prefix is missing; run scripts/test --all")
    quiet = {
        "env": Windows(tmp_path_factory.mktemp("wine")).env,
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    subprocess.run([need("wineserver"), "-p60"], **quiet)
    subprocess.run([need("wine"), "cmd", "/c", "exit"], check=True, **quiet)


@pytest.fixture
def windows(wine_server, tmp_path):
    return Windows(tmp_path / "张三 (pc)")
