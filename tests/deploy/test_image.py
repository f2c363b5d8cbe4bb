"""The server's image: what it holds, and that it serves."""

import json
import shutil
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from qgdiscovery.registry import Registry
from tests.deploy import engine
from tests.deploy.engine import docker
from tests.support import ROOT

LEFT_OUT = {"authoring", "harness", "__pycache__"}


def files_in(image, folder="/app"):
    listing = docker("run", "--rm", "--network=none", image, "find", folder, "-type", "f")
    return {path.removeprefix(f"{folder}/") for path in listing.splitlines()}


def test_the_pins_cover_the_dependencies_and_are_what_the_tests_run_on():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier
    assert pins == {name: version(name) for name in pins}


@pytest.mark.deploy
def test_it_serves_with_no_options_and_stops_when_told(server_image, tmp_path):
    container = docker("run", "--detach", "--publish", "127.0.0.1::8080", server_image)
    try:
        engine.wait_for_server(container)
        assert "workspace openreward" in docker("logs", container)
        assert "passed" in engine.smoke(engine.published_url(container), tmp_path)
        assert docker("exec", container, "id", "-u") != "0"
        assert docker("exec", container, "python", "--version").startswith("Python 3.12.")
        engine.wait_until(lambda: engine.state(container, "Health.Status") == "healthy", "healthy")
        docker("stop", "--time=60", container)
        assert engine.state(container, "ExitCode") == "0"
    finally:
        docker("rm", "--force", container)


@pytest.mark.deploy
def test_it_holds_the_compiled_server_and_no_solver(server_image):
    held = files_in(server_image)
    sources = [path.relative_to(ROOT) for path in (ROOT / "qgdiscovery").rglob("*.py")]
    modules = [path for path in sources if not LEFT_OUT & set(path.parts)]
    assert held == {
        "requirements.txt",
        "qgdiscovery/workspace/sandbox.Dockerfile",
        *(f"data/{path.name}" for path in (ROOT / "data").glob("*.json")),
        *map(str, modules),
        *(f"{path.parent}/__pycache__/{path.stem}.cpython-312.pyc" for path in modules),
    }
    installed = docker(
        "run", "--rm", "--network=none", server_image, "pip", "list", "--format=json"
    )

    assert "python-sat" not in {package["name"].lower() for package in json.loads(installed)}


@pytest.mark.deploy
def test_its_data_holds_no_witness(server_image):
    """A task in it has nothing but its labels and the parameters that its prompt shows."""
    read = "import glob, json; print(json.dumps([json.load(open(p)) for p in glob.glob('data/*')]))"
    files = json.loads(docker("run", "--rm", "--network=none", server_image, "python", "-c", read))
    tasks = [task for file in files if "tasks" in file for task in file["tasks"]]
    registry = Registry()
    assert len(tasks) == len(registry)
    for task in tasks:
        assert task.keys() == {"id", "family", "split", "level", "parameters"}
        assert task["parameters"] == json.loads(registry[task["id"]].parameters_text)


@pytest.mark.deploy
def test_stray_files_stay_out_of_it(build, server_image, tmp_path):
    (tmp_path / "Dockerfile").write_text(f"FROM {server_image}\nCOPY . /context\n")
    for name in (".dockerignore", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("qgdiscovery", "data"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    for folder in ("", "data", "qgdiscovery", "qgdiscovery/server"):
        for name in (".env", "agent.env", "id_rsa", "solutions.jsonl"):
            (tmp_path / folder / name).write_text("not for the image")
    sources = {path for path in files_in(server_image) if not path.endswith(".pyc")}
    assert files_in(build(tmp_path), "/context") == sources
