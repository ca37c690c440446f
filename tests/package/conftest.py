import os
from pathlib import Path

import pytest

from support.machine import unavailable


@pytest.fixture(scope="session")
def packages():
    """Finds a file that scripts/package has made, by the end of its name."""
    folder = Path(os.environ.get("CUDAENV_TEST_PACKAGES", "/nonexistent")).resolve()
    if not (folder / "SHA256SUMS").exists():
        unavailable("the packages have not been made; run scripts/test --packages")
    return lambda ending: next(folder.glob(f"*{ending}"))


@pytest.fixture(scope="session")
def root_user():
    if os.geteuid() != 0:
        unavailable("it needs root, to make a system and to become another user")
