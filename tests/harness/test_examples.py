"""The examples that need no other package. tests/consumers runs the rest."""

import asyncio
import runpy

from qgdiscovery.authoring.generation import reference
from qgdiscovery.registry import Registry
from tests.harness.scripted import Say, in_turn, solution
from tests.support import ROOT


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))["main"]


def test_in_process(capsys):
    asyncio.run(example("in_process.py")())
    assert "Rewards: [0.2, 0.3, 0.5, 0.0]. Score: 1.0" in capsys.readouterr().out


def test_rollout(server, model, monkeypatch, capsys):
    monkeypatch.setenv("OPENREWARD_API_URL", server.url)
    monkeypatch.setenv("OPENREWARD_SESSION_URL", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "local")
    first, second = Registry().splits["train"][:2]
    mistakes = Say([("read", "{broken"), ("launch", {})])
    solver = in_turn(mistakes, *solution(first, reference(first)))
    model.policy = lambda r: solver(r) if first.parameters_text in r.prompt else Say(text="No.")
    asyncio.run(example("rollout.py")("scripted", 2))
    assert capsys.readouterr().out == f"{first.id} 1.0\n{second.id} 0.0\n"
