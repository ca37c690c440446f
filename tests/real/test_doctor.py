"""`doctor` on NVIDIA's real files. There may be no GPU, so each test looks at its own finding alone."""
from support.doctor import among, codes, findings, sole


def test_the_real_cupy_needs_10_2_and_not_10_0(machine, real):
    for cuda in ("10.0", "10.2"):
        machine.run("add", real / f"cuda-{cuda}")
    machine.env.update(VIRTUAL_ENV=real / "cupy-cuda102", LD_LIBRARY_PATH=real / "driver-535")
    assert [code for code in codes(findings(machine, "10.2")) if code.startswith(("environment", "check"))] == []
    found = among(findings(machine, "10.0"), "environment-needs-other-cuda")
    assert "needs CUDA 10.2, not 10.0" in sole(found, "environment-needs-other-cuda", "error")


def test_the_real_driver_535_is_too_old_for_nothing_in_cuda_12(machine, real):
    machine.run("add", real / "cuda-12.9")
    found = findings(machine, "12.9", env={"LD_LIBRARY_PATH": real / "driver-535"})
    assert not {"no-driver", "driver-too-old", "check-failed"} & set(codes(found))
