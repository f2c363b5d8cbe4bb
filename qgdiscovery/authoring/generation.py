"""Fresh tasks from seeds. A task's ID holds its seed, so its reference can be rebuilt from it."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from qgdiscovery import families
from qgdiscovery.authoring.contract import Generator
from qgdiscovery.authoring.families import author
from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import InputError
from qgdiscovery.grading import Submission, grade
from qgdiscovery.processes import parallel_map
from qgdiscovery.task import Task

#: A level counts as exhausted after this many draws in a row that repeat a known task.
PATIENCE = 400
_SEEDS_A_JOB = 4
_SEEDED_ID = re.compile(r"(?P<family>\w+)_l(?P<level>[1-4])_[0-9a-f]{12}")


@dataclass(frozen=True)
class Draw:
    task: Task
    certificate: Certificate
    identity: str
    kin: str
    variety: Hashable


def generator(family: str) -> Generator[Any]:
    found = author(family)
    if not isinstance(found, Generator):
        usable = [name for name in families.names() if isinstance(author(name), Generator)]
        raise InputError(f"{family} has no generator; choose from {', '.join(usable)}")
    return found


def digest(value: Hashable) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def identity(task: Task) -> str:
    """Equal for two tasks that are the same up to their family's symmetry."""
    return digest((task.family, author(task.family).identity(task.problem)))


def is_complete(task: Task, certificate: Certificate) -> bool:
    return grade(task, Submission("final", certificate.as_json())).complete


def reference(task: Task) -> Certificate:
    """The certificate that a generated task was planted with, or else the solver's best."""
    seeded = _SEEDED_ID.fullmatch(task.id)
    maker = author(task.family)
    if seeded and seeded["family"] == task.family and isinstance(maker, Generator):
        planted = maker.plant(int(seeded["level"]), Random(task.id))
        if planted and is_complete(task, planted.certificate):
            return planted.certificate
    return maker.solve(task.problem)


def distinct_draws(family: str, level: int, seed: str, taken: set[str]) -> Iterator[Draw]:
    """Tasks whose identities are not in `taken`, until the level runs out."""
    generator(family)
    seen = set(taken)
    jobs = parallel_map(partial(_draw_several, family, level, seed), itertools.count())
    repeats = 0
    for draw in itertools.chain.from_iterable(jobs):
        repeats = repeats + 1 if draw.identity in seen else 0
        if repeats >= PATIENCE:
            return
        if not repeats:
            seen.add(draw.identity)
            yield draw


def generate(
    family: str, level: int, count: int, seed: int, known: Iterable[Task] = ()
) -> Iterator[Draw]:
    """Up to `count` tasks, none the same as a known one, with each variety equally common."""
    varieties = generator(family).varieties(level)
    taken = {identity(task) for task in known if task.family == family}
    share = -(-count // len(varieties))
    made: Counter[Hashable] = Counter()
    surplus = 0
    for draw in distinct_draws(family, level, f"seed {seed}", taken):
        surplus = surplus + 1 if made[draw.variety] >= share else 0
        if not surplus:
            made[draw.variety] += 1
            yield draw
        if made.total() >= count or surplus >= PATIENCE:
            return


def _draw_several(family: str, level: int, seed: str, job: int) -> list[Draw]:
    attempts = range(job * _SEEDS_A_JOB, (job + 1) * _SEEDS_A_JOB)
    draws = (_draw(family, level, digest((family, level, seed, at))[:12]) for at in attempts)
    return [draw for draw in draws if draw]


def _draw(family: str, level: int, key: str) -> Draw | None:
    maker, task_id = generator(family), f"{family}_l{level}_{key}"
    rng = Random(task_id)
    planted = maker.plant(level, rng)
    if planted is None or (problem := maker.calibrate(planted.problem, level, rng)) is None:
        return None
    task = Task(task_id, family, families.encode(problem), "train", level)
    if not is_complete(task, planted.certificate):
        raise AssertionError(f"the certificate planted in {task_id} is not complete")
    variety = maker.variety(problem, planted.certificate)
    return Draw(task, planted.certificate, identity(task), digest(maker.kin(problem)), variety)
