"""exec --each"""
import json

import pytest

from support import toolkits


@pytest.fixture(autouse=True)
def registered(machine):
    toolkits.register(machine, "12.4.131", "9.0.176")


def test_it_runs_under_each_in_the_order_given_and_ends_with_a_table(machine):
    lines = machine.run("exec", "--each", "12.4,9", "--", "nvcc").stdout.splitlines()
    assert lines[:2] == ["12.4.131", "9.0.176"]
    assert [line.split()[:3] for line in lines[3:]] == [["12.4.1", "-", "passed"], ["9.0.176", "-", "passed"]]


def test_a_failure_does_not_stop_the_rest_and_fails_the_whole(machine):
    machine.run("add", toolkits.conda_runtime(machine.folder / "runtime", "10.0.130"))
    script = 'nvcc || exit; test "$CUDAENV_VERSION" != 9.0.176 || exit 7'
    results = json.loads(machine.run("exec", "--each", "all", "--json", "--", "sh", "-c", script, status=1).stdout)
    rows = [(row["toolkit"]["name"], row["status"]) for row in results["results"]]
    assert rows == [("9.0.176", 7), ("10.0.130", 127), ("12.4.1", 0)]
    assert "has no compiler" in results["results"][1]["output"]


def test_nothing_runs_when_one_version_is_not_registered(machine):
    result = machine.run("exec", "--each", "12.4,11.8", "--", "nvcc", status=1)
    assert "11.8 is not registered" in result.stderr and result.stdout == ""


def test_ctrl_c_ends_the_whole_run(machine):
    result = machine.run("exec", "--each", "all", "--", "sh", "-c", "nvcc; kill -INT $PPID", status=130)
    assert result.stdout == "9.0.176\n"
