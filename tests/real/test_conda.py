"""`install --source conda` with the real micromamba and conda-forge."""
from pathlib import Path

from support.machine import write

PRINTS_ITS_GCC = "#include <iostream>\n__global__ void k() {}\nint main() { std::cout << __GNUC__; }\n"


def install(machine, *words, **options):
    return machine.run("install", *words, "--source", "conda", "--profile", "minimal", "--accept-license", **options)


def passed_stages(machine, spec):
    stages = machine.json("verify", spec, "--compile-only")["stages"]
    return {stage["name"]: stage["detail"] for stage in stages if stage["status"] == "passed"}


def test_cuda_12_4_compiles_with_the_host_compiler_that_it_brought(conda_user):
    install(conda_user, "12.4", "--host-compiler")
    compiler = Path(conda_user.selected("12.4")["CUDAHOSTCXX"])
    assert conda_user.store / "compilers" in compiler.parents
    assert any(compiler.name in detail for detail in passed_stages(conda_user, "12.4").values())
    environments = conda_user.home / ".conda/environments.txt"
    assert not environments.exists() or str(conda_user.store) not in environments.read_text()
    assert "micromamba clean --packages" in conda_user.run("remove", "12.4").stderr
    assert "micromamba clean --packages" in conda_user.run("compiler", "remove", compiler.parents[1].name).stderr
    assert not compiler.exists() and not (conda_user.store / "set-aside").exists()


def test_one_command_makes_11_2_build_and_its_program_run(conda_user, real):
    conda_user.run("add", real / "nvcc-11.2")
    conda_user.run("verify", "11.2", "--strict", "--compile-only", status=1)
    conda_user.run("install", "11.2", "--host-compiler")
    conda_user.run("verify", "11.2", "--strict", "--compile-only")
    write(conda_user.work / "k.cu", PRINTS_ITS_GCC)
    assert conda_user.run("exec", "11.2", "--", "sh", "-c", "nvcc k.cu && ./a.out").stdout == "10"
    assert len(conda_user.names()) == 1


def test_sync_gets_a_gcc_that_the_projects_toolkit_accepts(conda_user, real):
    conda_user.run("add", real / "nvcc-11.2")
    write(conda_user.work / "Dockerfile", "FROM nvidia/cuda:11.2.2-devel-ubuntu20.04\n")
    write(conda_user.work / "k.cu", PRINTS_ITS_GCC)
    assert "No supported gcc" in conda_user.run("exec", "11.2", "--", "nvcc", "k.cu", status=1).stderr
    conda_user.run("sync", "--profile", "minimal", "--accept-license")
    assert conda_user.run("exec", "--", "sh", "-c", "nvcc k.cu && ./a.out").stdout == "10"


def test_the_nccl_that_is_installed_loads_on_this_system(conda_user, real):
    conda_user.run("add", real / "cuda-12.4")
    assert "cannot load" not in conda_user.run("library", "install", "nccl", "--cuda", "12.4").stderr
    report = conda_user.json("verify", "12.4", "--with", "nccl=2", "--compile-only")
    assert "its header agrees" in report["stages"][-1]["detail"]


def test_cuda_10_0_compiles_with_nvrtc_and_its_cudnn_is_isolated(conda_user):
    install(conda_user, "10.0", "--cudnn", "7.6")
    listed = conda_user.json("list")
    assert [(toolkit["name"], toolkit["compiler"]) for toolkit in listed["toolkits"]] == [("10.0.130", False)]
    assert [Path(cudnn["root"]) for cudnn in listed["cudnn"]] == [conda_user.store / "cudnn/7.6.5-cuda10.0"]
    assert "compile" in passed_stages(conda_user, "10.0")
    assert "already" in install(conda_user, "10.0", "--cudnn", "7.6").stderr


def test_a_version_that_the_channel_lacks_is_refused_with_the_solvers_reason(conda_user):
    assert "does not exist" in install(conda_user, "12.7", status=1).stderr
    assert conda_user.names() == []
