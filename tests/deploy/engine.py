"""Shorthand for the Docker and Compose commands."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from tests.support import ROOT

_NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_READ_METRICS = (
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); "
    "c.request('GET', '/metrics'); print(c.getresponse().read().decode())"
)


def run(*command, env=None):
    """The output of a command that must succeed. No setting or key of the caller's reaches it."""
    ours = ("QGDISCOVERY_", "OPENREWARD_API_KEY", "COMPOSE_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    done = subprocess.run(
        command, env=inherited | (env or {}), capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout.strip()


def docker(*arguments):
    return run("docker", *arguments)


def succeeds(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


def unique_name():
    return f"qgdiscovery-test-{uuid.uuid4().hex[:8]}"


def wait_until(condition, what):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.2)
    pytest.fail(f"gave up waiting until {what}")


def request(url, data=None, headers=None):
    """The status and the body."""
    try:
        with _NO_PROXY.open(urllib.request.Request(url, data, headers or {}), timeout=60) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.status, refusal.read().decode()


def smoke(url, folder, *options, key=""):
    command = sys.executable, ROOT / "deployment_smoke.py", "--base-url", url, *options
    return run(*command, "--output", folder / "report.json", env={"OPENREWARD_API_KEY": key})


def published_url(container):
    address = docker("port", container, "8080")
    assert address.startswith("127.0.0.1:")
    return f"http://{address}"


def state(container, field):
    return docker("inspect", "--format", f"{{{{.State.{field}}}}}", container)


def log_since_start(container):
    command = "docker", "logs", "--since", state(container, "StartedAt"), container
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def wait_for_server(container):
    wait_until(lambda: "Serving" in log_since_start(container), "the server has started")


def metric(container, name):
    """The sum of a metric's series, read from inside the container."""
    text = docker("exec", container, "python", "-IS", "-c", _READ_METRICS)
    return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))


@dataclass
class Stack:
    """A Compose project."""

    command: tuple
    env: dict

    def compose(self, *arguments):
        return run(*self.command, *arguments, env=self.env)

    def up(self):
        self.compose("up", "--detach", "--no-build")
        self.replicas = self.compose("ps", "-q", "replica").split()
        self.router = self.compose("ps", "-q", "router")
        self.url = published_url(self.router)
        for replica in self.replicas:
            wait_for_server(replica)


@contextmanager
def running_stack(server_image, router_image, *files, **settings):
    program = next(
        (one for one in (["docker", "compose"], ["docker-compose"]) if succeeds(*one, "version")),
        None,
    )
    if program is None:
        pytest.skip("Docker Compose is not installed")
    options = [f"--file={ROOT / 'deploy' / name}" for name in ("compose.yaml", *files)]
    env = {
        "QGDISCOVERY_IMAGE": server_image,
        "QGDISCOVERY_ROUTER_IMAGE": router_image,
        "QGDISCOVERY_LISTEN": "127.0.0.1:",
        "QGDISCOVERY_SUBNET": f"10.214.{random.SystemRandom().randrange(256)}",
        "QGDISCOVERY_WORKSPACE": "disabled",
    }
    stack = Stack((*program, f"--project-name={unique_name()}", *options), env | settings)
    try:
        stack.up()
        yield stack
    finally:
        stack.compose("down", "--timeout", "1")
