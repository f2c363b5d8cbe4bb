"""`smoke`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from qgdiscovery.commands.options import write_file

app = typer.Typer()


@app.command()
def smoke(
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="The server to check. The default is the hosted environment."),
    ] = None,
    workspace: Annotated[
        bool, Option("--workspace", help="Also check a real sandbox, and that it has no network.")
    ] = False,
    output: Annotated[Path, Option(metavar="FILE", help="Where to write the JSON report.")] = Path(
        "reports/smoke.json"
    ),
    timeout: Annotated[float, Option(min=0.1, help="Seconds that each check may take.")] = 300,
) -> None:
    """Check a deployment against this version, with no model. Exits 1 if a check fails.

    The key, for the hosted environment or a server that has one, is OPENREWARD_API_KEY.
    """
    import asyncio

    import msgspec

    from qgdiscovery.harness.smoke import Outcome, run

    def show(outcome: Outcome) -> None:
        typer.echo(
            f"ok    {outcome.name}" if outcome.ok else f"FAIL  {outcome.name}: {outcome.error}"
        )

    report = asyncio.run(run(base_url, workspace, timeout, show))
    write_file(output, msgspec.json.format(msgspec.json.encode(report)) + b"\n")
    typer.echo(f"{report.target} {'passed' if report.ok else 'failed'}. The report is {output}.")
    raise typer.Exit(0 if report.ok else 1)
