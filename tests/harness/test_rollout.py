"""What becomes of each kind of model reply, on both APIs."""

import json
from functools import partial

import pytest

from qgdiscovery.errors import InputError
from qgdiscovery.harness.local import local_server
from qgdiscovery.harness.rollout import REMINDER, WORKSPACE_TOOLS
from tests.harness.scripted import INPUT_TOKENS, Raw, Say, call, failure, in_turn

GIVE_UP = call("submit_certificate")


@pytest.fixture(params=["responses", "chat"])
def run(request, evaluate):
    return partial(evaluate, "--api", request.param)


@pytest.fixture
def play(run, evaluate, model):
    """The transcript of one staged episode in which the model makes these replies."""

    def play(*replies, options=()):
        model.policy = in_turn(*replies)
        run("--tasks", "staged", *options)
        [episode] = evaluate.episodes
        return episode

    return play


def statuses(episode):
    return [call.status for turn in episode.turns for call in turn.calls]


def test_the_user_is_told_once_that_the_model_has_no_sandbox(run, model):
    model.policy = in_turn(call("bash", {"command": "true"}), GIVE_UP)
    assert run("--tasks", "binary,staged").stderr.count("without a sandbox") == 1


def test_an_endpoint_without_the_route_gets_a_hint(run, model):
    model.policy = lambda _: failure(404, "Not Found")
    with pytest.raises(InputError, match="--api chat"):
        run("--tasks", "binary")


def test_solves_an_episode_of_each_workflow(run, evaluate):
    result = run("--tasks", "binary", "staged", "search")
    assert result.exit_code == 0
    assert {e.task_id: (e.ending, e.reward, e.complete, e.probes) for e in evaluate.episodes} == {
        "binary": ("submitted", 1, True, 0),
        "staged": ("submitted", 1, True, 3),
        "search": ("submitted", 1, True, 1),
    }
    overall = json.loads(evaluate.summary)["overall"]
    assert overall["reward"]["mean"] == overall["pass_at"]["1"] == 1
    assert overall["input_tokens"] == pytest.approx(INPUT_TOKENS * 8 / 3)
    assert "entropy_saddles" in result.stdout and "1.00 [0.44, 1.00]" in result.stdout


def test_a_cut_off_reply_is_not_run_and_keeps_earlier_credit(play, world):
    first, second, *_ = world.solutions["staged"]
    episode = play(first, Say(second.calls, cut_off=True))
    assert (episode.ending, episode.reward) == ("cut_off", 0.2)
    assert statuses(episode) == ["accepted", "not_run"]


def test_a_reply_that_used_every_token_is_cut_off_whatever_the_server_says(play, world):
    whole = Say(world.solutions["staged"][0].calls, tokens=50)
    episode = play(whole, Say(text="Let me th", tokens=50), options=["--max-output-tokens", 50])
    assert (episode.ending, episode.reward, episode.steps) == ("cut_off", 0.2, 2)


def test_no_call_gets_a_reminder_and_two_in_a_row_end_the_episode(play, world, model):
    episode = play(Say(text="Hm."), world.solutions["staged"][0], Say(), Say(text="Done."))
    assert (episode.ending, episode.reward, episode.steps) == ("no_call", 0.2, 4)
    assert model.requests[1].history[-1] == {"role": "user", "content": REMINDER}


def test_several_calls_run_in_order_and_stop_at_the_end(play, world, model):
    first, second, _, final = (say.calls for say in world.solutions["staged"])
    episode = play(Say(first + second), Say(final + first))
    assert (episode.ending, episode.reward) == ("submitted", 1)
    assert statuses(episode) == ["accepted", "accepted", "accepted", "not_run"]
    assert ["Milestone 1" in text for _, text in model.requests[1].results] == [True, False]


