"""The packages on systems that have no compiler, no checkout and no library beyond glibc."""
import os
import shutil
import subprocess

import pytest

from support import archives, mirror
from support.machine import need, write
from support.server import Server, self_signed_certificate

NOBODY = 65534


def inside(system, *command, mounts=None, user=0, env=()):
    """Runs a command with `system` as its root. `mounts` are shown read-only, and to this command alone."""
    script = ['mount -t proc none "$0/proc"', 'mount --rbind /dev "$0/dev"']
    for target, source in (mounts or {}).items():
        (system / target).mkdir(parents=True, exist_ok=True)
        script.append(f'mount --bind -o ro "{source}" "$0/{target}"')
    script.append(f'exec {need("chroot")} --userspec={user}:{user} "$0" "$@"')
    variables = {
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": "/home/user",
        "CUDAENV_MIRROR": "file:///none",
        **dict(env),
    }
    private = (need("unshare"), "--mount", "sh", "-ec", "\n".join(script), system)
    result = subprocess.run([*private, *command], env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def debian(root_user, tmp_path_factory):
    system = tmp_path_factory.mktemp("debian")
    _, address, release, _ = os.environ["CUDAENV_TEST_DEBIAN"].split()
    subprocess.run([need("debootstrap"), "--variant=minbase", release, system, address], check=True)
    system.chmod(0o755)
    (system / "home/user").mkdir()
    os.chown(system / "home/user", NOBODY, NOBODY)
    yield system
    shutil.rmtree(system)


def test_a_user_without_root_scans_adds_cudnn_switches_and_verifies_from_the_tarball(debian, packages, real):
    mounts = {
        "dist": packages(".tar.gz").parent,
        "usr/local/cuda-10.0": real / "cuda-10.0",
        "downloads": real / "cudnn-7-cu10.0",
    }
    script = """cd; mkdir 'any where' project; tar -xf /dist/*.tar.gz -C 'any where'
        'any where'/*/bin/cudaenv setup --shell bash
        bash -iec 'cudaenv cudnn add /downloads/*.tgz
            cd project; cudaenv local 10.0; echo "$CUDNN_PATH"; cudaenv verify --compile-only
            cd ..; echo "[$CUDA_HOME]"'"""
    output = inside(debian, "bash", "-ec", script, mounts=mounts, user=NOBODY)
    assert "\n/home/user/.local/share/cudaenv/cudnn/7.6.5-cuda10.0\n" in output
    assert "NVRTC" in output and output.endswith("[]\n")


def test_the_deb_installs_and_is_removed_without_a_trace(debian, packages):
    script = """find /usr | sort > /tmp/before; dpkg -i /dist/*.deb > /dev/null; cudaenv --version
        ls /usr/share/{bash-completion/completions/cudaenv,zsh/vendor-completions/_cudaenv,man/man1/cudaenv.1.gz}
        dpkg --purge cudaenv > /dev/null; find /usr | sort | diff /tmp/before -"""
    assert inside(debian, "bash", "-ec", script, mounts={"dist": packages(".deb").parent}).startswith("cudaenv ")


def test_it_installs_over_https_with_only_glibc_2_17_and_red_hats_authorities(root_user, packages, tmp_path):
    system = tmp_path / "system"
    for folder in ("proc", "dev", "tmp"):
        (system / folder).mkdir(parents=True)
    shutil.unpack_archive(packages(".tar.gz"), system)
    program = "/" + next(system.glob("cudaenv-*")).name + "/bin/cudaenv"
    mirror.toolkit(tmp_path / "served", "12.4.1", "12.4.131")
    mirror.cudnn(tmp_path / "served", "8.9.6", "12", archives.zipped(archives.cudnn("8.9.6")))
    certificate = self_signed_certificate(tmp_path)
    write(system / "etc/pki/tls/certs/ca-bundle.crt", certificate.read_bytes())
    glibc = {"lib64": os.environ["CUDAENV_TEST_SYSROOT"] + "/lib64"}
    with Server(tmp_path / "served", certificate) as server:
        install = (program, "install", "12.4", "--cudnn", "8.9", "--accept-license")
        inside(system, *install, mounts=glibc, env={"CUDAENV_MIRROR": server.url})
    output = inside(system, f"{program}-shim", "hook", "bash", env={"CUDAENV_VERSION": "12.4"})
    assert "/cudnn/8.9.6-cuda12" in output
