"""`eval`, `report` and `export`."""

import hashlib
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from qgdiscovery.commands.options import (
    Catalog,
    Family,
    Level,
    Names,
    Packs,
    load_registry,
    several,
    values,
)
from qgdiscovery.errors import InputError, file_errors
from qgdiscovery.workspace import BackendName

if TYPE_CHECKING:
    from qgdiscovery.harness.run_log import Run

Effort = Literal["omit", "none", "minimal", "low", "medium", "high", "xhigh", "max"]

app = typer.Typer()


@app.command("eval")
def evaluate(
    more_tasks: Annotated[Names, Argument(metavar="[ID]...", help="As --tasks.")] = None,
    tasks: Annotated[Names, several("ID", "These tasks, from any split.")] = None,
    split: Annotated[Names, several("NAME", "These splits. The default is test.")] = None,
    family: Family = None,
    catalog: Catalog = None,
    level: Level = None,
    limit: Annotated[int | None, Option(min=1, help="Only the first tasks chosen.")] = None,
    samples: Annotated[int, Option(min=1, help="Episodes for each task.")] = 1,
    model: Annotated[str, Option(help="The model's name at its endpoint.")] = "gpt-5.2",
    model_url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible endpoint, ending in /v1.")
    ] = None,
    api: Annotated[
        Literal["responses", "chat"], Option(help="Responses or Chat Completions.")
    ] = "responses",
    reasoning_effort: Annotated[
        Effort, Option(help="omit sends none, for a model that does not reason.")
    ] = "medium",
    temperature: Annotated[float | None, Option(min=0, help="Sent only if given.")] = None,
    max_steps: Annotated[int, Option(min=1, help="Model replies in an episode.")] = 50,
    max_output_tokens: Annotated[
        int, Option(min=1, help="Tokens in one reply, reasoning included.")
    ] = 16_000,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="A server to use instead of the hosted one.")
    ] = None,
    local: Annotated[bool, Option("--local", help="Start a server for this run.")] = False,
    workspace_mode: Annotated[
        BackendName,
        Option(help="disabled offers no tool that needs a sandbox. A back end needs --local."),
    ] = "auto",
    pack: Packs = None,
    agent_env: Annotated[
        Path | None, Option(metavar="FILE", help="An env file with OPENAI_API_KEY.")
    ] = None,
    platform_env: Annotated[
        Path | None, Option(metavar="FILE", help="An env file with OPENREWARD_API_KEY.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the run goes. One already there resumes.")
    ] = None,
    concurrency: Annotated[int, Option(min=1, max=1000, help="Episodes at once.")] = 8,
    max_retries: Annotated[int, Option(min=0, help="Retries of a request to the model.")] = 6,
    timeout: Annotated[
        float, Option(min=0.1, max=86_400, help="Seconds to wait for the model.")
    ] = 900,
) -> None:
    """Evaluate a model. Transcripts stay in the output folder.

    Exits 0 once every episode is scored, and 1 if faults left some unscored.
    """
    from qgdiscovery.harness import credentials
    from qgdiscovery.harness.records import Settings
    from qgdiscovery.harness.selection import Selection

    if not local and (pack or workspace_mode not in ("auto", "disabled")):
        option = "--pack" if pack else f"--workspace-mode {workspace_mode}"
        raise InputError(f"{option} needs --local; a server that is already running has its own")
    if not math.isfinite(timeout + (temperature or 0)):
        raise InputError("--temperature and --timeout must be finite")
    model_url, model_key = credentials.model_access(agent_env, model_url)
    environment, platform_key = credentials.platform_access(platform_env, base_url, local)
    settings = Settings(
        model=model,
        model_url=model_url,
        api=api,
        reasoning_effort=None if reasoning_effort == "omit" else reasoning_effort,
        temperature=temperature,
        max_steps=max_steps,
        max_output_tokens=max_output_tokens,
        samples=samples,
        environment=environment,
        workspace_mode=workspace_mode,
        packs=tuple(map(_digest, pack or ())),
    )
    ids = [*(tasks or ()), *(more_tasks or ())]
    selection = Selection(
        values(ids), values(split), values(family), values(catalog), values(level), limit
    )
    output = output or Path(
        "runs", f"{datetime.now():%Y%m%d-%H%M%S}-{re.sub('[^A-Za-z0-9.]+', '-', model)[-60:]}"
    )

    # The two SDKs take seconds to import, which a mistyped option should not have to wait for.
    from qgdiscovery.harness.evaluation import Plan
    from qgdiscovery.harness.terminal import run_plan

    keys = credentials.Keys(model_key, platform_key)
    plan = Plan(settings, selection, keys, output, pack or (), concurrency, max_retries, timeout)
    with file_errors(output):
        status = run_plan(plan)
    raise typer.Exit(status)


@app.command()
def report(
    paths: Annotated[list[Path], Argument(metavar="RUN [OTHER_RUN]")],
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="By default report.html, or comparison.html, in the first run."
        ),
    ] = None,
    pack: Packs = None,
) -> None:
    """Write one HTML page for a run, or for two side by side, and grade the evidence again.

    Exits 1 if an episode's hash, verdict or reward differs from the log's.
    """
    from qgdiscovery.harness.report import Report

    if len(paths) > 2:
        raise InputError("a report shows one run or two")
    runs = _read_runs(paths)
    output = output or runs[0].path.with_name(
        "report.html" if len(runs) == 1 else "comparison.html"
    )
    page = Report(runs, load_registry(pack))
    _write(output, (piece.encode() for piece in page.html()), runs)
    typer.echo(f"Wrote {output}.", err=True)
    if page.unknown:
        typer.echo(f"{page.unknown:,} episodes were not graded again: give their --pack.", err=True)
    if page.flagged:
        typer.echo(f"{page.flagged:,} episodes differ from their evidence.", err=True)
        raise typer.Exit(1)


@app.command()
def export(
    paths: Annotated[list[Path], Argument(metavar="RUN...")],
    output: Annotated[
        Path | None, Option(metavar="FILE", help="The default is standard output.")
    ] = None,
    split: Annotated[Names, several("NAME", "These splits. The default is train.")] = None,
    reasoning: Annotated[
        bool, Option("--reasoning", help="Keep the model's reasoning, as reasoning_content.")
    ] = False,
) -> None:
    """Write the solved episodes of runs as chat JSON Lines, for fine-tuning."""
    from qgdiscovery.harness.export import chat_lines

    runs = _read_runs(paths)
    lines = chat_lines(runs, values(split) or ["train"], reasoning)
    if output is None:
        sys.stdout.buffer.writelines(lines)
    else:
        typer.echo(f"Wrote {_write(output, lines, runs):,} episodes to {output}.", err=True)


def _digest(pack: Path) -> str:
    with file_errors(pack), pack.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_runs(paths: Sequence[Path]) -> "list[Run]":
    from qgdiscovery.harness.run_log import log_path, read_run

    runs = []
    for path in map(log_path, paths):
        with file_errors(path):
            runs.append(read_run(path))
    return runs


def _write(path: Path, pieces: Iterable[bytes], runs: "Sequence[Run]") -> int:
    """Stream to a file, and return the number of pieces."""
    count = 0
    with file_errors(path):
        if path.exists() and any(path.samefile(run.path) for run in runs):
            raise InputError(f"{path} is the run's own log; writing it would lose the run")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for piece in pieces:
                file.write(piece)
                count += 1
    return count
