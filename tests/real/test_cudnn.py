"""NVIDIA's real cuDNN, in the forms that scripts/fetch-real-parts provides."""
import shutil

import pytest

from support.archives import builds, refusal


@pytest.mark.parametrize(
    "part, version, cuda",
    [("cudnn-7-cu9.2", "7.6.5", "9.2"), ("cudnn-7-cu10.0", "7.6.5", "10.0"), ("cudnn-8-cu12", "8.9.7", "12")],
)
def test_a_renamed_download_is_known_by_its_header_and_library(machine, real, part, version, cuda):
    (machine.work / "download").symlink_to(next((real / part).iterdir()))
    try:
        machine.run("cudnn", "add", "download")
        assert builds(machine) == [(version, cuda)]
        tree = machine.store / f"cudnn/{version}-cuda{cuda}"
        assert (tree / "include/cudnn.h").is_file()
        assert (tree / "lib64/libcudnn.so").resolve() == (tree / f"lib/libcudnn.so.{version}").resolve()
    finally:
        shutil.rmtree(machine.store)  # pytest would keep these gigabytes


@pytest.mark.parametrize("part", ["cudnn-7-cu10.0", "cudnn-8-cu12"])
def test_a_cut_off_download_leaves_nothing_behind(machine, real, part):
    archive = next((real / part).iterdir())
    with archive.open("rb") as file:
        assert "cut off" in refusal(machine, {archive.name: file.read(20 << 20)})
