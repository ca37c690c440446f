"""Files for tests/doubles/fetch.cpp to download."""
import hashlib
import random

from support.machine import write

NVIDIA = "https://nvidia.invalid"  # only the path counts, since every test has a mirror
SIZE = 100_000


class Published:
    def __init__(self, mirror, name="part.tar.xz", size=SIZE):
        self.content = random.Random(name).randbytes(size)
        self.path = write(mirror / "redist" / name, self.content)
        self.url = f"{NVIDIA}/redist/{name}"
        self.sha256 = hashlib.sha256(self.content).hexdigest()

    def words(self, kind="sha256", size=None):
        digest = hashlib.new(kind, self.content).hexdigest() if kind else ""
        return [self.url, kind, digest, str(len(self.content) if size is None else size)]
