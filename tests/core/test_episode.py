import asyncio
import hashlib
import json

import pytest

from qgdiscovery import episode as episode_module
from qgdiscovery.episode import Episode
from qgdiscovery.errors import InputError
from qgdiscovery.grading import Submission, grade, grade_if_quick, regrade
from qgdiscovery.tools import TOOLS
from qgdiscovery.workspace.base import CommandResult, WorkspaceFault
from qgdiscovery.workspace.disabled import DisabledBackend, MemoryWorkspace
from tests.core.examples import (
    BROKEN_PROOF,
    CANDIDATES,
    PROOF,
    SCORES,
    STAR,
    STAR_PARAMETERS,
    SUBADDITIVITY,
    SUMS,
)
from tests.staged_example import final_rows, rows


class Echo(MemoryWorkspace):
    closed = False

    async def run(self, command):
        if command == "fail":
            raise WorkspaceFault("no sandbox")
        return CommandResult(command, 3, timed_out=command == "slow")

    async def close(self):
        self.closed = True


class EchoBackend(DisabledBackend):
    def open(self, files, api_key):
        self.workspace = Echo(files)
        return self.workspace


def brief(result):
    return result.status, result.reward, result.finished, result.metadata["probes_left"]


async def play(episode, *calls):
    return [brief(await episode.apply(*call)) for call in calls]


def milestone(step, first=0):
    return "submit_milestone", {"step": step, "rows": rows(step, first)}


async def test_a_diagnostic_pays_nothing_and_the_final_submission_pays_once():
    assert await play(
        Episode(SUBADDITIVITY),
        ("check_contraction", BROKEN_PROOF),
        ("check_contraction", PROOF),
        ("evaluate_graph", {"edges": [{"u": 0, "v": 1, "weight": "1"}]}),
        ("check_calculation", {"rows": [["1"]]}),
        ("submit_certificate", {"mapping": ["0"]}),
        ("submit_certificate", PROOF),
        ("submit_certificate", PROOF),
    ) == [
        ("rejected", 0, False, 23),
        ("ok", 0, False, 22),
        ("ok", 0, False, 21),
        ("inapplicable", 0, False, 20),
        ("invalid", 0, False, 19),
        ("accepted", 1, True, 19),
        ("refused", 0, True, 19),
    ]


@pytest.mark.parametrize(
    ("certificate", "status"),
    [(BROKEN_PROOF, "rejected"), ({}, "unresolved"), ({"rows": None}, "unresolved")],
)
async def test_a_well_formed_final_submission_ends_the_episode(certificate, status):
    result = await Episode(SUBADDITIVITY).apply("submit_certificate", certificate)
    assert brief(result) == (status, 0, True, 24)
    assert "Stop" in result.text
    assert not result.metadata["complete"]
    assert result.metadata["evidence"]["verdict"] == {
        "status": status,
        "score": "0",
        "complete": False,
    }


async def test_milestones_pay_in_order_and_once():
    episode = Episode(SUMS)
    assert await play(
        episode,
        milestone(2),
        ("submit_milestone", {"step": 1, "rows": rows(2)}),
        milestone(1),
        milestone(1),
        milestone(1, first=4),
        milestone(3),
        milestone(2),
        milestone(3),
    ) == [
        ("rejected", 0, False, 23),
        ("rejected", 0, False, 22),
        ("accepted", 0.2, False, 21),
        ("rejected", 0, False, 20),
        ("rejected", 0, False, 19),
        ("rejected", 0, False, 18),
        ("accepted", 0.3, False, 17),
        ("accepted", 0.5, False, 16),
    ]
    assert episode.complete
    assert 'milestone 2: [["0","20"]]' in (await episode.apply("inspect_problem")).text


@pytest.mark.parametrize(("done", "balance"), [(0, 1), (1, 0.8), (2, 0.5), (3, 0)])
async def test_a_final_certificate_pays_the_balance(done, balance):
    episode = Episode(SUMS)
    await play(episode, *(milestone(step, first=1) for step in range(1, done + 1)))
    respelled = [[f"{2 * int(entry)}/2" for entry in row] for row in final_rows(1, 1, 1)]
    result = await episode.apply("submit_certificate", {"rows": respelled})
    assert brief(result) == ("accepted", balance, True, 24 - done)
    assert result.metadata["total_reward"] == 1
    assert result.metadata["complete"]


