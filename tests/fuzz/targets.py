"""What must hold of our parsers for any bytes at all, and inputs to start from."""

import asyncio
import json
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache

from qgdiscovery import strict_json
from qgdiscovery.authoring.generation import reference
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.episode import Episode
from qgdiscovery.errors import Flaw, InputError
from qgdiscovery.exact.numbers import parse_number
from qgdiscovery.grading import Submission, grade, regrade
from qgdiscovery.packs import encode_pack, parse_pack
from qgdiscovery.prompt import prompt
from qgdiscovery.registry import WORKBENCH_CATALOGS, Registry
from qgdiscovery.server import wire


@cache
def solved():
    """Small tasks of every family, with their references."""
    level_1 = Registry().select(level=1)
    fixed = [task for task in level_1 if task.catalog in WORKBENCH_CATALOGS]
    generated = {task.family: task for task in level_1 if task not in fixed}
    small = [task for task in fixed if len(getattr(task.problem, "lhs", ())) <= 4]
    return [(task, reference(task)) for task in [*small, *generated.values()]]


def numbers(data):
    text = data.decode(errors="surrogateescape")
    with suppress(Flaw):
        number = parse_number(text, 40)
        assert max(abs(number.p), number.q) < 10**40
        assert len(text) > 4000 or Fraction(str(number)) == Fraction(
            re.sub(r"\s", "", text).replace("\u2212", "-")
        )
        assert parse_number(str(number), 40) == number


def certificates(data):
    """The first byte picks the task, and the rest is a certificate file."""
    task, _ = solved()[sum(data[:1]) % len(solved())]
    verdict = grade(task, Submission("final", data[1:]))
    assert verdict.message.isascii()
    assert len(verdict.message) < 4000
    assert 0 <= verdict.score <= 1
    assert verdict.status == "accepted" or not verdict.score
    if verdict.evidence:
        assert regrade(task, verdict.evidence) == verdict


def packs(data):
    """A pack that loads has prompts, loads the same when written again, and can be graded."""
    try:
        tasks = parse_pack(data, "fuzz")
    except (Flaw, InputError) as error:
        assert len(str(error)) < 2000
        return
    again = parse_pack(encode_pack(tasks), "fuzz")
    assert [task.problem for task in again] == [task.problem for task in tasks]
    for task in tasks:
        assert prompt(task).isascii()
        for known, certificate in solved():
            if known.family == task.family:
                assert 0 <= grade(task, Submission("final", certificate.as_json())).score <= 1


def calls(data):
    """The first byte picks the task, and each further line is a tool's name and its arguments."""
    task, _ = solved()[sum(data[:1]) % len(solved())]

    async def play():
        paid = 0.0
        async with Episode(task) as episode:
            for line in data[1:].splitlines():
                name, _, arguments = line.partition(b" ")
                with suppress(Flaw):
                    result = await episode.apply(
                        name.decode("latin-1"), strict_json.loads(arguments)
                    )
                    paid += result.reward
                    assert result.status != "fault"
                    assert result.status != "invalid" or len(result.text) < 2000
                    assert episode.probes_left >= 0
                    assert paid == episode.total_reward <= 1
                    wire.result_events(result)

    _loop().run_until_complete(play())


_loop = cache(asyncio.new_event_loop)


def seeds(target):
    if target is numbers:
        return [text.encode() for text in ("7", " \u22121 / 3 ", "+.250", "1e9", "9" * 40, "1/00")]
    if target is packs:
        return [encode_pack([task]) for task, _ in solved()]
    return [
        bytes([index])
        + (_json(certificate.as_json()) if target is certificates else _script(task, certificate))
        for index, (task, certificate) in enumerate(solved())
    ]


def _script(task, certificate):
    filled = {key: value for key, value in certificate.as_json().items() if value}
    script = [
        ("write", {"path": "a/c.json", "content": json.dumps(filled)}),
        ("read", {"path": "a/c.json", "offset": 0, "limit": 2}),
        ("bash", {"command": "ls"}),
        ("analyze_matrix", {"rows": [["1", "2"], ["2", "1/3"]]}),
        (task.problem.probes[-1], filled),
    ]
    if task.workflow == "staged":
        first = Certificate(rows=split_milestones(certificate.rows)[0]).as_json()["rows"]
        script[-1] = "submit_milestone", {"step": 1, "rows": first}
    script += [("inspect_problem", {}), ("submit_file", {"path": "a/c.json", "mode": "final"})]
    return b"\n".join(name.encode() + b" " + _json(arguments) for name, arguments in script)


def _json(value):
    return json.dumps(value, separators=(",", ":")).encode()


TARGETS = {target.__name__: target for target in (numbers, certificates, packs, calls)}
