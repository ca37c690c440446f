"""The integration in PowerShell 7 for Linux. It lies here since it needs the parts fetched for Windows."""
import codecs

import pytest

from support import toolkits
from support.machine import SOURCE, unavailable, write
from support.wine import PARTS

LOAD = "cudaenv init powershell | Out-String | Invoke-Expression"
# A stand-in for 5.1: the same script, told that the event which 5.1 lacks is missing.
LOAD_AS_5 = "(cudaenv init powershell | Out-String).Replace(\"['LocationChangedAction']\", \"['No']\") | iex"
STRICT = "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'"
SHOW = "env | grep -E '^(PATH|LD_|CUD)' | sort"
either_load = pytest.mark.parametrize("load", [LOAD, LOAD_AS_5], ids=["event", "wrapped commands"])


@pytest.fixture
def pwsh(machine):
    program = PARTS / "pwsh/bin/pwsh"
    if not program.exists():
        unavailable("PowerShell has not been fetched; run scripts/test --all")
    toolkits.register(machine, "9.0.176", "10.0.130")
    machine.project("nine", "9.0")
    machine.project("ten [1]", "10.0")
    machine.project("unmet", "11.8")

    def run(text, load=LOAD, profile=False, env=None):
        script = write(machine.folder / "test.ps1", f"{STRICT}\n{load}\n{text}")
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off", **(env or {})}
        return machine.spawn(program, *([] if profile else ["-NoProfile"]), "-File", script, env=quiet)

    return run


def profile_of(machine):
    return machine.home / ".config/powershell/Microsoft.PowerShell_profile.ps1"


def test_use_switches_this_shell_until_it_is_unset(pwsh):
    result = pwsh("cudaenv use 10.0; nvcc; cd nine; nvcc; cudaenv use --unset; nvcc")
    assert result.stdout.split() == ["10.0.130", "10.0.130", "9.0.176"]


def test_a_version_is_not_read_as_a_number(pwsh):
    assert "CUDA 10.10 is not registered" in pwsh("cudaenv use 10.10").stderr


@either_load
def test_a_change_of_folder_acts_at_once_in_a_script(pwsh, load):
    show = "; nvcc; $env:CUDA_HOME -match '9.0'; "
    result = pwsh(f"cd nine{show}pushd -LiteralPath '../ten [1]'{show}popd{show}cd Env:{show}", load)
    assert result.stdout.split() == ["9.0.176", "True", "10.0.130", "False", "9.0.176", "True", "9.0.176", "True"]


@either_load
def test_leaving_undoes_exactly_what_entering_did(pwsh, load):
    visits = "cd nine; cudaenv use 10.0; cudaenv use --unset; cd ../unmet; cd ..; " * 3
    before, after = pwsh(f"{SHOW}; '---'; {visits} {SHOW}", load, env={"CUDA_HOME": "/theirs"}).stdout.split("---\n")
    assert "CUDA_HOME=/theirs" in before and after == before


@either_load
def test_the_last_exit_code_survives_a_change_of_folder_and_a_prompt(pwsh, load):
    text = "sh -c 'exit 7'; cd nine; $?; $LASTEXITCODE; $null = prompt; $LASTEXITCODE; cd nowhere -EA Ignore; $?"
    assert pwsh(text, load).stdout.split() == ["True", "7", "7", "False"]


def test_the_earlier_prompt_sees_a_failure_and_runs_once_however_often_the_hook_is_loaded(pwsh):
    load = f'function global:prompt {{ "mine:$?" }}\n{LOAD}\n{LOAD}'
    text = "'9.0' > .cuda-version; sh -c 'exit 7'; prompt; prompt; nvcc"
    assert pwsh(text, load).stdout.split() == ["mine:False", "mine:True", "9.0.176"]


def test_a_failed_command_is_seen_as_failed(pwsh):
    text = (
        "cudaenv use 11.8; $?; $LASTEXITCODE; cudaenv exec 9.0 -- sh -c 'exit 9' || $LASTEXITCODE; cudaenv use 9.0; $?"
    )
    assert pwsh(text).stdout.split() == ["False", "1", "9", "True"]


