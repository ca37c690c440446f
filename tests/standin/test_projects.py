"""`match` on a project's folder."""
import json
import os

import pytest

from support import doubles
from support.machine import SOURCE, need, snapshot, write

CASES = [json.loads(line) for line in (SOURCE / "tests/data/projects.jsonl").read_text().splitlines()]


def fill(machine, files):
    for name, text in files.items():
        write(machine.work / name, text)


def choice(machine, *words, **options):
    return machine.json("match", *words, **options)["choice"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_kind_of_project_is_read(machine, case):
    fill(machine, case["files"])
    before = snapshot(machine.work)
    report = machine.json("match")
    assert report["choice"]["cuda"].startswith(tuple(case["cuda"])), case["why"]
    cudnn = report["choice"]["cudnn"]
    assert cudnn == case["cudnn"] or (cudnn or "").startswith(f"{case['cudnn']}.")
    assert report["choice"]["compiles"] == case["compiles"]
    assert report["evidence"] and snapshot(machine.work) == before
    for cited in report["evidence"]:
        assert 1 <= cited["line"] <= len(case["files"][cited["file"]].split("\n"))


def test_files_that_disagree_are_both_shown_with_the_one_that_won(machine):
    fill(
        machine,
        {"requirements.txt": "numpy\ntensorflow==2.4.0\n", "docker/Dockerfile": "#\n\nFROM nvidia/cuda:10.1-devel\n"},
    )
    cited = [(each["file"], each["line"], each["lost_to"]) for each in machine.json("match")["evidence"]]
    assert cited == [("requirements.txt", 2, None), ("docker/Dockerfile", 3, "requirements.txt, line 2")]
    assert "overruled by requirements.txt, line 2" in machine.run("match", ".").stdout


@pytest.mark.parametrize(
    "files", [{}, {"requirements.txt": "numba\n"}, {"requirements.txt": "torch==2.4.0+cpu"}]
)
def test_with_nothing_to_go_on_it_does_not_guess(machine, files):
    fill(machine, files)
    assert choice(machine, status=1) is None


@pytest.mark.parametrize(
    "line, cause",
    [
        ("tensorflow==2.1O.0", "is not a requirement"),
        ("tensorflow==2.99", "does not know"),
        ("torch==2.1.0+cu117", "has builds for CUDA 11.8, 12.1"),
        ("tensorflow-gpu==2.12.0", "ends at 2.11"),
    ],
)
def test_a_line_that_cannot_be_judged_is_not_covered_up_by_a_weaker_file(machine, line, cause):
    fill(machine, {"requirements.txt": f"numpy\n{line}\n", "setup.py": "setup(install_requires=['tensorflow'])"})
    for what in (".", "requirements.txt"):
        said = machine.run("match", what, status=1).stderr
        assert "requirements.txt, line 2" in said and cause in said


def test_a_file_that_cannot_be_read_is_named_and_the_others_count(machine):
    fill(
        machine, {"environment.yml": "a: [", "pyproject.toml": "[[[", "requirements.txt": "torch==2.4.0\n-r gone.txt\n"}
    )
    os.mkfifo(machine.work / "requirements-dev.txt")
    with open(machine.work / "uv.lock", "wb") as large:
        large.truncate(1 << 30)
    result = machine.run("match", "--json")
    assert json.loads(result.stdout)["choice"]["cuda"] == "12.1"
    assert all(name in result.stderr for name in ("environment.yml", "pyproject.toml", "gone.txt", "uv.lock"))


def test_nothing_of_the_project_is_run(machine):
    fill(
        machine,
        {
            "setup.py": "open('ran', 'w')\nsetup(install_requires=['torch==2.4.0'])",
            "Dockerfile": "ARG A=$(touch ran)\n",
        },
    )
    assert choice(machine)["cuda"] == "12.1" and not (machine.work / "ran").exists()


def test_a_folder_of_data_is_not_listed_to_its_end(machine):
    def listings():
        machine.spawn(
            need("strace"),
            "-o",
            machine.folder / "calls",
            "-e",
            "getdents64",
            machine.program,
            "match",
            env={"ASAN_OPTIONS": "detect_leaks=0"},
        )
        return (machine.folder / "calls").read_text().count("getdents64")

    fill(machine, {"requirements.txt": "torch==2.4.0\n", **{f"data/{number}.png": "" for number in range(2000)}})
    few = listings()
    for number in range(2000, 20000):
        os.link(machine.work / "data/0.png", machine.work / f"data/{number}.png")
    assert listings() == few


@pytest.mark.parametrize(
    ("name", "count", "warns"),
    [
        ("data/{}.png", 10_000, False),
        ("{}.png", 9_000, False),
        ("{}.png", 10_000, True),
        ("requirements{}.txt", 200, True),
    ],
)
def test_a_search_that_is_cut_short_says_so(machine, name, count, warns):
    fill(machine, {"requirements.txt": "torch==2.4.0\n", "data/empty": ""})
    for number in range(count):
        os.link(machine.work / "data/empty", machine.work / name.format(number))
    result = machine.run("match")
    assert "PyTorch 2.4.0" in result.stdout
    assert ("some are left out" in result.stderr and "--build" in result.stderr) == warns


def test_flags_overrule_the_files(machine):
    groups = "[project.optional-dependencies]\nold = ['torch==1.13.1']\nfast = ['flash-attn']\n"
    fill(machine, {"pyproject.toml": f"[project]\ndependencies = ['torch']\n{groups}"})
    assert choice(machine, "--extra", "old")["cuda"] == "11.7"
    flags = [(), ("--build",), ("--extra", "fast"), ("--extra", "fast", "--no-build")]
    assert [choice(machine, *words)["compiles"] for words in flags] == [False, True, True, False]
    assert "fast, old" in machine.run("match", "--extra", "odl", status=2).stderr
    machine.run("match", "--build", "--no-build", status=2)


def test_the_build_is_one_that_runs_on_this_gpu_and_driver(machine):
    assert choice(machine, "torch")["cuda"].startswith("13.")
    doubles.driver(machine, gpus="61")
    assert choice(machine, "torch")["pip"].endswith("/cu126")
    assert (
        choice(machine, "torch", "--driver", "470.82")["pip"]
        == f'pip install "torch==2.7.1+cu118" --extra-index-url {machine.env["CUDAENV_TORCH_INDEX"]}/cu118'
    )
    assert choice(machine, "torch==2.7.1", "--gpu", "12.0", "--driver", "575")["cuda"] == "12.8"


def test_where_no_build_runs_the_nearest_release_that_does_is_named(machine):
    result = machine.run("match", "torch==2.4.0", "--gpu", "12.0", "--json")
    report = json.loads(result.stdout)
    assert report["choice"] is None and all(build["problems"] for build in report["builds"])
    assert '"torch==2.7.1+cu128"' in result.stderr


def test_an_images_cuda_gives_way_to_one_that_runs(machine):
    fill(machine, {"requirements.txt": "torch\n", "Dockerfile": "FROM nvidia/cuda:11.8.0-devel\n"})
    assert [choice(machine, "--gpu", gpu)["cuda"][:2] for gpu in ("8.6", "12.0")] == ["11", "13"]


@pytest.mark.parametrize("words", [("--gpu", "RTX3090"), ("--gpu", "86"), ("--gpu", ""), ("--driver", "12.4")])
def test_a_machine_that_is_described_wrongly_is_refused(machine, words):
    assert "such as" in machine.run("match", "torch", *words, status=2).stderr


def test_two_lines_that_pip_would_refuse_are_refused(machine):
    fill(machine, {"requirements.txt": "torch>=2.1\ntorch<2.0\n"})
    assert "line 2: no one release" in machine.run("match", status=1).stderr


def test_a_chosen_group_shuts_the_others_out(machine):
    fill(machine, {"setup.cfg": "[options.extras_require]\ncpu = onnxruntime\ngpu = onnxruntime-gpu==1.19.0\n"})
    assert choice(machine)["cuda"] == "12.0"
    assert "use no CUDA" in machine.run("match", "--extra", "cpu", status=1).stderr


def test_a_command_over_many_lines_is_cited_at_the_right_one(machine):
    fill(machine, {"Dockerfile": "RUN pip install numpy \\\n  torch==2.1.0 \\\n  torchvision==0.16.0\n"})
    report = machine.json("match")
    assert report["evidence"][0]["line"] == 2 and '"torchvision==0.16.0+cu121"' in report["choice"]["pip"]