def test_calls_that_cannot_be_sent_are_answered_and_cost_nothing(play, world, evaluate, model):
    bad = [
        '{"rows": [["' + "1" * 2_000_000,
        json.dumps({"rows": [["1" * 2_000_000]]}),
        '{"rows": ' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"rows": [[' + "9" * 5_000 + "]]}",
        '{"rows": [], "rows": []}',
        "[1]",
        "null",
    ]
    calls = [*(("submit_certificate", text) for text in bad), ("launch", {})]
    episode = play(Say(calls), world.solutions["staged"][-1])
    assert (episode.ending, episode.reward, episode.probes) == ("submitted", 1, 0)
    assert statuses(episode) == ["not_run"] * len(calls) + ["accepted"]
    assert all(text.startswith("[invalid]") for _, text in model.requests[1].results)
    assert len(json.dumps(model.requests[1].body)) < 50_000
    assert evaluate.log.stat().st_size < 80_000


def test_odd_text_and_empty_arguments_are_ordinary(play):
    odd = Say([("inspect_problem", ""), ("analyze_matrix", '{"rows": [["\\ud800"]]}')], "\ud800\0")
    episode = play(odd, GIVE_UP)
    assert statuses(episode) == ["ok", "invalid", "unresolved"]
    assert episode.turns[0].text == "?\0"


def test_the_step_limit(play, world):
    episode = play(*world.solutions["staged"], options=["--max-steps", 2])
    assert (episode.ending, episode.reward, episode.steps) == ("step_limit", 0.5, 2)


def test_429_and_500_are_retried(run, model, world, evaluate):
    errors = [failure(500, "oops"), failure(429, "slow down")]
    model.policy = lambda request: errors.pop() if errors else world.solver(request)
    assert run("--tasks", "binary").exit_code == 0
    assert evaluate.episodes[0].complete and not errors


def test_a_fault_is_counted_apart_and_never_scored(run, model, world, evaluate):
    faults = {"staged": failure(429, "slow down"), "search": failure(500, "oops")}
    model.policy = lambda r: (r.step and faults.get(world.task_of(r))) or world.solver(r)
    result = run("--tasks", "binary,staged,search", "--max-retries", 1)
    overall = json.loads(evaluate.summary)["overall"]
    assert (result.exit_code, overall["episodes"], overall["endings"]["fault"]) == (1, 1, 2)
    assert overall["reward"]["mean"] == overall["complete"]["mean"] == 1
    assert "slow down" in result.stderr and "oops" in result.stderr


def test_an_answer_that_is_no_reply_is_a_fault(run, model, evaluate):
    bodies = [b"<html>", [], {"error": "busy"}, {"choices": [], "output": [], "status": "failed"}]
    model.policy = lambda _: Raw(200, bodies.pop())
    run("--tasks", "binary", "--samples", 4)
    assert [episode.ending for episode in evaluate.episodes] == ["fault"] * 4


def test_a_full_context_is_a_cut_off(run, model, world, evaluate):
    errors = [
        failure(400, "Your input is too big.", "context_length_exceeded"),
        failure(400, "This model's maximum context length is 4096 tokens."),
        failure(500, "the request exceeds the available context size"),
    ]
    model.policy = lambda request: errors.pop() if request.step else world.solver(request)
    assert run("--tasks", "staged", "--samples", 3, "--max-retries", 0).exit_code == 0
    assert [(e.ending, e.reward) for e in evaluate.episodes] == [("cut_off", 0.2)] * 3


@pytest.mark.parametrize(
    "error",
    [
        failure(401, "Incorrect API key"),
        failure(404, "The model does not exist"),
        failure(400, "Unsupported parameter: reasoning"),
        failure(429, "No credit is left", "insufficient_quota"),
    ],
    ids=lambda error: str(error.status),
)
def test_a_failure_that_every_episode_would_meet_stops_the_run(run, model, evaluate, error):
    model.policy = lambda _: error
    with pytest.raises(InputError, match=error.body["error"]["message"]):
        run("--tasks", "binary", "--samples", 50, "--concurrency", 2, "--max-retries", 0)
    assert len(model.requests) <= 2
    assert evaluate.log.read_bytes() == b""


def test_a_refusal_of_one_request_does_not_stop_the_run(evaluate, model, world):
    filtered = [failure(400, "Flagged", "invalid_prompt")]
    later = in_turn(world.solutions["staged"][0], failure(400, "Odd"))
    model.policy = lambda request: filtered.pop() if filtered else later(request)
    assert evaluate("--tasks", "staged", "--samples", 2, "--concurrency", 1).exit_code == 1
    assert [(e.ending, e.steps) for e in evaluate.episodes] == [("fault", 0), ("fault", 1)]


def test_requests_to_the_responses_api(evaluate, model):
    evaluate("--tasks", "binary")
    body = model.requests[1].body
    assert (body["model"], body["reasoning"]) == ("gpt-5.2", {"effort": "medium"})
    assert (body["store"], body["parallel_tool_calls"]) == (False, False)
    assert [tool["strict"] for tool in body["tools"]] == [False] * 13
    assert body["input"][1]["encrypted_content"] == "sealed-0"
    assert body["input"][2]["phase"] == "commentary"
    assert "temperature" not in body


def test_requests_to_chat_completions(evaluate, model):
    model.policy = in_turn(call("inspect_problem", reasoning="Look first."), GIVE_UP)
    options = ["--reasoning-effort", "omit", "--temperature", 0, "--max-output-tokens", 99]
    evaluate("--tasks", "binary", "--api", "chat", *options)
    body = model.requests[1].body
    assert (body["temperature"], body["max_completion_tokens"]) == (0, 99)
    assert body["messages"][1]["reasoning_content"] == "Look first."
    assert "reasoning_effort" not in body
    assert "items" in str(body["tools"]) and "maxItems" not in str(body["tools"])


def test_with_no_workspace_its_tools_are_neither_offered_nor_run(play, model):
    write = call("write", {"path": "a", "content": "b"})
    episode = play(write, GIVE_UP, options=["--workspace-mode", "disabled"])
    offered = model.requests[0].tool_names
    assert len(offered) == 9 and not set(offered) & set(WORKSPACE_TOOLS)
    assert statuses(episode) == ["not_run", "unresolved"]


def test_the_score_is_the_total_in_cumulative_mode_too(evaluate, world):
    options = ["--workspace", "disabled", "--pack", world.pack, "--reward-mode", "cumulative"]
    with local_server(*options) as server:
        evaluate.base_url = server.url
        evaluate("--tasks", "staged", "--max-steps", 2)
    assert evaluate.episodes[0].reward == 0.5
