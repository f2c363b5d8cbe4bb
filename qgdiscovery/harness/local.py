"""A server of one's own, in another process, on loopback."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from qgdiscovery.errors import InputError

SERVE = (sys.executable, "-m", "qgdiscovery", "serve", "--port", "0", "--until-eof")


@dataclass(frozen=True)
class LocalServer:
    url: str
    process: subprocess.Popen[str]
    #: The start-up line, which names the workspace back end.
    banner: str
    #: The server's standard error.
    log: Path


@contextmanager
def local_server(
    *options: str | Path, env: Mapping[str, str] | None = None, command: Sequence[str] = SERVE
) -> Iterator[LocalServer]:
    """Run `qgdiscovery serve` with these options, on a free port, until the block ends."""
    inherited = {key: value for key, value in os.environ.items() if key != "QGDISCOVERY_API_KEY"}
    with (
        tempfile.NamedTemporaryFile(prefix="qgdiscovery-", suffix=".log") as log,
        subprocess.Popen(
            [*command, *options],
            env=inherited | dict(env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process,
    ):
        try:
            assert process.stdout is not None
            banner = process.stdout.readline()
            address = re.search(r"http://\S+:\d+", banner)
            if address is None:
                raise InputError(f"the server did not start: {Path(log.name).read_text()[-2000:]}")
            yield LocalServer(address[0], process, banner.strip(), Path(log.name))
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()
