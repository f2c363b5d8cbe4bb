"""Grade a logged episode again, from its evidence alone."""

from qgdiscovery.contract import VERIFIER_VERSION
from qgdiscovery.errors import InputError, quote
from qgdiscovery.grading import evidence_hash, regrade
from qgdiscovery.harness.records import Transcript
from qgdiscovery.task import Task
from qgdiscovery.workflows import LEDGERS


def discrepancies(transcript: Transcript, task: Task | None) -> list[str]:
    """Where the log and this version's verifiers differ. With no task, only hashes are checked."""
    graded = [
        (f"Step {step}", call, call.evidence)
        for step, turn in enumerate(transcript.turns, 1)
        for call in turn.calls
        if call.evidence is not None
    ]
    found = [
        f"{place}: the evidence does not match its hash."
        for place, call, evidence in graded
        if evidence_hash(evidence) != call.evidence_sha256
    ]
    if task is None:
        return found
    ledger = LEDGERS[task.workflow]()
    for place, call, evidence in graded:
        if evidence.get("task_id") != task.id:
            found.append(f"{place}: the evidence is for another task.")
        # Grading takes the earlier milestones on trust, so they must be ones that it has passed.
        if evidence.get("accepted") != list(ledger.milestones):
            found.append(f"{place}: the evidence builds on milestones that were not accepted.")
            continue
        try:
            verdict = regrade(task, evidence)
        except InputError as error:
            found.append(f"{place}: {error}.")
            continue
        ledger.record(verdict)
        now = verdict.evidence and verdict.evidence["verdict"]
        if now != evidence.get("verdict") or verdict.status != call.status:
            version = evidence.get("verifier_version")
            by = "" if version == VERIFIER_VERSION else f", which is from {quote(version)}"
            found.append(
                f"{place}: the verdict is now {verdict.status} with score {verdict.score}, "
                f"unlike the logged one{by}."
            )
    total = float(ledger.total)
    if (total, total == 1) != (transcript.reward, transcript.complete):
        claim = f"{transcript.reward:g}{' and complete' * transcript.complete}"
        found.append(f"The evidence earns {total:g}; the log says {claim}.")
    return found