@pytest.mark.parametrize(
    "certificate",
    [final_rows(5, 0, 0), final_rows(-5, 0, 0), [*final_rows(0, 0), ["1", "1"]]],
    ids=["raised", "lowered", "wrong"],
)
async def test_a_flawed_final_certificate_pays_nothing_more(certificate):
    episode = Episode(SUMS)
    await episode.apply(*milestone(1))
    result = await episode.apply("submit_certificate", {"rows": certificate})
    assert brief(result) == ("rejected", 0, True, 23)
    assert result.metadata["total_reward"] == 0.2


@pytest.mark.parametrize("last", [[["1"]], []], ids=["misshapen", "missing"])
async def test_an_invalid_answer_is_the_same_whether_the_earlier_parts_are_right(last):
    texts = set()
    for first in rows(1), rows(2):
        certificate = [["1", "1", str(len(last))], *first, *rows(2), *last]
        result = await Episode(SUMS).apply("submit_certificate", {"rows": certificate})
        assert brief(result) == ("invalid", 0, False, 23)
        texts.add(result.text)
    assert len(texts) == 1


async def test_no_family_is_shown_a_milestone_without_rows():
    certificate = [["1", "0", "1"], *rows(1), *rows(3)]
    result = await Episode(SUMS).apply("submit_certificate", {"rows": certificate})
    assert result.text.startswith("[invalid] milestone 2: it has no rows")


async def test_only_a_complete_task_is_said_to_be_complete():
    episode = Episode(SUMS)
    texts = [(await episode.apply(*milestone(step))).text for step in (3, 1, 2, 3)]
    assert ["task is complete" in text for text in texts] == [False, False, False, True]


async def test_a_search_pays_only_improvements():
    episode = Episode(STAR)
    calls = [("check_candidate", CANDIDATES[7])]
    calls += [("submit_candidate", CANDIDATES[count]) for count in (0, 3, 3, 6, 3)]
    assert [outcome[:2] for outcome in await play(episode, *calls)] == [
        ("ok", 0),
        ("rejected", 0),
        ("accepted", SCORES[3]),
        ("accepted", 0),
        ("accepted", SCORES[6] - SCORES[3]),
        ("accepted", 0),
    ]
    assert not episode.complete
    assert '{"u":2,"v":3,"weight":"1"}' in (await episode.apply("inspect_problem")).text
    result = await episode.apply("submit_certificate", CANDIDATES[7])
    assert brief(result) == ("accepted", 1 - SCORES[6], True, 18)
    assert result.metadata["complete"]


async def test_cumulative_rewards_carry_the_total_on_every_result():
    calls = milestone(1), ("inspect_problem", {}), ("bash", {"command": "ls"}), milestone(2)
    outcomes = await play(
        Episode(SUMS, reward_mode="cumulative"), *calls, ("submit_certificate", {}), milestone(3)
    )
    assert [reward for _, reward, _, _ in outcomes] == [0.2, 0.2, 0.2, 0.5, 0.5, 0.5]
    with pytest.raises(InputError, match="reward_mode"):
        Episode(SUMS, reward_mode="sum")


async def test_with_no_probes_left_only_the_final_submission_is_open():
    episode = Episode(SUMS)
    await episode.apply("write", {"path": "a", "content": json.dumps({"rows": rows(1)})})
    await episode.apply(
        "write", {"path": "b", "content": json.dumps({"rows": final_rows(0, 0, 0)})}
    )
    await play(episode, *[("analyze_matrix", {"rows": [["1"]]})] * 24)
    assert await play(
        episode,
        milestone(1),
        ("check_candidate", {}),
        ("submit_file", {"path": "a", "step": 1}),
        ("submit_certificate", {"rows": "x"}),
        ("submit_file", {"path": "b"}),
    ) == [*[("refused", 0, False, 0)] * 3, ("invalid", 0, False, 0), ("accepted", 1, True, 0)]


