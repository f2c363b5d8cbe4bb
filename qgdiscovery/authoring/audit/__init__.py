"""Model-free checks of the rewards: references are paid, and zero effort is not."""

from qgdiscovery.authoring.audit.findings import plan, play
from qgdiscovery.authoring.audit.report import summarize

__all__ = ["plan", "play", "summarize"]
