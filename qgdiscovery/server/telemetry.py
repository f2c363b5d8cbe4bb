"""Prometheus metrics, and one log line for each episode."""

import logging
import time
from collections.abc import Callable
from functools import cache

import msgspec
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    Summary,
    generate_latest,
)

from qgdiscovery.episode import Episode

_SECONDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 15, 35)

_log = logging.getLogger("qgdiscovery.episodes")


class Telemetry:
    def __init__(self, episodes: Callable[[], int], sandboxes: Callable[[], int]) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("qg_live_episodes", "Open episodes", registry=registry).set_function(episodes)
        Gauge("qg_live_sandboxes", "Sandboxes in use", registry=registry).set_function(sandboxes)
        calls = Counter("qg_calls", "Tool calls", ["tool", "status"], registry=registry)
        latency = Histogram(
            "qg_call_seconds", "Time to a result", ["tool"], buckets=_SECONDS, registry=registry
        )
        rewards = Summary("qg_episode_reward", "Total rewards", ["family"], registry=registry)
        ends = Counter("qg_episodes", "Closed episodes", ["end"], registry=registry)
        # Looking a series up by its labels costs more than updating it.
        self._calls, self._latency = cache(calls.labels), cache(latency.labels)
        self._rewards, self._ends = cache(rewards.labels), cache(ends.labels)

    def call(self, tool: str, status: str, seconds: float) -> None:
        self._calls(tool, status).inc()
        self._latency(tool).observe(seconds)

    def episode(self, episode: Episode, end: str) -> None:
        """The line leaves out the session ID, which is all it takes to act in a session."""
        task = episode.task
        self._ends(end).inc()
        if not episode.faulted:
            self._rewards(task.family).observe(episode.total_reward)
        line = {
            "event": "episode",
            "time": round(time.time(), 3),
            "task": task.id,
            "family": task.family,
            "level": task.level,
            "end": end,
            "total_reward": episode.total_reward,
            "complete": episode.complete,
            "faulted": episode.faulted,
            "probes_left": episode.probes_left,
            "bash_calls_left": episode.bash_calls_left,
            "seconds": round(time.monotonic() - episode.started, 3),
        }
        _log.info(msgspec.json.encode(line).decode())

    def render(self) -> bytes:
        return generate_latest(self._registry)
