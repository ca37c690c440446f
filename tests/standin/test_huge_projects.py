"""No project makes cudaenv take much memory, or ignore Ctrl-C. bench/projects.py measures the time."""
import json
import os

import pytest

from support.huge_projects import HUGE_FILES, numbered, pixi_lock, uv_lock
from support.machine import need, write


def match_in_200_megabytes(machine):
    # The sanitizers reserve far more than they use.
    cap = () if "ASAN_OPTIONS" in os.environ else (need("prlimit"), f"--data={200 * 10**6}")
    result = machine.spawn(*cap, machine.program, "match", "--json")
    assert json.loads(result.stdout)["choice"]["cuda"] == "12.1"
    return result.stderr


@pytest.mark.parametrize("case", HUGE_FILES)
def test_a_huge_file_is_read_or_refused_and_the_others_count(machine, case):
    name, text = HUGE_FILES[case]
    write(machine.work / name, text())
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    match_in_200_megabytes(machine)


@pytest.mark.parametrize("name, lock, packages", [("uv.lock", uv_lock, 1000), ("pixi.lock", pixi_lock, 12_000)])
def test_a_large_lock_is_read(machine, name, lock, packages):
    assert write(machine.work / name, lock(packages)).stat().st_size > 12 * 10**6
    assert match_in_200_megabytes(machine) == ""


def test_includes_share_one_budget(machine):
    write(machine.work / "requirements.txt", "torch==2.4.0\n-r 0.txt\n")
    for number in range(40):
        write(machine.work / f"{number}.txt", f"-r {number + 1}.txt\n#" + "a" * 4 * 10**6)
    assert "MiB in all" in match_in_200_megabytes(machine)


def test_an_endless_command_is_refused_by_name(machine):
    write(machine.work / "requirements.txt", "torch==2.4.0\n")
    write(machine.work / "Dockerfile", "RUN pip install " + numbered("p{} \\\n", 60_000))
    assert "Dockerfile is past the limit of 64 KiB for one line" in match_in_200_megabytes(machine)


def test_lines_that_contradict_each_other_without_end_are_refused(machine):
    write(machine.work / "requirements.txt", numbered("torch!=2.4.{}\n", 400) + numbered("torch==2.4.{}\n", 400))
    assert "too many versions" in machine.run("match", status=1).stderr


def test_a_picture_in_a_readme_is_passed_over(machine):
    write(machine.work / "README.md", f"![](data:image/png;base64,{'A' * 10**6})\npip install torch==2.4.0\n")
    assert match_in_200_megabytes(machine) == ""


@pytest.mark.parametrize("name", ["README.md", "requirements.txt", "data.yaml", "pyproject.toml", "setup.py"])
def test_ctrl_c_ends_the_reading(machine, name):
    write(machine.work / "Dockerfile", "FROM nvidia/cuda:12.1.0-devel\n")
    file = write(machine.work / name, "# nothing\n")
    tracer = (need("strace"), "-o", "/dev/null", "-P", file, "-e", "inject=openat:signal=INT")
    result = machine.spawn(*tracer, machine.program, "match", status=130, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert result.stdout == "" and "warning" not in result.stderr
