"""Choosing a back end, and what is particular to each."""

import asyncio
import os
import socket
import subprocess
import sys
import traceback
from contextlib import suppress

import pytest
from docker.errors import NotFound

from qgdiscovery.errors import InputError
from qgdiscovery.workspace import SandboxOptions, host_python, start_backend
from qgdiscovery.workspace.base import NoShell, WorkspaceFault
from qgdiscovery.workspace.docker import LABEL, owner
from qgdiscovery.workspace.image import ensure_image
from qgdiscovery.workspace.sandbox import Request, SandboxLost
from qgdiscovery.workspace.stream import Stream, StreamSandbox
from tests.workspace.support import FILES, KEY, Remains, engine, require, running, until

pytestmark = pytest.mark.timeout(600)


async def chosen():
    backend = await start_backend("auto", SandboxOptions(warm=0))
    await backend.stop()
    return backend.name


async def test_auto_prefers_docker():
    require("docker")
    assert await chosen() == "docker"


async def test_auto_passes_over_what_does_not_work_and_says_why(monkeypatch, tmp_path, caplog):
    require("bubblewrap")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    assert await chosen() == "bubblewrap"
    assert "The docker sandbox does not work" in caplog.text
    monkeypatch.setenv("PATH", str(tmp_path))
    assert await chosen() == "disabled"
    assert "apt install bubblewrap" in caplog.text
    for name in ("docker", "bubblewrap"):
        with pytest.raises(InputError, match=f"The {name} sandbox does not work"):
            await start_backend(name)


async def test_the_reason_that_bubblewrap_gives_is_passed_on(monkeypatch, tmp_path):
    require("bubblewrap")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces here' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(InputError, match="no namespaces here"):
        await start_backend("bubblewrap")


def test_a_cap_of_nothing_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        SandboxOptions(max_sandboxes=0)


def test_no_sdk_is_imported_until_its_back_end_is_chosen():
    source = (
        "import sys, qgdiscovery.workspace.bubblewrap, qgdiscovery.workspace.hosted\n"
        "print({'docker', 'openreward'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "set()\n"


@pytest.mark.parametrize(
    "chunk", [b"x" * 1_000, b"[]\n", b'{"exit_code": 999}\n', b'{"error": "\\u0000"}\n', b""]
)
async def test_a_malformed_or_endless_reply_loses_the_sandbox(chunk):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        sandbox = StreamSandbox(lambda cleanup: Stream(ours, lambda: chunk))
        with pytest.raises(SandboxLost):
            await sandbox.ask(Request("read", "x", limit=10_000))
        await sandbox.stop()


async def test_docker_has_the_limits_that_it_is_said_to_have():
    async with running("docker", warm=0):
        (container,) = Remains().containers()
    limits = container.attrs["HostConfig"]
    assert (limits["NanoCpus"], limits["Memory"], limits["MemorySwap"]) == (10**9, 2**31, 2**31)
    assert (limits["ReadonlyRootfs"], limits["NetworkMode"], limits["Binds"]) == (
        True,
        "none",
        None,
    )


async def test_a_new_server_removes_only_the_containers_of_dead_ones():
    require("docker")
    finished = await asyncio.create_subprocess_exec("true")
    await finished.wait()
    owners = [owner(finished.pid), owner(os.getpid()), f"elsewhere/pid/{finished.pid}"]
    image = ensure_image(engine())
    dead, *others = [engine().containers.create(image, labels={LABEL: name}) for name in owners]
    try:
        async with running("docker", warm=0):
            with pytest.raises(NotFound):
                dead.reload()
            for container in others:
                container.reload()
    finally:
        for container in (dead, *others):
            with suppress(NotFound):
                container.remove()


async def test_on_the_host_a_bubblewrap_command_is_never_root():
    remains = Remains()
    async with running("bubblewrap", warm=0) as backend:
        call = asyncio.create_task(backend.open(FILES, KEY).run("exec sleep 1000"))
        await until(lambda: any(each.name() == "sleep" for each in remains.processes()))
        (sleeper,) = (each for each in remains.processes() if each.name() == "sleep")
        assert 0 not in sleeper.uids()
    await asyncio.gather(call, return_exceptions=True)


def test_bubblewrap_hides_a_server_that_is_installed_among_the_systems_files(tmp_path, monkeypatch):
    private = ["python3.11/site-packages", "python3/dist-packages", "service/venv"]
    for folder in (*private, "python3.11/json", "service/venv/lib/python3.11/site-packages"):
        (tmp_path / "lib" / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "lib")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "lib/service/venv"))
    hidden = host_python.hidden([tmp_path / "lib", tmp_path / "link"])
    assert set(hidden) == {tmp_path / top / folder for top in ("lib", "link") for folder in private}


async def test_hosted_sandboxes_have_the_size_image_and_blocked_network(monkeypatch):
    monkeypatch.setenv("QGDISCOVERY_DEPLOYMENT", "example/name")
    async with running("openreward", image="example/image:1") as backend:
        workspace = backend.open(FILES, KEY)
        await workspace.write("note", b"")
        assert backend.platform.created == []
        await workspace.run("true")
        (settings,) = backend.platform.created
        assert (settings["environment"], settings["image"]) == ("example/name", "example/image:1")
        assert (settings["machine_size"], settings["block_network"]) == ("1:2", True)
        assert settings["env"] is None
        await workspace.close()
        assert backend.platform.sandboxes == {}


async def test_a_session_with_no_key_gets_no_shell_and_never_the_servers_key(monkeypatch):
    monkeypatch.setenv("OPENREWARD_API_KEY", KEY)
    async with running("openreward") as backend:
        assert (backend.has_shell(""), backend.has_shell(KEY)) == (False, True)
        with pytest.raises(NoShell):
            await backend.open(FILES, "").run("true")
        assert backend.platform.created == []


async def test_a_refused_key_is_a_fault_that_does_not_repeat_the_key(caplog):
    key = "mistaken-key"
    async with running("openreward") as backend:
        with pytest.raises(WorkspaceFault, match="would not start") as fault:
            await backend.open(FILES, key).run("true")
        assert backend.live == 0
    assert key not in caplog.text + "".join(traceback.format_exception(fault.value))
