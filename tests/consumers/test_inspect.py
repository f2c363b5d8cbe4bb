import subprocess
import sys

import pytest

from tests.harness.scripted import Say, call, in_turn, scripted_model
from tests.support import ROOT

pytest.importorskip("inspect_openreward", reason="Inspect is not installed: make test-consumers")


def test_a_staged_episode_totals_1(staged, reward_mode, tmp_path, monkeypatch):
    from inspect_ai.log import read_eval_log

    task, replies = staged
    # Inspect does not stop at `finished`, so a model may well make one more call.
    with scripted_model(in_turn(*replies, call("inspect_problem"), Say(text="Done."))) as model:
        monkeypatch.setenv("SCRIPTED_BASE_URL", model.url)
        monkeypatch.setenv("SCRIPTED_API_KEY", "local")
        command = ["eval", "examples/inspect_task.py", "--model", "openai-api/scripted/solver"]
        options = ["-T", "split=train", "--sample-id", task.id, "--log-dir", tmp_path]
        subprocess.run(
            [sys.executable, "-m", "inspect_ai", *command, *options], cwd=ROOT, check=True
        )
    [log] = map(read_eval_log, tmp_path.glob("*.eval"))
    assert log.status == "success", log.error
    [score] = log.samples[0].scores.values()
    assert (score.value, score.metadata["finished"]) == (1, True)
    assert model.requests[-1].results[-1][1].startswith("[refused]")
