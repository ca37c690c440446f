"""Run by `cudaenv verify --for` in the user's Python, 3.5 or later: probe.py FRAMEWORK ANSWERS TASK.

Each step appends a line of JSON to ANSWERS, so that a crash loses nothing. A failure is left to end the program.
"""
import ctypes
import importlib
import json
import os
import sys
from typing import Any, List, Tuple

Matrix = List[List[float]]
# Small whole numbers, so that every precision gives the exact result.
IMAGE = [[float((3 * row + 5 * column) % 7 - 3) for column in range(8)] for row in range(8)]
KERNEL = [[1.0, 0.0, -1.0], [2.0, 1.0, 0.0], [0.0, -2.0, 1.0]]


def on_the_cpu() -> Tuple[Matrix, Matrix]:
    product = [[sum(IMAGE[y][at] * IMAGE[at][x] for at in range(8)) for x in range(8)] for y in range(8)]
    steps = [(down, right) for down in range(3) for right in range(3)]
    return product, [[sum(IMAGE[y + a][x + b] * KERNEL[a][b] for a, b in steps) for x in range(6)] for y in range(6)]


def require_gpu(used_it: bool) -> None:
    if not used_it:
        raise RuntimeError("the framework fell back to the CPU")


def with_torch(torch: Any, gpu: bool) -> Tuple[Matrix, Matrix]:
    image, kernel = (torch.tensor(matrix, device="cuda" if gpu else "cpu") for matrix in (IMAGE, KERNEL))
    product, convolution = image.mm(image), torch.nn.functional.conv2d(image[None, None], kernel[None, None])
    require_gpu(product.is_cuda == convolution.is_cuda == gpu)
    return product.tolist(), convolution[0, 0].tolist()


def with_tensorflow(tensorflow: Any, gpu: bool) -> Tuple[Matrix, Matrix]:
    old = getattr(getattr(tensorflow, "compat", None), "v1", tensorflow)
    with old.Graph().as_default(), old.device("/gpu:0" if gpu else "/cpu:0"):
        # A constant would be folded on the CPU.
        image = old.placeholder(old.float32, [8, 8])
        kernel = old.reshape(old.constant(KERNEL), [3, 3, 1, 1])
        work = [old.matmul(image, image), old.nn.conv2d(old.reshape(image, [1, 8, 8, 1]), kernel, [1] * 4, "VALID")]
        settings = old.ConfigProto(allow_soft_placement=False, gpu_options=old.GPUOptions(allow_growth=True))
        product, convolution = old.Session(config=settings).run(work, {image: IMAGE})
    return product.tolist(), convolution[0, :, :, 0].tolist()


def with_jax(jax: Any, gpu: bool) -> Tuple[Matrix, Matrix]:
    numpy = importlib.import_module("numpy")
    device = jax.devices("gpu" if gpu else "cpu")[0]
    image, kernel = (jax.device_put(numpy.float32(matrix), device) for matrix in (IMAGE, KERNEL))
    convolution = jax.lax.conv(image[None, None], kernel[None, None], (1, 1), "VALID")
    return (image @ image).tolist(), convolution[0, 0].tolist()


def with_cupy(cupy: Any, gpu: bool) -> Tuple[Matrix, Matrix]:
    image, kernel = cupy.array(IMAGE), cupy.array(KERNEL)
    filters = importlib.import_module("cupyx.scipy.ndimage" if gpu else "scipy.ndimage")
    return image.dot(image).tolist(), filters.correlate(image, kernel)[1:-1, 1:-1].tolist()


