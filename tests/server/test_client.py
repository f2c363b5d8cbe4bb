"""The SDK's unmodified client against a server process."""

import asyncio
import json
from random import Random

import aiohttp
import pytest
from openreward import AsyncOpenReward
from openreward.api.errors import ToolCallError

from qgdiscovery.authoring.generation import reference
from qgdiscovery.errors import InputError
from qgdiscovery.grading import evidence_hash
from qgdiscovery.harness.client import connect
from qgdiscovery.registry import Registry
from qgdiscovery.tools import TOOLS
from tests.core.examples import CANDIDATES, PROOF, SCORES, STAR_PARAMETERS
from tests.server.raw import spec
from tests.staged_example import rows


async def test_the_documented_way_lists_splits_tasks_and_tools(server, monkeypatch):
    monkeypatch.setenv("OPENREWARD_API_URL", server.url)
    monkeypatch.setenv("OPENREWARD_SESSION_URL", server.url)
    async with AsyncOpenReward().environments as environments:
        environment = environments.get(name="GeneralReasoning/qg-discovery")
        assert await environment.list_splits() == ["train", "validation", "test"]
        tasks = await environment.list_tasks("validation")
        assert [task.task_spec for task in tasks] == [
            task.spec() for task in Registry().splits["validation"]
        ]
        assert list(tasks[0].task_spec) == ["id", "family", "catalog", "workflow", "level"]
        assert await environment.get_task_range("validation", 1, 2) == tasks[1:2]
        assert [tool.name for tool in await environment.list_tools()] == list(TOOLS)
        assert all(tool["parameters"] for tool in await environment.list_tools(format="openai"))
        assert await environment.list_required_secrets() == []


@pytest.mark.parametrize("by", ["task", "index"])
async def test_a_proof_and_a_counterexample_are_paid(environment, by):
    registry, kinds = Registry(), set()
    for index, task in enumerate(await environment.list_tasks("validation")):
        if task.task_spec["family"] != "entropy_inequality":
            continue
        known = registry[task.task_spec["id"]]
        certificate = reference(known).as_json()
        kinds.add(bool(certificate["mapping"]))
        where = {"task": task} if by == "task" else {"split": "validation", "index": index}
        async with environment.session(**where) as session:
            assert known.parameters_text in (await session.get_prompt())[0].text
            result = await session.call_tool("submit_certificate", certificate)
            assert (result.reward, result.finished) == (1, True)
            assert evidence_hash(result.metadata["evidence"]) == result.metadata["evidence_sha256"]
            late = await session.call_tool("submit_certificate", certificate)
            assert (late.reward, late.finished, late.metadata["status"]) == (0, True, "refused")
    assert kinds == {True, False}


@pytest.mark.parametrize("by", ["task", "index"])
async def test_a_graph_search_with_improving_repeated_and_worse_candidates(environment, by):
    ids = [task.task_spec["id"] for task in await environment.list_tasks("test")]
    where = (
        {"task": spec("star")} if by == "task" else {"split": "test", "index": ids.index("star")}
    )
    async with environment.session(**where) as session:
        results = [
            await session.call_tool("submit_candidate", CANDIDATES[count])
            for count in (3, 3, 6, 0, 7, 6)
        ]
    expected = [SCORES[3], 0, SCORES[6] - SCORES[3], 0, 1 - SCORES[6], 0]
    assert [result.reward for result in results] == expected


async def test_a_task_spec_gives_only_its_id_and_reward_mode(environment):
    forged = spec("star", family="su2", parameters={"floor": 0}, reward_mode="cumulative")
    async with environment.session(forged) as session:
        await session.call_tool("submit_candidate", CANDIDATES[6])
        result = await session.call_tool("inspect_problem")
    assert json.dumps(STAR_PARAMETERS, separators=(",", ":")) in result.blocks[0].text
    assert (result.reward, result.metadata["reward_mode"]) == (SCORES[6], "cumulative")


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (spec("nothing"), "unknown task ID 'nothing'"),
        (spec("\ud800"), "unknown task ID"),
        (spec(["star"]), "needs an id"),
        (spec("star", reward_mode=["sum"]), "reward_mode must be"),
    ],
)
async def test_a_bad_task_spec_gets_a_clear_error(environment, task, cause):
    with pytest.raises(aiohttp.ClientResponseError, match=cause) as caught:
        await environment.session(task).__aenter__()
    assert caught.value.status == 400


