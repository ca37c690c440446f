"""`doctor` under Wine, which has no NVIDIA driver. Each test looks at its own finding alone."""
import json

import pytest

from support import wine
from support.doctor import among, findings, sole
from support.machine import snapshot, write


def as_32_bit(program):
    """A stand-in: the same file, with x86 as the machine in its header."""
    at = int.from_bytes(program[60:64], "little") + 4
    return program[:at] + b"\x4c\x01" + program[at:][2:]


def reported(windows, code, **options):
    return among(findings(windows, hooked=False, **options), code)


@pytest.fixture
def venv(windows):
    folder = write(windows.folder / "venv/pyvenv.cfg", "version = 3.10.11\n").parent
    write(folder / "Scripts/python.exe", wine.tool("1.0.0"), executable=True)
    windows.env["VIRTUAL_ENV"] = wine.win(folder)
    return folder


def test_doctor_writes_nothing(windows, either_view):
    windows.register("11.8.89")
    windows.register_cudnn("8.6.0", "11.8")
    project = windows.project("p", "11.8")
    before = snapshot(windows.store)
    sole(reported(windows, "no-driver", cwd=project), "no-driver", "error")
    assert snapshot(windows.store) == before


def test_only_a_64_bit_visual_cpp_runtime_counts(windows):
    runtime = windows.folder / "root/Windows/System32/msvcp140.dll"
    assert "vc_redist.x64.exe" in sole(reported(windows, "missing-msvcp140"), "missing-msvcp140", "warning")
    write(runtime, as_32_bit(wine.dll(1)))
    assert reported(windows, "missing-msvcp140")
    write(runtime, wine.dll(1))
    assert reported(windows, "missing-msvcp140") == []


def test_zlibwapi_is_asked_for_only_by_a_cudnn_that_needs_it(windows, either_view):
    windows.register("11.8.89")
    for version in ("8.1.1", "8.6.0"):
        windows.register_cudnn(version, "11.8")
    old, new = windows.project("old", "11.8\ncudnn=8.1"), windows.project("new", "11.8\ncudnn=8.6")
    assert reported(windows, "missing-zlibwapi", cwd=old) == []
    assert "cuDNN 8.6.0" in sole(reported(windows, "missing-zlibwapi", cwd=new), "missing-zlibwapi", "error")
    write(windows.folder / "root/Windows/System32/zlibwapi.dll", wine.dll(1))
    assert reported(windows, "missing-zlibwapi", cwd=new) == []


def test_a_32_bit_python_is_an_error(windows, venv):
    assert reported(windows, "python-32-bit") == []
    write(venv / "Scripts/python.exe", as_32_bit(wine.tool("1.0.0")))
    assert "python.exe" in sole(reported(windows, "python-32-bit"), "python-32-bit", "error")


def test_tensorflow_has_no_gpu_build_from_2_11(windows, venv):
    record = write(venv / "Lib/site-packages/tensorflow-2.10.1.dist-info/METADATA").parent
    assert reported(windows, "no-windows-gpu-build") == []
    record.rename(record.with_name("tensorflow-2.11.0.dist-info"))
    assert "tensorflow<2.11" in sole(reported(windows, "no-windows-gpu-build"), "no-windows-gpu-build", "error")


def test_the_batch_file_and_exec_count_as_the_hook(windows):
    windows.register("11.8.89")
    assert reported(windows, "hook-not-loaded")
    assert among(findings(windows, "11.8"), "hook-not-loaded") == []
    (batch,) = windows.store.rglob("cudaenv.bat")
    output = windows.spawn("cmd", "/c", "cudaenv.bat", "doctor", "--json", cwd=batch.parent, status=1).stdout
    assert among(json.loads(output)["findings"], "hook-not-loaded") == []
