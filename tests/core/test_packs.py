import json

import pytest

from qgdiscovery.certificate import WIDE_LIMITS
from qgdiscovery.errors import InputError
from qgdiscovery.registry import Registry
from tests.core.examples import STAR_PARAMETERS

ENTRY = {
    "id": "star",
    "family": "graph_realization",
    "split": "mine",
    "level": 2,
    "parameters": STAR_PARAMETERS,
}


def pack(*entries, **changes):
    return json.dumps({"format": 1, "tasks": entries} | changes, indent=1)


def with_parameters(**changes):
    return pack(ENTRY | {"parameters": STAR_PARAMETERS | changes})


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "extra.json").write_bytes(text.encode(encoding))
        return Registry([tmp_path / "extra.json"])

    return read


def test_a_pack_adds_a_split_and_moves_no_shipped_task(load):
    registry = load(pack(ENTRY, ENTRY | {"id": "last", "split": "test"}))
    [task] = registry.splits["mine"]
    assert (task.catalog, task.level, task.limits, task.workflow) == (
        "extra",
        2,
        WIDE_LIMITS,
        "search",
    )
    assert registry.splits["test"] == [*Registry().splits["test"], registry["last"]]
    assert registry.select(catalog="extra", split="mine") == [task]


def test_a_pack_as_people_save_it_is_the_same_pack(load):
    clean = load(pack(ENTRY))["star"]
    typed = with_parameters(target=[1, "+1", " 2/2", "2.0", 2, 2, "1"]).replace("\n", "\r\n")
    assert load(typed, "utf-8-sig")["star"].parameters_text == clean.parameters_text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pack(ENTRY, ENTRY), "task 'star': duplicate id"),
        (pack(ENTRY | {"id": "entropy_01"}), "duplicate id, also in foundation"),
        (with_parameters(parties=8), r"task 'star'.*parties"),
        (with_parameters(floor=7), r"task 'star'.*floor"),
        (with_parameters(target=["1e9"] * 7), r"task 'star'.*exponent.*target\[0\]"),
        (with_parameters(target=[0.5] * 7), r"task 'star'.*float"),
        (with_parameters(answer=1), r"task 'star'.*answer"),
        (with_parameters(**{"\ud800": 1}), "malformed"),
        (with_parameters(floor=float("nan")), "malformed"),
        (pack(ENTRY | {"family": "../x"}), r"task 'star': unknown family"),
        (pack(ENTRY | {"level": 5}), r"task 0.*level"),
        (pack(ENTRY | {"id": "a\n"}), r"task 0.*id"),
        (pack(ENTRY | {"parameters": None}), r"task 'star'.*null"),
        (pack(ENTRY).replace('"floor"', '"floor": 0, "floor"'), "duplicate key 'floor'"),
        (pack(ENTRY, format=2, novel=1), "format is 1"),
        (pack(ENTRY)[:-5], "not valid JSON at line"),
        ("[]", "not a pack"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_bad_pack_stops_the_load_with_file_task_and_field(load, text, cause):
    with pytest.raises(InputError, match=rf"extra\.json: .*{cause}"):
        load(text)


def test_other_mistakes_are_named(load, tmp_path):
    with pytest.raises(InputError, match="UTF-16"):
        load(pack(ENTRY), "utf-16")
    with pytest.raises(InputError, match="No such file"):
        Registry([tmp_path / "missing.json"])
    with pytest.raises(InputError, match="did you mean exchange_5d"):
        Registry()["exchange5d"]
    with pytest.raises(InputError, match="try test, train, validation"):
        Registry().select(split="dev")


def test_a_pack_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr("qgdiscovery.packs.MAX_BYTES", len(pack(ENTRY)))
    assert "star" in load(pack(ENTRY))
    with pytest.raises(InputError, match="over the limit"):
        load(pack(ENTRY) + " ")
