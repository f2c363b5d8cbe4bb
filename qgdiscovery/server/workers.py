"""Worker processes for slow verdicts. Exact arithmetic holds the GIL, so threads would not do."""

import asyncio
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from qgdiscovery.grading import Submission, Verdict, grade
from qgdiscovery.processes import cores, follow_parent
from qgdiscovery.task import Task


class Workers:
    """Workers start as they are needed, and yield the CPU to the server."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def grade(self, task: Task, submission: Submission) -> Verdict:
        try:
            return await self._try(task, submission)
        except BrokenProcessPool:
            # One killed worker fails every job in its pool. A verdict is pure, so ask again.
            return await self._try(task, submission)

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    async def _try(self, task: Task, submission: Submission) -> Verdict:
        # More workers than cores, so that a few long verdicts do not make short ones queue.
        pool = self._pool = self._pool or ProcessPoolExecutor(
            min(cores() + 4, 32), multiprocessing.get_context("spawn"), _prepare
        )
        try:
            return await asyncio.wrap_future(pool.submit(grade, task, submission))
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = None
            raise


def _prepare() -> None:
    os.nice(10)
    follow_parent()
