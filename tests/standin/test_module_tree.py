"""`export modulefile --all` renews and deletes only what it wrote, and only while that is unchanged."""
import os
import shutil

import pytest

from support import toolkits
from support.machine import snapshot, write

PLAIN_MARK = "# `cudaenv export modulefile --all` renews or deletes this file.\n"


def export(machine, **options):
    return machine.run("export", "modulefile", "--all", machine.work, **options)


@pytest.fixture
def tree(machine):
    toolkits.register(machine, "11.8.89", "12.4.131")
    export(machine)
    return machine.work / "cuda"


def edit(file, old="conflict cuda\n", new="conflict cuda\nmodule load gcc\n"):
    assert old in file.read_text()
    return write(file, file.read_text().replace(old, new)).read_text()


def as_an_earlier_release_wrote(file):
    lines = file.read_text().split("set rival")[0].replace("set headers", "prepend-path CPATH").splitlines(True)
    write(file, "".join(line for line in lines if "env LOCAL_" not in line) + PLAIN_MARK)


@pytest.mark.parametrize("is_edited", [True, False])
def test_a_copy_stays(machine, tree, is_edited):
    shutil.copy(tree / "12.4.1", tree / "mine")
    if is_edited:
        edit(tree / "mine")
    before = snapshot(tree)
    export(machine)
    assert snapshot(tree) == before


@pytest.mark.parametrize("is_old", [False, True])
def test_an_edit_is_neither_overwritten_nor_deleted(machine, tree, is_old):
    if is_old:
        as_an_earlier_release_wrote(tree / "12.4.1")
    edited = edit(tree / "12.4.1")
    said = export(machine, status=None)
    assert (tree / "12.4.1").read_text() == edited
    assert said.returncode == 1 and "has been changed" in said.stderr and "11.8.0" in said.stdout
    machine.run("remove", "12.4")
    export(machine)
    assert (tree / "12.4.1").read_text() == edited


def test_an_earlier_releases_file_is_renewed_and_a_value_in_it_is_not_lost(machine, tree):
    toolkits.register_cudnn(machine, "8.9.7", "12")
    export(machine)
    before = snapshot(tree)
    for file in tree.iterdir():
        as_an_earlier_release_wrote(file)
    edited = edit(tree / "12.4.1", 'setenv CUDA_HOME "', 'setenv CUDA_HOME "/mine')
    export(machine)
    assert snapshot(tree) == before
    assert edited in [file.read_text() for file in machine.store.glob("set-aside/modulefiles/*")]


@pytest.mark.parametrize("store", ["empty", "another", "emptied"])
def test_a_store_that_did_not_write_them_deletes_none(machine, tree, store):
    if store == "emptied":
        shutil.rmtree(machine.store)
    else:
        machine.env["CUDAENV_ROOT"] = machine.folder / "other"
    if store == "another":
        toolkits.register(machine, "10.0.130")
    before = snapshot(tree)
    export(machine)
    assert before.items() <= snapshot(tree).items()


def test_a_sites_modules_go_only_when_the_site_says_so(machine):
    site = {"CUDAENV_ROOT": machine.folder / "site"}
    machine.run("add", toolkits.nvidia(machine.folder / "shared", "11.8.89"), env=site)
    toolkits.register(machine, "12.4.131")
    with_site = {"CUDAENV_SITE": site["CUDAENV_ROOT"]}
    export(machine, env=with_site)
    export(machine)
    assert sorted(os.listdir(machine.work / "cuda")) == ["11.8.0", "12.4.1"]
    machine.run("remove", "11.8", env=site)
    export(machine, env=with_site)
    assert os.listdir(machine.work / "cuda") == ["12.4.1"]
