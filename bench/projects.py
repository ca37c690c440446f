"""`match` on projects that are large, or made to be slow."""
from measuring import Timer, medians, peak_megabytes, report_figure, report_ratio, slow_work
from support.huge_projects import HUGE_FILES, uv_lock
from support.machine import Machine, write


def matching(machine: Machine, folder: str) -> Timer:
    return slow_work(lambda: machine.run("match", folder, status=None))


def measure(machine: Machine) -> None:
    for packages in (100, 1000):
        write(machine.work / str(packages) / "uv.lock", uv_lock(packages))
    seconds = medians({name: matching(machine, name) for name in ("100", "1000")}, rounds=5)
    report_ratio("`match` with a 13 MB uv.lock", seconds["1000"], "ten of 1.3 MB", 10 * seconds["100"], 1.1)
    for case, (name, text) in HUGE_FILES.items():
        write(machine.work / case / name, text())
    seconds = medians({case: matching(machine, case) for case in HUGE_FILES}, rounds=1)
    report_figure(f"`match` with the slowest of {len(HUGE_FILES)} hostile files", max(seconds.values()), " s", 5)
    peaks = [peak_megabytes(machine, machine.program, "match", case, status=None) for case in HUGE_FILES]
    report_figure("... the highest peak memory", max(peaks), " MB", 200)
