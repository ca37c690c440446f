"""The quick start at the top of the Windows zip keeps in step with the program."""
import re

from support import toolkits
from support.machine import SOURCE, write

TEXT = (SOURCE / "packaging/quick-start.txt").read_text("ascii")
USAGE_ERROR = 2


def test_it_is_short_and_fits_a_small_window():
    assert len(TEXT.split()) < 200 and max(map(len, TEXT.splitlines())) <= 80


def test_each_of_its_commands_is_understood_as_it_is_typed(machine):
    commands = re.findall(r"^ +(cudaenv(?: \S+)+)", TEXT, re.M)
    assert {"cudaenv sync", "cudaenv setup --undo"} <= set(commands)
    toolkits.register(machine, "12.4.131")
    write(machine.work / ".cuda-version", "12.4")
    statuses = {line: machine.script("bash", line, status=None).returncode for line in [*commands, "cudaenv absent"]}
    assert [line for line, status in statuses.items() if status == USAGE_ERROR] == ["cudaenv absent"]
