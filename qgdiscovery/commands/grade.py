"""`grade`."""

import sys
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from qgdiscovery.commands.options import Packs, load_registry
from qgdiscovery.errors import InputError, file_errors

app = typer.Typer()


@app.command()
def grade(
    task_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help='JSON Lines of {"id", "certificate"}.'),
    ] = None,
    pack: Packs = None,
) -> None:
    """Grade a certificate file as a final submission. The FILE - is standard input.

    Exits 0 if it is complete, 1 if not, and 2 if it is invalid. With --batch, prints a line for
    each line and exits 0 once all are graded.
    """
    from qgdiscovery import batch as batches
    from qgdiscovery import grading
    from qgdiscovery.certificate import FILE_BYTES

    if batch and task_id is None:
        registry = load_registry(pack)
        invalid = 0
        with _open(batch) as lines:
            for verdicts in batches.grade_lines(registry, pack or [], lines):
                sys.stdout.buffer.write(verdicts)
                invalid += verdicts.count(b'"status":"invalid"')
        if invalid:
            typer.echo(f"Invalid lines: {invalid:,}. The message of each says why.", err=True)
        return
    if batch or task_id is None or file is None:
        raise InputError("give either ID and FILE, or --batch FILE")
    task = load_registry(pack)[task_id]
    with file_errors(file), _open(file) as source:
        data = source.read(FILE_BYTES + 1)
    verdict = grading.grade(task, grading.Submission("final", data))
    sys.stdout.buffer.write(batches.verdict_line(task.id, verdict))
    raise typer.Exit(0 if verdict.complete else 2 if verdict.status == "invalid" else 1)


def _open(path: Path) -> BinaryIO:
    with file_errors(path):
        return sys.stdin.buffer if path == Path("-") else path.open("rb")
