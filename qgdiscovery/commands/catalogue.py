"""`tasks` and `show`."""

import json
from typing import Annotated

import typer

from qgdiscovery.commands import options

app = typer.Typer()


@app.command()
def tasks(
    split: options.Split = None,
    family: options.Family = None,
    catalog: options.Catalog = None,
    level: options.Level = None,
    as_json: options.AsJson = False,
    pack: options.Packs = None,
) -> None:
    """List tasks."""
    chosen = options.select_tasks(pack, split=split, family=family, catalog=catalog, level=level)
    specs = [task.spec() | {"split": task.split} for task in chosen]
    if as_json:
        print(json.dumps(specs))
    elif specs:
        table = [list(specs[0]), *([str(value) for value in spec.values()] for spec in specs)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table))
    else:
        typer.echo("No task matches all of these filters.", err=True)


@app.command()
def show(
    task_id: Annotated[str, typer.Argument(metavar="ID")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the task as in a pack.")] = False,
    pack: options.Packs = None,
) -> None:
    """Print a task's prompt."""
    from qgdiscovery.packs import encode_task
    from qgdiscovery.prompt import prompt

    task = options.load_registry(pack)[task_id]
    print(encode_task(task).decode() if as_json else prompt(task))