@pytest.mark.parametrize(
    ("task", "certificate", "step", "expected"),
    [
        (SUBADDITIVITY, PROOF, 0, ["final", "check", None, "final"]),
        (SUBADDITIVITY, PROOF, 1, [None] * 4),
        (SUMS, {"rows": rows(1)}, 1, ["milestone", None, "milestone", None]),
        (SUMS, {"rows": final_rows(0, 0, 0)}, 0, ["final", None, None, "final"]),
        (STAR, CANDIDATES[7], 0, ["accept", "check", "accept", "final"]),
        (STAR, CANDIDATES[7], 2, [None] * 4),
    ],
)
async def test_each_mode_of_submit_file(task, certificate, step, expected):
    outcomes = {
        None: ("invalid", 0, False, 23),
        "check": ("ok", 0, False, 23),
        "accept": ("accepted", 1, False, 23),
        "milestone": ("accepted", 0.2, False, 23),
        "final": ("accepted", 1, True, 24),
    }
    for mode, action in zip(("auto", "check", "accept", "final"), expected, strict=True):
        episode = Episode(task)
        await episode.apply("write", {"path": "a/b.json", "content": json.dumps(certificate)})
        arguments = {"path": "/workspace/a/./b.json", "mode": mode, "step": step}
        assert brief(await episode.apply("submit_file", arguments)) == outcomes[action]


async def test_a_file_can_be_each_milestone_and_no_other_step():
    episode, outcomes = Episode(SUMS), []
    for step in -1, 1, 2, 3, 4:
        await episode.apply("write", {"path": "a", "content": json.dumps({"rows": rows(step)})})
        outcomes.append((await episode.apply("submit_file", {"path": "a", "step": step})).status)
    assert outcomes == ["invalid", "accepted", "accepted", "accepted", "invalid"]


@pytest.mark.parametrize(("size", "status"), [(65_536, "accepted"), (65_537, "invalid")])
async def test_a_file_that_is_too_long_is_refused_and_not_cut(size, status):
    backend = EchoBackend()
    episode = Episode(SUBADDITIVITY, backend=backend)
    await episode.apply("bash", {"command": "solve"})
    backend.workspace.files["proof.json"] = json.dumps(PROOF).rjust(65_536).ljust(size).encode()
    assert (await episode.apply("submit_file", {"path": "proof.json"})).status == status


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("submit_milestone", {"step": 1, "rows": "1" * 10**6}),
        ("submit_milestone", {"step": 1, "rows": rows(1), "x" * 10**6: 1}),
        ("submit_milestone", {"step": 1, "rows": rows(1), "mapping": None}),
        ("submit_milestone", {"step": None, "rows": None}),
        ("submit_milestone", {"step": 0, "rows": rows(1)}),
        ("submit_milestone", {"step": 4, "rows": rows(1)}),
        ("submit_milestone", {"step": 1, "rows": []}),
        ("submit_milestone", {"step": 1, "rows": [["\ud800", "\0"]]}),
        ("submit_milestone", ["rows"]),
        ("analyze_matrix", {"rows": [["1", "2"], ["1"]]}),
        ("submit_certificate", {"\ud800": 1}),
        ("submit_certificate", {"mapping": ["0"]}),
        ("submit_file", {"path": "missing.json"}),
        ("submit_file", {"path": "problem.json"}),
        ("submit_file", {"path": "../etc/passwd"}),
        ("submit_file", {"path": "problem.json", "mode": ["auto"]}),
        ("submit_file", {"path": "problem.json", "step": 4}),
        ("submit_file", {"path": 7}),
    ],
)
async def test_bad_arguments_to_the_grader_cost_one_probe(tool, arguments):
    result = await Episode(SUMS).apply(tool, arguments)
    assert brief(result) == ("invalid", 0, False, 23)
    assert result.text.isascii()
    assert len(result.text) < 2000
    assert "evidence" not in result.metadata


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(("read", {"path": path}) for path in ("../x", "/etc/passwd", "/workspace2/x", ".", "")),
        *(
            ("write", {"path": path, "content": ""})
            for path in ("a/", "a\0", "\ud800", "a/../../x")
        ),
        ("read", {"path": "problem.json", "offset": -1}),
        ("write", {"path": "a", "content": "\u00e9" * 32_769}),
        ("write", {"path": "a", "content": "\ud800"}),
        ("write", {"path": "a"}),
        ("bash", {"command": "a\0"}),
        ("bash", {"command": ["ls"]}),
        ("inspect_problem", {"x": 1}),
        ("__class__", {}),
    ],
)
async def test_other_bad_arguments_cost_nothing(tool, arguments):
    result = await Episode(SUMS, backend=EchoBackend()).apply(tool, arguments)
    assert brief(result) == ("invalid", 0, False, 24)
    assert result.metadata["bash_calls_left"] == 100


