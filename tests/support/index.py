"""A stand-in for an index of Python packages. Its wheels hold metadata, and the files that a test gives."""
import io
import tarfile
import zipfile
from urllib.parse import quote

from support.server import Server

LINUX = "manylinux_2_28_x86_64"


class Index(Server):
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        super().__init__(folder)
        self.days = {}  # by file name
        self.misbehave("*/", self.as_page, forever=True)

    def as_page(self, reply):
        for name, day in self.days.items():
            link = f"href='{quote(name)}'"
            reply.body = reply.body.replace(link.encode(), f"{link} data-upload-time='{day}T12:00:00Z'".encode())
        reply.headers.update({"Content-Type": "text/html", "Content-Length": len(reply.body)})

    def add_source(self, name, version, files, day):
        stem = f"{name.replace('-', '_')}-{version}"
        (self.folder / name).mkdir(exist_ok=True)
        self.days[f"{stem}.tar.gz"] = day
        with tarfile.open(self.folder / name / f"{stem}.tar.gz", "w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"{stem}/{path}")
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))

    def add(self, name, version, *requirements, pythons=None, extras=(), files=None, day=None):
        """`pythons` are such as "312"; with none, the wheel is for all."""
        stem = f"{name.replace('-', '_')}-{version}"
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Provides-Extra: {each}" for each in extras] + [f"Requires-Dist: {each}" for each in requirements]
        (self.folder / name).mkdir(exist_ok=True)
        for tag in [f"cp{python}-cp{python}-{LINUX}" for python in pythons] if pythons else ["py3-none-any"]:
            if day:
                self.days[f"{stem}-{tag}.whl"] = day
            contents = {
                **(files or {}),
                f"{stem}.dist-info/METADATA": "\n".join(lines) + "\n",
                f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
            }
            record = f"{stem}.dist-info/RECORD"
            contents[record] = "".join(f"{path},,\n" for path in [*contents, record])
            with zipfile.ZipFile(self.folder / name / f"{stem}-{tag}.whl", "w") as wheel:
                for path, text in contents.items():
                    member = zipfile.ZipInfo(path)
                    member.external_attr = 0o100755 << 16
                    wheel.writestr(member, text)
