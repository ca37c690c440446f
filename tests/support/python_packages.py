"""Stand-ins for Python packages, for the real uv to install: a PyTorch in plain Python, and an extension of it."""
import subprocess

from support.machine import write

TORCH = '''
import os
from types import SimpleNamespace
__version__ = {version!r}


class tensor:
    def __init__(self, rows, device):
        self.rows, self.is_cuda = rows, device == "cuda"

    def __getitem__(self, _):
        return self

    def tolist(self):
        return self.rows

    def like(self, rows):
        return tensor(rows, "cuda" if self.is_cuda else "cpu")

    def mm(self, other):
        error = float(os.environ.get("STAND_IN_ERROR", 0))
        columns = list(zip(*other.rows))
        return self.like([[error + sum(a * b for a, b in zip(row, one)) for one in columns] for row in self.rows])


def conv2d(image, kernel):
    def at(y, x):
        return sum(image.rows[y + a][x + b] * kernel.rows[a][b] for a in range(3) for b in range(3))
    return image.like([[at(y, x) for x in range(6)] for y in range(6)])


nn = SimpleNamespace(functional=SimpleNamespace(conv2d=conv2d))
'''

# It compiles nothing, and records what a compiler would have been given.
BACKEND = '''
import os, time, zipfile


def build_wheel(folder, config_settings=None, metadata_directory=None):
    import torch
    if os.environ.get("STAND_IN_STALLS"):
        open(os.environ["STAND_IN_STALLS"], "w").close()
        time.sleep(600)
    if os.environ.get("STAND_IN_FAILS"):
        raise SystemExit(os.environ["STAND_IN_FAILS"])
    built = {{"torch": torch.__version__, **os.environ}}
    with zipfile.ZipFile(os.path.join(folder, "{name}-{version}-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("{name}.py", "built = %a" % built)
        wheel.writestr("{name}-{version}.dist-info/METADATA", {metadata!r})
        wheel.writestr("{name}-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("{name}-{version}.dist-info/RECORD", "{name}.py,,\\n{name}-{version}.dist-info/RECORD,,\\n")
    return "{name}-{version}-py3-none-any.whl"


build_editable = build_wheel
'''


def add_torch(index, version, cuda, day=None):
    files = {"torch/__init__.py": TORCH.format(version=version), "torch/version.py": f"cuda = {cuda!r}\n"}
    index.add("torch", version, files=files, day=day)


def add_module(index, name, version, day, *requirements, **more):
    files = {f"{name.replace('-', '_')}.py": f"__version__ = {version!r}\n"}
    index.add(name, version, *requirements, files=files, day=day, **more)


def extension(name, *requirements, version="1.0"):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {each}\n" for each in requirements)
    return {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND.format(name=name, version=version, metadata=metadata),
        "kernel.cu": "__global__ void k() {}\n",
    }


def write_files(folder, files):
    for name, text in files.items():
        write(folder / name, text)


def commit(machine, day):
    """Makes the working folder a repository whose last commit is of that day."""
    dates = {"GIT_AUTHOR_DATE": f"{day}T12:00:00Z", "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
    for words in ("init -q", "add -A", "-c user.name=test -c user.email=test@example.org commit -qm all"):
        subprocess.run(["git", *words.split()], cwd=machine.work, env=machine.environment(dates), check=True)