async def test_files_work_without_a_sandbox_and_bash_is_refused_at_no_cost():
    episode = Episode(STAR)

    async def read(**arguments):
        text = (await episode.apply("read", arguments)).text
        return text.removeprefix("[ok] ").rpartition("\nEarned")[0]

    assert json.loads(await read(path="problem.json")) == STAR_PARAMETERS
    await episode.apply("write", {"path": "a", "content": "0\n1\n\u00e92\n3"})
    assert await read(path="a", offset=1, limit=2) == "1\n\u00e92\n"
    assert await read(path="a", offset=3, limit=2) == "3"
    assert await read(path="a", offset=9) == "[no lines]"
    refused = await episode.apply("bash", {"command": "ls"})
    assert (refused.status, refused.metadata["bash_calls_left"]) == ("refused", 100)
    assert "bash is not available" in episode.prompt
    for content, room in ("x" * 65_536, 15), ("", 63):
        writes = [("write", {"path": str(name), "content": content}) for name in range(70)]
        assert [outcome[0] for outcome in await play(Episode(STAR), *writes)].count("ok") == room


async def test_bash_has_its_own_budget_and_a_fault_costs_nothing():
    backend = EchoBackend()
    episode = Episode(SUMS, backend=backend)
    assert "faulted" not in (await episode.apply("inspect_problem")).metadata
    fault = await episode.apply("bash", {"command": "fail"})
    assert (fault.status, fault.metadata["bash_calls_left"]) == ("fault", 100)
    assert "30 s" in (await episode.apply("bash", {"command": "slow"})).text
    results = [await episode.apply("bash", {"command": "hello"}) for _ in range(100)]
    assert [result.status for result in results] == ["ok"] * 99 + ["refused"]
    assert results[0].text.startswith("[ok] Exit code 3.\nhello")
    assert (await episode.apply("write", {"path": "a", "content": ""})).status == "ok"
    assert (await episode.apply("read", {"path": "a"})).status == "ok"
    last = await episode.apply("submit_certificate", {"rows": final_rows(0, 0, 0)})
    assert (last.reward, last.metadata["faulted"]) == (1, True)
    await asyncio.sleep(0)
    assert backend.workspace.closed


async def test_a_grader_that_fails_is_a_fault_and_the_submission_stays_open():
    async def grader(task, submission):
        raise OSError("no worker")

    result = await Episode(SUMS, grader=grader).apply(
        "submit_certificate", {"rows": final_rows(0, 0, 0)}
    )
    assert brief(result) == ("fault", 0, False, 24)


