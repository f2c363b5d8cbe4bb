import codecs
import os
from contextlib import contextmanager

import pytest

from qgdiscovery.errors import InputError
from qgdiscovery.harness import evaluation
from qgdiscovery.harness.credentials import check_url, model_access, platform_access
from qgdiscovery.harness.local import local_server
from tests.harness.scripted import call, failure, in_turn

MODEL_KEY, PLATFORM_KEY = "sk-model-$ecret-0123", "or-platform-secret-4567"
LOOPBACK = "http://127.0.0.1:8000/v1"


@pytest.fixture
def env_file(tmp_path):
    path = tmp_path / "both.env"
    path.write_text(f"OPENAI_API_KEY={MODEL_KEY}\nOPENREWARD_API_KEY={PLATFORM_KEY}\n")
    return path


def test_the_defaults_are_the_hosted_service_and_openai(env_file, monkeypatch):
    monkeypatch.delenv("OPENREWARD_SESSION_URL")
    assert model_access(env_file, None) == ("https://api.openai.com/v1", MODEL_KEY)
    assert platform_access(env_file, None, False) == ("hosted", PLATFORM_KEY)
    with pytest.raises(InputError, match="set OPENAI_API_KEY"):
        model_access(None, None)
    with pytest.raises(InputError, match="needs OPENREWARD_API_KEY"):
        platform_access(None, None, False)


def test_an_option_beats_the_file_and_the_file_the_shell(env_file, monkeypatch):
    shell, file, option = (f"http://127.0.0.1:{port}" for port in (1, 2, 3))
    monkeypatch.setenv("OPENAI_BASE_URL", shell)
    monkeypatch.setenv("OPENREWARD_SESSION_URL", shell)

    def addresses(url=None):
        return {model_access(env_file, url)[0], platform_access(env_file, url, False)[0]}

    assert addresses() == {shell}
    env_file.write_text(
        f"{env_file.read_text()}OPENAI_BASE_URL={file}\nOPENREWARD_SESSION_URL={file}"
    )
    assert addresses() == {file}
    assert addresses(option) == {option}


@pytest.mark.parametrize(
    "text",
    [
        "OPENAI_API_KEY=KEY!",
        'OPENAI_API_KEY="KEY!"\n',
        "export OPENAI_API_KEY='KEY!'\n",
        "# ours\r\n\r\nOPENAI_API_KEY = KEY! # until May\r\nOTHER\r\n",
        "\ufeffOPENAI_API_KEY=KEY!\r\n",
    ],
)
def test_every_spelling_of_an_env_file(tmp_path, monkeypatch, text):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-shell")
    (tmp_path / "a.env").write_bytes(text.replace("KEY!", MODEL_KEY).encode())
    assert model_access(tmp_path / "a.env", LOOPBACK) == (LOOPBACK, MODEL_KEY)
    assert os.environ["OPENAI_API_KEY"] == "from-the-shell"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "No such file"),
        (b"OTHER=1", "does not set OPENAI_API_KEY"),
        (codecs.BOM_UTF16_LE + "OPENAI_API_KEY=secret".encode("utf-16-le"), "not UTF-8"),
        (b'OPENAI_API_KEY="secret\\nX-Other: 1"', "not printable"),
    ],
)
def test_a_bad_env_file(tmp_path, data, cause):
    path = tmp_path / "a.env"
    if data:
        path.write_bytes(data)
    with pytest.raises(InputError, match=cause) as error:
        model_access(path, LOOPBACK)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1:80", "http://", "http://h:x", "http://me:secret@h", "http://h/v1?key=secret"],
)
def test_a_url_must_be_whole_and_hold_no_secret(url):
    with pytest.raises(InputError) as error:
        check_url(url, "the URL")
    assert "secret" not in str(error.value)


def test_each_key_goes_only_to_its_own_server_and_into_no_file(evaluate, model, env_file):
    options = ["--tasks", "entropy_01", "--agent-env", env_file, "--platform-env", env_file]
    echo = call("inspect_problem", text=f"I was sent {MODEL_KEY}")
    model.policy = in_turn(echo, failure(500, f"bad token {MODEL_KEY}"))
    with local_server(
        "--workspace", "disabled", env={"QGDISCOVERY_API_KEY": PLATFORM_KEY}
    ) as server:
        evaluate.base_url = server.url
        with pytest.raises(InputError, match="refused the OpenReward API key"):
            evaluate("--tasks", "entropy_01", "--agent-env", env_file)
        result = evaluate(*options, "--max-retries", 0)
    assert {request.headers["authorization"] for request in model.requests} == {
        f"Bearer {MODEL_KEY}"
    }
    assert PLATFORM_KEY not in repr(model.requests)
    written = result.output + evaluate.log.read_text() + evaluate.summary
    assert MODEL_KEY not in written and PLATFORM_KEY not in written
    assert "bad token [key]" in evaluate.episodes[0].detail


def test_a_local_server_is_started_without_the_model_key(evaluate, world, monkeypatch):
    servers = []

    @contextmanager
    def watched(*options, env):
        with local_server(*options, env=env) as server:
            servers.append((server, os.environ | env))
            yield server

    monkeypatch.setattr(evaluation, "local_server", watched)
    monkeypatch.setenv("OPENAI_API_KEY", MODEL_KEY)
    evaluate.base_url = None
    evaluate("--pack", world.pack, "--catalog", "trio", "--workspace-mode", "disabled")
    [(server, variables)] = servers
    assert MODEL_KEY not in variables.values()
    assert server.process.poll() is not None
    assert [(episode.task_id, episode.reward) for episode in evaluate.episodes] == [("binary", 1)]
