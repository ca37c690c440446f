"""A cmd window, which has no hook. Wine's cmd has neither doskey nor AutoRun, so here a `cd` changes no variable."""
import json
import os
import pty
import select
import shutil
import subprocess
import termios
import time

import pytest

from support.doctor import among
from support.machine import need, write
from support.wine import BUILD, PARTS, compiled, toolkit, win

CHINESE_WINDOWS = {"LOCPATH": PARTS / "locales", "LC_ALL": "zh_CN.UTF-8"}
AUTORUN = (r"HKCU\Software\Microsoft\Command Processor", "/v", "AutoRun")
NO_INDEX = {"CUDAENV_TORCH_INDEX": "http://127.0.0.1:9", "UV_PYTHON_DOWNLOADS": "never"}


@pytest.fixture
def two(windows):
    """The projects `nine` and `ten`, and a program that prints a variable or loads a DLL, and is no shim."""
    windows.register("9.0.176", "10.0.130")
    windows.project("nine", "9.0")
    windows.project("ten", "10.0")
    tools = toolkit(windows.folder / "other", "8.0.61") / "bin"
    windows.env.update(NO_INDEX, ASK=win(shutil.copy(tools / "nvcc.exe", windows.folder / "ask.exe")))
    windows.machines_path = f"{win(tools)};{win(windows.store / 'shims')};{win(BUILD / 'bin')}"
    yield windows
    windows.run("setup", "--undo")


def loads(cuda):
    return f'"%ASK%" --load cudart64_{cuda}.dll'


def test_each_command_that_changes_the_selection_changes_the_window(two):
    steps = [
        ("global 9.0", 90, "9000"),
        ("local 10.0", 100, "10000"),
        ("local --unset", 100, "error 126"),
        ("remove 9.0", 90, "error 126"),
    ]
    lines = [line for command, cuda, _ in steps for line in (f"call cudaenv {command} 1>&2", loads(cuda))]
    result = two.cmd(*lines)
    assert result.stdout.splitlines() == [answer for *_, answer in steps]
    assert "This window now uses CUDA 10.0.130" in result.stderr


def test_sync_applies_a_pin_that_was_there_and_keeps_its_status(two):
    lines = ["cd nine", "call cudaenv sync --dry-run 1>&2", loads(90), "call cudaenv sync 1>&2", "echo %ERRORLEVEL%"]
    lines += [loads(90), "echo %PROMPT%", "cmd /c cudaenv sync --nonsense", "echo %ERRORLEVEL%"]
    dry, status, *rest = two.cmd(*lines, status=None).stdout.splitlines()
    assert int(status) == two.run("sync", cwd=two.work / "nine", status=None).returncode
    assert [dry, *rest] == ["error 126", "9000", "[CUDA 9.0] $P$G", "2"]


def test_an_environments_pin_holds_for_builds_only_while_it_is_active(two):
    for name, pin in ("a", "9.0"), ("b", "10.0"):
        write(two.project(name, pin) / "conda-meta/history")
    lines = ["call cudaenv use 2>nul", "nvcc", 'set "CONDA_PREFIX=%B%"', "cmd /c nvcc 2>nul"]
    result = two.cmd(*lines, env={"CONDA_PREFIX": win(two.work / "a"), "B": win(two.work / "b")})
    assert (result.stdout.split(), result.stderr) == (["9.0.176", "10.0.130"], "")


