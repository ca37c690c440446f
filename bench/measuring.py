"""Timing and reporting. Rivals take turns, so that a slow spell of the machine hits them alike."""
import json
import os
import re
import shlex
import statistics
import time
from pathlib import Path
from typing import Callable, Mapping, Optional

from support.machine import Machine, need

CACHE = Path(os.environ["CUDAENV_BENCH"])
PARTS = Path(os.environ["CUDAENV_TEST_PARTS"])

Timer = Callable[[], float]


def medians(timers: Mapping[str, Timer], rounds: int) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            seconds[name].append(timer())
    return {name: statistics.median(values) for name, values in seconds.items()}


def quick_program(machine: Machine, program: Path, cwd: Path, runs: int = 300, **env: object) -> Timer:
    """For a program so quick that starting it from Python would blur the figure."""

    def timer() -> float:
        report = machine.folder / "hyperfine.json"
        options = ("-N", "--warmup=10", f"--runs={runs}", f"--export-json={report}")
        machine.spawn(need("hyperfine"), *options, shlex.quote(str(program)), cwd=cwd, env=env)
        return float(json.loads(report.read_text())["results"][0]["median"])

    return timer


def slow_work(work: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> Timer:
    def timer() -> float:
        prepare()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return timer


def peak_megabytes(machine: Machine, *command: object, **options: object) -> float:
    report = machine.folder / "peak"
    machine.spawn("/usr/bin/time", "-q", "-f", "%M", "-o", report, *command, **options)
    return int(report.read_text()) * 1024 / 1e6


def system_calls(machine: Machine, *command: object, **options: object) -> list[str]:
    """Those of the first program alone, up to its exec."""
    trace = machine.folder / "trace"
    machine.spawn(need("strace"), "-o", trace, *command, **options)
    calls = re.findall(r"^\w+\(.*", trace.read_text(), re.M)[1:]
    return calls[: next((at + 1 for at, call in enumerate(calls) if call.startswith("execve")), len(calls))]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"


def verdict(value: float, target: Optional[float], unit: str = "") -> str:
    return "" if target is None else f"{target:g}{unit}" + ("" if value <= target else ", **missed**")


def report_ratio(work: str, ours: float, peer: str, theirs: float, target: Optional[float] = None) -> None:
    ratio = ours / theirs
    cells = (work, duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.2f}", verdict(ratio, target))
    print(f"| {' | '.join(cells)} |", flush=True)


def report_figure(work: str, value: float, unit: str, target: Optional[float] = None) -> None:
    print(f"| {work} | {value:.3g}{unit} | | | {verdict(value, target, unit)} |", flush=True)
