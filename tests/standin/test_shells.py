"""The hook, in each real shell."""
import pytest

from support import toolkits
from support.machine import LOAD_HOOK, WITHOUT_START_UP_FILES, need, write

SHOW = 'env | grep -E "^(PATH|LD_|CUD)" | sort'


@pytest.fixture(autouse=True)
def projects(machine):
    toolkits.register(machine, "9.0.176", "10.0.130")
    machine.project("nine", "9.0")
    machine.project("ten", "10.0")
    machine.project("unmet", "11.8")


def typed(machine, shell, *lines):
    """What an interactive shell prints for these lines, each followed by a prompt."""
    text = "\n".join([*lines, "exit 0", ""])
    return machine.spawn(need(shell), *WITHOUT_START_UP_FILES[shell], "-i", input=text).stdout


def test_use_switches_this_shell_until_it_is_unset(machine, shell):
    result = machine.script(shell, "cudaenv use 9.0; nvcc; cd ten; nvcc; cudaenv use --unset; nvcc")
    assert result.stdout == "9.0.176\n9.0.176\n10.0.130\n"


def test_a_change_of_folder_acts_at_once_in_a_script(machine, shell):
    result = machine.script(shell, "cd nine && nvcc && pushd ../ten >/dev/null && nvcc && popd >/dev/null && nvcc")
    assert result.stdout == "9.0.176\n10.0.130\n9.0.176\n"


def test_leaving_undoes_exactly_what_entering_did(machine, shell):
    visits = "cd nine; cd ../ten; cudaenv use 9.0; cudaenv use --unset; cd ../unmet; cd ..; " * 5
    result = machine.script(shell, f"{SHOW}; echo ---; {visits} {SHOW}", env={"CUDA_HOME": "/theirs"})
    before, after = result.stdout.split("---\n")
    assert "CUDA_HOME=/theirs" in before and after == before


@pytest.mark.repetitive
def test_a_thousand_switches_leave_path_no_longer(machine):
    result = machine.script(
        "bash", 'cd ten; echo "$PATH"; for _ in {1..500}; do cd ../nine; cd ../ten; done; echo "$PATH"'
    )
    first, last = result.stdout.splitlines()
    assert first == last


def test_an_unmet_pin_warns_once_and_leaves_the_shims_in_front(machine, shell):
    toolkits.nvcc(machine.bin / "nvcc", "13.0.88")
    (machine.work / "unmet/sub").mkdir()
    result = machine.script(shell, 'cd ten; cd ../unmet; cd sub; echo "$CUDA_HOME"; nvcc 2>/dev/null', status=1)
    assert result.stdout == f"{machine.store}/shims/missing-cuda\n"
    assert result.stderr.count("CUDA 11.8 is not registered") == 1


def test_a_child_shell_follows_its_own_folder(machine, shell):
    child = write(machine.work / "child", f"{LOAD_HOOK['bash']}\ncd ../nine && nvcc\n")
    assert machine.script(shell, f'cd ten; bash "{child}"; nvcc').stdout == "9.0.176\n10.0.130\n"


def test_a_failed_use_changes_nothing_and_fails(machine, shell):
    result = machine.script(shell, "cudaenv use 9.0; cudaenv use 11 || echo failed; cudaenv use --help; nvcc")
    assert result.stdout == "failed\n9.0.176\n"


def test_use_without_the_hook_fails_and_says_how_to_get_it(machine, shell):
    assert LOAD_HOOK[shell] in machine.script(shell, "cudaenv use 9.0 || exit 9", hook=False, status=9).stderr


def test_env_prints_what_the_shell_can_evaluate(machine, shell):
    line = "cudaenv env 9.0 | source" if shell == "fish" else f'eval "$(cudaenv env 9.0 --shell {shell})"'
    assert machine.script(shell, f"{line}; nvcc", hook=False, env={"SHELL": shell}).stdout == "9.0.176\n"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_it_loads_twice_under_set_eu_and_keeps_an_earlier_cd(machine, shell):
    load = LOAD_HOOK[shell]
    text = (
        f'set -eu\ncd() {{ builtin cd "$@" && echo moved; }}\n{load}\n{load}\ncd ten\nnvcc\ncd absent || echo refused'
    )
    assert machine.script(shell, text, hook=False).stdout == "moved\n10.0.130\nrefused\n"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_prompt_sees_an_edited_pin_and_keeps_the_status(machine, shell):
    output = typed(machine, shell, LOAD_HOOK[shell], "echo 9.0 > .cuda-version; (exit 42)", "echo $?; nvcc")
    assert output == "42\n9.0.176\n"


def test_the_fish_prompt_sees_an_edited_pin(machine):
    assert machine.script("fish", "echo 9.0 > .cuda-version; emit fish_prompt; nvcc").stdout == "9.0.176\n"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("direnv_first", [True, False])
def test_direnv_does_not_bring_back_a_selection_that_was_left(machine, shell, direnv_first):
    write(machine.work / "ten/.envrc", "PATH_add tools\nexport CUDA_ROOT=/direnvs\n")
    machine.spawn(need("direnv"), "allow", "ten")
    hooks = [f'eval "$(direnv hook {shell})"', LOAD_HOOK[shell]][:: 1 if direnv_first else -1]
    output = typed(
        machine, shell, *hooks, SHOW, "cd ten", "echo ---; nvcc", "cd ../nine", "nvcc; echo ---", "cd ..", SHOW
    )
    before, inside, after = output.split("---\n")
    assert inside == "10.0.130\n9.0.176\n"
    assert after == before


def test_deactivate_does_not_bring_back_a_selection_that_was_left(machine):
    machine.spawn("/usr/bin/python3", "-m", "venv", "--without-pip", machine.work / "venv")
    activate = write(
        machine.work / "venv/bin/activate",
        (machine.work / "venv/bin/activate").read_text().replace("VIRTUAL_ENV=", "VIRTUAL_ENV=/venv #", 1),
    )
    output = typed(
        machine, "bash", LOAD_HOOK["bash"], SHOW, "cd ten", f'. "{activate}"', "cd ..", "deactivate", "echo ---", SHOW
    )
    before, after = output.split("---\n")
    assert after == before


def test_what_conda_activate_adds_stays_when_the_project_is_left(machine):
    result = machine.script("bash", 'cd ten; export PATH=/conda/bin:$PATH CONDA_PREFIX=/conda; cd ..; echo "$PATH"')
    assert result.stdout == f"/conda/bin:{machine.env['PATH']}\n"


@pytest.mark.parametrize("shell, file", [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")])
def test_setup_makes_new_shells_switch_and_undo_restores_the_file(machine, shell, file):
    start_up = write(machine.home / file, "# mine, with no final newline")
    machine.run("setup", env={"SHELL": f"/bin/{shell}"})
    once = start_up.read_text()
    machine.run("setup", "--shell", shell)
    assert start_up.read_text() == once
    without_cudaenv = {"PATH": machine.env["PATH"].split(":")[-1]}
    result = machine.spawn(need(shell), "-i", "-c", "cd ten; nvcc; cudaenv use 9.0; nvcc", env=without_cudaenv)
    assert result.stdout.endswith("10.0.130\n9.0.176\n")
    machine.run("setup", "--undo")
    assert start_up.read_text() == "# mine, with no final newline"
