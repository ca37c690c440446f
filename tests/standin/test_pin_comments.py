"""A command that rewrites a pin keeps what the user wrote beside the settings."""
import pytest

from support import toolkits
from support.machine import write

PIN = "# ours\n11.8  # for torch\n\n# the cluster\narch=8.0\t# A100\nlibrary-path=off ＃ 不要改\n"


@pytest.mark.parametrize(
    "words, expected",
    [
        (["--arch", "8.6"], PIN.replace("8.0", "8.6")),
        (["--arch", "none"], PIN.replace("arch=8.0\t", "")),
        (["12.4", "--arch", "8.0"], PIN.replace("11.8", "12.4")),
        (["12.9", "--force"], PIN.replace("11.8", "12.9")),
    ],
)
def test_comments_stay_with_their_lines(machine, words, expected):
    toolkits.register(machine, "11.8.89", "12.4.131")
    pin = write(machine.work / ".cuda-version", PIN)
    machine.run("local", *words)
    assert pin.read_text() == expected


def test_a_new_setting_follows_the_others(machine):
    toolkits.register(machine, "12.4.131")
    pin = write(machine.work / ".cuda-version", "12.4 # why\n# the end\n")
    machine.run("local", "--arch", "8.6")
    assert pin.read_text() == "12.4 # why\narch=8.6\n# the end\n"
