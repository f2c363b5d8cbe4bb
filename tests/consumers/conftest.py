"""Other people's clients against our server. `make test-consumers` installs them."""

import pytest

from qgdiscovery.authoring.generation import reference
from qgdiscovery.harness.local import local_server
from qgdiscovery.registry import Registry
from tests.harness.scripted import solution


@pytest.fixture(scope="session")
def staged():
    """A staged task of the train split, and the replies that solve it one milestone at a time."""
    task = next(task for task in Registry().splits["train"] if task.workflow == "staged")
    return task, solution(task, reference(task))


@pytest.fixture(params=["increments", "cumulative"])
def reward_mode(request, monkeypatch):
    """A server in this mode, at the address in the SDK's environment variables."""
    with local_server("--workspace", "disabled", "--reward-mode", request.param) as server:
        monkeypatch.setenv("OPENREWARD_API_URL", server.url)
        monkeypatch.setenv("OPENREWARD_SESSION_URL", server.url)
        monkeypatch.setenv("OPENREWARD_API_KEY", "local")
        yield request.param
