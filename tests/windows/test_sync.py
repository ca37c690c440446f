"""`sync` makes a project's environment with the real uv and Python. Its packages and the toolkit are stand-ins."""
import json
import shutil

import pytest

from support.index import Index
from support.python_packages import add_module, add_torch, extension, write_files
from support.wine import PARTS

ASK = "import json, torch, kernels; print(json.dumps([torch.__version__, kernels.built['CUDA_PATH']]))"


@pytest.fixture
def project(windows):
    """It compiles. uv lies where its path needs quotes."""
    [root] = windows.register("12.4.131")
    for name in ("cublas64_12", "cufft64_11", "curand64_10", "cusolver64_11", "cusparse64_12"):
        shutil.copy(root / "bin/cudart64_12.dll", root / f"bin/{name}.dll")
    windows.run("add", root)
    (windows.store / "uv/bin").mkdir(parents=True)
    shutil.copy(PARTS / "uv/uv.exe", windows.store / "uv/bin")
    windows.put_on_path(PARTS / "py312")
    folder = windows.work / "项目 & co"
    write_files(folder, {"requirements.txt": "torch==2.5.1\nfern>=1.0\n./kernels\n"})
    write_files(folder / "kernels", extension("kernels"))
    with Index(windows.folder / "empty-mirror/cu124") as build:
        add_torch(build, "2.5.1+cu124", "12.4")
    with Index(windows.folder / "index") as index:
        windows.env.update(PIP_INDEX_URL=index.url, UV_DEFAULT_INDEX=None)
        for name in ("fern", "setuptools", "wheel", "ninja", "numpy", "packaging"):
            add_module(index, name, "1.0", "2020-01-01")
        yield folder


def assert_built_with_the_pin(windows, project):
    version, root = json.loads(windows.spawn(project / ".venv/Scripts/python.exe", "-c", ASK).stdout)
    assert (version, root) == ("2.5.1+cu124", windows.json("prefix", cwd=project)["path"])


def test_env_makes_it_and_so_do_the_printed_steps_in_cmd_and_powershell(windows, project):
    said = windows.run("sync", "--env", cwd=project).stderr
    assert "Ready: torch 2.5.1+cu124" in said and "Visual Studio 2022 Build Tools" in said
    assert_built_with_the_pin(windows, project)
    assert "[1/" not in windows.run("sync", "--env", "--verbose", cwd=project).stderr
    for shell in ("cmd", "powershell"):
        shutil.rmtree(project / ".venv")
        steps = windows.run("match", project).stdout.split("these steps:")[1].strip().splitlines()
        windows.paste(shell, [step.strip() for step in steps])
        assert_built_with_the_pin(windows, project)
