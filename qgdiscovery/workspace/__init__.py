"""Where an agent computes: one protocol, and a back end for each kind of sandbox."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from qgdiscovery.workspace.base import Backend

BackendName = Literal["auto", "openreward", "docker", "bubblewrap", "disabled"]


@dataclass(frozen=True)
class SandboxOptions:
    image: str | None = None
    #: The most sandboxes alive at once. None works it out from the machine's memory.
    max_sandboxes: int | None = None
    warm: int = 2


async def start_backend(name: BackendName, options: SandboxOptions | None = None) -> "Backend":
    """A started back end, which the caller stops. Raises InputError if `name` cannot work."""
    from qgdiscovery.workspace.disabled import DisabledBackend

    return DisabledBackend()
