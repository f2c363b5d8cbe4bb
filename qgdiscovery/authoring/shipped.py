"""The task files in `data/`, made again from the authors' definitions and fixed seeds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

from msgspec.structs import replace

from qgdiscovery import families
from qgdiscovery.authoring.contract import Generator
from qgdiscovery.authoring.families import author
from qgdiscovery.authoring.generation import digest, distinct_draws, generator, identity
from qgdiscovery.packs import encode_pack
from qgdiscovery.registry import SPLITS, WORKBENCH_CATALOGS
from qgdiscovery.task import Task


def file_names() -> list[str]:
    """The stem of each task file: the workbench's two, then one for each generated family."""
    makers = {family: author(family) for family in families.names()}
    generated = [
        name for name, maker in makers.items() if isinstance(maker, Generator) and maker.shipped
    ]
    return [*WORKBENCH_CATALOGS, *generated]


def build(name: str) -> bytes:
    if name not in WORKBENCH_CATALOGS:
        return encode_pack(_generated(name))
    staged = name == "studies"
    chosen = [one for one in families.names() if (families.workflow(one) == "staged") == staged]
    return encode_pack(_interleave([_workbench(family) for family in chosen]))


def _workbench(family: str) -> list[Task]:
    return [
        Task(entry.id, family, families.encode(entry.problem), entry.split)
        for entry in author(family).workbench()
    ]


def _generated(family: str) -> Iterator[Task]:
    maker, workbench = generator(family), _workbench(family)
    taken = {*map(identity, workbench), *(digest(maker.opening(one.problem)) for one in workbench)}
    homes = {digest(maker.kin(task.problem)): task.split for task in workbench}
    levels = [_fill_level(maker, family, level, taken, homes) for level in maker.shipped]
    # Families start their cycle of levels at different places, so a split's head has them all.
    turn = file_names().index(family) % len(levels)
    for split in SPLITS:
        by_level = [[task for task in tasks if task.split == split] for tasks in levels]
        yield from _interleave(by_level[turn:] + by_level[:turn])


def _fill_level(
    maker: Generator[Any], family: str, level: int, taken: set[str], homes: dict[str, str]
) -> list[Task]:
    """Fill each split's share of each variety.

    `taken` has the identities and openings shipped so far, and `homes` the split of each kin.
    """
    varieties = maker.varieties(level)
    wanted = Counter(
        (split, varieties[place % len(varieties)])
        for split, count in zip(SPLITS, maker.shipped[level], strict=True)
        for place in range(count)
    )
    tasks = []
    for draw in distinct_draws(family, level, "shipped", taken):
        allowed = [homes[draw.kin]] if draw.kin in homes else reversed(SPLITS)
        split = next((split for split in allowed if wanted[split, draw.variety]), None)
        opening = digest(maker.opening(draw.task.problem))
        if split and opening not in taken:
            wanted[split, draw.variety] -= 1
            homes[draw.kin] = split
            taken.update((draw.identity, opening))
            tasks.append(replace(draw.task, split=split))
        if not wanted.total():
            # The order drawn would put the commoner variety first.
            return sorted(tasks, key=lambda task: task.id)
    raise AssertionError(f"{family} has too few distinct tasks at level {level}")


def _interleave(lists: Sequence[Sequence[Task]]) -> list[Task]:
    return [task for task in chain.from_iterable(zip_longest(*lists)) if task]
