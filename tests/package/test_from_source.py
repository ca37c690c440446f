"""scripts/install, as the README gives it."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.machine import SOURCE, need

NOBODY = 65534


def test_a_user_without_root_installs_from_a_fresh_clone_and_can_delete_it(root_user):
    # Not below pytest's folders, which only root can enter.
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        subprocess.run([need("git"), "clone", "-q", "--no-hardlinks", SOURCE, home / "clone"], check=True)
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], check=True)
        variables = {"HOME": folder, "PATH": os.defpath, "CUDAENV_SYSROOT": folder}
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "env": variables, "cwd": home, "check": True}
        subprocess.run(["clone/scripts/install"], **user)
        shutil.rmtree(home / "clone")
        subprocess.run([".local/bin/cudaenv", "setup", "--shell", "bash"], **user)
        shown = subprocess.run(["bash", "-ic", "cudaenv current"], capture_output=True, text=True, **user).stdout
        assert "system" in shown and (home / ".local/share/man/man1/cudaenv.1").exists()
