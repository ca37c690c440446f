"""What a manager costs a bash user: at start-up, at each prompt, and at each change of project."""
from pathlib import Path

import peers
from measuring import Timer, medians, report_ratio
from peers import Manager
from support import libraries, toolkits
from support.machine import LOAD_HOOK, Machine

PROMPT = 'for command in "${PROMPT_COMMAND[@]}"; do eval "$command"; done'


def in_bash(machine: Machine, before: str, work: str, runs: int, after: str) -> Timer:
    script = f"""{before}
        start=$EPOCHREALTIME
        for _ in {{1..{runs}}}; do {work}; done
        echo "$start $EPOCHREALTIME"
        {after}"""

    def timer() -> float:
        start, end = machine.script("bash", script, hook=False).stdout.split()
        return (float(end) - float(start)) / runs

    return timer


def timers(machine: Machine, manager: Manager, root: Path) -> dict[str, Timer]:
    inside = f"{manager.load}; {manager.enter}; {PROMPT}"
    # A manager that did not switch would look fast.
    switched = f'[[ $CUDA_HOME == "{root}" ]]'
    leave = f"{manager.leave}; {PROMPT}; [[ -z $CUDA_HOME ]] || exit 1"
    return {
        "prompt": in_bash(machine, inside, PROMPT, 50, switched),
        "switch": in_bash(machine, inside, f"{leave}; {manager.enter}; {PROMPT}", 15, switched),
        "load": in_bash(machine, "", f"({manager.load})", 30, ""),
    }


def measure(machine: Machine) -> None:
    (root,) = toolkits.register(machine, "10.0.130")
    project = machine.project("project", "10.0")
    managers = {
        "cudaenv": Manager(LOAD_HOOK["bash"]),
        "direnv": peers.direnv(machine, project, root),
        "mise": peers.mise(machine, project, root),
        "Environment Modules": peers.modules(machine, root),
    }
    of_each = {name: timers(machine, manager, root) for name, manager in managers.items()}
    for key, work, target in (
        ("prompt", "A bash prompt with nothing changed", 0.4),
        ("switch", "Out of a project and back, with both prompts", 0.2),
        ("load", '`eval "$(cudaenv init bash)"`', 1.3),
    ):
        # Environment Modules has no prompt hook.
        rivals = {name: each[key] for name, each in of_each.items() if key != "prompt" or "Modules" not in name}
        seconds = medians(rivals, rounds=7)
        ours = seconds.pop("cudaenv")
        for name, theirs in seconds.items():
            report_ratio(work, ours, name, theirs, target if name == "direnv" else None)

    toolkits.register(machine, "12.4.131")
    libraries.add_three(machine)
    view = Path(machine.json("prefix", cwd=machine.project("whole", libraries.PIN))["path"])
    whole = timers(machine, Manager(LOAD_HOOK["bash"], enter="cd whole"), view)["prompt"]
    seconds = medians({"ours": whole, "direnv": of_each["direnv"]["prompt"]}, rounds=7)
    report_ratio("A bash prompt with three libraries", seconds["ours"], "direnv, with none", seconds["direnv"], 0.4)
