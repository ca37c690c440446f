"""`install --source conda` against a stand-in manager."""

import signal
from pathlib import Path

import pytest

from support import doubles, libraries, mirror, toolkits
from support.conda_manager import MANAGER, calls
from support.machine import write


@pytest.fixture
def user(with_conda):
    return with_conda


@pytest.fixture
def bare(user):
    (user.bin / "micromamba").unlink()
    return user


def install(machine, *words, **options):
    return machine.run("install", *words, "--source", "conda", "--accept-license", **options)


def trees(machine):
    return [path for folder in ("toolkits", "cudnn", "staging") for path in machine.store.glob(f"{folder}/*")]


def test_without_a_manager_the_error_says_how_to_get_one(bare):
    error = install(bare, "12.4", status=1).stderr
    assert "needs micromamba, mamba or conda" in error and "install micromamba" in error


@pytest.mark.parametrize("gpu, is_limited", [("61", True), ("75", False)])
@pytest.mark.parametrize("words", ["install 12.4 --cudnn 9", "cudnn install 9 --cuda 12.4"])
def test_the_manager_is_asked_for_a_cudnn_that_serves_the_gpu(user, words, gpu, is_limited):
    doubles.driver(user, gpus=gpu)
    user.run(*words.split(), "--source", "conda", "--dry-run")
    assert ("cudnn<9.11" in calls(user)[-1]["words"]) == is_limited


def test_the_manager_is_taken_from_path_before_the_variables(bare):
    places = [bare.folder / "conda-exe", bare.folder / "mamba-exe"]
    env = dict(zip(("CONDA_EXE", "MAMBA_EXE"), places))
    for better in places + [bare.bin / name for name in ("conda", "mamba", "micromamba")]:
        write(better, MANAGER, executable=True)
        install(bare, "12.4", "--dry-run", env=env)
        assert calls(bare)[-1]["program"] == str(better)


@pytest.mark.parametrize(
    "spec, asked, name",
    [
        ("12.4", "cuda-version=12.4", "12.4.1"),
        ("12.4.1", "cuda-nvcc-impl=12.4.131", "12.4.1"),
        ("12.4.131", "cuda-nvcc-impl=12.4.131", "12.4.1"),
        ("12", "cuda-version=12", "12.9.1"),
        ("latest", "cuda-version>=12", "12.9.1"),
        ("11", "cudatoolkit=11", "11.8.0"),
        ("10.0", "cudatoolkit=10.0", "10.0.130"),
    ],
)
def test_every_way_to_write_a_version_gets_its_toolkit(user, spec, asked, name):
    install(user, spec)
    assert asked in calls(user)[0]["words"]
    assert user.names() == [name] and trees(user) == [user.store / "toolkits" / name]


def test_only_conda_forge_is_used_whatever_the_driver_and_the_chatter_stays_off_standard_output(user):
    result = install(user, "12.4", "--cudnn", "8.9", "--verbose", env={"CONDA_OVERRIDE_CUDA": "11.0"})
    assert "chatter" in result.stderr and "chatter" not in result.stdout
    for call in calls(user):
        assert "--override-channels -c conda-forge" in " ".join(call["words"]) and int(call["driver"]) > 13


def test_a_dry_run_only_solves(user):
    install(user, "12.4", "--dry-run")
    assert ["--dry-run" in call["words"] for call in calls(user)] == [True]
    assert user.names() == [] and trees(user) == []


def test_a_failed_solve_gives_the_managers_reason(user):
    error = install(user, "12.7", status=1).stderr
    assert "cuda-version=12.7" in error and "no such package" in error and "--source nvidia" in error
    assert trees(user) == []


def test_a_manager_that_answers_no_json_is_quoted(bare):
    write(bare.bin / "conda", "#!/bin/sh\necho 'ImportError: no ssl' >&2\nexit 1\n", executable=True)
    assert "ImportError: no ssl" in install(bare, "12.4", status=1).stderr


