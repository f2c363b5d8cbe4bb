"""Failures on the environment's side of a run."""

import sys
import threading

import pytest

from qgdiscovery.errors import InputError
from qgdiscovery.harness.local import SERVE, local_server
from tests.harness.scripted import call, in_turn

BROKEN_SANDBOX = """
from qgdiscovery.cli import main
from qgdiscovery.workspace.base import WorkspaceFault
from qgdiscovery.workspace.disabled import MemoryWorkspace

async def run(self, command):
    raise WorkspaceFault("it would not start")

MemoryWorkspace.run = run
main()
"""


def test_a_sandbox_fault_is_not_scored(evaluate, model):
    model.policy = in_turn(call("bash", {"command": "true"}), call("submit_certificate"))
    command = [sys.executable, "-c", BROKEN_SANDBOX, *SERVE[3:]]
    with local_server("--workspace", "disabled", command=command) as server:
        evaluate.base_url = server.url
        assert evaluate("--tasks", "entropy_01").exit_code == 1
    [episode] = evaluate.episodes
    assert (episode.ending, episode.steps) == ("fault", 1)
    assert "The sandbox failed" in episode.detail


@pytest.mark.parametrize(
    ("option", "ending"), [("--time-limit", "time_limit"), ("--idle-timeout", "fault")]
)
def test_running_out_of_time_is_scored_and_a_lost_session_is_not(evaluate, model, option, ending):
    def slow(_):
        threading.Event().wait(0.6)
        return call("inspect_problem")

    model.policy = slow
    with local_server("--workspace", "disabled", option, "0.1") as server:
        evaluate.base_url = server.url
        evaluate("--tasks", "entropy_01")
    assert [episode.ending for episode in evaluate.episodes] == [ending]


def test_nothing_listening_for_the_model(evaluate, deaf_url):
    evaluate.model_url = deaf_url
    with pytest.raises(InputError, match=f"cannot reach the model at {deaf_url}"):
        evaluate()
    assert not evaluate.folder.exists()


def test_nothing_listening_for_the_environment(evaluate, deaf_url, model):
    evaluate.base_url = deaf_url
    with pytest.raises(InputError, match=r"cannot list the tasks .*Cannot connect"):
        evaluate()
    assert not model.requests
