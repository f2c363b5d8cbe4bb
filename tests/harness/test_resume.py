import asyncio
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import pytest

from qgdiscovery.errors import InputError
from qgdiscovery.harness.evaluation import MAX_FAILURES_IN_A_ROW
from qgdiscovery.harness.records import Transcript
from qgdiscovery.harness.rollout import Player
from qgdiscovery.harness.run_log import open_run, read_run
from tests.harness.scripted import call, failure
from tests.support import ROOT

RUN = ["--tasks", "binary,staged,search", "--samples", "3", "--max-steps", "2"]


def openings(model):
    return sum(request.step == 0 for request in model.requests)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 130)])
def test_a_stopped_run_resumes_to_the_same_summary(evaluate, model, world, tmp_path, stop, status):
    unbroken = replace(evaluate, folder=tmp_path / "unbroken")
    printed = unbroken(*RUN).stdout
    model.requests.clear()
    reached, release = threading.Event(), threading.Event()

    def stall_the_fifth_episode(request):
        if openings(model) == 5 and request.step == 1:
            reached.set()
            release.wait(120)
        return world.solver(request)

    model.policy = stall_the_fifth_episode
    script = [sys.executable, ROOT / "test_agent.py", *evaluate.options(), *RUN, "--concurrency=1"]
    with subprocess.Popen(script, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert reached.wait(120)
        finally:
            process.send_signal(stop)
        _, notes = process.communicate(timeout=120)
    release.set()
    assert process.returncode == status
    assert ("To resume" in notes) == (stop == signal.SIGTERM)
    before = evaluate.log.read_bytes()
    assert before.count(b"\n") == 1 + 4

    model.policy = world.solver
    model.requests.clear()
    assert evaluate(*RUN).stdout == printed
    assert openings(model) == 5
    assert evaluate.log.read_bytes().startswith(before)
    assert evaluate.summary == unbroken.summary


@pytest.mark.parametrize(("kept", "replayed"), [(-1, 1), (-200, 1), (4, 9), (300, 9)])
def test_a_torn_last_line_is_dropped_and_played_again(evaluate, model, kept, replayed):
    evaluate(*RUN)
    summary = evaluate.summary
    evaluate.log.write_bytes(evaluate.log.read_bytes()[:kept])
    model.requests.clear()
    evaluate(*RUN)
    assert (openings(model), evaluate.summary) == (replayed, summary)
    assert evaluate.log.read_bytes().count(b"\n") == 1 + 9


def test_faults_are_played_again_and_leave_no_trace_in_the_summary(
    evaluate, model, world, tmp_path
):
    unbroken = replace(evaluate, folder=tmp_path / "unbroken")
    unbroken(*RUN)
    model.policy = lambda r: failure(500, "x") if world.task_of(r) == "staged" else world.solver(r)
    assert evaluate(*RUN, "--max-retries", 0).exit_code == 1
    model.policy = world.solver
    model.requests.clear()
    assert evaluate(*RUN).exit_code == 0
    assert (openings(model), evaluate.summary) == (3, unbroken.summary)


def test_faults_in_a_row_stop_a_run_and_go_last_when_it_resumes(evaluate, model):
    options = ["--tasks", "binary", "--samples", 12, "--concurrency", 1, "--max-retries", 0]
    model.policy = lambda _: failure(503, "down")
    with pytest.raises(InputError, match=r"failures in a row.*down"):
        evaluate(*options)
    assert len(model.requests) == MAX_FAILURES_IN_A_ROW
    model.requests.clear()
    model.policy = lambda _: (
        failure(503, "down") if model.requests[2:] else call("submit_certificate")
    )
    with pytest.raises(InputError, match="failures in a row"):
        evaluate(*options)
    assert [episode.sample for episode in evaluate.episodes if episode.scored] == [10, 11]


def test_a_context_too_small_for_any_prompt_stops_a_run(evaluate, model):
    model.policy = lambda _: failure(400, "The maximum context length is 512 tokens.")
    with pytest.raises(InputError, match=r"failures in a row.*512 tokens"):
        evaluate("--tasks", "binary", "--samples", 50, "--concurrency", 1)


def test_a_worker_that_swallows_its_cancellation_starts_no_more(evaluate, monkeypatch):
    async def play(self, task, sample):
        if sample == 1:
            raise InputError("the key is wrong")
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60 if sample == 0 else 0)
        return Transcript("binary", sample, "submitted", steps=1)

    monkeypatch.setattr(Player, "play", play)
    with pytest.raises(InputError, match="the key is wrong"):
        evaluate("--tasks", "binary", "--samples", 4, "--concurrency", 2)
    assert [episode.sample for episode in evaluate.episodes] == [0]


def test_other_settings_are_refused(evaluate):
    evaluate("--tasks", "binary")
    before = evaluate.log.read_bytes()
    with pytest.raises(InputError, match=r"model was 'gpt-5\.2', not 'b'; max_steps was 50, not 3"):
        evaluate("--tasks", "binary", "--model", "b", "--max-steps", 3)
    with pytest.raises(InputError, match="tasks are not the"):
        evaluate("--tasks", "staged")
    assert evaluate("--tasks", "binary", "--concurrency", 3, "--timeout", 5).exit_code == 0
    assert evaluate.log.read_bytes() == before


def test_a_second_writer_is_refused(evaluate, solved_run):
    with (
        open_run(evaluate.folder, read_run(solved_run).header),
        pytest.raises(InputError, match="another eval is writing"),
    ):
        evaluate("--tasks", "binary")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda _: b"my notes", "is not a run log"),
        (lambda log: log.replace(b'{"format":1', b'{"format":2', 1), "has format 2"),
        (lambda log: log.replace(b"\n{", b"\n?{", 1), "line 2: damaged"),
        (lambda log: log + log.splitlines(True)[1], "line 8: this episode has already been scored"),
        (lambda log: log.replace(b'"sample":1', b'"sample":2'), "not one of the run's"),
        (lambda log: log.replace(b'"reward":1.0', b'"reward":2'), "not between 0 and 1"),
    ],
)
def test_a_damaged_log_is_refused_and_left_alone(solved_run, tmp_path, damage, cause):
    damaged = damage((solved_run / "run.jsonl").read_bytes())
    (tmp_path / "run.jsonl").write_bytes(damaged)
    with pytest.raises(InputError, match=cause), open_run(tmp_path, read_run(solved_run).header):
        pytest.fail("the log was opened")
    assert (tmp_path / "run.jsonl").read_bytes() == damaged
