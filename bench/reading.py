"""The commands that read much: `inspect` and `explain`."""
from measuring import PARTS, Timer, medians, report_figure, report_ratio, slow_work
from support.machine import Machine, write

NOISE = "2019-03-02 10:11:12.131415: I tensorflow/core/trainer.cc:42] step 1200, loss = 0.0312 (412.7 examples/sec)\n"
ERROR = "ImportError: libcublas.so.9.0: cannot open shared object file: No such file or directory\n"


def explaining(machine: Machine, megabytes: int) -> Timer:
    block = NOISE * 99 + ERROR
    log = write(machine.work / f"{megabytes}.log", block * (megabytes * 10**6 // len(block)))
    return slow_work(lambda: machine.run("explain", log))


def measure(machine: Machine) -> None:
    machine.run("add", PARTS / "cuda-10.2")
    machine.run("global", "10.2")
    inspecting = slow_work(lambda: machine.run("inspect", PARTS / "cupy-cuda102", status=None))
    seconds = medians({"inspect": inspecting, "100": explaining(machine, 100), "10": explaining(machine, 10)}, rounds=5)
    report_figure("`inspect` of an environment with CuPy", seconds["inspect"], " s", 1)
    report_ratio("`explain` of a 100 MB log", seconds["100"], "ten of 10 MB", 10 * seconds["10"], 1.1)