@pytest.mark.parametrize(
    "fault, status, said",
    [
        ({"STANDIN_DOWNLOAD": "fail"}, 1, "no space left"),
        ({"STANDIN_LINK": "fail"}, 1, "no space left"),
        ({"STANDIN_LINK": "lose-nvcc"}, 1, "holds no nvcc"),
        ({"STANDIN_LINK": "SIGINT"}, 130, "interrupted"),
    ],
)
def test_a_failure_half_way_leaves_nothing(user, fault, status, said):
    assert said in install(user, "12.4", env=fault, status=status).stderr
    assert user.names() == [] and trees(user) == []


def test_a_kill_half_way_registers_nothing_and_the_next_command_clears_up(user):
    install(user, "12.4", env={"STANDIN_LINK": "SIGKILL"}, status=-signal.SIGKILL)
    assert trees(user) != []
    assert user.names() == [] and trees(user) == []
    install(user, "12.4")
    assert user.names() == ["12.4.1"]


def test_installing_twice_changes_nothing_and_says_so(user):
    install(user, "12.4", "--cudnn", "8.9")
    before, count = (user.store / "registry.toml").read_text(), len(calls(user))
    assert "already" in install(user, "12.4", "--cudnn", "8.9", "--profile", "minimal").stderr
    assert (user.store / "registry.toml").read_text() == before
    assert all("--dry-run" in call["words"] for call in calls(user)[count:])


@pytest.mark.repetitive
def test_a_larger_profile_completes_the_toolkit_in_place_also_after_a_kill(user):
    install(user, "12.4", "--profile", "minimal")
    root = user.store / "toolkits/12.4.1"
    write(root / "lib/mine.txt")
    install(user, "12.4", env={"STANDIN_DOWNLOAD": "SIGKILL"}, status=-signal.SIGKILL)
    install(user, "12.4")
    assert user.names() == ["12.4.1"] and (root / "lib/libcublas.so.12").exists()
    assert not any(word.startswith("cuda-nvcc") for word in calls(user)[-1]["words"])
    user.run("remove", "12.4")
    assert [path.name for path in user.store.glob("set-aside/**/*.*") if path.is_file()] == ["mine.txt"]


def test_an_optional_package_that_the_channel_lacks_is_a_warning(user):
    assert "has no cuda-nvtx-dev" in install(user, "12.4", env={"STANDIN_LACKS": "cuda-nvtx-dev"}).stderr
    assert list(user.store.glob("toolkits/12.4.1/conda-meta/cuda-cupti-dev-*"))
    install(user, "12.9", env={"STANDIN_LACKS": "cuda-libraries-dev"}, status=1)


def test_the_plan_says_that_an_old_cuda_has_no_nvcc_there(user):
    said = install(user, "11.8", "--dry-run").stderr
    assert "has no nvcc" in said and "cudaenv install 11.8 --source nvidia" in said


def test_the_source_can_be_set_for_a_whole_site(user):
    user.env["CUDAENV_SOURCE"] = "conda"
    toolkits.register(user, "12.9.86")
    assert "installed already" in user.run("install", "12.9").stderr
    user.run("install", "12.4", "--accept-license")
    assert (
        len(user.names()) == 2 and "no download" in user.run("install", "13.0", "--source", "nvidia", status=1).stderr
    )
    assert "write nvidia, conda or pypi" in user.run("install", "12.4", env={"CUDAENV_SOURCE": "pip"}, status=1).stderr


def test_nccl_comes_from_there_unasked_in_the_build_that_asks_least_of_libstdcxx(user):
    toolkits.register(user, "12.4.131")
    user.run("library", "install", "nccl", "--cuda", "12.4")
    write(user.work / ".cuda-version", "12.4\nnccl=2.32\n")
    user.run("install")
    assert libraries.builds(user) == [("nccl", "2.26.5", "12"), ("nccl", "2.32.3", "12")]
    assert user.names() == ["12.4.1"]