async def test_the_session_survives_hostile_strings_and_unknown_tools(environment):
    async with environment.session(spec("subadditivity")) as session:
        for text in "\ud800", "\0", "x" * 500_000:
            for tool, arguments in [
                ("check_contraction", {"mapping": [text]}),
                ("check_contraction", {text: 1}),
                ("read", {"path": text}),
            ]:
                assert (await session.call_tool(tool, arguments)).metadata["status"] == "invalid"
        nan = await session.call_tool("evaluate_graph", {"edges": [float("nan")]})
        assert nan.metadata["status"] == "invalid"
        for name in "teardown", "\ud800":
            with pytest.raises(ToolCallError, match="not a valid tool"):
                await session.call_tool(name)
        assert (await session.call_tool("submit_certificate", PROOF)).reward == 1


@pytest.mark.parametrize("unit", [" ", "\u2028 \u00e9\r\n", "\1"])
async def test_a_long_result_arrives_whole(environment, unit):
    content = unit * (65_000 // len(unit.encode()))
    async with environment.session(spec("sums")) as session:
        await session.call_tool("write", {"path": "a", "content": content})
        text = (await session.call_tool("read", {"path": "a"})).blocks[0].text
    assert text.startswith(f"[ok] {content}\nEarned")


async def test_the_key_that_a_session_brings_reaches_its_workspace(server):
    async with (
        connect(server.url, "mine") as environment,
        environment.session(spec("sums")) as session,
    ):
        assert "mine" in (await session.call_tool("read", {"path": "key"})).blocks[0].text


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("task_id", "moves"),
    [
        ("subadditivity", [("check_contraction", PROOF), ("submit_certificate", PROOF)]),
        ("sums", [("submit_milestone", {"step": step, "rows": rows(step)}) for step in (1, 2, 3)]),
        ("star", [("submit_candidate", candidate) for candidate in CANDIDATES.values()]),
    ],
)
async def test_fifty_calls_at_once_keep_the_budgets(environment, task_id, moves, seed):
    calls = [*(moves * 20)[:40], *[("bash", {"command": "0.002"})] * 9]
    calls.append(("submit_certificate", {}) if seed % 2 else ("inspect_problem", {}))
    Random(seed).shuffle(calls)
    async with environment.session(spec(task_id)) as session:
        results = await asyncio.gather(*(session.call_tool(*call) for call in calls))
        state = (await session.call_tool("inspect_problem")).metadata
    done = [
        (tool, result)
        for (tool, _), result in zip(calls, results, strict=True)
        if result.metadata["status"] != "refused"
    ]
    probes = [
        result
        for tool, result in done
        if tool not in ("bash", "inspect_problem", "submit_certificate")
    ]
    left = sorted(result.metadata["probes_left"] for result in probes)
    assert left == list(range(state["probes_left"], 24))
    assert [tool for tool, _ in done].count("bash") == 100 - state["bash_calls_left"]
    assert [tool for tool, _ in done].count("submit_certificate") <= 1
    paid = [result for result in results if result.reward]
    assert sum(result.reward for result in paid) == state["total_reward"] <= 1
    assert len({result.metadata["total_reward"] for result in paid}) == len(paid)
    for result in results:
        if result.finished:
            keys = "probes_left", "bash_calls_left", "total_reward"
            assert [result.metadata[key] for key in keys] == [state[key] for key in keys]


async def test_a_loopback_server_is_reached_past_a_proxy_and_only_at_its_root(server, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "other")
    async with connect(server.url) as environment:
        assert await environment.num_tasks("validation") == 120
    with pytest.raises(InputError, match="no path"):
        await connect(f"{server.url}/qg").__aenter__()


async def test_a_slow_verdict_does_not_hold_up_another_episode(environment):
    async with (
        environment.session(spec("slow")) as slow,
        environment.session(spec("star")) as other,
    ):
        waiting = asyncio.create_task(
            slow.call_tool("submit_milestone", {"step": 1, "rows": rows(1)})
        )
        await asyncio.sleep(0.5)
        assert (await other.call_tool("submit_certificate", CANDIDATES[7])).reward == 1
        assert not waiting.done()
        assert (await waiting).reward == 0.2
