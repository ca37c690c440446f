"""Sets other managers up to switch the same variables as cudaenv does."""
import shutil
from dataclasses import dataclass
from pathlib import Path

from measuring import CACHE
from support.machine import Machine, need, write


@dataclass
class Manager:
    """As lines of bash."""

    load: str
    leave: str = "cd .."
    enter: str = "cd project"


def variables(root: Path) -> dict[str, str]:
    names = ("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT")
    return {**{name: str(root) for name in names}, "CUDACXX": f"{root}/bin/nvcc", "LD_LIBRARY_PATH": f"{root}/lib64"}


def direnv(machine: Machine, project: Path, root: Path) -> Manager:
    exports = "".join(f'export {name}="{value}"\n' for name, value in variables(root).items())
    write(project / ".envrc", f'PATH_add "{root}/bin"\n{exports}')
    machine.spawn(need("direnv"), "allow", project)
    return Manager('eval "$(direnv hook bash)"')


def install_mise(machine: Machine) -> None:
    (machine.bin / "mise").symlink_to(CACHE / "mise/bin/mise")
    machine.env.update(MISE_OFFLINE=1, MISE_DISABLE_UPDATE_WARNING=1, MISE_TRUSTED_CONFIG_PATHS=machine.work)


def mise(machine: Machine, project: Path, root: Path) -> Manager:
    install_mise(machine)
    values = "".join(f'{name} = "{value}"\n' for name, value in variables(root).items())
    write(project / "mise.toml", f'[env]\n_.path = ["{root}/bin"]\n{values}')
    return Manager('eval "$(mise activate bash)"')


def mise_shim(machine: Machine, project: Path, program: Path) -> Path:
    """mise has no CUDA of its own, so the program is linked in as a tool that it does know."""
    install_mise(machine)
    shutil.copy(program, write(machine.folder / "linked/bin/node"))
    (machine.folder / "linked/bin/node").chmod(0o755)
    write(project / "mise.toml", '[tools]\nnode = "20.0.0"\n')
    machine.spawn("mise", "link", "node@20.0.0", machine.folder / "linked", cwd=project)
    machine.spawn("mise", "reshim", cwd=project)
    return Path(machine.home / ".local/share/mise/shims/node")


def modules(machine: Machine, root: Path) -> Manager:
    settings = "".join(f"setenv {name} {{{value}}}\n" for name, value in variables(root).items())
    write(machine.folder / "modules/cuda", f"#%Module\nprepend-path PATH {{{root}/bin}}\n{settings}")
    machine.env["MODULEPATH"] = machine.folder / "modules"
    return Manager("source /usr/share/modules/init/bash", "module unload cuda", "module load cuda")
