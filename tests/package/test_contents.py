"""What the packages hold."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.machine import SOURCE, need

GLIBC_LIBRARIES = {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "ld-linux-x86-64.so.2"}
LINKED_IN = ("libarchive", "boost", "libtomlplusplus", "libcli11", "nlohmann", "libfmt", "zlib", "bzip2", "gcc-runtime")


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    (top,) = folder.iterdir()
    return top


def test_the_checksums_cover_all_three(packages):
    assert output_of("sha256sum", "-c", "SHA256SUMS", cwd=packages("SHA256SUMS").parent).count(": OK") == 3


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
