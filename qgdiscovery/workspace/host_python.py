"""The part of the host that a bubblewrap sandbox sees: programs, Python and three libraries."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import qgdiscovery
from qgdiscovery.workspace.sandbox import SandboxLost

LIBRARIES = ("mpmath", "numpy", "scipy", "sympy")
SYSTEM = (
    *(f"{top}/{name}" for top in ("", "/usr") for name in ("bin", "lib", "lib64")),
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
#: The libraries go in Python's user site, which a command's own PYTHONPATH does not displace.
USER_BASE = "/opt/sandbox"


def interpreter() -> Path:
    """The server's Python, outside any virtual environment."""
    version = sysconfig.get_python_version()
    return Path(sys.base_prefix, "bin", f"python{version}").resolve()


def runtime() -> list[Path]:
    """What is shown at its own path."""
    prefix = interpreter().parents[1]
    system = [path for path in map(Path, SYSTEM) if path.exists()]
    own = [interpreter(), *(path for name in ("lib", "lib64") if (path := prefix / name).exists())]
    return system + [path for path in own if not any(map(path.is_relative_to, system))]


def hidden(shown: list[Path]) -> list[Path]:
    """The folders within `shown` that hold installed packages, or the server's own files."""
    server = [Path(qgdiscovery.__file__).parents[1], Path(sys.prefix)]
    found = set()
    for root in shown:
        found |= {*root.glob("python*/site-packages"), *root.glob("python*/dist-packages")}
        for folder in map(Path.resolve, filter(Path.is_dir, server)):
            if root.resolve() in folder.parents and folder not in interpreter().parents:
                found.add(root / folder.relative_to(root.resolve()))
    return sorted(path for path in found if found.isdisjoint(path.parents))


def libraries() -> dict[Path, Path]:
    """Where each folder of the libraries goes in the sandbox, and where it is on the host."""
    site = Path(sysconfig.get_path("purelib", "posix_user", {"userbase": USER_BASE}))
    folders: dict[Path, Path] = {}
    for name in LIBRARIES:
        spec = find_spec(name)
        if spec is None or spec.origin is None:
            raise SandboxLost(f"{name} is not installed beside the server")
        installed = Path(spec.origin).parents[1]
        for pattern in (name, f"{name}.libs", f"{name}-*.dist-info"):
            folders |= {site / path.name: path for path in installed.glob(pattern)}
    return folders
