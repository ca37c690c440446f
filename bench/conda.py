"""An install from conda-forge with a warm cache, beside micromamba making an environment of the same packages."""
import resource
import shutil
import tomllib
from typing import Callable

from measuring import PARTS, Timer, medians, report_ratio
from support.machine import SOURCE, Machine, need, reach_network


def processor_time(work: Callable[[], object], prepare: Callable[[], object]) -> Timer:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def timer() -> float:
        prepare()
        start = spent()
        work()
        return spent() - start

    return timer


def measure(machine: Machine) -> None:
    (machine.bin / "micromamba").symlink_to(need("micromamba"))
    reach_network(machine)
    machine.env.update(MAMBA_ROOT_PREFIX=str(PARTS / ".mamba"), CONDA_OVERRIDE_CUDA="999")
    packages = tomllib.loads((SOURCE / "registry/conda.toml").read_text())["conda_toolkit"][0]["default"]
    prefix = machine.work / "by-hand"

    def install() -> None:
        machine.run("install", "12.4", "--source", "conda", "--accept-license", timeout=1800)

    def by_hand() -> None:
        channel = ("--override-channels", "-c", "conda-forge")
        machine.spawn("micromamba", "create", "-qy", "-p", prefix, *channel, "cuda-version=12.4", *packages)

    def clear() -> None:
        for folder in (machine.store, prefix):
            shutil.rmtree(folder, ignore_errors=True)

    install()
    seconds = medians({"ours": processor_time(install, clear), "theirs": processor_time(by_hand, clear)}, rounds=15)
    work = "`install 12.4` from conda-forge, in processor time"
    report_ratio(work, seconds["ours"], "micromamba", seconds["theirs"], 1.1)
