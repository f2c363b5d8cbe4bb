"""The command line: start-up, and `grade --batch` on 100,000 certificates."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks import fresh
from benchmarks.table import Ratio
from qgdiscovery.authoring.generation import Draw
from qgdiscovery.batch import certificate_line
from qgdiscovery.certificate import split_milestones
from qgdiscovery.contract import SearchProblem, StagedProblem
from qgdiscovery.harness.local import local_server
from qgdiscovery.processes import cores

_PROGRAM = str(Path(sys.executable).with_name("qgdiscovery"))
_BATCH_LINES = 100_000
_ROUNDS = 7


def measure() -> Iterator[Ratio]:
    hardest = fresh.draws("geometric_operators", 4)[0]
    with fresh.pack_of([hardest.task]) as pack:
        file = pack.with_name("certificate.json")
        file.write_text(json.dumps(hardest.certificate.as_json()))
        for arguments in [
            ["--help"],
            ["tasks"],
            ["show", hardest.task.id, "--pack", pack],
            ["grade", hardest.task.id, file, "--pack", pack],
        ]:
            rounds = [
                (_wall_ms(_PROGRAM, *arguments), _wall_ms(sys.executable, "-c", "import sympy"))
                for _ in range(_ROUNDS)
            ]
            ours, sympy = map(median, zip(*rounds, strict=True))
            yield Ratio(f"`qgdiscovery {arguments[0]}`", "`import sympy`", ours, sympy, 1)
    yield Ratio("server start-up", "2 s", median(_start_ms() for _ in range(3)), 2000, 1)
    yield from _batch([one for family in fresh.GENERATED for one in fresh.draws(family, 1)], 1)
    yield from _batch([one for family in fresh.GENERATED for one in fresh.draws(family, 4)], 4)


def _batch(draws: Sequence[Draw], level: int) -> Iterator[Ratio]:
    count = _BATCH_LINES if level == 1 else _BATCH_LINES // 10
    with fresh.pack_of(draw.task for draw in draws) as pack:
        lines = [certificate_line(draw.task.id, draw.certificate) for draw in draws]
        with pack.with_suffix(".jsonl").open("wb") as file:
            file.writelines(islice(cycle(lines), count))
        ours = _wall_ms(_PROGRAM, "grade", "--batch", file.name, "--pack", pack)
    began = time.process_time()
    for draw in islice(cycle(draws), 20 * len(draws)):
        _verify(draw)
    alone = 1000 * (time.process_time() - began) * count / (20 * len(draws))
    path = f"`grade --batch`, {count:,} lines, level {level}, on {cores()} cores"
    yield Ratio(path, "its verifiers alone, on one core", ours, alone, 1 / 2)


def _verify(draw: Draw) -> None:
    """The mathematics alone, on numbers already parsed."""
    problem, certificate = draw.task.problem, draw.certificate
    if isinstance(problem, SearchProblem):
        problem.check_shape(certificate)
        problem.score(certificate)
    elif isinstance(problem, StagedProblem):
        parts = split_milestones(certificate.rows)
        for done, rows in enumerate(parts):
            problem.check_shape(done + 1, rows)
            problem.verify(done + 1, rows, parts[:done])


def _wall_ms(*command: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - began)


def _start_ms() -> float:
    began = time.perf_counter()
    with local_server():
        return 1000 * (time.perf_counter() - began)
