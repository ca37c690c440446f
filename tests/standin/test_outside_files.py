"""A project cannot make cudaenv show a file from outside it, by a link or by `..`."""
import pytest

from support import toolkits
from support.machine import write

PRIVATE = "private"


def all_said(machine, *commands, **options):
    results = [machine.run(*command.split(), status=None, **options) for command in commands]
    return "".join(result.stdout + result.stderr for result in results).lower()


@pytest.mark.parametrize(
    "name, text",
    [
        (".cuda-version", f"machine host login bob password {PRIVATE}\n"),
        (".cuda-version", f"hf_{PRIVATE}\n"),
        (".cuda-version", f"12.4\n{PRIVATE}=1\n"),
        (".cuda-version", f"cudnn={PRIVATE}\n"),
        (".cuda-version", "987654\n"),
        (".cuda-version.lock", f"{PRIVATE} = 1\n{PRIVATE} = 2\n"),
    ],
)
def test_the_file_that_a_pin_or_a_lock_links_to_is_not_quoted(machine, name, text):
    if name != ".cuda-version":
        write(machine.work / ".cuda-version", "12.4\n")
    (machine.work / name).symlink_to(write(machine.home / ".netrc", text))
    commands = ("doctor --report", "doctor --json", "current", "match", "sync --dry-run", "lock", "local --arch 8.6")
    said = machine.script("bash", "cd .; cudaenv exec -- true", status=None).stderr + all_said(machine, *commands)
    assert "links to a file" in said and PRIVATE not in said and "987654" not in said


@pytest.mark.parametrize("spec", ["12.4", "mine"])
def test_a_link_to_a_real_pin_selects(machine, spec):
    machine.run("add", toolkits.nvidia(machine.folder / "cuda", "12.4.131"), "--name", "mine")
    (machine.work / ".cuda-version").symlink_to(write(machine.home / "shared-pin", spec))
    assert machine.json("current")["toolkit"]["name"] == "mine"


@pytest.mark.parametrize("argument", [".", "requirements.txt"])
@pytest.mark.parametrize(
    "line",
    ["-r ../elsewhere", "-c ../elsewhere", '-r "{}/elsewhere"', "-r file:../elsewhere", "-r a", "-r b/elsewhere"],
)
def test_an_include_stays_inside(machine, line, argument):
    write(machine.home / "elsewhere", f"torch==2.4.0+{PRIVATE}\n")
    # Many keep their home in Git.
    (machine.home / ".git").mkdir()
    (machine.work / "a").symlink_to("../elsewhere")
    (machine.work / "b").symlink_to("..")
    write(machine.work / "requirements.txt", "torch\n" + line.format(machine.home))
    said = all_said(machine, f"match {argument}", f"match {argument} --json")
    assert "leads outside the project" in said and PRIVATE not in said and "2.4.0" not in said


@pytest.mark.parametrize(
    "name, text",
    [
        ("requirements.txt", "torch==2.4.0+private"),
        ("environment.yml", "dependencies: [pytorch=2.4.0=private]"),
        ("Dockerfile", "FROM private/cuda:cuda11.8"),
    ],
)
def test_a_projects_file_that_links_outside_is_not_read(machine, name, text):
    (machine.work / name).symlink_to(write(machine.home / "elsewhere", text))
    said = all_said(machine, "match", f"match {name}", "sync --dry-run", f"local --for {name}")
    assert "leads outside the project" in said and PRIVATE not in said


def test_links_too_long_to_resolve_do_not_lead_outside(machine):
    write(machine.home / "elsewhere", f"torch==2.4.0+{PRIVATE}\n")
    deep = "/".join(["d" * 200] * 12)
    for folder in (machine.work, machine.work / "deep"):
        (folder / deep).mkdir(parents=True)
        (folder / "deep").symlink_to(deep)
    (machine.work / "deep/deep/out").symlink_to(machine.home / "elsewhere")
    write(machine.work / "requirements.txt", "torch\n-r deep/deep/out\n")
    assert PRIVATE not in all_said(machine, "match")


def test_doctor_reads_no_build_file_from_outside(healthy):
    makefile = write(healthy.home / "other" / "Makefile", f"{PRIVATE} = /opt/cuda\n")
    (healthy.work / "Makefile").symlink_to(makefile)
    (healthy.work / "other").symlink_to(makefile.parent)
    assert "/opt/cuda" not in all_said(healthy, "doctor")


def test_a_repositorys_own_files_are_read_from_its_subfolder(machine):
    (machine.work / ".git").mkdir()
    write(machine.work / "base.txt", "torch==2.4.0\n")
    folder = write(machine.work / "train" / "requirements.txt", "-r ../base.txt\n").parent
    for argument in (".", "requirements.txt"):
        assert machine.json("match", argument, cwd=folder)["choice"]["cuda"] == "12.1"


def test_a_named_file_includes_from_the_working_folder(machine):
    write(machine.work / "base.txt", "torch==2.4.0\n")
    write(machine.work / "requirements" / "dev.txt", "-r ../base.txt\n")
    assert machine.json("match", "requirements/dev.txt")["choice"]["cuda"] == "12.1"
