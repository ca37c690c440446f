"""Types into an interactive shell on a pseudo-terminal."""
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


def after_tab(machine, shell, start_up, beginnings):
    """What each `cudaenv BEGINNING` has become after the tab key."""
    write(machine.home / START_UP_FILE[shell], f"{start_up}\n{RECORD_ON_CTRL_T[shell]}\n")
    # Or fish would start to make completions from all man pages.
    (machine.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    lines = write(machine.home / "lines")
    ours, theirs = pty.openpty()
    options = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "cwd": machine.work}
    process = subprocess.Popen(
        [need("setsid"), "--ctty", need(shell), "-i"], env=machine.environment({"TERM": "xterm"}), **options
    )
    screen = b""

    def wait_until(done):
        nonlocal screen
        for _ in range(3000):
            if done():
                return
            if select.select([ours], [], [], 0.02)[0]:
                screen += os.read(ours, 65536)
        raise TimeoutError(screen.decode(errors="replace"))

    try:
        # Each of these shells asks for bracketed paste when it is ready for keys.
        wait_until(lambda: b"\x1b[?2004h" in screen)
        for count, beginning in enumerate(beginnings, 1):
            os.write(ours, f"cudaenv {beginning}\t\x14".encode())
            wait_until(lambda: lines.read_text().count("\n") == count)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    return [line.removeprefix("cudaenv ").rstrip(" /") for line in lines.read_text().splitlines()]