def test_cudnn_gets_a_tree_of_its_own_also_for_a_toolkit_that_is_there(user):
    install(user, "12.4")
    install(user, "12.4", "--cudnn", "8.9")
    assert trees(user) == [user.store / "toolkits/12.4.1", user.store / "cudnn/8.9.7-cuda12"]
    assert list(user.store.glob("toolkits/**/*cudnn*")) == []


def test_cudnn_adds_cublas_to_a_toolkit_that_was_installed_without(user):
    install(user, "12.4", "--profile", "minimal")
    install(user, "12.4", "--profile", "minimal", "--cudnn", "8.9")
    assert (user.store / "toolkits/12.4.1/lib/libcublas.so.12").exists()


def test_toolkits_share_a_host_compiler_and_none_is_installed_a_second_time(user):
    toolkits.register(user, "12.4.131")
    user.run("install", "12.4", "--host-compiler", env={"STANDIN_LINK": "SIGKILL"}, status=-signal.SIGKILL)
    assert "CUDAHOSTCXX" not in user.selected("12.4")
    user.run("install", "12.4", "--host-compiler")
    assert "gxx_impl_linux-64<14" in calls(user)[0]["words"]
    install(user, "12.9", "--host-compiler")
    assert "installed already" in install(user, "12.4", "--host-compiler").stderr
    compiler = user.store / "compilers/gcc-12.4.0/bin/x86_64-conda-linux-gnu-g++"
    assert [Path(user.selected(spec)["CUDAHOSTCXX"]) for spec in ("12.4", "12.9")] == [compiler] * 2
    assert user.names() == ["12.4.1", "12.9.1"]


def test_the_users_own_gcc_in_the_stores_folder_is_not_written_to(user):
    toolkits.register(user, "12.4.131")
    mine = write(user.store / "compilers/gcc-12.4.0/conda-meta/history", "mine")
    user.run("install", "12.4", "--host-compiler")
    assert mine.read_text() == "mine" and list(mine.parents[1].iterdir()) == [mine.parent]
    assert Path(user.selected("12.4")["CUDAHOSTCXX"]).is_file()


def test_install_gets_the_gcc_that_the_pin_names_unless_nvcc_would_refuse_it(user):
    toolkits.register(user, "12.4.131")
    write(user.work / ".cuda-version", "12.4\ngcc=9\n")
    user.run("install")
    assert "compilers/gcc-9.4.0" in user.selected()["CUDAHOSTCXX"] and "CUDAHOSTCXX" not in user.selected("12.4")
    assert "refuses GCC 15" in user.run("install", "--with", "gcc=15", status=1).stderr
    said = user.run("install", "--with", "gcc=5", env={"STANDIN_LACKS": "gxx_impl_linux-64"}, status=1).stderr
    assert "conda-forge has no GCC 5" in said


def test_a_glibc_that_no_gcc_can_help_with_is_named(user):
    toolkits.register(user, "12.9.86")
    write(user.sysroot / "lib64/libc.so.6", "GNU C Library stable release version 2.17.")
    assert "no GCC can help" in user.run("install", "12.9", "--host-compiler", "--dry-run").stderr


def test_a_scan_leaves_the_entry_as_it_is(user):
    install(user, "12.4", "--host-compiler")
    before = (user.store / "registry.toml").read_text()
    write(user.home / ".conda/environments.txt", f"{user.store / 'toolkits/12.4.1'}\n")
    user.run("scan")
    assert (user.store / "registry.toml").read_text() == before


def test_remove_deletes_it_and_no_other_toolkit_of_that_version(user):
    (own,) = toolkits.register(user, "12.4.131")
    install(user, "12.4")
    assert "freed" in user.run("remove", "12.4.1-conda-default").stderr
    assert user.names() == ["12.4.1"] and trees(user) == [] and own.is_dir()


