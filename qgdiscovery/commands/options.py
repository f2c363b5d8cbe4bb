"""Options that several commands share, and the files that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qgdiscovery.errors import file_errors

if TYPE_CHECKING:
    from qgdiscovery.registry import Registry
    from qgdiscovery.task import Task

Names = list[str] | None


def several(metavar: str, text: str) -> Any:
    """An option that may be repeated, or hold a list with commas. `values` reads it."""
    return typer.Option(metavar=f"{metavar},...", help=text)


def values(given: Names) -> list[str]:
    return [value.strip() for each in given or () for value in each.split(",")]


Packs = Annotated[
    list[Path] | None,
    typer.Option("--pack", metavar="FILE", help="Add a pack of tasks. May be repeated."),
]
Split = Annotated[Names, several("NAME", "Only these splits.")]
Family = Annotated[Names, several("NAME", "Only these families.")]
Catalog = Annotated[Names, several("NAME", "Only these catalogs.")]
Level = Annotated[Names, several("N", "Only these levels.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def load_registry(packs: list[Path] | None) -> "Registry":
    from qgdiscovery.registry import Registry

    return Registry(packs or ())


def select_tasks(packs: list[Path] | None, **filters: Names) -> "list[Task]":
    return load_registry(packs).select(**{name: values(given) for name, given in filters.items()})


def write_file(path: Path, data: bytes) -> None:
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
