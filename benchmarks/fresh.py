"""Tasks that nothing was tuned to: a new seed for each run."""

import os
import random
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from qgdiscovery.authoring import generation, shipped
from qgdiscovery.packs import encode_pack
from qgdiscovery.registry import WORKBENCH_CATALOGS
from qgdiscovery.task import Task

SEED = int(os.environ.get("QGDISCOVERY_BENCH_SEED") or random.randrange(10**9))
GENERATED = [name for name in shipped.file_names() if name not in WORKBENCH_CATALOGS]


@cache
def draws(family: str, level: int) -> list[generation.Draw]:
    return list(generation.generate(family, level, 6, SEED))


@contextmanager
def pack_of(tasks: Iterable[Task]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fresh.json")
        path.write_bytes(encode_pack(tasks))
        yield path
