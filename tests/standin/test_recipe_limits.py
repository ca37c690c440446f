"""Reading a README as a recipe, and the Python files, stays within limits and inside the project."""
import json
import os

import pytest

from support.huge_projects import numbered
from support.machine import need, write

PROJECTS = {
    "code in prose": lambda: {"README.md": f"{'`a the` ' * 8000}\n" * 60},
    "links": lambda: {"README.md": f"{'[install](install.md)' * 3000}\n" * 60, "install.md": "[install](README.md)"},
    "headings": lambda: {"README.md": "# a\n" * 90_000},
    "local packages": lambda: {"README.md": f"pip install {'. ' * 30_000}\n" * 60, "setup.py": ""},
    "folders": lambda: {"README.md": f"cd {'a/' * 30_000}\n" * 60},
    "scripts that run each other": lambda: {"README.md": "sh make.sh\n" * 9000, "make.sh": "sh make.sh\n" * 90_000},
    "imports": lambda: {f"train{n}.py": numbered(f"import m{n}_{{}}\n", 50_000) for n in range(120)},
    "imported names": lambda: {f"train{n}.py": f"from a import {'b,' * 1000}\n" * 2000 for n in range(12)},
    "submodules": lambda: {".gitmodules": numbered("[submodule]\npath={}\n", 100_000)},
}


@pytest.mark.parametrize("case", PROJECTS)
def test_a_huge_project_takes_little_memory_and_time(machine, case):
    for name, text in PROJECTS[case]().items():
        write(machine.work / name, text)
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    # The sanitizers reserve far more than they use.
    cap = () if "ASAN_OPTIONS" in os.environ else (need("prlimit"), f"--data={200 * 10**6}", "--cpu=20")
    result = machine.spawn(*cap, machine.program, "match", "--json")
    assert json.loads(result.stdout)["choice"]["cuda"] == "12.1"


def test_no_page_script_or_module_outside_is_opened(machine):
    outside = write(machine.work.parent / "install.md", "pip install torch==1.13.1\n")
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    write(machine.work / "README.md", "[a](../install.md) [b](setup.md)\n\nsh make.sh\npython train.py\n")
    for name in ("setup.md", "make.sh", "train.py", ".gitmodules"):
        (machine.work / name).symlink_to(outside)
    log = machine.work.parent / "opened"
    tracer = (need("strace"), "-y", "-o", log, "-e", "trace=openat")
    machine.spawn(*tracer, machine.program, "match", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "README.md" in log.read_text() and "install.md" not in log.read_text()
