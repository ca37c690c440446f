"""Runs the groups of benchmarks, each on a machine of its own. bench/run prepares what they need."""
import os
import sys
import tempfile
from pathlib import Path

import calls
import conda
import projects
import prompts
import python
import reading
import syncing
import unpacking
from measuring import CACHE
from support.machine import Machine

GROUPS = {
    "calls": calls.measure,
    "prompts": prompts.measure,
    "unpacking": unpacking.measure_unpacking,
    "installing": unpacking.measure_installing,
    "conda": conda.measure,
    "reading": reading.measure,
    "projects": projects.measure,
    "python": python.measure,
    "syncing": syncing.measure,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(GROUPS):
        sys.exit(f"there is no group {', '.join(unknown)}; write some of: {' '.join(GROUPS)}")
    model = next(line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line)
    print(f"{os.cpu_count()} cores of{model.split(':')[1]}\n")
    print("| Work | cudaenv | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for name in names or GROUPS:
        # Not in the system's temporary folder, which may be in memory, where flushing is free.
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            GROUPS[name](Machine(Path(folder)))


if __name__ == "__main__":
    main(sys.argv[1:])
