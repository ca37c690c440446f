"""The user's environment in the registry, which every program started from the desktop gets."""
import pytest

from support.wine import win

USER = r"HKCU\Environment"
STATE = r"HKCU\Software\cudaenv"
HASH_OF_OURS = "271iyo2j7unq4"
MACHINE = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"


@pytest.fixture(autouse=True)
def own_registry(windows):
    """Puts the shared registry back afterwards."""
    for number, key in enumerate((USER, MACHINE)):
        windows.spawn("reg", "export", key, f"saved{number}.reg")
    windows.spawn(
        "reg", "add", USER, "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", r"%SystemDrive%\mine;" + "x" * 1500, "/f"
    )
    windows.spawn("reg", "add", USER, "/v", "CUDA_HOME", "/d", "theirs", "/f")
    yield
    for key in (USER, MACHINE, STATE):
        windows.spawn("reg", "delete", key, "/f", status=None)
    for number in (0, 1):
        windows.spawn("reg", "import", f"saved{number}.reg")


def exported(windows):
    windows.spawn("reg", "export", USER, "now.reg", "/y")
    return sorted((windows.work / "now.reg").read_text("utf-16").replace("\\\n  ", "").splitlines())


def test_a_new_program_gets_the_global_choice_and_undo_restores_every_value_and_type(windows, either_view):
    [root] = windows.register("9.0.176")
    windows.register_cudnn("7.0.5", "9.0")
    before = exported(windows)
    windows.run("setup", "--shell", "cmd")
    windows.run("global", "9.0")
    tool = root / "bin/nvcc.exe"
    assert windows.spawn(tool, "--load", "cudnn64_7.dll").stdout.strip() == "7"
    path = windows.spawn(tool, "--get", "PATH", env={"WINEPATH": None}).stdout.strip().split(";")
    assert path[-4:-1] == [win(windows.store / "shims"), win(windows.program.parent), r"C:\mine"]
    windows.run("setup", "--undo")
    assert exported(windows) == before


def test_unsetting_or_removing_the_global_choice_takes_it_off_the_desktop(windows):
    windows.register("9.0.176")
    before = exported(windows)
    for take_back in (["global", "--unset"], ["remove", "9.0"]):
        windows.run("global", "9.0")
        assert exported(windows) != before
        windows.run(*take_back)
        assert exported(windows) == before


def test_another_selection_takes_the_desktops_entries_away(windows):
    nine, ten = windows.register("9.0.176", "10.0.130")
    windows.run("global", "9.0")
    assert windows.run("exec", "10.0", "--", "nvcc", "--load", "cudart64_90.dll").stdout.strip() == "error 126"
    assert windows.run("exec", "system", "--", ten / "bin/nvcc.exe", "--get", "CUDA_HOME").stdout.strip() == "theirs"


def test_a_machine_wide_entry_that_still_wins_is_named(windows):
    nine, ten = windows.register("9.0.176", "10.0.130")
    assert "machine's PATH" not in windows.run("global", "9.0").stderr
    windows.spawn("reg", "add", MACHINE, "/v", "PATH", "/d", win(ten / "bin") + r";C:\windows\system32", "/f")
    assert f"nvcc.exe still comes from {win(ten / 'bin')}" in windows.run("global", "9.0").stderr
    assert windows.run("exec", "--", "nvcc").stdout.strip() == "9.0.176"


def test_include_and_lib_are_never_written_and_the_first_releases_are_taken_out(windows):
    windows.register("9.0.176")
    windows.register_cudnn("7.0.5", "9.0")
    windows.spawn("reg", "add", USER, "/v", "LIB", "/d", "theirs", "/f")
    windows.run("global", "9.0")
    clean = exported(windows)
    assert [line for line in clean if line.startswith(('"INCLUDE"', '"LIB"'))] == ['"LIB"="theirs"']

    # As the first release left them, with its receipt. The third field of the state is that receipt, escaped.
    windows.spawn("reg", "add", USER, "/v", "INCLUDE", "/d", "ours", "/f")
    windows.spawn("reg", "add", USER, "/v", "LIB", "/d", "ours;theirs", "/f")
    receipt = f"prefix,INCLUDE,,{HASH_OF_OURS},0,#prefix,LIB,set,{HASH_OF_OURS},0,#"
    state = windows.spawn("reg", "query", STATE, "/v", "Desktop").stdout.split()[-1]
    state = state.replace(",#", receipt.replace(",", "~2c").replace("#", "~23") + ",#", 1)
    windows.spawn("reg", "add", STATE, "/v", "Desktop", "/d", state, "/f")
    windows.run("repair")
    assert exported(windows) == clean
