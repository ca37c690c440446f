"""The lint that keeps the folders of src/ in their order, and the workflows silent."""
import subprocess

import pytest

from support.machine import SOURCE, write


@pytest.mark.parametrize(
    "file, included, complaint",
    [
        ("high/inner/a.cpp", "low/b.hpp", ""),
        ("high/a.cpp", "high/inner/b.hpp", ""),
        ("low/a.hpp", "high/b.hpp", "points upward"),
        ("low/a.cpp", "../high/b.hpp", "layers.txt"),
        ("new/a.cpp", "low/b.hpp", "layers.txt"),
    ],
)
def test_an_include_may_point_only_downward(tmp_path, file, included, complaint):
    write(tmp_path / "layers.txt", "# high low\nlow\nhigh\n")
    write(tmp_path / file, f'#include "{included}"\n')
    result = subprocess.run([SOURCE / "scripts/check-layers", tmp_path], capture_output=True, text=True)
    assert (result.returncode != 0) == bool(complaint) and complaint in result.stderr


@pytest.mark.parametrize(
    "file, code, allowed",
    [
        ("workflows/a.cpp", 'reporter.warn({"late"});', True),
        ("cli/a.cpp", 'warn("late");', True),
        ("workflows/a.cpp", 'if (late) warn("late");', False),
        ("workflows/a.cpp", 'fmt::print("done");', False),
        ("workflows/a.hpp", '#include "platform/messages.hpp"', False),
        ("install/conda/a.cpp", 'tell("done");', False),
    ],
)
def test_a_workflow_prints_only_through_its_reporter(tmp_path, file, code, allowed):
    write(tmp_path / "layers.txt", "platform install workflows cli\n")
    write(tmp_path / file, f'#include "platform/files.hpp"\n{code}\n')
    result = subprocess.run([SOURCE / "scripts/check-layers", tmp_path], capture_output=True, text=True)
    assert (result.returncode == 0) == allowed and ("Reporter" in result.stderr) != allowed