def test_the_checks_tell_of_a_pin_that_the_window_lacks_and_their_fix_works(two):
    source = "__declspec(dllimport) int answer(void); int main(void) { return answer() != 9000; }"
    runtime = write(two.folder / "cudart.a")
    exports = write(two.folder / "cudart.def", "LIBRARY cudart64_90.dll\nEXPORTS\nanswer\n")
    subprocess.run([need("x86_64-w64-mingw32-dlltool"), "-d", exports, "-l", runtime], cwd=two.folder, check=True)
    write(two.work / "nine/app.exe", compiled(source, "-xnone", str(runtime)), executable=True)
    checks = [f"call cudaenv {check} --json > {{}}-{check[:3]}" for check in ("doctor", "current", "inspect app.exe")]
    lines = [line.format("before") for line in checks]
    lines += ["call cudaenv use", *(line.format("after") for line in checks)]
    shown = two.cmd("cd nine", "call cudaenv current", *lines, "app.exe", "echo ran %ERRORLEVEL%", status=None).stdout
    assert "to fix it     cudaenv use\n" in shown and shown.endswith("ran 0\n")
    for moment, in_effect in ("before", False), ("after", True):
        doctor, current, inspect = (
            json.loads((two.work / f"nine/{moment}-{check}").read_text()) for check in ("doc", "cur", "ins")
        )
        ours = among(doctor["findings"], "selection-not-applied")
        assert [(one["severity"], one["fix"]) for one in ours] == ([] if in_effect else [("error", "cudaenv use")])
        assert current["in_effect"] == inspect["will_load"] == in_effect


def test_the_program_alone_says_what_to_type(two):
    only_the_program = {"WINEPATH": win(BUILD / "bin")}
    said = two.cmd("cudaenv local 9.0", env=only_the_program).stderr
    batch = win(two.store / "shims/cudaenv.bat")
    assert f'to fix it:   "{batch}" use' in said
    lines = ['call "%BATCH%" use', loads(90), "call cudaenv local 10.0", loads(100)]
    assert two.cmd(*lines, env={**only_the_program, "BATCH": batch}).stdout.split() == ["9000", "10000"]


def test_after_a_cd_the_tools_follow_the_folder_and_tell_what_does_not(two):
    lines = ["cd nine", "call cudaenv use", "nvcc", r"cd ..\ten", "nvcc", '"%CUDACXX%"', "cd ..", "nvcc"]
    lines += ["call cudaenv current", "call cudaenv use", "echo [%CUDA_PATH%] %PROMPT%", "cd ten", "nvcc"]
    result = two.cmd(*lines, env={"WINEPATH": two.machines_path})
    shown = result.stdout.splitlines()
    assert shown[:4] + shown[-2:] == ["9.0.176", "10.0.130", "10.0.130", "8.0.61", "[] $P$G", "10.0.130"]
    assert "this window still has an earlier selection" in result.stdout
    assert result.stderr.count(f"are still those of {win(two.work / 'nine')}") == 3


def test_what_the_macro_runs_after_a_cd_brings_the_whole_selection(two):
    follow = "call cudaenv internal-window --after-cd"
    lines = ["cd nine", follow, 'set "CUDA_HOME=mine"', follow, "echo %CUDA_HOME%", r"cd ..\ten", follow, loads(90)]
    result = two.cmd(*lines, loads(100), "cd ..", follow, loads(100))
    assert result.stdout.splitlines() == ["mine", "error 126", "10000", "error 126"] and result.stderr == ""


def test_a_build_that_leaves_the_project_keeps_its_cuda(two):
    result = two.cmd("cd nine", "call cudaenv use", "cd ..", "cmd /c nvcc", env={"WINEPATH": two.machines_path})
    assert result.stdout == "9.0.176\n" and "this runs outside" in result.stderr


def autorun(windows):
    shown = windows.spawn("reg", "export", AUTORUN[0], "autorun.reg", "/y", status=None)
    text = (windows.work / "autorun.reg").read_text("utf-16") if shown.returncode == 0 else ""
    return next((json.loads(line[10:]) for line in text.splitlines() if line.startswith('"AutoRun"=')), None)


def test_a_new_window_puts_the_default_ahead_of_the_machines_path(two):
    """The test runs AutoRun's line itself, and sets the CMDCMDLINE that Wine's cmd lacks."""
    two.run("setup", "--shell", "cmd")
    two.run("global", "10.0")
    start = write(two.work / "start.bat", "@%LINE%\r\n")

    def nvcc_in(command_line):
        env = {"WINEPATH": two.machines_path, "LINE": autorun(two), "CMDCMDLINE": command_line}
        result = two.cmd(f"call {start.name}", "nvcc", env=env)
        assert result.stderr == ""
        return result.stdout.strip()

    assert nvcc_in("cmd.exe") == nvcc_in('cmd.exe "/K" C:/conda/activate.bat') == "10.0.130"
    assert nvcc_in("cmd.exe /C build") == nvcc_in("cmd.exe /c build /k") == "8.0.61"
    shutil.rmtree(two.store)
    assert nvcc_in("cmd.exe") == "8.0.61"


