"""Names and defaults that every layer shares. The command line imports this at no cost."""

import os
from typing import Literal

ENVIRONMENT = "qg-discovery"
DEPLOYMENT = f"GeneralReasoning/{ENVIRONMENT}"
TIME_LIMIT = 3_600.0

RewardMode = Literal["increments", "cumulative"]


def deployment() -> str:
    """The environment's name on the platform. A copy under another owner sets its own."""
    return os.environ.get("QGDISCOVERY_DEPLOYMENT") or DEPLOYMENT
