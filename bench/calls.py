"""A shim call, beside the least that any shim must do."""
import shutil
from pathlib import Path

import peers
from measuring import medians, peak_megabytes, quick_program, report_figure, report_ratio, system_calls
from support import libraries, toolkits
from support.machine import Machine, need, write


def static_program(machine: Machine, output: Path, source: str) -> Path:
    machine.spawn(need("cc"), "-O2", "-static", "-xc", "-", "-o", output, input=source)
    return output


def crowded_store(machine: Machine) -> Path:
    """A copy of the store, with 200 toolkits."""
    store: Path = shutil.copytree(machine.store, machine.folder / "crowded", symlinks=True)
    for number in range(198):
        root = toolkits.nvidia(machine.folder / f"toolkits/{number}", f"{11 + number // 100}.{number % 100}.1")
        machine.run("add", root, env={"CUDAENV_ROOT": store})
    return store


def measure(machine: Machine) -> None:
    (root,) = toolkits.register(machine, "10.0.130")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    idle = static_program(machine, root / "bin/ptxas", "int main(void) { return 0; }")
    only_execs = f'#include <unistd.h>\nint main(int count, char** words) {{ return execv("{idle}", words); }}'
    floor = static_program(machine, machine.folder / "floor", only_execs)
    project = machine.project("project", "10.0\ncudnn=7.6\n")
    (newer,) = toolkits.register(machine, "12.4.131")
    shutil.copy(idle, newer / "bin/ptxas")
    libraries.add_three(machine)
    whole = machine.project("whole", libraries.PIN)
    deep = write(project / "/".join(f"folder{number}" for number in range(50)) / "file").parent
    long_path = ":".join([machine.env["PATH"], *(f"/opt/software/package-{number}/bin" for number in range(497))])
    shim = machine.store / "shims/ptxas"
    seconds = medians(
        {
            "ours": quick_program(machine, shim, project),
            "whole": quick_program(machine, shim, whole),
            "floor": quick_program(machine, floor, project),
            "crowded": quick_program(machine, crowded_store(machine) / "shims/ptxas", deep, PATH=long_path),
            "mise": quick_program(machine, peers.mise_shim(machine, project, idle), project, runs=20),
        },
        rounds=9,
    )
    work = "A shim call from a pinned project"
    report_ratio(work, seconds["ours"], "a static program that only execs", seconds["floor"], 1.4)
    report_ratio(work, seconds["ours"], "mise's shim", seconds["mise"])
    report_ratio("The same with three libraries", seconds["whole"], "the same static program", seconds["floor"], 1.5)
    crowded = "The same with 200 toolkits, 500 entries on `PATH`, 50 folders deep"
    report_ratio(crowded, seconds["crowded"], "the plain call", seconds["ours"], 2)
    report_figure("Peak memory of the shim", peak_megabytes(machine, shim, cwd=project), " MB", 5)

    hook = (machine.program.with_name("cudaenv-shim"), "hook", "bash")
    for name, command in (("a shim call", (shim,)), ("the hook", hook)):
        calls = system_calls(machine, *command, cwd=project)
        report_figure(f"System calls of {name}", len(calls), "")
        report_figure(
            "... that name a file in the home or a toolkit", sum(str(machine.folder) in call for call in calls), ""
        )
