"""Whether anything on the surface of a task predicts the answer to an either-or question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_SHUFFLES = 4_999


@dataclass(frozen=True)
class Prediction:
    questions: int
    #: The share of the commoner answer, which is the accuracy of always giving it.
    majority: float
    #: The feature on which one threshold tells the answers apart best, and how well.
    feature: str
    accuracy: float
    #: How often shuffled answers are told apart as well by the best feature.
    p_value: float


def predict(questions: Sequence[tuple[bool, Mapping[str, int]]]) -> Prediction:
    answers = np.array([answer for answer, _ in questions])
    shuffled = np.random.default_rng(0).permuted(np.tile(answers, (_SHUFFLES, 1)), axis=1)
    trials = np.vstack([answers, shuffled])
    names = sorted({name for _, features in questions for name in features})
    hits = np.array(
        [_hits(trials, np.array([sizes.get(name, 0) for _, sizes in questions])) for name in names]
    )
    best, share = hits.max(axis=0), float(answers.mean())
    return Prediction(
        len(answers),
        max(share, 1 - share),
        names[int(hits[:, 0].argmax())],
        float(best[0] / len(answers)),
        float((best >= best[0]).mean()),
    )


def _hits(trials: NDArray[np.bool_], values: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each trial, the most answers that a threshold on `values` gets right."""
    order = np.argsort(values, kind="stable")
    cuts = np.flatnonzero(np.append(np.diff(values[order]), 1))
    true_below = trials[:, order].cumsum(axis=1, dtype=np.int32)[:, cuts]
    false_above = (len(values) - cuts - 1) - (trials[0].sum() - true_below)
    right = true_below + false_above
    most: NDArray[np.int64] = np.maximum(right, len(values) - right).max(axis=1)
    return most
