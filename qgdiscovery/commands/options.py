"""Options that several commands share, and the files that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qgdiscovery.errors import file_errors

if TYPE_CHECKING:
    from qgdiscovery.registry import Registry

Packs = Annotated[
    list[Path] | None,
    typer.Option("--pack", metavar="FILE", help="Add a pack of tasks. May be repeated."),
]
Split = Annotated[str | None, typer.Option(help="Only this split.")]
Family = Annotated[str | None, typer.Option(help="Only this family.")]
Catalog = Annotated[str | None, typer.Option(help="Only this catalog.")]
Level = Annotated[int | None, typer.Option(min=1, max=4, help="Only this level.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def load_registry(packs: list[Path] | None) -> "Registry":
    from qgdiscovery.registry import Registry

    return Registry(packs or ())


def write_file(path: Path, data: bytes) -> None:
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
