"""`solve`, `generate`, `import-hec`, `audit` and `build-data`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Argument, Option

from qgdiscovery.commands import options
from qgdiscovery.errors import InputError, file_errors

if TYPE_CHECKING:
    from qgdiscovery.certificate import Certificate
    from qgdiscovery.task import Task

T = TypeVar("T")

Output = Annotated[Path, Option(metavar="PACK", help="The pack to write.")]
Solutions = Annotated[
    Path | None, Option(metavar="FILE", help="Also write solutions, as lines for grade --batch.")
]

app = typer.Typer()


@app.command()
def solve(
    task_ids: Annotated[list[str], Argument(metavar="ID...")], pack: options.Packs = None
) -> None:
    """Print reference certificates, as lines for grade --batch.

    Exits 1 if one is not complete, which can happen only for a task from a pack.
    """
    from qgdiscovery.authoring.generation import is_complete, reference
    from qgdiscovery.batch import certificate_line

    registry = options.load_registry(pack)
    unsolved = []
    for task in [registry[task_id] for task_id in task_ids]:
        certificate = reference(task)
        sys.stdout.buffer.write(certificate_line(task.id, certificate))
        if not is_complete(task, certificate):
            unsolved.append(task.id)
    if unsolved:
        typer.echo(f"No complete certificate was found for {', '.join(unsolved)}.", err=True)
        raise typer.Exit(1)


@app.command()
def generate(
    family: Annotated[str, Argument(metavar="FAMILY")],
    level: Annotated[int, Option(min=1, max=4, help="The difficulty.")],
    count: Annotated[int, Option(min=1, help="How many tasks.")],
    output: Output,
    seed: Annotated[int, Option(help="The same seed gives the same pack.")] = 0,
    split: Annotated[str, Option(help="The split of the new tasks.")] = "train",
    solutions: Solutions = None,
    pack: options.Packs = None,
) -> None:
    """Make a pack of fresh tasks, none the same as a shipped one or as one in a --pack."""
    from msgspec.structs import replace

    from qgdiscovery.authoring import generation
    from qgdiscovery.packs import check_name

    check_name(split, "--split")
    _check_destinations(output, solutions, inputs=pack or ())
    generation.generator(family)
    draws = generation.generate(family, level, count, seed, options.load_registry(pack))
    made = [
        (replace(draw.task, split=split), draw.certificate)
        for draw in _progress(draws, count, f"{family}, level {level}")
    ]
    if len(made) < count:
        typer.echo(
            f"Level {level} of {family} has too few distinct tasks: "
            f"only {len(made):,} new ones were found, not {count:,}.",
            err=True,
        )
    _write(made, output, solutions)


@app.command("import-hec")
def import_hec(
    folder: Annotated[Path, Argument(metavar="FOLDER")],
    output: Output,
    solutions: Solutions = None,
    include_open: Annotated[
        bool, Option("--open", help="Add the open inequalities, as the split research.")
    ] = False,
) -> None:
    """Make a pack from a copy of the Holographic Entropy Cone's data folder."""
    from qgdiscovery.authoring import hec

    _check_destinations(output, solutions)
    _write(hec.import_hec(folder, include_open), output, solutions)


@app.command()
def audit(
    sample: Annotated[
        int | None, Option(min=1, help="Play only this many tasks of each family and level.")
    ] = None,
    solver: Annotated[bool, Option(help="Run the public solvers and stock searches.")] = True,
    family: options.Family = None,
    catalog: options.Catalog = None,
    as_json: options.AsJson = False,
    pack: options.Packs = None,
) -> None:
    """Check, with no model, that references are paid and zero effort is not. Exits 1 if not."""
    from qgdiscovery.authoring.audit import plan, play, summarize

    tasks = options.select_tasks(pack, family=family, catalog=catalog)
    if not tasks:
        raise InputError("no task matches all of these filters")
    jobs = plan(tasks, sample, solver)
    report = summarize(list(_progress(play(jobs), len(jobs), "Auditing")))
    print(report.as_json() if as_json else report.as_markdown())
    raise typer.Exit(1 if report.failures else 0)


@app.command("build-data")
def build_data(
    names: Annotated[list[str] | None, Argument(metavar="[FILE_STEM]...")] = None,
    output: Annotated[Path, Option(metavar="FOLDER", help="Where to write.")] = Path("data"),
) -> None:
    """Make the shipped task files again, byte for byte."""
    from qgdiscovery.authoring import shipped

    known = shipped.file_names()
    if unknown := set(names or ()) - set(known):
        raise InputError(f"no task file is named {min(unknown)}; choose from {', '.join(known)}")
    for name in _progress(names or known, len(names or known), "Building"):
        options.write_file(output / f"{name}.json", shipped.build(name))


def _progress(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True))


def _check_destinations(output: Path, solutions: Path | None, inputs: Sequence[Path] = ()) -> None:
    """Find out now, not after minutes of work, that a file cannot or must not be written."""
    used = {path.resolve() for path in inputs}
    for path in filter(None, (output, solutions)):
        if path.resolve() in used:
            raise InputError(f"{path} is named twice; writing it would lose what it holds")
        used.add(path.resolve())
        with file_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file")


def _write(
    made: "Sequence[tuple[Task, Certificate | None]]", output: Path, solutions: Path | None
) -> None:
    from qgdiscovery.batch import certificate_line
    from qgdiscovery.packs import encode_pack

    options.write_file(output, encode_pack(task for task, _ in made))
    if solutions:
        lines = (certificate_line(task.id, answer) for task, answer in made if answer)
        options.write_file(solutions, b"".join(lines))
    typer.echo(f"Wrote {len(made):,} tasks to {output}.", err=True)
