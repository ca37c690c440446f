"""What an administrator meets: habits that must do no silent harm, sizes, prune, and a tree of modulefiles."""
import json
import os
import shutil
import subprocess

import pytest

from support import doubles, mirror, toolkits
from support.doctor import codes, findings
from support.machine import need, snapshot, write
from support.waiting import wait_until

YES = "--accept-license"


@pytest.fixture
def served(machine):
    folder = machine.folder / "served"
    mirror.toolkit(folder, "12.4.1", "12.4.131")
    machine.env["CUDAENV_MIRROR"] = folder.as_uri()
    return folder


def with_no_locks(machine, *words):
    return (need("strace"), "-f", "-o", "/dev/null", "-e", "inject=flock:error=ENOSYS", machine.program, *words)


def test_with_no_locks_only_what_has_ended_is_swept(machine):
    toolkits.register(machine, "12.4.131")
    machine.env["ASAN_OPTIONS"] = "detect_leaks=0"
    stall = (
        need("strace"),
        "-o",
        "/dev/null",
        "-e",
        "inject=flock:error=ENOSYS",
        "-e",
        "inject=rename,renameat,renameat2:signal=STOP:when=1",
    )
    folder = machine.folder / "cudnn"
    toolkits.cudnn(folder / "include", folder / "lib", "8.9.7")
    with subprocess.Popen(
        [*stall, machine.program, "cudnn", "add", folder, "--cuda", "12"],
        env=machine.environment(),
        start_new_session=True,
    ) as adding:
        try:
            wait_until(lambda: list(machine.store.glob("staging/*/")))
            staged = set(machine.store.glob("staging/*"))
            machine.spawn(*with_no_locks(machine, "list"))
            assert staged <= set(machine.store.glob("staging/*"))
        finally:
            os.killpg(adding.pid, 9)

    def is_swept():
        machine.spawn(*with_no_locks(machine, "list"))
        return not list(machine.store.glob("staging/*"))

    wait_until(is_swept)


def test_a_lock_of_a_newer_format_is_not_overwritten(machine, served):
    write(machine.work / ".cuda-version", "12.4\n")
    lock = write(machine.work / ".cuda-version.lock", "format = 99\n")
    assert "upgrade cudaenv" in machine.run("lock", "--update", status=1).stderr and lock.read_text() == "format = 99\n"


@pytest.mark.parametrize("words", [("--profile", "full"), ("--component", "libnpp")])
def test_more_components_keep_the_locks_checksums(machine, served, words):
    write(machine.work / ".cuda-version", "12.4\n")
    machine.run("lock")

    def checksum(*more):
        files = machine.json("install", "--dry-run", *more)["toolkit"]["files"]
        return next(file["checksum"] for file in files if file["component"] == "cuda_nvcc")

    locked = checksum()
    mirror.toolkit(
        served,
        "12.4.1",
        "12.4.131",
        {**mirror.stand_in_components("12.4.131"), "cuda_nvcc": lambda root: write(root / "other")},
    )
    assert checksum(*words) == locked


def test_a_flag_is_never_another_flags_value(machine, served):
    assert "is a flag" in machine.run("install", "12.4", "--download-only", "--dry-run", YES, status=2).stderr
    assert not list(machine.work.iterdir())


def test_removing_a_cudnn_takes_its_views_and_warns_of_the_default(machine):
    toolkits.register(machine, "12.4.131")
    toolkits.register_cudnn(machine, "8.9.7", "12")
    machine.run("global", "12.4")
    assert "your default" in machine.run("cudnn", "remove", "8.9.7").stderr
    assert [path for path in (machine.store / "views").rglob("*") if not path.exists()] == []


def test_a_deleted_registry_points_to_repair(machine, served):
    machine.run("install", "12.4", YES)
    (machine.store / "registry.toml").unlink()
    for words in (["list"], ["install", "12.4", YES]):
        assert "cudaenv repair" in machine.run(*words, status=1).stderr
    machine.run("repair")
    assert machine.names() == ["12.4.1"]


def test_a_site_that_is_not_mounted_stops_a_job(machine):
    toolkits.register(machine, "12.4.131")
    result = machine.run("exec", "--", "echo", "ran", env={"CUDAENV_SITE": machine.folder / "absent"}, status=1)
    assert "CUDAENV_SITE" in result.stderr and result.stdout == ""


def test_an_empty_mount_point_stops_a_job_that_has_no_choice_of_its_own(machine):
    toolkits.register(machine, "12.4.131")
    machine.env["CUDAENV_SITE"] = machine.folder / "mount"
    machine.env["CUDAENV_SITE"].mkdir()
    assert machine.run("exec", "--", "echo", "ran", status=1).stdout == ""
    assert "is it mounted" in machine.run("list").stderr
    machine.run("add", toolkits.nvidia(machine.folder / "other", "11.8.89"))
    assert machine.run("exec", "12.4", "--", "nvcc").stdout.strip() == "12.4.131"
    machine.run("global", "12.4")
    assert machine.run("exec", "--", "nvcc").stdout.strip() == "12.4.131"


def test_a_toolkit_that_cannot_be_read_is_not_said_to_have_moved(machine):
    (root,) = toolkits.register(machine, "12.4.131")
    root.chmod(0)
    # Without these, root reads everything.
    plain = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    try:
        found = json.loads(machine.spawn(*plain, machine.program, "doctor", "--json", status=None).stdout)["findings"]
    finally:
        root.chmod(0o755)
    assert "toolkit-unreadable" in codes(found) and "toolkit-moved" not in codes(found)
    assert "toolkit-unreadable" not in codes(findings(machine))


