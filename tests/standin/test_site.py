"""One read-only store for all users, and what outlives moving or upgrading cudaenv."""
import shutil

import pytest

from support import archives, mirror, toolkits
from support.machine import BUILD, need, snapshot, write


@pytest.fixture
def site(machine):
    folder = machine.folder / "site"
    mirror.toolkit(machine.folder / "empty-mirror", "12.4.1", "12.4.131")
    mirror.cudnn(machine.folder / "empty-mirror", "8.9.6", "12")
    for command in (("install", "12.4", "--cudnn", "8.9", "--accept-license"), ("global", "12.4")):
        machine.spawn("sh", "-c", 'umask 022; exec "$@"', "sh", machine.program, *command, env={"CUDAENV_ROOT": folder})
    machine.env["CUDAENV_SITE"] = folder
    return folder


def stamps(folder):
    return {path: path.lstat().st_ctime_ns for path in (folder, *folder.rglob("*"))}


def test_a_user_needs_no_store_and_the_site_is_never_written_to(machine, site):
    before = stamps(site)
    assert machine.script("bash", "nvcc; echo $CUDA_HOME").stdout == f"12.4.131\n{site}/views/12.4.1/cudnn-8.9.6\n"
    assert machine.selected(env={"HOME": "/dev/null/home"})["CUDA_HOME"].startswith(str(site))
    assert "installed already" in machine.run("install", "12.4", "--cudnn", "8.9").stderr
    for command in ("scan", "global 12.4 --cudnn none", "repair", "cache clean", "export modulefile", "local 12.4"):
        machine.run(*command.split())
    assert "belongs to the site" in machine.run("remove", "12.4", status=1).stderr
    assert stamps(site) == before


def test_a_user_pairs_their_own_cudnn_with_a_site_toolkit(machine, site):
    before = snapshot(site)
    archives.add(machine, {"cudnn.tgz": archives.tar(archives.cudnn("9.1.0"), "gz")}, "--cuda", "12")
    script = 'nvcc; grep MAJOR "$CUDA_HOME/include/cudnn_version.h"; echo "$CUDA_HOME"'
    output = machine.run("exec", "12.4", "--cudnn", "9", "--", "sh", "-c", script).stdout
    assert output.startswith(f"12.4.131\n#define CUDNN_MAJOR 9\n{machine.store}/views/")
    assert machine.json("current")["cudnn"]["version"] == "8.9.6" and snapshot(site) == before


def test_all_that_an_administrator_installs_can_be_read_by_others(site):
    assert [path for path in site.rglob("*") if path.lstat().st_mode & 0o004 == 0] == []


@pytest.fixture
def installed(machine):
    folder = shutil.copytree(BUILD / "bin", machine.folder / "first", ignore=shutil.ignore_patterns("unit*"))
    machine.program, machine.env["PATH"] = folder / "cudaenv", "/usr/bin"
    toolkits.register(machine, "10.0.130")
    machine.project("ten", "10.0")
    return folder


def test_shims_and_start_up_lines_outlive_a_move(machine, installed, shell):
    machine.run("setup", "--shell", shell)
    moved = installed.rename(machine.folder / "second")
    assert machine.spawn(machine.store / "shims/nvcc", cwd=machine.work / "ten").stdout == "10.0.130\n"
    assert machine.spawn(need(shell), "-i", "-c", "cd ten; nvcc").stdout.endswith("10.0.130\n")
    found_again = machine.spawn(need(shell), "-i", "-c", "cudaenv use 10; nvcc", env={"PATH": f"{moved}:/usr/bin"})
    assert found_again.stdout.endswith("10.0.130\n")


def test_the_next_shell_brings_the_shims_up_to_an_upgrade(machine, installed):
    machine.run("setup", "--shell", "bash")
    newer = (installed / "cudaenv-shim").read_bytes() + b"a later release"
    write(installed / "cudaenv-shim", newer, executable=True)
    assert machine.spawn("bash", "-i", "-c", "cd ten; nvcc").stdout == "10.0.130\n"
    assert (machine.store / "shims/nvcc").read_bytes() == newer
