"""What the manual lists."""
import re

from support.machine import SOURCE


def codes_in_manual(command):
    sections = (SOURCE / "docs/codes.md").read_text("utf-8").split("\n## ")[1:]
    own = "".join(section for section in sections if f"`{command}`" in section.splitlines()[0])
    return set(re.findall(r"^- `(.*?)`", own, re.M))