@pytest.mark.parametrize(
    "call",
    [
        "cudaenv exec 9.0 --",
        "cudaenv exec --",
        "$x = 1; cudaenv exec `\n  9.0 --cudnn none --",
        "$o = '9.0', '--cudnn', 'none'; & cudaenv exec @o --",
    ],
)
def test_exec_gets_its_command_as_typed(pwsh, call):
    words = ["-V", "--", "-o", "10.10", "arch=compute_60,code=sm_60", "-Verbose"]
    result = pwsh(f"$files = 'a b', 'c'; {call} printf '%s\\n' {' '.join(words)} $files")
    assert result.stdout.splitlines() == [*words, "a b", "c"]


def test_a_flag_that_powershell_takes_for_its_own_is_not_dropped_silently(pwsh):
    result = pwsh("cudaenv exec 9.0 '--' nvcc; try { cudaenv exec 9.0 '--' nvcc -V } catch { \"$_\" }")
    assert result.stdout.startswith("9.0.176\ncudaenv: PowerShell took a flag")


def test_input_and_short_flags_reach_the_program(pwsh):
    lines = pwsh("'a', 'b' | cudaenv exec -- cat; cudaenv -V; cudaenv -h").stdout.splitlines()
    assert lines[:2] == ["a", "b"] and lines[2].startswith("cudaenv 0.") and len(lines) > 10


def test_any_path_survives_and_the_code_is_ascii(pwsh, machine):
    root = toolkits.nvidia(machine.folder / '‘a’ “b” $c `d "e" 😀 é', "11.2.152")
    machine.run("add", root)
    printed = machine.run("env", "11.2", "--shell", "powershell").stdout
    assert printed.isascii() and machine.run("init", "powershell").stdout.isascii()
    home = machine.selected("11.2")["CUDA_HOME"]
    assert str(root) == home
    assert pwsh("printenv CUDA_HOME", load=printed).stdout == f"{home}\n"
    assert pwsh("cudaenv use 11.2; printenv CUDA_HOME").stdout == f"{home}\n"


@pytest.mark.parametrize(
    "bom, encoding",
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_setup_keeps_a_profiles_encoding_and_undo_restores_every_byte(pwsh, machine, bom, encoding):
    content = bom + "# \x80 \u0a0a é\r\n$mine = '中文😀'".encode(encoding)
    profile = write(profile_of(machine), content)
    machine.run("setup", "--shell", "powershell")
    assert "already loads" in machine.run("setup", "--shell", "powershell").stderr
    result = pwsh("$mine; cudaenv use 9.0; nvcc", load="", profile=True, env={"PATH": machine.system_programs()})
    assert result.stdout.split() == ["中文😀", "9.0.176"]
    machine.run("setup", "--undo")
    assert profile.read_bytes() == content


def test_setup_tells_that_it_runs_in_powershell(pwsh, machine):
    pwsh("cudaenv setup", load="")
    assert profile_of(machine).exists()
    machine.run("setup", "--undo")
    assert not profile_of(machine).exists()


@pytest.mark.parametrize(
    "content, cause", [(b"\xff\xfea\0b", "middle of a character"), (b"1\n# SIG # Begin signature block\n", "signed")]
)
def test_setup_leaves_a_profile_that_it_would_break(machine, content, cause):
    profile = write(profile_of(machine), content)
    assert cause in machine.run("setup", "--shell", "powershell", status=1).stderr
    assert profile.read_bytes() == content


@pytest.mark.parametrize("load", [LOAD, f". '{SOURCE}/completions/cudaenv.ps1'"], ids=["init", "file"])
def test_tab_completes_commands_flags_and_versions(pwsh, load):
    lines = ("cudnn rem", "use --libr", "use 10.0 --library-path ", "use 9", "exec --each 10.0.")
    ask = "(TabExpansion2 'cudaenv {0}' {1}).CompletionMatches.CompletionText -join ' '\n"
    output = pwsh("".join(ask.format(line, len(f"cudaenv {line}")) for line in lines), load=load).stdout
    assert output == "remove\n--library-path\nauto on off\n9.0 9.0.176\n10.0.130\n"
