"""The real tcsh."""
import pytest

from support import toolkits
from support.machine import LOAD_HOOK, need, snapshot, write


@pytest.fixture
def tcsh(machine):
    toolkits.register(machine, "10.0.130", "12.4.131")
    machine.project("old", "10.0")

    def run(text, *flags, hook=True, **options):
        lines = f"{LOAD_HOOK['tcsh']}\n{text}\n" if hook else text + "\n"
        return machine.spawn(need("tcsh"), *(flags or ["-f"]), write(machine.folder / "script.csh", lines), **options)

    return run


def test_the_hook_follows_the_folder_and_use_outranks_it(machine, tcsh):
    machine.run("global", "12.4")
    script = "cd old && $CUDA_HOME:q/bin/nvcc\ncd ..; nvcc\ncudaenv use 10.0; $CUDA_HOME:q/bin/nvcc\n"
    script += "cudaenv use --unset\nnvcc"
    assert tcsh(script).stdout.split() == ["10.0.130", "12.4.131"] * 2


def test_the_alias_keeps_statuses_pipes_and_arguments(machine, tcsh):
    script = """cudaenv use 9.0; echo $status
cudaenv list | grep -c CUDA
cudaenv current --short > /dev/null
echo CUDA out of memory | cudaenv explain | grep -c out-of-memory
cudaenv exec 10.0 -- printf '[%s]' 'a  b' '*'"""
    assert tcsh(script).stdout == "1\n2\n1\n[a  b][*]"


def test_a_users_own_hooks_go_on_also_when_it_is_loaded_twice(tcsh):
    script = f"alias cwdcmd 'echo \"in $cwd:t\"'\n{LOAD_HOOK['tcsh']}\n{LOAD_HOOK['tcsh']}\ncd old; nvcc"
    assert tcsh(script, hook=False).stdout == "in old\n10.0.130\n"


def test_paths_and_arguments_stay_text(machine, tcsh):
    root = toolkits.nvidia(machine.folder / "a!b  $x `y` '\"*\\", "11.8.89")
    machine.run("add", root)
    assert tcsh('eval "`cudaenv env 11.8 --shell tcsh`"\nprintenv CUDA_HOME', hook=False).stdout == f"{root}\n"
    assert tcsh("cudaenv use 11.8\nprintenv CUDA_HOME").stdout == f"{root}\n"
    assert "`echo 12.4`; *" in tcsh("cudaenv use '`echo 12.4`; *' || true").stderr


def test_a_line_break_in_a_variable_survives_a_switch(tcsh):
    script = "cudaenv use 12.4\ncudaenv use --unset\nprintenv CUDA_HOME"
    assert tcsh(script, env={"CUDA_HOME": "two\nlines"}).stdout == "two\nlines\n"


@pytest.mark.repetitive
def test_the_shell_prints_no_job_numbers(tcsh):
    assert tcsh("cd old\ncudaenv use 12.4\ncd ..\n" * 100).stdout == ""


def test_setup_serves_the_prompt_and_is_undone(machine, tcsh):
    write(machine.home / ".cshrc", "setenv MINE 1\n")
    before = snapshot(machine.home)
    machine.run("setup", "--shell", "tcsh")
    typed = "echo 12.4 > .cuda-version\necho got `nvcc` $MINE\nexit\n"
    assert "got 12.4.131 1" in machine.spawn(need("tcsh"), "-i", input=typed, env={"PATH": "/usr/bin"}).stdout
    machine.run("setup", "--undo")
    assert snapshot(machine.home)[".cshrc"] == before[".cshrc"] and not (machine.home / ".tcshrc").exists()


def test_the_start_up_file_works_after_the_program_has_gone(machine, tcsh):
    machine.run("setup", "--shell", "tcsh")
    start_up = machine.home / ".tcshrc"
    start_up.write_text(start_up.read_text().replace("if (-X cudaenv)", "if (0)"))
    assert tcsh("source ~/.tcshrc\ncd old; $CUDA_HOME:q/bin/nvcc", hook=False).stdout == "10.0.130\n"


def test_an_empty_argument_arrives(tcsh):
    script = "cudaenv exec 10.0 -- printf '[%s]' --devices '' --out '$x' '`y`' '\"' '~' '{a,b}' ''"
    assert tcsh(script).stdout == '[--devices][][--out][$x][`y`]["][~][{a,b}][]'
