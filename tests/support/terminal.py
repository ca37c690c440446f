"""Types into an interactive shell on a pseudo-terminal."""
import functools
import os
import pty
import select
import subprocess

from support.machine import BUILD, need, write

# Ctrl-T appends the line that is being edited to a file, and clears it.
RECORD_ON_CTRL_T = {
    "bash": """bind -x '"\\C-t": echo "$READLINE_LINE" >> ~/lines; READLINE_LINE='""",
    "zsh": "record() { print -r -- $BUFFER >> ~/lines; BUFFER= }; zle -N record; bindkey -e '^T' record",
    "fish": "bind \\ct 'commandline >> ~/lines; commandline \"\"'",
}
START_UP_FILE = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


def install_data_files(machine):
    machine.spawn(need("cmake"), "--install", BUILD, "--prefix", machine.home / ".local")


class Terminal:
    """An interactive shell that has read its start-up file."""

    def __init__(self, machine, shell):
        # Or fish would start to make completions from all man pages.
        (machine.home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
        self.answer = machine.home / "answer"
        self.screen = b""
        self.ours, self.theirs = pty.openpty()
        options = {"stdin": self.theirs, "stdout": self.theirs, "stderr": self.theirs, "cwd": machine.work}
        self.process = subprocess.Popen(
            [need("setsid"), "--ctty", need(shell), "-i"], env=machine.environment({"TERM": "xterm"}), **options
        )

    def __enter__(self):
        self.wait_for_prompt()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)
        os.close(self.theirs)

    def wait_until(self, done):
        for _ in range(12000):
            if done():
                return
            if select.select([self.ours], [], [], 0.005)[0]:
                self.screen += os.read(self.ours, 65536)
        raise TimeoutError(self.screen.decode(errors="replace"))

    def wait_for_prompt(self):
        # Each of these shells asks for bracketed paste when it is ready for keys.
        self.wait_until(lambda: b"\x1b[?2004h" in self.screen)

    def type(self, line):
        self.screen = b""
        os.write(self.ours, f"{line}\n".encode())
        self.wait_for_prompt()

    def ask(self, commands):
        """What these commands, with `;` between them, print at the next prompt."""
        self.answer.unlink(missing_ok=True)
        self.type("".join(f"{one} >> ~/partial; " for one in commands.split(";")) + "mv ~/partial ~/answer")
        self.wait_until(self.answer.exists)
        return self.answer.read_text().strip()


def after_tab(machine, shell, start_up, beginnings):
    """What each `cudaenv BEGINNING` has become after the tab key."""
    write(machine.home / START_UP_FILE[shell], f"{start_up}\n{RECORD_ON_CTRL_T[shell]}\n")
    lines = write(machine.home / "lines")
    with Terminal(machine, shell) as terminal:
        for count, beginning in enumerate(beginnings, 1):
            os.write(terminal.ours, f"cudaenv {beginning}\t\x14".encode())
            terminal.wait_until(lambda: lines.read_text().count("\n") == count)
    return [line.removeprefix("cudaenv ").rstrip(" /") for line in lines.read_text().splitlines()]


def on_terminal(machine, *arguments, answer="y", status=0):
    """Runs cudaenv with `answer` typed ahead. Returns all that it wrote, and the lines that are left on the screen."""
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen([machine.program, *arguments], env=machine.environment(), cwd=machine.work, **streams)
    written = b""
    while process.poll() is None or select.select([ours], [], [], 0)[0]:
        if select.select([ours], [], [], 0.01)[0]:
            written += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    # The terminal has echoed the answer before the question.
    text = written.decode().removeprefix(f"{answer}\r\n").replace("[y/N] ", "[y/N]\n")
    assert process.returncode == status, text
    lines = [functools.reduce(lambda old, new: new + old[len(new) :], line.split("\r")) for line in text.split("\n")]
    return text, [line.rstrip() for line in lines if line.strip()]
