"""One module for each family, named as in `qgdiscovery.families`, with an `AUTHOR`."""

import importlib
from typing import Any

from qgdiscovery import families
from qgdiscovery.authoring.contract import Author


def author(family: str) -> Author[Any]:
    families.parameters_type(family)
    found: Author[Any] = importlib.import_module(f"{__name__}.{family}").AUTHOR
    return found
