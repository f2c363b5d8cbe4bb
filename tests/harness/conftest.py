import itertools
import socket
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from qgdiscovery import families
from qgdiscovery.authoring.families import author
from qgdiscovery.authoring.generation import reference
from qgdiscovery.cli import app
from qgdiscovery.harness.local import local_server
from qgdiscovery.harness.run_log import read_run
from qgdiscovery.packs import encode_pack
from qgdiscovery.registry import Registry
from qgdiscovery.task import Task
from tests.harness.scripted import in_turn, scripted_model, solution


@dataclass
class World:
    """A task of each workflow, named for it, with the replies that solve it."""

    pack: Path
    tasks: dict
    solutions: dict

    def task_of(self, request):
        return next(t.id for t in self.tasks.values() if t.parameters_text in request.prompt)

    def solver(self, request):
        return in_turn(*self.solutions[self.task_of(request)])(request)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    proved = Registry()["entropy_02"]
    smaller = proved.parameters.replace(b'"max_bulk_vertices":8', b'"max_bulk_vertices":7')
    made = [(Task("binary", proved.family, smaller, "test"), reference(proved))]
    for name, family in (("staged", "entropy_saddles"), ("search", "graph_realization")):
        attempts = (author(family).plant(1, Random(seed)) for seed in itertools.count())
        planted = next(filter(None, attempts))
        task = Task(name, family, families.encode(planted.problem), "train")
        made.append((task, planted.certificate))
    pack = tmp_path_factory.mktemp("world") / "trio.json"
    pack.write_bytes(encode_pack(task for task, _ in made))
    return World(pack, {t.id: t for t, _ in made}, {t.id: solution(t, c) for t, c in made})


@pytest.fixture(scope="session")
def server(world):
    with local_server("--workspace", "disabled", "--pack", world.pack) as running:
        yield running


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENREWARD_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def model(world):
    with scripted_model(world.solver) as running:
        yield running


@pytest.fixture
def deaf_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def command(*arguments):
    """Run the command line in this process. An InputError comes out as it is."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@dataclass
class Evaluator:
    model_url: str
    base_url: str | None
    folder: Path

    def options(self):
        where = ["--base-url", self.base_url] if self.base_url else ["--local"]
        return ["--model-url", self.model_url, *where, "--output", self.folder]

    def __call__(self, *options):
        return command("eval", *self.options(), *options)

    @property
    def log(self):
        return self.folder / "run.jsonl"

    @property
    def episodes(self):
        return list(read_run(self.folder).transcripts())

    @property
    def summary(self):
        return (self.folder / "summary.json").read_text()


@pytest.fixture
def evaluate(model, server, tmp_path):
    return Evaluator(model.url, server.url, tmp_path / "run")


@pytest.fixture(scope="session")
def solved_run(world, server, tmp_path_factory):
    """The folder of a run in which each task is solved twice. Tests must not change it."""
    with scripted_model(world.solver) as model:
        evaluator = Evaluator(model.url, server.url, tmp_path_factory.mktemp("solved"))
        assert evaluator("--tasks", "binary,staged,search", "--samples", 2).exit_code == 0
    return evaluator.folder
