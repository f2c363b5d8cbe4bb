"""What every kind of sandbox does with ordinary and hostile commands."""

import asyncio
import dataclasses
import shlex
import socket
import tracemalloc
from contextlib import contextmanager

import pytest
import pytest_asyncio

from qgdiscovery.episode import Episode
from qgdiscovery.errors import Flaw
from qgdiscovery.registry import Registry
from qgdiscovery.workspace import hosted
from qgdiscovery.workspace.base import OUTPUT_BYTES, CommandResult
from qgdiscovery.workspace.sandbox import (
    MAX_PROCESSES,
    WRITABLE,
    Request,
    Settings,
    as_json,
    supervisor_command,
)
from tests.support import ROOT
from tests.workspace.support import FILES, KEY, LOCAL, running

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.timeout(600)]

COUNT_SLEEPERS = "cat /proc/[0-9]*/comm | grep -cx sleep"


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=[*LOCAL, "openreward"])
async def backend(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SERVER_SECRET", "canary-of-the-server")
        async with running(request.param, warm=0, max_sandboxes=4) as backend:
            yield backend


@pytest_asyncio.fixture(loop_scope="module")
async def workspace(backend):
    workspace = backend.open(FILES, KEY)
    yield workspace
    await workspace.close()


#: For what the platform, and not our code, decides in a hosted sandbox.
local_only = pytest.mark.parametrize("backend", LOCAL, indirect=True)


@contextmanager
def time_limit(backend, seconds):
    with pytest.MonkeyPatch.context() as patch:
        shorter = dataclasses.replace(backend.options, command_seconds=seconds)
        patch.setattr(backend, "options", shorter)
        yield


def python(source):
    return f"python -c {shlex.quote(source)}"


async def assert_intact(workspace):
    """The same sandbox still works: a replacement would have lost this file."""
    assert await workspace.run("cat kept") == CommandResult("kept", 0)


async def test_files_last_and_each_shell_is_fresh(workspace):
    await workspace.write("a b/caf\u00e9.txt", b"early")
    first = await workspace.run("cat problem.json a*/*; echo made >made; cd /; export X=1; exit 3")
    assert first == CommandResult('{"n": 3}\nearly', 3)
    assert await workspace.run("echo $PWD $X; echo error >&2") == CommandResult(
        "/workspace\nerror\n", 0
    )
    assert await workspace.read("made", 3) == b"mad"
    everything = bytes(range(256)) * 256
    await workspace.write("new/folder/bytes", everything)
    assert await workspace.read("new/folder/bytes", 2**20) == everything
    await workspace.write("made", b"")
    assert await workspace.read("made", 10) == b""


async def test_odd_commands_are_only_commands(workspace):
    assert (await workspace.run("")).exit_code == 0
    assert (await workspace.run("--version")).exit_code == 127
    assert (await workspace.run("printf '\u03c0  \\n\\n'")).output == "\u03c0  \n\n"
    assert await workspace.run("yes | head -1") == CommandResult("y\n", 0)
    assert await workspace.run("echo ok #".ljust(65_536, "'")) == CommandResult("ok\n", 0)


@local_only
async def test_python_has_the_libraries(workspace):
    source = (
        "import multiprocessing, numpy, scipy.linalg, sympy\n"
        "print(sympy.factorint(91), scipy.linalg.det(numpy.eye(2)))\n"
        "print(multiprocessing.Pool(2).map(abs, [-1, -2]))"
    )
    result = await workspace.run("PYTHONPATH=. " + python(source))
    assert result == CommandResult("{7: 1, 13: 1} 1.0\n[1, 2]\n", 0)


async def test_only_regular_files_inside_the_workspace_are_read(backend, tmp_path):
    outside = tmp_path / "outside.json"
    outside.write_text("canary-of-the-host")
    paths = {
        "../x": "outside",
        str(outside): "outside",
        "host": "outside",
        "up/x": "outside",
        "device": "outside",
        "fifo": "not a regular file",
        "loop": "not a regular file",
        "folder": "folder",
        "missing": "no such file",
    }
    setup = f"ln -s {outside} host; ln -s /tmp up; echo canary >/tmp/x; ln -s /dev/zero device; "
    setup += "mkfifo fifo; ln -s loop loop; mkdir folder; echo inside >real; ln -s real link"
    task = next(iter(Registry()))
    async with Episode(task, backend=backend, api_key=KEY) as episode:
        await episode.apply("bash", {"command": setup})
        for path, cause in paths.items():
            calls = [("read", {}), ("submit_file", {}), ("write", {"content": "x"})]
            for tool, more in calls[: 2 if path == "missing" else 3]:
                result = await episode.apply(tool, {"path": path, **more})
                assert result.status == "invalid", (tool, path)
                assert cause in result.text
                assert "canary" not in result.text
        assert "inside" in (await episode.apply("read", {"path": "link"})).text
    assert outside.read_text() == "canary-of-the-host"


@pytest.mark.parametrize(
    "command", ["sleep 1000", "trap '' TERM; setsid sleep 1000 & exec >&- 2>&-; wait"]
)
async def test_a_long_command_is_stopped_with_its_output_so_far(backend, workspace, command):
    await workspace.run("printf kept >kept")
    with time_limit(backend, 2):
        result = await workspace.run(f"echo begun; {command}")
    assert result == CommandResult("begun\n", 124, timed_out=True)
    assert (await workspace.run(COUNT_SLEEPERS)).output == "0\n"
    await assert_intact(workspace)


async def test_background_jobs_and_standard_input_hold_nothing_up(workspace):
    for command in ("sleep 1000 &", "setsid sleep 1000 & (nohup sleep 1000 &)", "cat", "read x; :"):
        assert await workspace.run(f"echo begun; {command}") == CommandResult("begun\n", 0)
        assert (await workspace.run(COUNT_SLEEPERS)).output == "0\n"


@pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)
async def test_a_supervisor_that_is_not_process_1_kills_what_a_command_left(workspace):
    """As in a hosted sandbox, where the stand-in's own clean-up would hide a failure."""
    request = Request("run", "", b"setsid sh -c 'sleep 1000 & sleep 1000' & sleep 0.5", 100, 20)
    nested = shlex.join([*supervisor_command(Settings()), as_json(request)])
    assert (await workspace.run(f"{nested}; {COUNT_SLEEPERS}")).output.endswith("false}\n0\n")


