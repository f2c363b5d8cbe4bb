"""The deployment check passes a sound server, and names the fault of a broken one."""

import json
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from typer.testing import CliRunner

from qgdiscovery.cli import app
from qgdiscovery.defaults import DEPLOYMENT
from qgdiscovery.errors import InputError
from qgdiscovery.harness import smoke
from qgdiscovery.harness.local import local_server
from qgdiscovery.registry import Registry
from tests.support import ROOT

NO_SANDBOX = ("--workspace", "disabled")
WORKFLOWS = {task.workflow for task in Registry()}
KEY = "a-secret-for-tests"

BROKEN_SERVER = """
from flint import fmpq
from qgdiscovery import cli, episode, registry, tools, workflows
from qgdiscovery.workspace import base, disabled
record, shipped = workflows.Ledger.record, registry._shipped
{}
cli.main("serve", "--port", "0")
"""
OPEN_NETWORK = """
import json
async def run(self, command):
    problem = json.loads(self.files["problem.json"])
    return base.CommandResult(json.dumps({"problem": problem, "interfaces_up": ["lo", "eth0"]}), 0)
disabled.MemoryWorkspace.run = run
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Run the command. Returns the error of each check that failed, and the report."""
    monkeypatch.delenv("OPENREWARD_API_KEY", raising=False)

    def run(*options):
        path = tmp_path / "new" / "report.json"
        result = CliRunner().invoke(
            app, ["smoke", "--output", str(path), *options], catch_exceptions=False
        )
        report = json.loads(path.read_text())
        errors = {entry["name"]: entry["error"] for entry in report["checks"] if not entry["ok"]}
        assert (result.exit_code, report["ok"]) == ((1, False) if errors else (0, True))
        assert all(error in result.output for error in errors.values())
        assert KEY not in result.output + path.read_text()
        return errors, report

    return run


def broken_server(patch):
    return local_server(*NO_SANDBOX, command=(sys.executable, "-c", BROKEN_SERVER.format(patch)))


def test_the_script_passes_a_sound_server(tmp_path):
    with local_server(*NO_SANDBOX) as server:
        command = [sys.executable, ROOT / "deployment_smoke.py", "--base-url", server.url]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    report = json.loads((tmp_path / "reports" / "smoke.json").read_text())
    details = {entry["name"]: entry["details"] for entry in report["checks"]}
    assert details.keys() == {"connection", "splits", "tools", "budgets", *WORKFLOWS}
    assert sum(details["splits"].values()) == len(Registry())
    assert all(sum(details[workflow]["increments"]) == 1 for workflow in WORKFLOWS)


def test_a_key_a_pack_and_cumulative_rewards(check, monkeypatch, tmp_path):
    claim = {"parties": 2, "lhs": {"A": 1, "B": 1}, "rhs": {"AB": 1}}
    task = {"id": "x", "family": "entropy_inequality", "split": "own", "parameters": claim}
    pack = tmp_path / "pack.json"
    pack.write_text(json.dumps({"format": 1, "tasks": [task | {"level": 1}]}))
    options = (*NO_SANDBOX, "--reward-mode", "cumulative", "--pack", pack)
    with local_server(*options, env={"QGDISCOVERY_API_KEY": KEY}) as server:
        errors, _ = check("--base-url", server.url)
        assert errors == {"connection": "the server needs a key: set OPENREWARD_API_KEY"}
        monkeypatch.setenv("OPENREWARD_API_KEY", "another")
        errors, _ = check("--base-url", server.url)
        assert errors == {"connection": "the server refused the key in OPENREWARD_API_KEY"}
        monkeypatch.setenv("OPENREWARD_API_KEY", KEY + "\n")
        errors, report = check("--base-url", server.url + "/")
    assert errors == {}
    assert report["checks"][1]["details"]["own"] == 1


@pytest.mark.parametrize(
    ("patch", "failing", "message"),
    [
        pytest.param(
            "workflows.Ledger.record = lambda self, verdict: record(self, verdict) / 2",
            {*WORKFLOWS, "budgets"},
            "the reward is 0.",
            id="pays half",
        ),
        pytest.param(
            "workflows.Ledger.record = lambda self, verdict: "
            "record(self, verdict) + fmpq(verdict.status == 'rejected', 100)",
            WORKFLOWS,
            "the reward is 0.01, not 0",
            id="pays for a mistake",
        ),
        pytest.param("episode.PROBES = 25", {"budgets"}, "is 25, not 24", id="has a probe more"),
        pytest.param("del tools.TOOLS['read']", {"tools"}, "tools: read", id="lacks a tool"),
        pytest.param(
            "registry._shipped = lambda: [t for t in shipped() if t.id != 'entropy_07']",
            {"splits"},
            "the test split lacks entropy_07",
            id="lacks a task",
        ),
    ],
)
def test_a_broken_server_fails(check, patch, failing, message):
    with broken_server(patch) as server:
        errors, _ = check("--base-url", server.url)
    assert errors.keys() == failing
    assert all(message in error for error in errors.values())


def test_a_real_sandbox_passes(check):
    with local_server() as server:
        if "workspace disabled" in server.banner:
            pytest.skip("neither Docker nor bubblewrap works here")
        errors, report = check("--base-url", server.url, "--workspace")
    assert errors == {}
    assert report["checks"][-1]["details"]["versions"].keys() == {
        "python",
        "numpy",
        "scipy",
        "sympy",
    }


@pytest.mark.parametrize(
    ("patch", "message"), [("", "bash is not available"), (OPEN_NETWORK, "are up: eth0")]
)
def test_a_missing_or_connected_sandbox_fails(check, patch, message):
    with broken_server(patch) as server:
        errors, _ = check("--base-url", server.url, "--workspace")
    assert errors.keys() == {"workspace"}
    assert message in errors["workspace"]


def test_nothing_listening_and_no_answer(check):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        port = ours.getsockname()[1]
        errors, _ = check("--base-url", f"http://127.0.0.1:{port}")
        assert errors["connection"].startswith(f"cannot connect to 127.0.0.1, port {port}")
        ours.listen()
        errors, _ = check("--base-url", f"http://127.0.0.1:{port}", "--timeout", "0.2")
        assert errors == {"connection": "no answer within 0.2 s"}


def test_the_default_is_the_hosted_environment_and_needs_a_key(check, monkeypatch):
    asked = []

    @asynccontextmanager
    async def no_connection(base_url, key):
        asked.append(base_url)
        yield None

    monkeypatch.setattr(smoke, "connect", no_connection)
    errors, report = check()
    assert (asked, report["target"]) == ([None], DEPLOYMENT)
    assert "needs a key: set OPENREWARD_API_KEY" in errors["connection"]


@pytest.mark.parametrize("url", ["", "127.0.0.1:8080", "http://127.0.0.1:8080/qg-discovery"])
def test_a_malformed_url_is_refused(check, url):
    with pytest.raises(InputError, match="--base-url must be like"):
        check("--base-url", url)
