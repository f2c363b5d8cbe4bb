"""The shipped tasks: their counts, their files, and their rewards through the real client."""

import asyncio
import json
from collections import Counter

import pytest

from qgdiscovery.authoring import generation, shipped
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from qgdiscovery.registry import DATA, SPLITS, WORKBENCH_CATALOGS, Registry

REGISTRY = Registry()
WORKBENCH = [task for task in REGISTRY if task.catalog in WORKBENCH_CATALOGS]


@pytest.fixture(scope="module")
def solutions():
    return {task.id: generation.reference(task) for task in REGISTRY}


@pytest.fixture(scope="module")
def server():
    with local_server("--workspace", "disabled") as running:
        yield running


def by_split(tasks):
    counts = Counter(task.split for task in tasks)
    return [counts[split] for split in SPLITS]


def test_the_counts():
    assert by_split(REGISTRY) == [816, 120, 120]
    assert by_split(WORKBENCH) == [16, 8, 8]
    assert by_split(REGISTRY.select(catalog="generated")) == [192, 32, 32]
    assert by_split(REGISTRY.select(catalog="search")) == [608, 80, 80]
    assert Counter((task.catalog, task.workflow) for task in REGISTRY) == {
        ("foundation", "binary"): 28,
        ("studies", "staged"): 4,
        ("generated", "staged"): 256,
        ("search", "search"): 768,
    }
    cells = Counter((task.family, task.level) for task in REGISTRY if task not in WORKBENCH)
    assert Counter(cells.values()) == {16: 16, 64: 12}


@pytest.mark.parametrize("split", SPLITS)
def test_each_split_has_everything_and_a_fair_head(split, solutions):
    tasks = REGISTRY.splits[split]
    generated = [task for task in tasks if task not in WORKBENCH]
    assert len({(task.family, task.level) for task in generated}) == 7 * 4
    claims = [task for task in tasks if task.family == "entropy_inequality"]
    assert {bool(solutions[task.id].mapping) for task in claims} == {True, False}
    assert {task.family for task in tasks[:20]} >= {task.family for task in generated}
    assert {task.level for task in tasks[:20]} == {1, 2, 3, 4}


def test_the_files():
    files = list(DATA.iterdir())
    assert len(files) == 11
    assert sum(file.stat().st_size for file in files) < 6_000_000
    assert json.loads((DATA / "research_candidates.json").read_text()) == {"format": 1, "tasks": []}
    sources = json.loads((DATA / "bibliography.json").read_text())["sources"]
    assert {name for source in sources for name in source["families"]} <= {
        task.family for task in REGISTRY
    }


@pytest.mark.parametrize("name", [*WORKBENCH_CATALOGS, "entropy_saddles", "geometric_operators"])
def test_a_file_is_made_again_byte_for_byte(name):
    """The slower files are left to `.ci/run`."""
    assert shipped.build(name) == (DATA / f"{name}.json").read_bytes()


async def test_every_reference_earns_1_through_the_real_client(server, solutions):
    totals, room = {}, asyncio.Semaphore(16)

    async def play(environment, task):
        async with room, environment.session(task) as session:
            certificate = solutions[task.task_spec["id"]].as_json()
            result = await session.call_tool("submit_certificate", certificate)
            totals[task.task_spec["id"]] = result.reward

    async with connect(server.url) as environment:
        tasks = [task for split in SPLITS for task in await environment.list_tasks(split)]
        await asyncio.gather(*(play(environment, task) for task in tasks))
    assert Counter(totals.values()) == {1: 1056}


async def test_the_workbench_by_file_and_its_studies_from_any_point(server, solutions):
    async def by_file(session, certificate, step=0):
        await session.call_tool(
            "write", {"path": "c", "content": json.dumps(certificate.as_json())}
        )
        return (await session.call_tool("submit_file", {"path": "c", "step": step})).reward

    payments = [[1], [0.2, 0.8], [0.2, 0.3, 0.5], [0.2, 0.3, 0.5, 0]]
    async with connect(server.url) as environment:
        for task in WORKBENCH:
            place = {"split": task.split, "index": REGISTRY.splits[task.split].index(task)}
            solution = solutions[task.id]
            parts = split_milestones(solution.rows) if task.workflow == "staged" else []
            for done in range(len(parts) + 1):
                async with environment.session(**place) as session:
                    paid = [
                        await by_file(session, Certificate(rows=rows), step)
                        for step, rows in enumerate(parts[:done], 1)
                    ]
                    assert [*paid, await by_file(session, solution)] == payments[done], task.id