def onnx_model() -> bytes:
    """Written out by hand, since the onnx package need not be there. The numbers are the fields of onnx.proto."""

    def field(number: int, *parts: bytes) -> bytes:
        body = b"".join(parts)
        size = [len(body)] if len(body) < 128 else [len(body) % 128 + 128, len(body) // 128]
        return bytes([number * 8 + 2] + size) + body

    def node(kind: bytes, first: bytes, second: bytes, output: bytes) -> bytes:
        return field(1, field(1, first), field(1, second), field(2, output), field(4, kind))

    def floats(number: int, name: bytes) -> bytes:
        return field(number, field(1, name), field(2, field(1, b"\x08\x01")))

    nodes = node(b"MatMul", b"x", b"x", b"p") + node(b"Conv", b"x", b"k", b"c")
    graph = field(7, nodes, field(2, b"probe"), floats(11, b"x"), floats(11, b"k"), floats(12, b"p"), floats(12, b"c"))
    return b"\x08\x06" + graph + field(8, b"\x10\x0b")


def with_onnxruntime(onnxruntime: Any, gpu: bool) -> Tuple[Matrix, Matrix]:
    numpy = importlib.import_module("numpy")
    provider = "CUDAExecutionProvider" if gpu else "CPUExecutionProvider"
    session = onnxruntime.InferenceSession(onnx_model(), providers=[provider])
    session.disable_fallback()
    require_gpu(session.get_providers()[0] == provider)
    product, convolution = session.run(None, {"x": numpy.float32([[IMAGE]]), "k": numpy.float32([[KERNEL]])})
    return product[0, 0].tolist(), convolution[0, 0].tolist()


def start(name: str) -> Any:
    framework = importlib.import_module(name)
    # ONNX Runtime finds the libraries of NVIDIA's wheels only this way.
    if hasattr(framework, "preload_dlls"):
        framework.preload_dlls()
    return framework


def flatten(matrix: Matrix) -> List[float]:
    return [number for row in matrix for number in row]


def is_right(name: str, gpu: bool) -> List[bool]:
    results = zip(globals()["with_" + name](importlib.import_module(name), gpu), on_the_cpu())
    flat = [(flatten(theirs), flatten(ours)) for theirs, ours in results]
    return [len(theirs) == len(ours) and all(abs(a - b) < 0.01 for a, b in zip(theirs, ours)) for theirs, ours in flat]


def loaded_files() -> List[str]:
    if sys.platform == "win32":
        handles, size, name = (ctypes.c_void_p * 4096)(), ctypes.c_ulong(), ctypes.create_unicode_buffer(32768)
        kernel = ctypes.windll.kernel32
        kernel.K32EnumProcessModules(ctypes.c_void_p(-1), handles, ctypes.sizeof(handles), ctypes.byref(size))
        return [name.value for one in handles if one and kernel.GetModuleFileNameW(ctypes.c_void_p(one), name, 32768)]
    with open("/proc/self/maps", "rb") as maps:
        paths = {line.split(None, 5)[-1].rstrip(b"\n") for line in maps}
    return sorted(path.decode("utf-8", "replace") for path in paths if path.startswith(b"/"))


def build_with_torch(source: str) -> int:
    builder = importlib.import_module("torch.utils.cpp_extension")
    importlib.import_module("setuptools").setup(
        name="cudaenv_probe",
        ext_modules=[builder.CUDAExtension("cudaenv_probe", [source])],
        cmdclass={"build_ext": builder.BuildExtension},
        script_args=["build_ext", "--build-lib", ".", "--build-temp", "objects"],
    )
    importlib.invalidate_caches()
    return int(importlib.import_module("cudaenv_probe").built_with)


def main(name: str, answers: str, task: str) -> None:
    def answer(**facts: object) -> None:
        with open(answers, "a") as file:
            file.write(json.dumps(dict(facts, loaded=loaded_files())) + "\n")

    answer(version=str(getattr(start(name), "__version__", "")))
    if task == "compute":
        answer(right=is_right(name, True))
    elif task == "build":
        answer(built_with=build_with_torch("extension.cu"))
    elif task == "load":
        answer(built_with=ctypes.CDLL(os.path.abspath("extension.library")).built_with())
    # In this process, since a second one would import the framework again.
    if os.path.exists("imports.txt"):
        importlib.import_module("import_probe").try_imports("imports.txt", "failures")


if __name__ == "__main__":
    main(*sys.argv[1:])
