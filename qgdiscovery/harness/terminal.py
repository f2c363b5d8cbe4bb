"""A run in a terminal: a progress bar, the summary, and a clean stop."""

import asyncio
import shlex
import signal
from contextlib import suppress
from functools import cache

import msgspec
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from qgdiscovery.harness.evaluation import Plan, evaluate
from qgdiscovery.harness.records import ENDINGS, Transcript
from qgdiscovery.harness.run_log import Run
from qgdiscovery.harness.summary import Estimate, Group, Summary, summarize

SUMMARY_NAME = "summary.json"
INTERRUPTED = 130


def run_plan(plan: Plan) -> int:
    """Evaluate, and return the exit status: 0 only if every episode has been scored."""
    notes = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    folder = shlex.quote(str(plan.output))
    again = f"run the same command with --output {folder}"
    run = None
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        run = asyncio.run(_watched(plan, notes))
    if run is None:
        notes.print(f"Interrupted. To resume, {again}")
        return INTERRUPTED
    summary = summarize(run)
    text = msgspec.json.format(msgspec.json.encode(summary))
    (plan.output / SUMMARY_NAME).write_bytes(text + b"\n")
    # A table squeezed to the terminal's width would lose digits.
    Console(width=200, markup=False, emoji=False, highlight=False).print(table(summary))
    faults = summary.overall.endings["fault"]
    if faults:
        notes.print(f"Faults left {faults:,} episodes unscored. To play them again, {again}")
    notes.print(f"For the transcripts: qgdiscovery report {folder}")
    return 1 if faults else 0


async def _watched(plan: Plan, notes: Console) -> Run:
    main = asyncio.current_task()
    assert main is not None
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main.cancel)
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=notes)
    bar = progress.add_task("Episodes")

    note_once = cache(notes.print)

    def watch(run: Run, ended: Transcript | None) -> None:
        if ended is None:
            done = sum(outcome.scored for outcome in run.outcomes.values())
            notes.print(f"{run.planned - done:,} of {run.planned:,} episodes to play: {run.path}")
            progress.reset(bar, total=run.planned, completed=done)
            progress.start()
            return
        if not ended.scored:
            notes.print(f"Fault in {ended.task_id}, sample {ended.sample}: {ended.detail}")
        elif not ended.steps:
            notes.print(f"No room for even one reply in {ended.task_id}: {ended.detail}")
        shell = [call.status for turn in ended.turns for call in turn.calls if call.name == "bash"]
        if shell[:1] == ["refused"] and ended.ending != "time_limit":
            note_once("The server refused bash: the model is playing without a sandbox.")
        progress.advance(bar)

    try:
        return await evaluate(plan, watch)
    finally:
        if progress.live.is_started:
            progress.stop()


def table(summary: Summary) -> Table:
    k = summary.settings.samples
    endings = [ending for ending in ENDINGS if ending != "submitted"]
    result = Table("family", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    names = ["level", "tasks", "scored", "reward\n[95%]", "complete\n[95%]", f"pass@{k}", "probes"]
    for name in [*names, "tokens\nin", "tokens\nout", *(e.replace("_", "\n") for e in endings)]:
        result.add_column(name, justify="right")

    def add(group: Group) -> None:
        result.add_row(
            group.family or "all",
            str(group.level or ""),
            str(group.tasks),
            str(group.episodes),
            _interval(group.reward),
            _interval(group.complete),
            _number(group.pass_at.get(k), ".2f"),
            _number(group.probes, ".1f"),
            _number(group.input_tokens, ",.0f"),
            _number(group.output_tokens, ",.0f"),
            *(str(group.endings[ending]) for ending in endings),
        )

    for group in summary.groups:
        if group.family and group.level:
            add(group)
    result.add_section()
    add(summary.overall)
    return result


def _interval(value: Estimate | None) -> str:
    return f" {value.mean:.2f} [{value.low:.2f}, {value.high:.2f}]" if value else "-"


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