async def test_the_clock_ends_the_episode_but_not_a_verdict_under_way(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(episode_module, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    async def grader(task, submission):
        now[0] = 3600.1
        episode.check_clock()
        return grade(task, submission)

    episode = Episode(SUMS, grader=grader)
    now[0] = 3600
    assert await play(episode, milestone(1), milestone(2)) == [
        ("accepted", 0.2, False, 23),
        ("refused", 0, True, 23),
    ]
    assert episode.end_reason == "time_limit"


async def test_the_clock_runs_before_anything_is_graded():
    episode = Episode(SUMS, time_limit=60)
    assert "timed_out" not in (await episode.apply("inspect_problem")).metadata
    episode.started -= 61
    late = await episode.apply(*milestone(1))
    assert (brief(late), late.metadata["timed_out"]) == (("refused", 0, True, 24), True)


async def test_only_a_final_verdict_from_the_grader_ends_the_episode():
    graded = []

    async def grader(task, submission):
        graded.append(submission.action)
        return grade(task, submission)

    slow = CANDIDATES[7] | {"bulk_vertices": 12}
    tools = "evaluate_graph", "check_candidate", "submit_candidate", "submit_certificate"
    outcomes = await play(Episode(STAR, grader=grader), *((tool, slow) for tool in tools))
    assert graded == ["evaluate", "check", "accept", "final"]
    assert [outcome[2:] for outcome in outcomes] == [
        (False, 23),
        (False, 22),
        (False, 21),
        (True, 21),
    ]


async def test_leaving_an_episode_ends_it_and_waits_for_its_workspace_to_be_freed():
    backend = EchoBackend()
    async with Episode(SUMS, backend=backend) as episode:
        await episode.apply("bash", {"command": "ls"})
    assert (episode.end_reason, backend.workspace.closed) == ("closed", True)


async def test_a_call_overtaken_by_closing_opens_no_workspace():
    backend = EchoBackend()
    episode = Episode(SUMS, backend=backend)
    call = episode.dispatch("bash", {"command": "ls"})
    await episode.close()
    assert brief(await call) == ("refused", 0, True, 24)
    assert not hasattr(backend, "workspace")


async def test_a_verdict_that_arrives_after_closing_changes_nothing():
    async def grader(task, submission):
        await episode.close()
        return grade(task, submission)

    episode = Episode(SUMS, grader=grader)
    assert brief(await episode.apply(*milestone(1))) == ("refused", 0, True, 24)


async def test_calls_made_at_once_take_effect_in_order():
    async def grader(task, submission):
        await asyncio.sleep(0.01 / submission.step)
        return grade(task, submission)

    episode = Episode(SUMS, grader=grader)
    calls = [milestone(1), milestone(2), ("inspect_problem", {}), milestone(2), milestone(3)]
    results = await asyncio.gather(*(episode.apply(*call) for call in calls))
    assert [result.reward for result in results] == [0.2, 0.3, 0, 0, 0.5]
    assert results[2].metadata["total_reward"] == 0.5


async def test_a_call_made_later_waits_for_those_still_in_flight():
    async def grader(task, submission):
        await asyncio.sleep(0.01 * (submission.step == 2))
        return grade(task, submission)

    episode = Episode(SUMS, grader=grader)
    first, second = (episode.dispatch(*milestone(step)) for step in (1, 2))
    assert episode.pending == 2
    await first
    third = await episode.apply(*milestone(3))
    assert ((await second).reward, third.reward, episode.pending) == (0.3, 0.5, 0)


async def test_evidence_is_hashed_and_grades_the_same_offline():
    episode = Episode(SUMS)
    for call in milestone(1), milestone(2), ("submit_certificate", {"rows": final_rows(0, 7, 0)}):
        metadata = (await episode.apply(*call)).metadata
        text = json.dumps(metadata["evidence"], sort_keys=True, separators=(",", ":"))
        assert hashlib.sha256(text.encode()).hexdigest() == metadata["evidence_sha256"]
        again = regrade(SUMS, json.loads(text))
        assert (again.status, again.evidence) == (metadata["status"], metadata["evidence"])
        metadata["evidence"]["certificate"]["rows"][0][0] = "99"  # The episode keeps its own copy.
    assert "milestone 2: it differs" in again.message
    assert (again.evidence["format"], again.evidence["step"]) == (1, 0)
    for change in {"format": 0}, {"format": 2}, {"step": 9}:
        with pytest.raises(InputError, match="evidence"):
            regrade(SUMS, json.loads(text) | change)


def test_only_small_work_is_done_at_once():
    assert grade_if_quick(STAR, Submission("accept", CANDIDATES[7])).complete
    assert grade_if_quick(STAR, Submission("analyze", {"rows": [["1"]]})).status == "ok"
    assert grade_if_quick(STAR, Submission("accept", {"rows": [["x"]]})).status == "invalid"
    for submission in [
        Submission("accept", {"rows": [["x"] * 100] * 7}),
        Submission("accept", {"mapping": ["x"] * 700}),
        Submission("accept", b" " * 3000),
        Submission("accept", CANDIDATES[7] | {"bulk_vertices": 12}),
        Submission("analyze", {"rows": [["9" * 40] * 4] * 4}),
    ]:
        assert grade_if_quick(STAR, submission) is None


def test_there_are_thirteen_tools_with_flat_arguments():
    assert len(TOOLS) == 13
    assert all("$ref" not in json.dumps(tool.schema()) for tool in TOOLS.values())
