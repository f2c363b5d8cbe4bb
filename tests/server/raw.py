"""Plain HTTP, for requests that the SDK's client would never send."""

import json
import time
import uuid

import requests
from openreward.api.environments.types import Task


def spec(task_id, **more):
    return Task("qg-discovery", "qg-discovery", {"id": task_id, **more}, "GeneralReasoning")


def events(text):
    """The (name, data) of each event in a stream."""
    blocks = [block.splitlines() for block in text.replace("\r\n", "\n").split("\n\n")]
    return [
        (lines[0].removeprefix("event: "), lines[1].removeprefix("data:").lstrip())
        for lines in blocks
        if lines and lines[0].startswith("event")
    ]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def metric(url, name):
    lines = requests.get(f"{url}/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(name))


class RawSession:
    def __init__(self, url, task_id="sums", headers=None):
        self.url = url
        self.headers = {"X-Session-ID": uuid.uuid4().hex} | (headers or {})
        self.created = self.post("/create", json={"task_spec": {"id": task_id}})

    def post(self, path, **options):
        return requests.post(self.url + path, headers=self.headers, **options)

    def call(self, name, arguments, **more):
        reply = self.post("/call", json={"name": name, "input": arguments, **more})
        return json.loads("".join(data for _, data in events(reply.text)[1:]))["output"]