def test_install_json_has_one_shape_for_every_source(user):
    def shape(*arguments):
        plan = user.json("install", *arguments, "--dry-run")
        return sorted(plan), sorted(plan["toolkit"])

    installer = write(user.work / "cuda.run", "#!/bin/sh\n")
    assert shape("12.4", "--source", "conda") == shape("10.0") == shape(installer)


@pytest.mark.parametrize("addresses, links", [("cached", 1), ("not cached", 2)])
def test_the_solved_files_are_linked_by_address_and_else_by_name(user, addresses, links):
    install(user, "12.4", env={"STANDIN_ADDRESSES": addresses})
    linking = [call["words"] for call in calls(user) if "--quiet" in call["words"]]
    assert user.names() == ["12.4.1"] and len(linking) == links and {"--file", "--offline"} <= set(linking[0])


def test_the_remote_list_is_the_channels(user):
    listed = user.json("list", "--remote", env={"CUDAENV_SOURCE": "conda"})
    assert [(one["version"], one["compiler"]) for one in listed["toolkits"]] == [
        ("10.0.130", False),
        ("11.8.0", False),
        ("12.4.1", True),
        ("12.9.1", True),
    ]
    assert [one["version"] for one in listed["cudnn"]] == ["8.9.7"] and listed["source"] == "conda"
    write(user.bin / "micromamba", "#!/bin/sh\nexit 1\n", executable=True)
    assert "lists no CUDA" in user.run("list", "--remote", "--source", "conda", status=1).stderr


def test_a_lock_is_made_and_followed_with_no_word_to_nvidia(user):
    user.env["CUDAENV_SOURCE"] = "conda"
    install(user, "12.4")
    write(user.work / ".cuda-version", "12\ncudnn=8\n")
    assert "Locked CUDA 12.4.1 with cuDNN 8.9.7" in user.run("lock").stderr
    user.run("remove", "12.4")
    user.run("install", "--locked", "--accept-license")
    assert user.names() == ["12.4.1"]
    assert "Locked CUDA 12.9.1" in user.run("lock", "--update").stderr


def test_a_lock_of_nvidias_files_stays_and_yields_only_where_the_channel_lacks_its_release(user):
    mirror.toolkit(user.folder / "tmp", "12.4.0", "12.4.99")
    write(user.work / ".cuda-version", "12.4\n")
    user.run("lock")
    locked = (user.work / ".cuda-version.lock").read_text()
    user.run("lock", "--source", "conda")
    user.run("lock", "--source", "conda", "--profile", "full", status=1)
    assert (user.work / ".cuda-version.lock").read_text() == locked and "sha256:" in locked
    assert "lists NVIDIA's files" in install(user, "--locked", status=2).stderr
    assert "timed out" in install(user, env={"STANDIN_TIMES_OUT": "cuda-nvcc-impl=12.4.99"}, status=1).stderr
    assert "not all of these are the locked releases" in install(user).stderr
    assert user.names() == ["12.4.1"]


def test_the_profile_of_a_lock_with_no_files_is_installed_unless_its_toolkit_is_here(user):
    write(user.work / ".cuda-version", "12.4\n")
    user.run("lock", "--source", "conda", "--profile", "full")
    assert "cuda-toolkit" in install(user, "--dry-run").stdout
    toolkits.register(user, "12.4.131")
    assert "installed already" in user.run("install").stderr


def test_lock_leaves_the_release_in_use_only_if_the_channel_lacks_it(user):
    toolkits.register(user, "12.4.99")
    write(user.work / ".cuda-version", "12.4\n")
    user.run("lock", "--source", "conda", env={"STANDIN_TIMES_OUT": "cuda-nvcc-impl=12.4.99"}, status=1)
    assert not (user.work / ".cuda-version.lock").exists()
    assert "Locked CUDA 12.4.1" in user.run("lock", "--source", "conda").stderr
