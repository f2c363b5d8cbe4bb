"""Fuzz one parser with atheris: `python -m tests.fuzz TARGET [libFuzzer options]`."""

import json
import sys
import tempfile
from pathlib import Path
from random import Random

import atheris

VALUES = [
    None,
    True,
    0,
    1,
    -1,
    2,
    7,
    12,
    10**40,
    0.5,
    "",
    "0",
    "1",
    "-1",
    "1/2",
    "9" * 40,
    "\ud800",
    [],
    {},
]


def mutate_value(value, rng):
    """Change one node of a JSON tree."""
    if isinstance(value, list | dict) and value and rng.random() < 0.9:
        key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
        move = rng.random()
        if move < 0.04:
            del value[key]
        elif move < 0.08 and isinstance(value, list):
            value.insert(key, rng.choice(value))
        else:
            value[key] = mutate_value(value[key], rng)
        return value
    if type(value) is int and rng.random() < 0.6:
        return value + rng.choice((-2, -1, 1, 2, 5))
    if type(value) is str and rng.random() < 0.6:
        return f"{rng.randint(-9, 30)}/{rng.choice((1, 1, 2, 3, 10 ** rng.randrange(40)))}"
    return rng.choice(VALUES)


def mutate(data, max_size, seed):
    """Bytes alone rarely stay JSON, so half of the changes are made to the tree."""
    rng = Random(seed)
    start = data.find(b"{", max(data.rfind(b"\n", 0, rng.randrange(len(data) + 1)), 0))
    if start >= 0 and rng.random() < 0.5:
        try:
            rest = data[start:].decode()
            value, end = json.JSONDecoder().raw_decode(rest)
            changed = json.dumps(mutate_value(value, rng), separators=(",", ":"))
            return (data[:start] + (changed + rest[end:]).encode())[:max_size]
        except (ValueError, RecursionError):
            pass
    return atheris.Mutate(data, max_size)


if __name__ == "__main__":
    with atheris.instrument_imports(include=["qgdiscovery"], exclude=["qgdiscovery.authoring"]):
        from qgdiscovery import families
        from tests.fuzz import targets

        for family in families.names():
            families.parameters_type(family)
    target = targets.TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(targets.seeds(target)):
            Path(corpus, str(number)).write_bytes(seed)
        limits = "-max_total_time=600", "-rss_limit_mb=2048", "-timeout=10", "-print_final_stats=1"
        atheris.Setup([sys.argv[0], corpus, *limits, *sys.argv[2:]], target, custom_mutator=mutate)
        atheris.Fuzz()
