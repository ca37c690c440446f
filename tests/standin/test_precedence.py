"""Which choice wins where two meet: the default and an environment, one pin and another. Each test asks nvcc."""

import pytest

from support import toolkits
from support.machine import snapshot, write

ASK = '"${CUDACXX:-nvcc}"'
# A stand-in for `pixi run`, which activates the project's environment for one command.
PIXI = '#!/bin/sh\nshift; export CONDA_PREFIX="$PWD/.pixi/envs/default"; PATH="$CONDA_PREFIX/bin:$PATH" exec "$@"\n'


@pytest.fixture(autouse=True)
def default(machine):
    toolkits.register(machine, "11.8.89", "12.4.131", "12.9.86")
    machine.run("global", "12.4")


def activate(environment):
    return f'export CONDA_PREFIX="{environment}" PATH="{environment}/bin:$PATH"'


def test_the_default_yields_to_a_pixi_project_and_a_pin_or_use_does_not(machine):
    project = machine.work / "p"
    toolkits.conda(project / ".pixi/envs/default", "12.6.85")
    write(machine.bin / "pixi", PIXI, executable=True)
    build = f"cd p; pixi run sh -c '{ASK}'"
    assert machine.script("bash", f"{build}; cd ..; {ASK}").stdout == "12.6.85\n12.4.131\n"
    assert machine.json("current", cwd=project)["origin"] == "environment"
    assert machine.script("bash", f"cudaenv use 12.9; {build}").stdout == "12.9.86\n"
    write(project / ".cuda-version", "11.8")
    assert machine.script("bash", build).stdout == "11.8.89\n"


def test_the_default_yields_to_a_pixi_project_that_is_not_installed_yet(machine):
    lock = write(machine.work / "p/pixi.lock", "- conda: conda-forge/linux-64/zlib-1.3.conda\n")
    assert machine.script("bash", "cd p; nvcc").stdout == "12.4.131\n"
    write(lock, "- conda: conda-forge/noarch/cuda-nvcc-dev_linux-64-12.6.85-he91c749_0.conda\n")
    assert machine.script("bash", "cd p; printenv CUDACXX CUDA_HOME", status=1).stdout == ""


def test_the_default_yields_only_to_an_active_environment_with_a_whole_toolkit(machine):
    toolkits.conda(machine.folder / "whole", "12.6.85")
    toolkits.conda_runtime(machine.folder / "runtime", "11.3.109")
    assert machine.script("bash", f"{activate(machine.folder / 'whole')}; {ASK}").stdout == "12.6.85\n"
    assert machine.script("bash", f"{activate(machine.folder / 'runtime')}; {ASK}").stdout == "12.4.131\n"
    write(machine.work / ".cuda-version", "11.8")
    assert machine.script("bash", f"{activate(machine.folder / 'whole')} && nvcc").stdout == "11.8.89\n"


def test_an_unmet_pin_gives_a_build_no_other_nvcc_by_any_way(machine):
    decoy = toolkits.nvidia(machine.folder / "decoy", "13.0.88")
    machine.env.update(CUDA_HOME=decoy, CUDACXX=decoy / "bin/nvcc", PATH=f"{decoy}/bin:{machine.env['PATH']}")
    machine.project("unmet", "10.1")
    ways = f"sh -c 'cd /; nvcc; {ASK}; \"$CUDA_HOME/bin/nvcc\"'"
    assert machine.script("bash", f"cd unmet; {ways}; cd ..; cudaenv use system; {ASK}").stdout == "13.0.88\n"


def compiling_project(folder):
    write(folder / "kernel.cu")
    return write(folder / "Dockerfile", "FROM nvidia/cuda:12.9.1-devel-ubuntu22.04\n").parent


def sync(machine, folder, **options):
    return machine.run("sync", "--build", cwd=folder, status=None, **options)


def test_sync_in_a_subfolder_keeps_to_the_pin_above(machine):
    folder = compiling_project(machine.project("p", "11.8") / "sub")
    assert "follows" in sync(machine, folder).stderr
    assert machine.run("exec", "--", "nvcc", cwd=folder).stdout == "11.8.89\n"


def test_sync_in_a_repository_of_its_own_says_which_pin_it_hides(machine):
    folder = compiling_project(machine.project("p", "11.8") / "clone")
    (folder / ".git").mkdir()
    assert f"takes the place of {folder.parent}/.cuda-version" in sync(machine, folder).stderr
    assert machine.run("exec", "--", "nvcc", cwd=folder).stdout == "12.9.86\n"


def test_sync_in_the_home_folder_leaves_the_default_in_force(machine):
    compiling_project(machine.home)
    before = snapshot(machine.work)
    result = sync(machine, machine.home)
    assert result.returncode == 1 and "would hide your default" in result.stderr
    assert machine.run("exec", "--", "nvcc").stdout == "12.4.131\n" and snapshot(machine.work) == before


def test_each_varies_only_the_toolkit(machine):
    for version, cuda in (("8.9.7", "11"), ("8.9.7", "12"), ("9.1.0", "12")):
        toolkits.register_cudnn(machine, version, cuda)
    write(machine.work / ".cuda-version", "12.4\ncudnn=8.9\narch=8.6\nlibrary-path=off\n")
    ask = 'nvcc; echo "$CUDAARCHS [$LD_LIBRARY_PATH] $CUDAENV_CUDNN"'
    rows = machine.run("exec", "--each", "11.8,12.9", "--", "sh", "-c", ask).stdout.splitlines()
    assert rows[:4] == ["11.8.89", "86 [] 8.9.7", "12.9.86", "86 [] 8.9.7"]
