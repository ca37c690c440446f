"""install, from archives in NVIDIA's form that are packed from the real nvcc and cuDNN."""
import shutil

from support import mirror
from support.machine import write
from support.server import Server


def test_install_then_verify_passes_for_a_pinned_project(machine, real):
    served = machine.folder / "served"
    mirror.toolkit(served, "12.4.1", "12.4.131", mirror.real_components(real))
    package = next(path for path in (real / ".mamba").rglob("cudnn-8.9.7.29-*") if path.is_dir())
    top = machine.folder / "cudnn-linux-x86_64-8.9.7.29_cuda12-archive"
    # The parts that only a convolution loads would take minutes to pack.
    unneeded = shutil.ignore_patterns("libcudnn_cnn*", "libcudnn_adv*", "*_train*.so*")
    for part in ("include", "lib"):
        shutil.copytree(package / part, top / part, symlinks=True, ignore=unneeded)
    mirror.cudnn(served, "8.9.7", "12", mirror.pack(top))

    write(machine.work / ".cuda-version", "12.4\ncudnn=8.9\n")
    with Server(served) as server:
        machine.run("install", "--accept-license", env={"CUDAENV_MIRROR": server.url})
    report = machine.json("verify", "--compile-only")
    assert report["compiled_with"] == "nvcc" and "8.9.7" in str(report["stages"])
    machine.run("exec", "--cudnn", "none", "--", "nvcc", write(machine.work / "k.cu", "int main() {}").name)
    shutil.rmtree(machine.folder)
