"""One self-contained HTML page for a run, or for two side by side."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup
from msgspec.structs import asdict

from qgdiscovery.harness.records import Transcript
from qgdiscovery.harness.replay import discrepancies
from qgdiscovery.harness.report.drawing import draw
from qgdiscovery.harness.run_log import Key, Run
from qgdiscovery.harness.summary import Group, Summary, summarize
from qgdiscovery.registry import Registry

#: The most that the page shows of one text. The log has it all.
SHOWN_CHARACTERS = 8_000

_ENDINGS = {
    "submitted": "Submitted",
    "no_call": "No tool call",
    "cut_off": "Cut off",
    "step_limit": "Step limit",
    "time_limit": "Time limit",
    "fault": "Fault",
}


@dataclass(frozen=True)
class Side:
    """One of the runs on a page."""

    letter: str
    run: Run
    summary: Summary
    groups: dict[tuple[str | None, int | None], Group]
    flags: dict[Key, list[str]]


class Report:
    def __init__(self, runs: Sequence[Run], registry: Registry) -> None:
        self._tasks = {task.id: task for task in registry}
        self._sides = [self._side("AB"[index], run) for index, run in enumerate(runs)]
        #: How many episodes differ from their evidence, and how many have no task to grade by.
        self.flagged = sum(len(side.flags) for side in self._sides)
        self.unknown = sum(task_id not in registry for run in runs for task_id, _ in run.outcomes)

    def html(self) -> Iterator[str]:
        """The page in pieces, with one transcript in memory at a time."""
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader(__name__, ""),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        pages.filters |= {"clip": _clip, "readable": _readable, "asdict": asdict, "digest": _digest}
        pages.globals |= {"endings": _ENDINGS}
        script = files(__name__).joinpath("page.js").read_text("utf-8")
        keys = {key for side in self._sides for key in side.groups}
        ks = [set(side.summary.overall.pass_at) for side in self._sides]
        tasks = {task.id: task for side in self._sides for task in side.run.header.tasks}
        return pages.get_template("page.html").generate(
            sides=self._sides,
            tasks=tasks,
            same_tasks=all(len(side.run.header.tasks) == len(tasks) for side in self._sides),
            families=sorted({family for family, _ in keys if family}),
            levels=sorted({level for _, level in keys if level}),
            keys=keys,
            ks=sorted(set.union(*ks)),
            top_k=max(set.intersection(*ks), default=1),
            flagged=self.flagged,
            unknown=self.unknown,
            episodes=self._episodes(list(tasks)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )

    def _side(self, letter: str, run: Run) -> Side:
        summary = summarize(run)
        flags = {
            transcript.key: found
            for transcript in run.transcripts()
            if (found := discrepancies(transcript, self._tasks.get(transcript.task_id)))
        }
        groups = {(group.family, group.level): group for group in summary.groups}
        return Side(letter, run, summary, groups, flags)

    def _episodes(self, task_ids: Sequence[str]) -> Iterator[tuple[Side, Transcript, object, bool]]:
        """Both runs' episodes of a task together, each with a way to draw its graphs.

        The last value is whether the prompt is new to the task, which holds it only once.
        """
        for task_id in task_ids:
            task, prompts = self._tasks.get(task_id), set()
            for side in self._sides:
                keys = ((task_id, sample) for sample in range(side.run.header.settings.samples))
                played = filter(None, map(side.run.outcomes.get, keys))
                for transcript in side.run.transcripts(played):
                    yield side, transcript, partial(draw, task), transcript.prompt not in prompts
                    prompts.add(transcript.prompt)


def _clip(text: str) -> str:
    cut, half = len(text) - SHOWN_CHARACTERS, SHOWN_CHARACTERS // 2
    if cut <= 0:
        return text
    return f"{text[:half]}\n[... {cut:,} more characters are in the log ...]\n{text[-half:]}"


def _readable(arguments: str) -> str:
    """Arguments that are all text, such as a script, are shown without JSON's escapes."""
    try:
        texts = msgspec.json.decode(arguments, type=dict[str, str])
    except msgspec.DecodeError:
        return arguments
    return "\n".join(f"{name}: {text}" for name, text in texts.items()) or arguments


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
