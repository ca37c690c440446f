"""Python environments: `inspect` beside cuobjdump, and what `link` adds to a start."""
from measuring import PARTS, medians, peak_megabytes, report_figure, report_ratio, slow_work
from support.machine import Machine, write


def measure_inspecting(machine: Machine) -> None:
    del machine.env["CUDAENV_SYSROOT"]  # PyTorch links the system's libstdc++
    inspect = (machine.program, "inspect", PARTS / "torch-2.5", "--gpu", "8.0")
    library = next(PARTS.glob("torch-2.5/lib/*/site-packages/torch/lib/libtorch_cuda.so"))
    dump = (PARTS / "cuobjdump/bin/cuobjdump", "-lelf", "-lptx", library)
    seconds = medians(
        {"ours": slow_work(lambda: machine.spawn(*inspect)), "theirs": slow_work(lambda: machine.spawn(*dump))},
        rounds=3,
    )
    report_ratio(
        "`inspect` of an environment with PyTorch",
        seconds["ours"],
        "cuobjdump on its main library",
        seconds["theirs"],
        0.1,
    )
    report_figure("... its peak memory", peak_megabytes(machine, *inspect), " MB", 100)


def measure_linking(machine: Machine) -> None:
    machine.run("add", PARTS / "cuda-12.4")
    write(machine.work / ".cuda-version", "12.4\n")
    for name in ("plain", "linked"):
        machine.spawn("/usr/bin/python3", "-m", "venv", "--without-pip", name)
    machine.run("link", "linked")
    seconds = medians(
        {
            "plain": slow_work(lambda: machine.spawn("plain/bin/python", "-c", "")),
            "linked": slow_work(lambda: machine.spawn("linked/bin/python", "-c", "")),
        },
        rounds=100,
    )
    report_ratio("A linked Python's start in a pinned project", seconds["linked"], "a plain one", seconds["plain"])
    report_figure("... which adds", (seconds["linked"] - seconds["plain"]) * 1000, " ms", 20)


def measure(machine: Machine) -> None:
    measure_inspecting(machine)
    measure_linking(machine)