def test_autorun_keeps_the_parts_of_others(two):
    conda = r'if exist "C:\conda\conda_hook.bat" "C:\conda\conda_hook.bat"'
    two.spawn("reg", "add", *AUTORUN, "/d", conda, "/f")
    try:
        two.run("setup", "--shell", "cmd")
        two.run("setup", "--shell", "cmd")
        line = autorun(two)
        assert line.endswith(f") & {conda}") and line.count("if exist") == 2
        ours = line.removesuffix(f" & {conda}")
        for shared, left in (line, conda), (f"{conda} & {ours}", conda), (f"a&{ours}&b", "a&b"), (ours, None):
            two.spawn("reg", "add", *AUTORUN, "/d", shared, "/f")
            two.run("setup", "--undo")
            assert autorun(two) == left
    finally:
        two.spawn("reg", "delete", *AUTORUN, "/f", status=None)


def test_cmd_captures_a_path_in_any_language(two):
    run = r'"%FOUND%\bin\nvcc.exe"'
    lines = ["""for /f "delims=" %%p in ('cudaenv prefix 9.0') do set "FOUND=%%p\"""", run]
    assert two.cmd(*lines).stdout == "9.0.176\n"
    # Wine's `for /f` knows no code page, and its `set /p` does.
    lines = ["call cudaenv prefix 9.0 > path.txt", "set /p FOUND=<path.txt", run]
    assert two.cmd(*lines, env=CHINESE_WINDOWS).stdout == "9.0.176\n"
    assert "张三" in (two.work / "path.txt").read_text("gbk")


@pytest.mark.parametrize("locale", [CHINESE_WINDOWS, {}], ids=["936", "437"])
def test_powershell_with_no_profile_keeps_text_and_paths(two, locale):
    two.run("setup", "--shell", "cmd")
    text = """
        cudaenv match "torch>=2.4&x" 2>&1 | Out-String | % { $_.Contains('torch>=2.4&x') }
        cudaenv exec 9.0 -- nvcc --exit 300; $LASTEXITCODE
        Test-Path -LiteralPath (cudaenv prefix 9.0)
        $root = (cudaenv prefix 9.0 --json | ConvertFrom-Json).path; $root
        (cudaenv local 9.0 2>&1 | Out-String).Contains('init powershell')
        cudaenv.exe init powershell | Out-String | Invoke-Expression
        (cudaenv prefix 9.0) -eq $root
    """
    root = two.run("prefix", "9.0").stdout.strip()
    assert two.powershell(text, env={**locale, "WINEPATH": None}) == ["True", "300", "True", root, "True", "True"]
    assert not list(two.work.glob("2.4*"))
    assert two.cmd("call cudaenv use 10.0", loads(100), env={"WINEPATH": None}).stdout == "10000\n"


def test_a_double_click_offers_setup_and_waits(two):
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    process = subprocess.Popen([need("wine"), win(two.program)], env=two.environment(), **streams)
    try:
        for question, answer in (b"[y/N]", b"y\r"), (b"Enter", b"\r"):
            shown = b""
            deadline = time.monotonic() + 60
            # Wine loses what is typed before it has taken the terminal over.
            while question not in shown or termios.tcgetattr(terminal)[3] & termios.ICANON:
                assert process.poll() is None and time.monotonic() < deadline, shown
                if select.select([keyboard], [], [], 0.1)[0]:
                    shown += os.read(keyboard, 4096)
            os.write(keyboard, answer)
        assert process.wait(timeout=60) == 0
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
    assert autorun(two) is not None


def test_no_help_has_a_path_that_cmd_cannot_read(windows):
    manual = windows.run("internal-manual", "commands").stdout.split("## Variables")[0]
    assert [line for line in manual.splitlines() if "~/" in line or "$(" in line] == []
