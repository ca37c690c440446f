"""The help, the reference, the man page and the completions keep in step with the commands."""
import re

import pytest

from support import terminal, toolkits
from support.machine import LOAD_HOOK, SOURCE, Machine, need, write


@pytest.fixture
def machine(tmp_path):
    """bash-completion finds no user's files in a home whose path holds a space."""
    return Machine(tmp_path)


def commands(machine):
    return re.findall(r"^  (\w+(?: \w+)?)  +\w", machine.run("--help", "--all").stdout, re.M)


def offers(machine, line):
    *earlier, current = line.split(" ")
    output = machine.run("internal-complete", "--", f"={current}", *earlier).stdout
    return [offer.split("\t")[0] for offer in output.splitlines()]


@pytest.mark.parametrize(
    "form, file", [("commands", "docs/commands.md"), ("codes", "docs/codes.md"), ("man", "docs/cudaenv.1")]
)
def test_the_reference_is_current(machine, form, file):
    written = machine.run("internal-manual", form).stdout
    assert (SOURCE / file).read_text() == written, f"run: cudaenv internal-manual {form} > {file}"


def test_the_man_page_renders_with_no_warning(machine):
    result = machine.spawn(need("man"), "--warnings", "-l", SOURCE / "docs/cudaenv.1")
    assert result.stderr == "" and all(f"cudaenv {name}" in result.stdout for name in commands(machine))


def test_every_command_has_an_example_and_completes_with_its_flags(machine):
    assert len(commands(machine)) > 25
    for name in commands(machine):
        text = machine.run(*name.split(), "--help").stdout
        assert re.search(f"^example: .*cudaenv {name}", text, re.M)
        assert name.split()[-1] in offers(machine, name[:-1])
        flags = re.findall(r"^  (--[\w-]+)", text, re.M)
        assert set(offers(machine, f"{name} -")) - {"--"} == {*flags, "--help"}


def test_the_manual_uses_only_commands_and_flags_that_exist_and_links_that_lead_somewhere(machine):
    usage = {name: machine.run(*name.split(), "--help").stdout for name in commands(machine)}
    for page in (SOURCE / "README.md", *SOURCE.glob("docs/*.md")):
        text = page.read_text()
        for line in re.findall(
            r"(?:^|`|\$ )cudaenv ([a-z][^`#|>\n]*)", "\n".join(re.findall(r"```.*?```|`.*?`", text, re.S)), re.M
        ):
            name = next((name for name in usage if f"{line} ".startswith(f"{name} ")), None)
            assert name or line.startswith("internal-"), (page.name, line)
            for flag in re.findall(r"--[\w-]+", line.split(" -- ")[0]):
                assert flag in usage[name], (page.name, line)
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = (page.parent / (target or page.name)).read_text()
            headings = [
                re.sub(r"[^\w -]", "", title).replace(" ", "-")
                for title in re.findall("^#+ (.*)", linked.lower(), re.M)
            ]
            assert not anchor or anchor in headings, (page.name, target, anchor)


def test_each_row_of_a_table_in_the_manual_has_all_its_cells():
    for page in (SOURCE / "README.md", *SOURCE.glob("docs/*.md")):
        for table in re.findall(r"(?:^\|.*\n)+", page.read_text(), re.M):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, (page.name, table)


@pytest.fixture
def registered(machine):
    toolkits.register(machine, "9.0.176", "10.0.130")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    write(machine.work / "downloaded.tgz")
    write(machine.work / "folder/file")


@pytest.mark.parametrize(
    "line, expected",
    [
        ("use ", ["9.0", "9.0.176", "10.0", "10.0.130", "latest", "system"]),
        ("use --cudnn 7.6.5 1", ["10.0", "10.0.130"]),
        ("use 10.0 --cudnn=", ["--cudnn=7.6.5", "--cudnn=none"]),
        ("cudnn remove ", ["7.6.5"]),
        ("cudnn remove 7.6.5 --cuda ", ["9.0", "10.0"]),
        ("exec --each 9.0,10.0.", ["9.0,10.0.130"]),
        ("exec 9.0 -- ", [":programs"]),
        ("nonsense ", []),
    ],
)
def test_the_offers_follow_what_is_registered_and_what_has_been_typed(machine, registered, line, expected):
    assert offers(machine, line) == expected


TABBED = {
    "gl": "global",
    "cudnn rem": "cudnn remove",
    "use --libr": "use --library-path",
    "use --library-path of": "use --library-path off",
    "use 10.0.": "use 10.0.130",
    "use 10.0 --cudnn=7": "use 10.0 --cudnn=7.6.5",
    "cudnn add down": "cudnn add downloaded.tgz",
    "add fol": "add folder",
    "exec -- printen": "exec -- printenv",
}
FROM_FILES = {
    "bash": "source /usr/share/bash-completion/bash_completion",
    "zsh": "fpath=(~/.local/share/zsh/site-functions $fpath); autoload -U compinit; compinit -u",
    "fish": "",
}


@pytest.mark.parametrize("source", ["installed files", "init"])
def test_the_tab_key_completes_in_a_real_terminal(machine, registered, shell, source):
    if source == "init":
        load = ("autoload -U compinit; compinit -u; " if shell == "zsh" else "") + LOAD_HOOK[shell]
    else:
        terminal.install_data_files(machine)
        load = FROM_FILES[shell]
    assert terminal.after_tab(machine, shell, load, TABBED) == list(TABBED.values())
