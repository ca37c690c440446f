"""match, and selecting with --for."""
from support import doubles, toolkits
from support.machine import SOURCE, write


def pin(machine):
    return (machine.work / ".cuda-version").read_text()


def test_match_gives_the_pair_the_driver_python_and_the_commands_still_needed(machine):
    report = machine.json("match", "tensorflow-gpu==1.4.0")
    [build] = report["builds"]
    assert (build["cuda"], build["cudnn"], build["least_driver"]) == ("8.0", "6", "367.48")
    assert "3.6" in report["python"]
    assert build["commands"][0] == "cudaenv install 8.0 --cudnn 6"
    toolkits.register(machine, "8.0.61")
    assert "cudaenv cudnn install 6 --cuda 8.0" in machine.run("match", "tensorflow-gpu==1.4.0").stdout


def test_match_says_whether_the_driver_and_the_gpu_can_run_it(machine):
    def problems(requirement):
        return " ".join(machine.json("match", requirement)["builds"][0]["problems"])

    doubles.driver(machine, gpus="61 86")
    assert problems("torch==2.4.0+cu121") == ""
    assert "supports CUDA up to 12.4" in problems("torch==2.9.0+cu130")
    assert "6.1) is too old for PyTorch 2.9.0 with CUDA 13.0" in problems("torch==2.9.0+cu130")
    assert "8.6) is too new for TensorFlow 1.15.0 with CUDA 10.0" in problems("tensorflow-gpu==1.15")


def test_for_takes_the_cudnn_that_fits_and_not_the_newest(machine):
    toolkits.register(machine, "8.0.61", "9.2.148")
    toolkits.register_cudnn(machine, "7.0.5", "8.0")
    assert "cudnn install 6 --cuda 8.0" in machine.run("local", "--for", "tensorflow-gpu==1.4.0", status=1).stderr
    assert "cudaenv install 9.0" in machine.run("local", "--for", "tensorflow-gpu==1.12.0", status=1).stderr
    toolkits.register_cudnn(machine, "6.0.21", "8.0")
    write(machine.work / "base.txt", "tensorflow-gpu==1.4.0\n".encode("utf-16"))
    write(machine.work / "requirements.txt", "numpy\n-r base.txt\n")
    machine.run("local", "--for", "requirements.txt")
    assert pin(machine) == "8.0\ncudnn=6.0.21\n"


def test_an_index_in_a_requirements_file_picks_the_build_of_pytorch_alone(machine):
    def builds(requirement):
        file = write(machine.work / "requirements.txt", f"{requirement}\n--index-url https://example.org/whl/cu118\n")
        return [build["cuda"] for build in machine.json("match", file)["builds"]]

    assert builds("torch==2.1.0") == ["11.8"]
    assert builds("torch==2.1.0+cu121") == ["12.1"]
    assert builds("tensorflow-gpu==1.4.0") == ["8.0"]


def test_for_a_wheel_with_its_own_cuda_the_library_path_is_off(machine, shell):
    assert "needs only a driver" in machine.run("match", "torch==2.4.0+cu121").stdout
    machine.run("local", "--for", "torch==2.4.0+cu121")
    assert pin(machine) == "system\nlibrary-path=off\n"
    toolkits.register(machine, "12.1.105")
    result = machine.script(shell, 'cudaenv use --for torch==2.4.0+cu121; nvcc; echo "[$LD_LIBRARY_PATH]"')
    assert result.stdout == "12.1.105\n[]\n"


def test_a_users_own_file_adds_a_release_and_a_mistake_in_it_is_placed(machine):
    assert "does not know" in machine.run("match", "torch==3.0.0", status=1).stderr
    row = '[[framework_build]]\nframework = "PyTorch"\nfrom = "3.0"\nto = "3.0"\ncuda = {}\n'
    mine = write(machine.store / "registry.d/mine.toml", row.format('"13.2"'))
    assert machine.json("match", "torch==3.0.0")["builds"][0]["cuda"] == "13.2"
    write(mine, row.format("13.2"))
    assert "mine.toml, line 5" in machine.run("match", "torch==3.0.0", status=1).stderr


def test_each_pytorch_build_has_its_pip_command(machine):
    report = machine.json("match", "torch==2.4.0")
    assert not report["plain_pip_is_cpu"]
    pip = report["builds"][1]["pip"]
    assert pip == f'pip install "torch==2.4.0+cu118" --extra-index-url {machine.env["CUDAENV_TORCH_INDEX"]}/cu118'
    assert '"torch==2.4.1+cu121"' in machine.json("match", "torch>=2.4,<2.5")["builds"][0]["pip"]
    assert machine.json("match", "onnxruntime-gpu==1.15")["builds"][0]["cudnn"] == "8.2"


def test_for_judges_a_requirement_for_the_platform_that_is_named(machine):
    def said(platform):
        return machine.run("install", "--for", "torch==2.4.0", "--platform", platform, "--dry-run", status=None).stderr

    assert "CPU only" in said("windows-x86_64") and "CPU only" not in said("linux-x86_64")


def test_the_manuals_rows_add_a_framework(machine):
    rows = (SOURCE / "docs/architecture.md").read_text().split("```toml")[1].split("```")[0]
    write(machine.store / "registry.d/fern.toml", rows)
    assert machine.json("match", "fern-gpu==1.1", "torch==2.4.0")["choice"] == {
        "cuda": "11.8",
        "cudnn": "8.6",
        "python": "3.11",
        "packages": {"torch": "2.4.0+cu118", "fern-gpu": "1.1.0"},
        "compiles": False,
        "pip": f'pip install "torch==2.4.0+cu118" --extra-index-url {machine.env["CUDAENV_TORCH_INDEX"]}/cu118',
    }
    assert 'pip install "fern-gpu==1.2.*"' in machine.run("match", "fern-gpu").stdout
    assert "Fern 1.1 needs CUDA 11.8" in machine.run("match", "fern-gpu==1.1", "tensorflow==2.4.0", status=1).stderr
