"""`sync --env` with warm caches, beside the same uv commands typed by hand, and a second one beside `verify --for`."""
import shutil

from measuring import CACHE, PARTS, medians, report_ratio, slow_work
from support.machine import Machine, reach_network, write


def measure(machine: Machine) -> None:
    for name in ("CUDAENV_SYSROOT", "UV_DEFAULT_INDEX"):
        del machine.env[name]
    reach_network(machine)
    machine.env["UV_CACHE_DIR"] = str(CACHE / "uv")
    (machine.bin / "uv").symlink_to(PARTS / "uv/bin/uv")
    (machine.bin / "python3.12").symlink_to(PARTS / "python-3.12/bin/python3.12")
    write(machine.work / "requirements.txt", "torch==2.5.1\nnumpy\neinops\ntqdm\n")
    write(machine.work / "train.py", "import torch, numpy, einops, tqdm\n")
    steps = [step["command"].split(" -- ")[-1] for step in machine.json("sync", "--no-env")["steps"]]
    by_hand = "\n".join([*steps, ".venv/bin/python -c 'import torch, numpy, einops, tqdm'"])

    def sync() -> None:
        machine.run("sync", "--env", timeout=1800)

    def clear() -> None:
        shutil.rmtree(machine.work / ".venv")

    sync()
    first = medians(
        {"by hand": slow_work(lambda: machine.spawn("bash", "-ec", by_hand), clear), "ours": slow_work(sync, clear)},
        rounds=7,
    )
    report_ratio("`sync --env` with PyTorch", first["ours"], "its uv commands and the import", first["by hand"], 1.15)
    verify = slow_work(lambda: machine.run("verify", "--for", ".venv", status=None))
    second = medians({"ours": slow_work(sync), "verify": verify}, rounds=7)
    report_ratio("... again, with nothing changed", second["ours"], "`verify --for`", second["verify"], 1.2)
