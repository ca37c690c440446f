"""The quick start in Chinese keeps in step with the program, also when nobody who changes it reads Chinese."""
import re

from support.machine import SOURCE

GUIDE = (SOURCE / "README.zh-CN.md").read_text("utf-8")
CODE = "\n".join(re.findall(r"```.*?```|`.*?`", GUIDE, re.S))


def test_its_commands_and_flags_exist(machine):
    names = re.findall(r"^  (\w+(?: \w+)?)  +\w", machine.run("--help", "--all").stdout, re.M)
    lines = re.findall(r"\bcudaenv(?:\.exe)? +([^`#|>\n]+)", CODE)
    assert lines
    for line in lines:
        name = next((name for name in names if f"{line} ".startswith(f"{name} ")), None)
        assert name, line
        flags = re.findall(r"^  (--[\w-]+)", machine.run(*name.split(), "--help").stdout, re.M)
        assert set(re.findall(r"--[\w-]+", line.split(" -- ")[0])) <= set(flags), line


def test_its_variables_exist(machine):
    reference = machine.run("internal-manual", "commands").stdout
    used = set(re.findall(r"CUDAENV_\w+", CODE))
    assert used and used <= set(re.findall(r"CUDAENV_\w+", reference))


def test_the_readme_links_to_it_and_its_own_links_lead_somewhere():
    assert "](README.zh-CN.md)" in (SOURCE / "README.md").read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", GUIDE):
        headings = re.findall("^#+ (.*)", (SOURCE / target).read_text("utf-8").lower(), re.M)
        assert not anchor or anchor in [title.replace(" ", "-") for title in headings], (target, anchor)