async def test_each_reply_belongs_to_its_own_call_after_a_cancellation(workspace):
    for _ in range(2):  # While the sandbox starts, and once it runs.
        cancelled = asyncio.create_task(workspace.run("sleep 0.5; echo first"))
        await asyncio.sleep(0.05)
        cancelled.cancel()
        assert (await workspace.run("echo second")).output == "second\n"
        assert await workspace.read("problem.json", 99) == FILES["problem.json"]


async def test_endless_and_binary_output_is_capped(backend, workspace):
    await workspace.run("true")
    tracemalloc.start()
    result = await workspace.run("echo head; yes | head -c 100000000; echo tail")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
    assert result.output.startswith("head\ny\n")
    assert result.output.endswith("y\ntail\n")
    assert f"[... {100_000_010 - OUTPUT_BYTES:,} bytes cut ...]" in result.output
    with time_limit(backend, 0.5):
        endless = await workspace.run("yes")
    assert endless.timed_out
    binary = await workspace.run("head -c 100000 /dev/urandom")
    assert max(len(endless.output), len(binary.output)) < OUTPUT_BYTES + 50
    assert not {"\0", "\x1b"} & set(binary.output.encode().decode())
    assert (await workspace.run(f"printf %{OUTPUT_BYTES}s")).output == " " * OUTPUT_BYTES


HOLD_1_GB = python("import time; held = b'x' * 10**9; time.sleep(1000)")
GREEDY = {
    "3 GB": (python("bytearray(3 * 10**9)"), "MemoryError"),
    "3 GB in parts": (
        f"for n in 1 2 3; do {HOLD_1_GB} & done; wait -n",
        "2 GB of memory",
    ),
    "10,000 processes": (
        python("import os\nfor _ in range(10_000): os.posix_spawnp('sleep', ['sleep', '99'], {})"),
        "Resource temporarily unavailable",
    ),
    **{
        f"fills {folder}": (f"cat /dev/zero >{folder}/big", "No space left on device")
        for folder in WRITABLE
    },
}


@local_only
async def test_greedy_commands_fail_inside_their_own_sandbox(backend, workspace):
    neighbour = backend.open(FILES, KEY)
    await asyncio.gather(*(each.run("printf kept >kept") for each in (workspace, neighbour)))
    for name, (command, message) in GREEDY.items():
        with time_limit(backend, 120):
            result, _ = await asyncio.gather(workspace.run(command), assert_intact(neighbour))
        assert result.exit_code != 0, name
        assert message in result.output, name
        await assert_intact(workspace)
    with pytest.raises(Flaw, match="no space left"):
        await workspace.write("more", b"x")
    await workspace.run("rm big")
    await workspace.write("more", b"x")
    await neighbour.write("more", b"x")
    await neighbour.close()


