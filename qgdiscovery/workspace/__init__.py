"""Where an agent computes: one protocol, and a back end for each kind of sandbox."""

import logging
import pkgutil
from dataclasses import dataclass
from typing import Literal

from qgdiscovery.errors import InputError
from qgdiscovery.workspace.base import COMMAND_SECONDS, Backend

BackendName = Literal["auto", "openreward", "docker", "bubblewrap", "disabled"]

#: Imported on demand, so that a server loads only the SDK that it uses.
_CLASSES = {
    "docker": "docker:DockerBackend",
    "bubblewrap": "bubblewrap:BubblewrapBackend",
    "openreward": "hosted:HostedBackend",
}
_REMEDIES = {
    "docker": "It needs a running engine that this user may use, and a registry or the base image "
    "of scripts/local_base.sh.",
    "bubblewrap": "It needs Linux with user namespaces, and bubblewrap 0.8 or later "
    "(apt install bubblewrap).",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SandboxOptions:
    image: str | None = None
    #: The most sandboxes alive at once. None works it out from the machine's memory.
    max_sandboxes: int | None = None
    warm: int = 2
    command_seconds: float = COMMAND_SECONDS

    def __post_init__(self) -> None:
        if self.max_sandboxes is not None and self.max_sandboxes < 1:
            raise InputError(f"the cap on sandboxes must be at least 1, not {self.max_sandboxes}")


async def start_backend(name: BackendName, options: SandboxOptions | None = None) -> Backend:
    """A started back end, which the caller stops. Raises InputError if `name` cannot work."""
    from qgdiscovery.workspace.disabled import DisabledBackend

    options = options or SandboxOptions()
    if name == "disabled":
        return DisabledBackend()
    if name != "auto":
        return await _start(name, options)
    for candidate in ("docker", "bubblewrap"):
        try:
            return await _start(candidate, options)
        except InputError as error:
            log.warning("%s", error)
    log.warning("No sandbox works here, so the bash tool is disabled.")
    return DisabledBackend()


async def _start(name: str, options: SandboxOptions) -> Backend:
    from qgdiscovery.workspace.sandbox import SandboxLost

    backend: Backend = pkgutil.resolve_name(f"{__name__}.{_CLASSES[name]}")(options)
    try:
        await backend.start()
    except SandboxLost as error:
        raise InputError(f"The {name} sandbox does not work: {error}. {_REMEDIES[name]}") from error
    return backend
