"""The one path from an agent's JSON to a verdict and its evidence. Nothing here has state."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
from flint import fmpq
from msgspec import Struct

from qgdiscovery.certificate import (
    Certificate,
    TextRows,
    parse_rows,
    parse_with_canonical,
    read_file,
    split_milestones,
)
from qgdiscovery.contract import VERIFIER_VERSION, BinaryProblem, SearchProblem, StagedProblem
from qgdiscovery.errors import Flaw, InputError
from qgdiscovery.exact.analysis import analyze_matrix
from qgdiscovery.exact.numbers import ONE, ZERO, Rows, height
from qgdiscovery.task import Task

EVIDENCE_FORMAT = 1
#: What an episode has earned in all once milestone 1, 2 or 3 is accepted.
MILESTONE_SCORES = (fmpq(1, 5), fmpq(1, 2), ONE)
SCORE_GRID = 2**20

_QUICK_ENTRIES = 600
_QUICK_FILE_BYTES = 2_500
_QUICK_MATRIX_BITS = 400

Action = Literal["analyze", "evaluate", "check", "milestone", "accept", "final"]
Status = Literal[
    "ok", "accepted", "rejected", "invalid", "inapplicable", "refused", "unresolved", "fault"
]

_sorted_json = msgspec.json.Encoder(order="sorted").encode


class Submission(Struct, frozen=True):
    action: Action
    #: The certificate as JSON, or the bytes of a certificate file.
    source: object
    step: int = 0
    #: The milestones accepted so far, in canonical form.
    accepted: Sequence[TextRows] = ()


class Verdict(Struct, frozen=True):
    status: Status
    message: str
    score: fmpq = ZERO
    #: None where nothing was graded: for an invalid submission, and for a matrix analysis.
    evidence: dict[str, Any] | None = None
    evidence_sha256: str = ""

    @property
    def complete(self) -> bool:
        return self.score == ONE


def grade(task: Task, submission: Submission) -> Verdict:
    """Grade a submission, however long that takes."""
    try:
        return _judge(task, submission, *_parse(task, submission))
    except Flaw as flaw:
        return Verdict("invalid", str(flaw))


def grade_if_quick(task: Task, submission: Submission) -> Verdict | None:
    """As `grade`, but None if that might take more than about a millisecond."""
    if _is_bulky(submission):
        return None
    try:
        certificate, canonical, earlier = _parse(task, submission)
        if submission.action == "analyze":
            quick = height(certificate.rows) <= _QUICK_MATRIX_BITS
        elif earlier:
            rows = [row for part in (*earlier, certificate.rows) for row in part]
            quick = task.problem.is_quick(Certificate(rows=rows))
        else:
            quick = task.problem.is_quick(certificate)
        return _judge(task, submission, certificate, canonical, earlier) if quick else None
    except Flaw as flaw:
        return Verdict("invalid", str(flaw))


def evidence_hash(evidence: Mapping[str, Any]) -> str:
    """The SHA-256 of the evidence as JSON with sorted keys and no spaces."""
    return hashlib.sha256(_sorted_json(evidence)).hexdigest()


def regrade(task: Task, evidence: Mapping[str, Any]) -> Verdict:
    """Grade stored evidence again. Sound evidence comes back equal, with the same hash."""
    if evidence.get("format") != EVIDENCE_FORMAT:
        raise InputError(f"this version reads only evidence whose format is {EVIDENCE_FORMAT}")
    try:
        stored = msgspec.convert(evidence, _StoredEvidence)
    except msgspec.ValidationError as error:
        raise InputError(f"malformed evidence: {error}") from None
    return grade(task, Submission(stored.action, stored.certificate, stored.step, stored.accepted))


class _StoredEvidence(Struct):
    action: Literal["evaluate", "check", "milestone", "accept", "final"]
    certificate: dict[str, Any]
    step: Literal[0, 1, 2, 3]
    accepted: list[TextRows]


def _is_bulky(submission: Submission) -> bool:
    source = submission.source
    entries = sum(len(row) for part in submission.accepted for row in part)
    if isinstance(source, bytes):
        return len(source) > _QUICK_FILE_BYTES or entries > _QUICK_ENTRIES
    if isinstance(source, dict):
        mapping, rows = source.get("mapping"), source.get("rows")
        if isinstance(mapping, list):
            entries += len(mapping)
        if isinstance(rows, list):
            entries += sum(len(row) for row in rows[:_QUICK_ENTRIES] if isinstance(row, list))
    return entries > _QUICK_ENTRIES


def _parse(task: Task, submission: Submission) -> tuple[Certificate, dict[str, Any], list[Rows]]:
    source = submission.source
    certificate, canonical = parse_with_canonical(
        read_file(source) if isinstance(source, bytes) else source,
        task.limits,
        ("rows",) if submission.action == "analyze" else task.problem.uses,
    )
    if certificate.is_empty and submission.action != "final":
        raise Flaw("nothing was given to check: every field is empty")
    earlier = [parse_rows(part, task.limits)[0] for part in submission.accepted]
    return certificate, canonical, earlier


def _judge(
    task: Task,
    submission: Submission,
    certificate: Certificate,
    canonical: dict[str, Any],
    earlier: list[Rows],
) -> Verdict:
    """A Flaw that escapes from here is one of shape, found before any mathematics is done."""
    problem = task.problem
    if submission.action == "analyze":
        return Verdict("ok", analyze_matrix(certificate.rows))
    if certificate.is_empty:
        outcome: _Outcome = "unresolved", "The certificate is empty.", ZERO
    elif isinstance(problem, StagedProblem):
        outcome = _judge_stages(problem, submission, certificate.rows, earlier)
    else:
        assert isinstance(problem, BinaryProblem | SearchProblem)
        outcome = _judge_whole(problem, submission.action, certificate)
    status, message, score = outcome
    evidence = {
        "format": EVIDENCE_FORMAT,
        "verifier_version": VERIFIER_VERSION,
        "task_id": task.id,
        "action": submission.action,
        "step": submission.step,
        "accepted": [[list(row) for row in part] for part in submission.accepted],
        "certificate": canonical,
        "verdict": {"status": status, "score": str(score), "complete": score == ONE},
    }
    return Verdict(status, message, score, evidence, evidence_hash(evidence))


_Outcome = tuple[Status, str, fmpq]


def _judge_whole(
    problem: BinaryProblem | SearchProblem, action: Action, certificate: Certificate
) -> _Outcome:
    problem.check_shape(certificate)
    try:
        if action == "evaluate":
            return "ok", problem.evaluate(certificate), ZERO
        if isinstance(problem, BinaryProblem):
            problem.verify(certificate)
            return "ok" if action == "check" else "accepted", "The certificate is valid.", ONE
        scored = problem.score(certificate)
    except Flaw as flaw:
        return "rejected", str(flaw), ZERO
    score = fmpq((scored.value * SCORE_GRID).floor(), SCORE_GRID)
    message = f"{scored.message}\nScore: {float(score):.6g}."
    return "ok" if action == "check" else "accepted" if score else "rejected", message, score


def _judge_stages(
    problem: StagedProblem, submission: Submission, rows: Rows, earlier: list[Rows]
) -> _Outcome:
    final = submission.action == "final"
    parts = dict(enumerate(split_milestones(rows), 1)) if final else {submission.step: rows}
    for step, part in parts.items():
        try:
            if not part:
                raise Flaw("it has no rows")
            problem.check_shape(step, part)
        except Flaw as flaw:
            raise Flaw(f"milestone {step}: {flaw}") from None
    verified = list(earlier)
    for step, part in parts.items():
        try:
            if step > len(verified) + 1:
                raise Flaw(f"milestone {len(verified) + 1} must be accepted first")
            if step > len(verified):
                problem.verify(step, part, verified)
                verified.append(part)
            elif not final:
                raise Flaw("it is already accepted, and cannot be changed or paid again")
            elif part != verified[step - 1]:
                raise Flaw("it differs from the milestone that was accepted")
        except Flaw as flaw:
            return "rejected", f"milestone {step}: {flaw}", ZERO
    message = "The certificate is valid." if final else f"Milestone {submission.step} is valid."
    return "accepted", message, MILESTONE_SCORES[len(verified) - 1]