def test_local_keeps_the_library_path_and_each_arch_that_can_be_built_and_says_what_it_drops(machine):
    toolkits.register(machine, "11.2.152", "11.8.89")
    pin = write(machine.work / ".cuda-version", "12.4\nlibrary-path=off\narch=8.6,9.0\ngcc=12\n")
    assert "no longer has gcc=12" in machine.run("local", "11.8").stderr
    assert pin.read_text() == "11.8\nlibrary-path=off\narch=8.6,9.0\n"
    assert "no longer has arch=9.0, which CUDA 11.2 cannot" in machine.run("local", "11.2").stderr
    assert machine.selected()["CUDAARCHS"] == "86"
    machine.run("local", "system")
    assert pin.read_text() == "system\nlibrary-path=off\n"


def test_registry_d_ignores_hidden_files_and_warns_of_misspelt_keys(machine):
    write(machine.store / "registry.d/._mine.toml", b"\x00\x05\x16\x07")
    write(
        machine.store / "registry.d/mine.toml",
        '[[framework_build]]\nframework = "X"\ncdua = "12.4"\n[[framework_biuld]]\n',
    )
    said = machine.run("match", "torch==2.4.0").stderr
    assert "line 3" in said and "did you mean 'cuda'" in said and "did you mean 'framework_build'" in said


@pytest.mark.parametrize("files", [{"a": "#" * (2 << 20)}, dict.fromkeys(range(101), "")], ids=["size", "number"])
def test_registry_d_has_limits(machine, files):
    for name, text in files.items():
        write(machine.store / f"registry.d/{name}.toml", text)
    assert "registry.d" in machine.run("match", "torch==2.4.0", status=1).stderr


def test_cupti_is_seen_when_it_appears_after_the_first_use(machine):
    (root,) = toolkits.register(machine, "12.4.131")
    shutil.rmtree(root / "extras/CUPTI")
    assert "CUPTI" not in machine.selected("12.4")["LD_LIBRARY_PATH"]
    write(root / "extras/CUPTI/lib64/libcupti.so.12")
    assert "CUPTI" in machine.selected("12.4")["LD_LIBRARY_PATH"]


def test_output_that_is_cut_is_said_to_be(machine):
    toolkits.register(machine, "12.4.131")
    for size, is_cut in (("1K", False), ("17M", True)):
        report = machine.run("exec", "--each", "12.4", "--json", "--", "sh", "-c", f"yes | head -c {size}").stdout
        assert f'"output_cut": {json.dumps(is_cut)}' in report


def test_prune_frees_only_what_nothing_refers_to(machine, served):
    machine.run("install", "12.4", YES)
    machine.run("install", "12.4", "--download-only", machine.folder / "copy", YES)
    stale = write(machine.store / "views/gone/default/.cudaenv-view", "/gone\n").parent
    before = snapshot(machine.store)
    assert "would free" in machine.run("prune", "--dry-run").stdout and snapshot(machine.store) == before
    toolkit = snapshot(machine.store / "toolkits")
    assert "freed" in machine.run("prune").stdout and not stale.exists()
    assert (
        snapshot(machine.store / "toolkits") == toolkit
        and machine.run("exec", "12.4", "--", "nvcc").stdout == "12.4.131\n"
    )
    assert "nothing to free" in machine.run("prune").stdout


def test_the_size_of_a_toolkit_leaves_other_software_out(machine):
    root = toolkits.conda(machine.folder / "env", "12.4.131")
    machine.run("add", root)
    before = machine.json("list")["toolkits"][0]["bytes"]
    write(root / "lib/libother.so", "x" * 9000)
    write(root / "lib/libcufft.so.11", "x" * 5000)
    assert machine.json("list")["toolkits"][0]["bytes"] == before + 5000


def test_the_tree_of_modulefiles_can_be_written_again(machine, tmp_path):
    toolkits.register(machine, "11.8.89", "12.4.131")
    toolkits.register_cudnn(machine, "8.9.7", "12")
    write(tmp_path / "cuda/theirs", "#%Module\n")
    machine.run("export", "modulefile", "--all", tmp_path)
    load = f'eval "$({need("modulecmd")} sh load cuda/11.8.0)"; nvcc'
    assert machine.spawn("sh", "-c", load, env={"MODULEPATH": tmp_path}).stdout == "11.8.89\n"
    machine.run("remove", "11.8")
    machine.run("export", "modulefile", "--all", tmp_path)
    assert sorted(os.listdir(tmp_path / "cuda")) == ["12.4.1", "12.4.1-cudnn8.9.7", "theirs"]


def test_the_remote_list_marks_what_is_installed_and_what_runs(machine, served):
    mirror.toolkit(served, "13.0.1", "13.0.88")
    machine.run("install", "12.4", YES)
    doubles.driver(machine)
    marks = {one["version"]: (one["installed"], one["runs"]) for one in machine.json("list", "--remote")["toolkits"]}
    assert (marks["12.4.1"], marks["13.0.1"]) == ((True, True), (False, False))


@pytest.mark.parametrize(
    "typed, ours", [("ls", "list"), ("uninstall", "remove"), ("pin", "local"), ("cudnn rm", "cudnn remove")]
)
def test_another_managers_word_gets_ours(machine, typed, ours):
    assert f"`cudaenv {ours}`" in machine.run(*typed.split(), status=2).stderr
