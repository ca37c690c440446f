"""What the packages hold."""
import codecs
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.machine import SOURCE, need

GLIBC_LIBRARIES = {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "ld-linux-x86-64.so.2"}
LINKED_IN = ("libarchive", "boost", "libtomlplusplus", "libcli11", "nlohmann", "libfmt", "zlib", "bzip2", "gcc-runtime")
MANIFEST_RESOURCE = 24
RELEASE = re.search(r"project\(cudaenv VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    (top,) = folder.iterdir()
    return top


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_checksums_cover_all_five(packages):
    assert output_of("sha256sum", "-c", "SHA256SUMS", cwd=packages("SHA256SUMS").parent).count(": OK") == 5


def test_the_tarball_needs_glibc_2_17_and_nothing_else(packages, tmp_path):
    top = unpacked(packages(".tar.gz"), tmp_path)
    header = output_of(need("objdump"), "-p", top / "bin/cudaenv")
    assert "libc.so.6" in header and set(re.findall(r"NEEDED +(\S+)", header)) <= GLIBC_LIBRARIES
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", header)) <= 17
    assert "RPATH" not in header and "RUNPATH" not in header
    assert "NEEDED" not in output_of(need("objdump"), "-p", top / "bin/cudaenv-shim")


@pytest.mark.parametrize("ending, more", [(".tar.gz", ("curl", "openssl", "glibc")), (".zip", ("mingw",))])
def test_each_has_the_manual_and_the_notices_and_no_path_of_the_builder(packages, tmp_path, ending, more):
    top = unpacked(packages(ending), tmp_path)
    named = re.findall("^======== (.*) ========$", (top / "share/doc/cudaenv/NOTICES.txt").read_text(), re.M)
    assert [name for name in LINKED_IN + more if not any(notice.startswith(name) for notice in named)] == []
    assert (top / "share/doc/cudaenv/docs/commands.md").exists()
    programs = list((top / "bin").iterdir())
    assert len(programs) == 2
    for folder in (SOURCE, Path.home() / ".cache"):
        assert [program for program in programs if bytes(folder) in program.read_bytes()] == []


@pytest.mark.parametrize(
    "ending, platforms", [(".tar.gz", "manylinux2014_x86_64.manylinux_2_17_x86_64"), (".zip", "win_amd64")]
)
def test_each_wheel_holds_the_programs_manual_and_notices_of_its_archive(packages, tmp_path, ending, platforms):
    top = unpacked(packages(ending), tmp_path / "archive")
    # It checks each file against RECORD.
    output_of(sys.executable, "-m", "wheel", "unpack", packages(f"-{RELEASE}-py3-none-{platforms}.whl"), cwd=tmp_path)
    data = tmp_path / f"cudaenv-{RELEASE}/cudaenv-{RELEASE}.data"
    assert contents(data / "scripts") == contents(top / "bin")
    assert contents(data / "data/share") == contents(top / "share")


def test_the_zip_begins_with_quick_starts_that_suit_notepad_and_name_its_own_files(packages, tmp_path):
    top = unpacked(packages(".zip"), tmp_path)
    files = sorted(path for path in top.iterdir() if path.is_file())
    assert [file.name for file in files] == ["QUICK-START.txt", "QUICK-START.zh-CN.txt"]
    for file in files:
        saved = file.read_bytes()
        assert saved.startswith(codecs.BOM_UTF8) and saved.count(b"\r\n") == saved.count(b"\n") == saved.count(b"\r")
    english, chinese = (file.read_text("utf-8-sig") for file in files)
    assert english == (SOURCE / "packaging/quick-start.txt").read_text()
    for named in re.findall(r"\S+\.(?:md|txt)", english), re.findall(r"\]\((?!http)([^)#]+)", chinese):
        assert named and [name for name in named if not (top / name.replace("\\", "/")).is_file()] == []


@pytest.mark.parametrize("program", ["cudaenv", "cudaenv-shim"])
def test_each_windows_program_tells_its_name_and_version_and_keeps_its_manifest(packages, program):
    import pefile  # only this tier installs it

    with zipfile.ZipFile(packages(".zip")) as archive:
        image = pefile.PE(data=archive.read(f"{packages('.zip').stem}/bin/{program}.exe"))
    (table,) = next(block.StringTable for block in image.FileInfo[0] if block.Key == b"StringFileInfo")
    texts = {name.decode(): text.decode() for name, text in table.entries.items()}
    assert "CUDA" in texts.pop("FileDescription")
    assert texts == {
        "ProductName": "cudaenv",
        "ProductVersion": RELEASE,
        "FileVersion": RELEASE,
        "InternalName": program,
        "OriginalFilename": f"{program}.exe",
    }
    (fixed,) = image.VS_FIXEDFILEINFO
    major, minor, patch = map(int, RELEASE.split("."))
    numbers = (major << 16 | minor, patch << 16)
    assert (fixed.FileVersionMS, fixed.FileVersionLS) == (fixed.ProductVersionMS, fixed.ProductVersionLS) == numbers
    (manifest,) = [kind for kind in image.DIRECTORY_ENTRY_RESOURCE.entries if kind.id == MANIFEST_RESOURCE]
    place = manifest.directory.entries[0].directory.entries[0].data.struct
    assert image.get_data(place.OffsetToData, place.Size) == (SOURCE / "cmake/windows.manifest").read_bytes()
