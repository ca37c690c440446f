"""Each fault of the machine gives one clear message, and the hook carries on."""
import fcntl
import os
import shutil

import pytest

from support import archives, doubles, stored, toolkits
from support.machine import LOAD_HOOK, need, unavailable, write


@pytest.fixture(autouse=True)
def registered(machine):
    toolkits.register(machine, "10.0.130")
    write(machine.home / ".bashrc", "# mine\n")


def with_mounts(machine, script, **options):
    """Runs a bash script that may mount things, which nothing outside it sees."""
    private = (need("unshare"), "--user", "--map-root-user", "--mount")
    if machine.spawn(*private, "true", status=None).returncode != 0:
        unavailable("this system allows no user namespaces")
    return machine.spawn(*private, "bash", "-ec", script, **options)


def only_message(result):
    assert result.stderr.count("cudaenv: ") == 1, result.stderr
    return result.stderr


FILL_THE_DISK = """
cp -a "$HOME" "$TMPDIR/copy"
mount -t tmpfs -o size=64m none "$HOME"
cp -a "$TMPDIR/copy/." "$HOME"
cd "$HOME/work"
cat /dev/zero > "$HOME/filler" 2>/dev/null || true
"""


@pytest.mark.parametrize(
    "command", ["cudnn add cudnn.tgz --cuda 10.0", "global 10.0", "local 10.0", "remove 10.0", "setup --shell bash"]
)
def test_a_full_disk_is_named_and_nothing_is_lost(machine, command):
    write(machine.work / "cudnn.tgz", archives.tar(archives.cudnn("7.6.5"), "gz"))
    write(machine.work / ".cuda-version", "9.0\n")
    compare = 'diff -r --no-dereference -x filler -x staging -x cache "$TMPDIR/copy" "$HOME"'
    result = with_mounts(machine, f"{FILL_THE_DISK}\ncudaenv {command} || echo $?\n{compare}")
    assert result.stdout == "1\n"
    assert "No space left" in only_message(result) and "free some space" in result.stderr


def test_a_read_only_home_refuses_changes_and_still_switches(machine):
    machine.project("ten", "10.0")
    shutil.rmtree(machine.store / "cache")
    read_only = 'mount --bind "$HOME" "$HOME"; mount -o remount,bind,ro "$HOME"; cd "$HOME/work"'
    result = with_mounts(machine, f"{read_only}; {LOAD_HOOK['bash']}; cd ten; nvcc; cudaenv global 10.0 || echo $?")
    assert result.stdout == "10.0.130\n1\n"
    assert "Read-only file system" in only_message(result) and "CUDAENV_ROOT" in result.stderr


def test_with_no_home_the_message_says_what_to_set(machine):
    assert "CUDAENV_ROOT" in only_message(machine.run("list", env={"HOME": None}, status=1))
    assert machine.run("exec", "10.0", "--", "nvcc", env={"HOME": None, "CUDAENV_ROOT": machine.store}).stdout
    assert "/dev/null" in only_message(machine.run("scan", env={"HOME": "/dev/null/home"}, status=1))


@pytest.mark.parametrize("home", ["", "/dev/null/home"])
def test_the_hook_loads_with_no_home(machine, home):
    result = machine.script("bash", "set -eu; cd /; cd /usr; echo alive", env={"HOME": home})
    assert result.stdout == "alive\n" and result.stderr.count("cudaenv: ") <= 1


def test_a_deleted_working_folder_is_named_once(machine, shell):
    machine.project("ten", "10.0")
    result = machine.script(shell, 'cd ten; rm -r "$PWD"; __cudaenv_hook; __cudaenv_hook; echo "$CUDA_HOME"')
    assert result.stdout == f"{machine.store}/shims/missing-cuda\n" and "no longer exists" in only_message(result)


def test_a_command_that_needs_no_folder_works_in_a_deleted_one(machine):
    script = 'mkdir gone; cd gone; rmdir "$PWD"; cudaenv exec 10.0 -- nvcc; cudaenv current'
    result = machine.script("bash", script, hook=False, status=1)
    assert result.stdout == "10.0.130\n" and "no longer exists" in only_message(result)


def test_an_unreadable_parent_is_named_and_no_other_version_runs(machine):
    machine.run("global", "10.0")
    inner = machine.project("closed", "9.0") / "inner"
    inner.mkdir()
    unprivileged = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    script = 'chmod 0 ..; "$@"; status=$?; chmod 755 "${PWD%/*}"; exit $status'
    shim = machine.store / "shims/nvcc"
    result = machine.spawn(*unprivileged, "sh", "-c", script, "sh", shim, cwd=inner, status=1)
    assert "Permission denied" in only_message(result) and result.stdout == ""


@pytest.mark.parametrize("name", [".cuda-version", ".cuda-version.lock", "registry.toml"])
@pytest.mark.parametrize("kind", ["fifo", "/dev/zero", "/dev/stdin"])
def test_a_special_file_does_not_hang_the_prompt(machine, name, kind):
    machine.project("ten", "10.0")
    file = (machine.store if name == "registry.toml" else machine.work / "ten") / name
    file.unlink(missing_ok=True)
    os.mkfifo(file) if kind == "fifo" else file.symlink_to(kind)
    result = machine.script("bash", "cd ten; echo alive", timeout=20)
    assert result.stdout == "alive\n" and f"{name} is not a regular file" in only_message(result)


def test_the_hook_and_the_shims_do_not_wait_for_a_writer(machine, shell):
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    machine.project("ten", "10.0")
    for derived in ("views", "cache", "shims"):
        shutil.rmtree(machine.store / derived)
    with (machine.store / "registry.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert machine.script(shell, "cd ten; nvcc", timeout=20).stdout == "10.0.130\n"
    assert stored.debris(machine) == []


def test_a_hanging_driver_is_given_up_on_and_never_reaches_the_prompt(machine):
    doubles.driver(machine)
    machine.env.update(DOUBLE_FAULT="hang-init", CUDAENV_TIMEOUT=1)
    for command in ("gpus", "doctor"):
        result = machine.run(command, status=1, timeout=30)
        assert "no answer" in result.stdout + result.stderr
    result = machine.script("bash", "cudaenv use 10.0; nvcc", env={"CUDAENV_TIMEOUT": 600}, timeout=30)
    assert result.stdout == "10.0.130\n"


def test_a_damaged_store_is_reported_once_by_the_hook(machine, shell):
    machine.project("ten", "10.0")
    write(machine.store / "registry.toml", "format = 1\n[[toolkit\n")
    result = machine.script(shell, "cd ten; cd ..; cd ten; echo alive")
    assert result.stdout == "alive\n" and "registry.toml, line 2" in only_message(result)
