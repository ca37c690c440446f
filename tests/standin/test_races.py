"""Many processes on one store."""
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from support import archives, stored, toolkits
from support.machine import write


def at_once(jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def test_32_writers_lose_no_entry_while_shims_see_only_whole_trees(machine):
    (root,) = toolkits.register(machine, "10.0.130")
    # It fails unless the view that it runs in has a cuDNN with both its header and its library.
    check = '#!/bin/sh\ngrep -q CUDNN_MAJOR "$CUDA_HOME/include/cudnn.h" && test -s "$CUDNN_HOME/lib/libcudnn.so"\n'
    write(root / "bin/ptxas", check, executable=True)
    toolkits.register_cudnn(machine, "7.0.0", "10.0")
    write(machine.work / ".cuda-version", "10.0")

    commands = []
    for number in range(16):
        folder = toolkits.nvidia(machine.folder / f"more/{number}", f"12.{number}.1")
        toolkits.tool(folder / f"bin/cuda-gdb-{number}")
        archive = write(machine.work / f"{number}.tgz", archives.tar(archives.cudnn(f"7.1.{number}"), "gz"))
        commands += [("add", folder), ("cudnn", "add", archive, "--cuda", "10.0")]

    written = threading.Event()

    def call_shims():
        calls = 0
        while not written.is_set():
            machine.spawn(machine.store / "shims/ptxas")
            calls += 1
        return calls

    def write_all():
        try:
            at_once([lambda command=command: machine.run(*command) for command in commands])
        finally:
            written.set()

    *calls, _ = at_once([call_shims, call_shims, write_all])
    assert min(calls) > 1
    assert len(machine.names()) == 17 and len(archives.builds(machine)) == 17
    assert len(list(machine.store.glob("shims/cuda-gdb-*"))) == 16
    assert stored.debris(machine) == []


def test_first_uses_of_one_view_do_not_collide(machine):
    toolkits.register(machine, "10.0.130")
    toolkits.register_cudnn(machine, "7.6.5", "10.0")
    script = 'test -s "$CUDA_HOME/include/cudnn.h" && nvcc'
    for _ in range(5):
        for derived in ("views", "cache", "shims"):
            shutil.rmtree(machine.store / derived)
        results = at_once([lambda: machine.run("exec", "10.0", "--", "sh", "-c", script)] * 8)
        assert {(result.stdout, result.stderr) for result in results} == {("10.0.130\n", "")}
        assert stored.debris(machine) == []


def test_the_same_cudnn_added_by_several_gives_one_tree(machine):
    archive = write(machine.work / "cudnn.tgz", archives.tar(archives.cudnn("7.6.5"), "gz"))
    at_once([lambda: machine.run("cudnn", "add", archive, "--cuda", "10.0")] * 8)
    assert [tree.name for tree in machine.store.glob("cudnn/*")] == ["7.6.5-cuda10.0"]
