"""A task: a family's problem with a name and a place in the catalogue."""

from functools import cached_property, lru_cache
from typing import Any

import msgspec

from qgdiscovery import families
from qgdiscovery.certificate import WIDE_LIMITS, Limits
from qgdiscovery.contract import Problem, Workflow

# A worker process gets a fresh copy of a task with each job; this keeps what its problem caches.
_decode = lru_cache(maxsize=2048)(families.decode)


class Task(msgspec.Struct, frozen=True, dict=True):
    id: str
    family: str
    #: The public parameters, as JSON. They are decoded on first use.
    parameters: bytes
    split: str = "test"
    level: int = 1
    catalog: str = "custom"
    limits: Limits = WIDE_LIMITS

    @cached_property
    def problem(self) -> Problem:
        return _decode(self.family, self.parameters)

    @cached_property
    def workflow(self) -> Workflow:
        return families.workflow(self.family)

    @cached_property
    def parameters_text(self) -> str:
        """The parameters in their clean form, as the agent sees them."""
        return families.encode(self.problem).decode()

    def spec(self) -> dict[str, Any]:
        """The task as clients list it."""
        return {
            "id": self.id,
            "family": self.family,
            "catalog": self.catalog,
            "workflow": self.workflow,
            "level": self.level,
        }