@local_only
async def test_the_limit_on_processes_is_per_sandbox_and_holds_a_fork_bomb(backend, workspace):
    spawn = python(
        "import os, time\n"
        "try:\n"
        "    for n in range(1000): os.posix_spawnp('sleep', ['sleep', '99'], {})\n"
        "except OSError: print(n); time.sleep(1)"
    )
    neighbour = backend.open(FILES, KEY)
    await asyncio.gather(*(each.run("printf kept >kept") for each in (workspace, neighbour)))
    for result in await asyncio.gather(workspace.run(spawn), neighbour.run(spawn)):
        assert MAX_PROCESSES - 10 < int(result.output) < MAX_PROCESSES
    await neighbour.close()
    with time_limit(backend, 1):
        assert (await workspace.run("f() { f | f & }; f; while :; do :; done")).exit_code != 0
    await assert_intact(workspace)


async def test_no_command_can_cause_a_fault_or_lose_the_files(backend, workspace, monkeypatch):
    monkeypatch.setattr(hosted, "BACKSTOP_SECONDS", 1)
    await workspace.run("printf kept >kept")
    for command in (
        "kill -9 -1",
        "kill -9 $PPID",
        "kill -9 0",
        "kill -STOP $PPID",
        "kill -INT $PPID; kill -TERM $PPID; kill -SEGV $PPID; kill -CHLD $PPID",
        "for fd in /proc/$PPID/fd/{0..9} /proc/$PPID/mem; do echo '{}' >$fd; done",
        "prlimit --pid $PPID --nofile=0 --as=0",
        "chmod 000 . /tmp",
        "echo 'raise SystemExit' | tee json.py sitecustomize.py",
    ):
        with time_limit(backend, 2):
            assert "replaced" not in (await workspace.run(command)).output
        await assert_intact(workspace)
    await workspace.run("rm -rf /workspace")
    await workspace.write("kept", b"kept")
    await assert_intact(workspace)


async def test_nothing_of_the_server_or_of_another_episode_is_in_sight(backend, workspace):
    other = backend.open(FILES, KEY)
    await other.run("touch canary /tmp/canary /dev/shm/canary")
    environment = (await workspace.run("env; cat /proc/[0-9]*/environ")).output
    assert "canary" not in environment
    assert KEY not in environment
    names = ("canary", "*qgdiscovery*", "foundation.json", "openreward", "flint", "pysat")
    tests = " -o ".join(f"-name '{name}'" for name in names)
    search = f"find / /dev/shm -path /proc -prune -o -path /sys -prune -o \\( {tests} \\) -print"
    with time_limit(backend, 120):
        assert (await workspace.run(f"{search} 2>/dev/null")).output == ""
    assert "ModuleNotFoundError" in (await workspace.run(python("import qgdiscovery"))).output
    assert (await workspace.run(f"test -e {ROOT}/pyproject.toml")).exit_code == 1
    await other.close()


@local_only
async def test_there_is_no_network(workspace):
    interfaces = await workspace.run("tail -n +2 /proc/net/route; grep -c ' lo:' /proc/net/dev")
    assert interfaces.output == "1\n"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = await workspace.run(f": </dev/tcp/127.0.0.1/{listener.getsockname()[1]}")
    assert "Connection refused" in result.output


@local_only
async def test_commands_are_unprivileged(workspace):
    status = (await workspace.run("cat /proc/self/status")).output
    for line in ("Uid:\t65534\t", "CapEff:\t" + "0" * 16, "CapBnd:\t" + "0" * 16, "NoNewPrivs:\t1"):
        assert line in status
    writable = "for d in / /dev /etc /opt /usr /usr/lib /usr/bin; do touch $d/x && echo $d; done"
    assert (await workspace.run(f"{{ {writable}; }} 2>/dev/null")).output == ""
    assert "not permitted" in (await workspace.run("ipcmk --shmem 4096")).output
    assert "unshare failed" in (await workspace.run("unshare --user true")).output
    for call in ("sched_setaffinity(0, {0})", "setpriority(0, 1, 19)"):
        assert "PermissionError" in (await workspace.run(python(f"import os; os.{call}"))).output


@pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)
async def test_bubblewrap_gives_one_cpu_and_no_settings_of_the_host(workspace):
    assert (await workspace.run("env -i nproc")).output == "1\n"
    assert set((await workspace.run("ls /etc")).output.split()) <= {"alternatives", "ld.so.cache"}
