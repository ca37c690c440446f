"""What the user writes inside cudaenv's block in a start-up file is theirs."""
import pytest

from support.machine import write

FILES = {
    "bash": ".bashrc",
    "zsh": ".zshrc",
    "fish": ".config/fish/config.fish",
    "tcsh": ".tcshrc",
    "powershell": ".config/powershell/Microsoft.PowerShell_profile.ps1",
}


def set_up(machine, shell="bash"):
    machine.run("setup", "--shell", shell)
    return machine.home / FILES[shell]


def insert(file, at, text):
    lines = file.read_text().splitlines(keepends=True)
    lines.insert(at, text)
    return write(file, "".join(lines)).read_text()


@pytest.mark.parametrize("shell", FILES)
@pytest.mark.parametrize("at", [1, 2, -1])
def test_a_line_inside_the_block_outlives_a_move_and_undo(machine, shell, at):
    file = set_up(machine, shell)
    edited = insert(file, at, "echo 我的\n")
    machine.env["CUDAENV_ROOT"] = machine.store.with_name("moved!")
    set_up(machine, shell)
    assert "moved" in file.read_text() and "echo 我的\n" in file.read_text()
    del machine.env["CUDAENV_ROOT"]
    assert set_up(machine, shell).read_text() == edited
    machine.run("setup", "--undo")
    assert file.read_text() == "echo 我的\n"


def test_the_users_lines_still_run(machine):
    write(machine.home / ".bashrc", "echo above")
    file = set_up(machine)
    insert(file, -1, "if true; then\necho last\nfi\n")
    insert(file, 5, "    echo inside\n")
    for command in (["--shell", "bash"], ["--undo"]):
        machine.run("setup", *command)
        assert machine.spawn("bash", "-e", file).stdout == "above\ninside\nlast\n"


def test_a_profile_in_utf_16_keeps_the_users_characters(machine):
    file = set_up(machine, "powershell")
    write(file, insert(file, -1, "echo 我的\n").replace("\n", "\r\n").encode("utf-16"))
    set_up(machine, "powershell")
    machine.run("setup", "--undo")
    assert file.read_bytes() == "echo 我的\r\n".encode("utf-16")


def test_a_comment_after_a_marker_stays(machine):
    file = set_up(machine)
    write(file, file.read_text().replace("<<<\n", "<<< ask Ann first\n"))
    set_up(machine)
    machine.run("setup", "--undo")
    assert file.read_text() == "# ask Ann first\n"


@pytest.mark.parametrize(
    "old, new",
    [("2>&1; then", '2>&1 && [ -z "$SLURM_JOB_ID" ]; then'), ("/bin'\n", "/bin':'/mine'\n"), ("\nfi", "\nfi # mine")],
)
def test_a_block_in_which_our_line_was_changed_is_left_for_the_user(machine, old, new):
    file = set_up(machine)
    edited = write(file, file.read_text().replace(old, new)).read_text()
    for command in (["--shell", "bash"], ["--undo"]):
        result = machine.run("setup", *command, status=None)
        assert file.read_text() == edited and result.returncode == 1 and "changed at line" in result.stderr


def test_undo_leaves_no_half_of_an_if(machine):
    file = set_up(machine)
    edited = insert(file, -2, "else\n    echo no cudaenv\n")
    assert set_up(machine).read_text() == edited
    machine.run("setup", "--undo", status=1)
    assert file.read_text() == edited


def test_a_block_that_has_lost_lines_is_made_whole(machine):
    file = set_up(machine)
    whole = file.read_text()
    write(file, whole.replace("\nfi\n", "\n"))
    assert set_up(machine).read_text() == whole
