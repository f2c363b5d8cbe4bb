"""Each family's verifier, from JSON to verdict, against the plain check that the tests use."""

import importlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from sympy.core.cache import clear_cache

from benchmarks import fresh
from benchmarks.table import Ratio
from qgdiscovery.authoring.generation import reference
from qgdiscovery.certificate import Certificate
from qgdiscovery.grading import Submission, grade
from qgdiscovery.registry import WORKBENCH_CATALOGS, Registry
from qgdiscovery.task import Task


def measure() -> Iterator[Ratio]:
    generated = [*fresh.GENERATED, "entropy_inequality"]
    for family in generated:
        for level, goal in (1, 1), (4, 10):
            solved = [(draw.task, draw.certificate) for draw in fresh.draws(family, level)]
            yield _compare(f"{family}, level {level}", solved, goal)
    fixed = [task for task in Registry() if task.catalog in WORKBENCH_CATALOGS]
    for family in sorted({task.family for task in fixed} - set(generated)):
        solved = [(task, reference(task)) for task in fixed if task.family == family]
        yield _compare(f"{family}, workbench", solved, 1)


def _compare(name: str, solved: Sequence[tuple[Task, Certificate]], goal: float) -> Ratio:
    ours, plain = [], []
    for task, certificate in solved:
        given, oracle = certificate.as_json(), importlib.import_module(f"tests.plain.{task.family}")
        ours.append(_best_ms(partial(_score, task, given)))
        plain.append(_best_ms(partial(oracle.score, json.loads(task.parameters), given)))
    return Ratio(f"verifier: {name}", "the plain check", fmean(ours), fmean(plain), goal)


def _score(task: Task, certificate: object) -> object:
    return grade(task, Submission("final", certificate)).score


def _best_ms(check: Callable[[], object]) -> float:
    """SymPy's cache is cleared, since it would remember this very certificate's arithmetic."""
    times = []
    while len(times) < 2 or (len(times) < 10 and sum(times) < 0.1):
        clear_cache()
        began = time.process_time()
        assert check() == 1
        times.append(time.process_time() - began)
    return 1000 * min(times)
