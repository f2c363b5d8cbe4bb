"""Logging that cannot stall the server when nothing drains its standard error."""

import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_BACKLOG_LINES = 50_000
_FLUSH_SECONDS = 0.1


class _Backlog(logging.Handler):
    """Keeps lines for a thread to write in batches. Past its size, the oldest are dropped."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[str] = deque(maxlen=_BACKLOG_LINES)
        self.running = True

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(self.format(record) + "\n")

    def write_until_stopped(self) -> None:
        while self.running or self._lines:
            batch = "".join(self._lines.popleft() for _ in range(len(self._lines)))
            # Its own stream: a blocked write must hold no lock that Python needs to exit.
            with open(sys.stderr.fileno(), "wb", closefd=False) as stream:
                stream.write(batch.encode(errors="replace"))
            time.sleep(_FLUSH_SECONDS)


@contextmanager
def background_logging() -> Iterator[None]:
    backlog = _Backlog()
    logging.basicConfig(handlers=[backlog], format="%(message)s", force=True)
    logging.getLogger("qgdiscovery").setLevel(logging.INFO)
    writer = threading.Thread(target=backlog.write_until_stopped, daemon=True)
    writer.start()
    try:
        yield
    finally:
        backlog.running = False
        writer.join(timeout=2)
