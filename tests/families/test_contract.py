"""One contract for every family, checked on the workbench and on each generated level."""

import json
from functools import cache
from random import Random

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from qgdiscovery import families
from qgdiscovery.authoring.audit.junk import junk
from qgdiscovery.authoring.generation import reference
from qgdiscovery.certificate import FILE_BYTES, Certificate, split_milestones
from qgdiscovery.episode import Episode
from qgdiscovery.grading import Submission, grade, grade_if_quick
from qgdiscovery.prompt import prompt
from qgdiscovery.registry import WORKBENCH_CATALOGS, Registry
from qgdiscovery.tools import TOOLS
from tests.support import final, milestone, plain_score

TASKS = list(Registry())
WORKBENCH = [task for task in TASKS if task.catalog in WORKBENCH_CATALOGS]
GENERATED = list(
    {(task.family, task.level): task for task in TASKS if task not in WORKBENCH}.values()
)
SAMPLE = WORKBENCH + GENERATED

solution = cache(reference)


def each(tasks):
    return pytest.mark.parametrize("task", tasks, ids=lambda task: task.id)


def changes(certificate, steps):
    """The certificate with each single bit flipped, or each single number moved by each step."""
    for index, image in enumerate(certificate.mapping):
        for at in range(len(image)):
            mapping = list(certificate.mapping)
            mapping[index] = image[:at] + "10"[int(image[at])] + image[at + 1 :]
            yield replace(certificate, mapping=mapping)
    for step in steps:
        for index, (u, v, weight) in enumerate(certificate.edges):
            edges = list(certificate.edges)
            edges[index] = u, v, abs(weight + step)
            yield replace(certificate, edges=edges)
        for index, row in enumerate(certificate.rows):
            for at in range(len(row)):
                rows = list(certificate.rows)
                rows[index] = [*row[:at], row[at] + step, *row[at + 1 :]]
                yield replace(certificate, rows=rows)


def test_every_family_is_shipped_and_sampled():
    assert {task.family for task in SAMPLE} == set(families.names())


@each(SAMPLE)
async def test_the_reference_is_paid_in_full_and_leaves_room(task):
    certificate = solution(task)
    result = await Episode(task).apply("submit_certificate", certificate.as_json())
    assert (result.reward, result.metadata["complete"]) == (1, True)
    assert plain_score(task, certificate) == 1
    limits = task.limits
    tighter = replace(limits, rows=limits.rows - 1, entries=limits.entries - 1)
    assert final(replace(task, limits=tighter), certificate).complete
    numbers = [entry for row in certificate.rows for entry in row]
    assert all(max(abs(number.p), number.q) < 10 ** (limits.digits - 1) for number in numbers)
    assert len(json.dumps(certificate.as_json())) <= FILE_BYTES


@each(SAMPLE)
def test_the_prompt_is_plain_text_with_the_parameters_and_without_the_id(task):
    text = prompt(task)
    assert text.isascii()
    assert task.parameters_text in text
    assert task.id not in text
    assert families.decode(task.family, task.parameters_text.encode()) == task.problem


@each([task for task in WORKBENCH if task.family != "entropy_inequality"])
def test_a_change_to_any_one_entry_is_rejected_unless_it_is_still_right(task):
    rejected = 0
    for changed in changes(solution(task), [fmpq(1), fmpq(-1, 2)]):
        if final(task, changed).complete:
            assert plain_score(task, changed) == 1
        else:
            rejected += 1
    assert rejected


@each([task for task in WORKBENCH if task.family == "entropy_inequality"])
def test_a_change_to_any_one_bit_or_weight_is_rejected_unless_it_is_still_right(task):
    proof, coefficients = solution(task).mapping, list(task.problem.lhs.values())
    if not proof:
        for changed in changes(solution(task), [fmpq(1), fmpq(-1)]):
            assert final(task, changed).complete == plain_score(task, changed)
        return
    # The plain check is too slow for thousands of maps, and a change can only break a condition
    # at its own point. So flip one bit of every entry, and check just those conditions.
    fixed = {point for point, _ in task.problem.boundary}
    for point, image in enumerate(proof):
        flipped = f"{int(image, 2) ^ 1 << point % len(image):0{len(image)}b}"
        right = point not in fixed and all(
            sum(map(str.__ne__, flipped, proof[point ^ 1 << bit])) <= allowed
            for bit, allowed in enumerate(coefficients)
        )
        changed = {"mapping": [*proof[:point], flipped, *proof[point + 1 :]]}
        assert final(task, changed).complete == right


@each([task for task in SAMPLE if task.workflow == "staged"])
def test_no_milestone_is_free_once_the_earlier_ones_are_accepted(task):
    parts = split_milestones(solution(task).rows)
    fills = junk(task, solution(task), Random(0))
    for name in "zeros", "ones", "identity", "parameters":
        for done, rows in enumerate(split_milestones(fills[name][0].rows)):
            assert milestone(task, *parts[:done], rows).status != "accepted", (name, done + 1)
    for done, rows in enumerate(parts):
        assert milestone(task, *parts[: done + 1]).status == "accepted"
        if len(rows) > 1:
            assert milestone(task, *parts[:done], rows[:1] * len(rows)).status != "accepted"
            assert milestone(task, *parts[:done], rows[:-1]).status != "accepted"


@each(list({task.family: task for task in SAMPLE}.values()))
async def test_the_largest_rows_get_a_short_answer_from_every_tool_and_change_nothing(task):
    rng, largest = Random(0), 10**task.limits.digits
    rows = [
        [
            f"{rng.randrange(largest)}/{rng.randrange(1, largest)}"
            for _ in range(task.limits.entries)
        ]
        for _ in range(task.limits.rows)
    ]
    for tool in TOOLS.values():
        if "rows" in tool.required + tool.optional:
            step = {"step": 1} if "step" in tool.required else {}
            result = await Episode(task).apply(tool.name, {"rows": rows} | step)
            assert result.status in ("invalid", "inapplicable", "rejected")
            assert len(result.text) < 2000


@each([task for task in SAMPLE if "rows" in task.problem.uses])
@settings(max_examples=12)
@given(data=st.data())
def test_any_rows_get_a_short_verdict_by_either_route(task, data):
    largest = 10**task.limits.digits - 1
    numbers = st.builds(fmpq, st.integers(-largest, largest), st.sampled_from([1, 1, 2, largest]))
    rows = [list(row) for row in solution(task).rows]
    for _ in range(data.draw(st.integers(1, 3))):
        row = data.draw(st.sampled_from(rows))
        start, stop = data.draw(st.integers(0, len(row))), data.draw(st.integers(0, 2))
        row[start : start + stop] = data.draw(st.lists(numbers, min_size=1, max_size=2))
    submission = Submission("final", Certificate(rows=rows).as_json())
    verdict = grade(task, submission)
    assert verdict.message.isascii()
    assert len(verdict.message) < 4000
    assert 0 <= verdict.score <= 1
    assert grade_if_quick(task, submission) in (None, verdict)
