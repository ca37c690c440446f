"""What shims and exec hand to a program, and what they hand back."""
import shutil
import time

import pytest

from support import wine
from support.machine import write
from support.waiting import wait_until
from support.wine import win


@pytest.fixture(params=["shim", "exec"])
def nvcc(request, windows):
    """The words that run the project's nvcc."""
    windows.register("9.0.176")
    write(windows.work / ".cuda-version", b"\xff\xfe" + "9.0\r\n".encode("utf-16-le"))
    return [windows.store / "shims/nvcc.exe"] if request.param == "shim" else [windows.program, "exec", "--", "nvcc"]


def batch(windows, *lines):
    """ASCII only: Wine's cmd garbles anything else in a file."""
    return windows.spawn(
        "cmd", "/c", write(windows.work / "run.bat", "\r\n".join(["@echo off", *lines, "exit /b 0", ""])).name
    ).stdout


def test_the_tool_gets_its_own_path_and_its_words(windows, nvcc):
    assert windows.spawn(*nvcc, "--self").stdout.strip().endswith(r"v9.0.176\bin\nvcc.exe")
    assert windows.spawn(*nvcc, "--line", "中 文", "", 'a "b', "c\\").stdout.strip() == '--line "中 文" "" "a \\"b" c\\'


def test_a_shim_passes_the_command_line_unchanged_and_returns_the_full_exit_code(windows):
    windows.register("9.0.176")
    windows.env.update(CUDAENV_VERSION="9.0", WINEPATH=f"{win(windows.store / 'shims')};{win(wine.BUILD / 'bin')}")
    line = '--line  -DX="a  b"c   \'d\' ""'
    output = batch(
        windows,
        f"nvcc {line}",
        "nvcc --exit 70000",
        "echo %ERRORLEVEL%",
        "cudaenv.exe exec -- nvcc --exit 300",
        "echo %ERRORLEVEL%",
    )
    assert output.splitlines() == [line, "70000", "300"]


def test_ctrl_c_reaches_the_child_and_its_status_comes_back(windows, nvcc):
    log = windows.work / "log"
    terminal = windows.on_terminal(*nvcc, "--wait", log)
    wait_until(log.exists)
    terminal.stdin.write(b"\x03")
    terminal.stdin.flush()
    assert terminal.wait(30) == 5
    assert log.read_text().endswith("interrupted")


def test_killing_it_leaves_no_orphan(windows, nvcc):
    log = windows.work / "log"
    terminal = windows.on_terminal(
        "cmd",
        "/c",
        write(windows.work / "idle.bat", "@echo off\r\n%*\r\npause\r\n").name,
        *(word.name if word is nvcc[0] else word for word in nvcc),
        "--wait",
        "log",
        env={"WINEPATH": win(nvcc[0].parent)},
    )
    wait_until(log.exists)
    # The shim and the tool share a name, so the one to end is told by its folder.
    windows.spawn(write(windows.work / "end.exe", wine.compiled(END_PROGRAM, "-municode")), nvcc[0])
    time.sleep(0.5)
    size = log.stat().st_size
    time.sleep(0.5)
    assert terminal.poll() is None and log.stat().st_size == size
    terminal.communicate(b"\r")


END_PROGRAM = """
#include <windows.h>
int wmain(int count, wchar_t** words) {
    for (DWORD id = 4; id < 1 << 16; id += 4) {
        wchar_t path[1000];
        DWORD size = 1000;
        HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, id);
        if (process && QueryFullProcessImageNameW(process, 0, path, &size) && !wcsicmp(path, words[1]))
            return !TerminateProcess(process, 1);
    }
    return 1;
}"""


def test_exec_runs_a_batch_file_without_letting_cmd_act_on_its_arguments(windows):
    windows.register("9.0.176")
    write(windows.work / "my build.bat", "@echo off\r\nnvcc --line %*\r\nexit /b 3\r\n")
    output = windows.run("exec", "9.0", "--", r".\my build", "a&echo>hacked", "b c", status=3).stdout
    assert output.strip() == '--line "a&echo>hacked" "b c"'
    assert not (windows.work / "hacked").exists()


def test_shims_are_refreshed_while_one_is_running(windows):
    [root] = windows.register("9.0.176")
    log = windows.work / "log"
    terminal = windows.on_terminal(windows.store / "shims/nvcc.exe", "--wait", log, env={"CUDAENV_VERSION": "9.0"})
    wait_until(log.exists)
    upgraded = shutil.copytree(wine.BUILD / "bin", windows.folder / "upgraded", ignore=shutil.ignore_patterns("unit*"))
    newer = write(upgraded / "cudaenv-shim.exe", (upgraded / "cudaenv-shim.exe").read_bytes() + b"newer")
    assert "warning" not in windows.spawn(upgraded / "cudaenv.exe", "add", root).stderr
    assert (windows.store / "shims/nvcc.exe").read_bytes() == newer.read_bytes()
    terminal.communicate(b"\x03")
