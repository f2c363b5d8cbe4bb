"""The command line, run as a user runs it."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from qgdiscovery.packs import encode_pack
from qgdiscovery.prompt import prompt
from qgdiscovery.registry import Registry
from tests.core.examples import CANDIDATES, SCORES, STAR
from tests.support import ROOT
from tests.test_hec import FILES, write


def run(*arguments, stdin=b""):
    command = [sys.executable, "-m", "qgdiscovery", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    assert b"Traceback" not in done.stderr
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "mine.json").write_bytes(encode_pack([STAR]))
    return tmp_path / "mine.json"


def test_tasks_and_show(pack):
    [specs] = lines(run("tasks", "--json", "--split", "test", "--catalog", "mine", "--pack", pack))
    assert specs == [STAR.spec() | {"catalog": "mine", "split": "test"}]
    assert len(run("tasks", "--family", "exchange").stdout.splitlines()) == 1 + 3
    assert run("show", "exchange_5d").stdout.decode() == prompt(Registry()["exchange_5d"]) + "\n"
    shown = lines(run("show", "example", "--json", "--pack", pack))
    assert shown == json.loads(pack.read_text())["tasks"]


@pytest.mark.parametrize("options", [["eft,exchange"], ["eft", "--family", "exchange"]])
def test_a_filter_takes_several_values(options):
    [specs] = lines(run("tasks", "--json", "--level", "1,2", "--family", *options))
    assert sorted(spec["family"] for spec in specs) == ["eft"] * 3 + ["exchange"] * 3


def test_the_version_is_the_distributions():
    assert run("--version").stdout.decode().strip() == version("qgdiscovery")


def test_grade_reads_standard_input(pack):
    done = run("grade", "example", "-", "--pack", pack, stdin=json.dumps(CANDIDATES[7]).encode())
    assert (lines(done)[0]["score"], done.returncode) == (1, 0)


@pytest.mark.parametrize(
    ("certificate", "status", "score", "code"),
    [
        (CANDIDATES[7], "accepted", 1, 0),
        (CANDIDATES[6], "accepted", SCORES[6], 1),
        ({}, "unresolved", 0, 1),
        ({"edges": "x"}, "invalid", 0, 2),
    ],
)
def test_grade_exits_with_the_outcome(pack, tmp_path, certificate, status, score, code):
    (tmp_path / "c.json").write_text(json.dumps(certificate), "utf-8-sig")
    done = run("grade", "example", tmp_path / "c.json", "--pack", pack)
    [verdict] = lines(done)
    assert list(verdict) == ["id", "status", "score", "complete", "message"]
    assert (verdict["status"], verdict["score"], done.returncode) == (status, score, code)


def test_a_batch_has_a_line_out_for_each_line_in(pack):
    good = json.dumps({"id": "example", "certificate": CANDIDATES[7]}).encode()
    worse = json.dumps({"id": "example", "certificate": CANDIDATES[3]}).encode()
    bad = {
        b" ": "empty",
        b"// note": "no comments",
        b"{": "not valid JSON",
        b'{"id": "nothing", "certificate": {}}': "unknown task ID",
        b'{"id": "\\ud800", "certificate": {}}': "unknown task ID",
        b'{"id": "example"}': '"certificate"',
        b'{"id": "example", "certificate": "{}"}': "JSON object",
        b"\xff": "UTF-8",
        b"[" * 100_000: "nested",
        b" " * 3_000_000: "limit",
    }
    data = b"\xef\xbb\xbf" + b"\r\n".join(
        [good + b"\r" + good, *bad, *[good, worse] * 2_500, b"", b""]
    )
    done = run("grade", "--batch", "-", "--pack", pack, stdin=data)
    verdicts = lines(done)
    assert done.returncode == 0
    assert f"Invalid lines: {len(bad)}." in done.stderr.decode()
    assert [one["score"] for one in verdicts] == [1, 1] + [0] * len(bad) + [1, SCORES[3]] * 2_500
    for verdict, cause in zip(verdicts[2:], bad.values(), strict=False):
        assert verdict["status"] == "invalid"
        assert cause in verdict["message"]


def test_a_batch_in_utf_16_is_refused_whole():
    done = run("grade", "--batch", "-", stdin="{}\r\n{}\r\n".encode("utf-16"))
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"UTF-16" in done.stderr


@pytest.mark.parametrize(("size", "code"), [(65_536, 0), (65_537, 2)])
def test_grade_holds_a_file_to_its_limit(pack, tmp_path, size, code):
    (tmp_path / "c.json").write_text(json.dumps(CANDIDATES[7]).ljust(size))
    assert run("grade", "example", tmp_path / "c.json", "--pack", pack).returncode == code


def test_import_hec_writes_a_pack_and_its_solutions(tmp_path):
    pack, solutions = tmp_path / "hec.json", tmp_path / "hec.jsonl"
    folder = write(tmp_path / "data", FILES)
    run("import-hec", folder, "--output", pack, "--solutions", solutions, "--open")
    assert [one["score"] for one in lines(run("grade", "--batch", solutions, "--pack", pack))] == [
        1
    ] * 3
    assert len(Registry([pack]).splits["research"]) == 1


def test_solve_feeds_grade():
    solved = run(
        "solve", "exchange_5d", Registry().select(family="graph_realization", level=4)[0].id
    )
    assert [one["score"] for one in lines(run("grade", "--batch", "-", stdin=solved.stdout))] == [
        1,
        1,
    ]


async def test_generate_is_repeatable_and_its_pack_is_served(tmp_path):
    def generate(name, seed):
        files = "--output", tmp_path / f"{name}.json", "--solutions", tmp_path / f"{name}.jsonl"
        options = "--level", 1, "--count", 5, "--seed", seed, "--split", "fresh"
        assert run("generate", "erasure_reconstruction", *options, *files).returncode == 0
        return (tmp_path / f"{name}.json").read_bytes()

    assert generate("a", 1) == generate("b", 1) != generate("c", 2)
    solutions = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    command = sys.executable, ROOT / "serve_local.py", "--port", "0", "--workspace", "disabled"
    with local_server("--pack", tmp_path / "a.json", command=command) as server:
        async with connect(server.url) as environment:
            tasks = await environment.list_tasks("fresh")
            assert len(tasks) == 5
            for task, solution in zip(tasks, solutions, strict=True):
                async with environment.session(task) as session:
                    result = await session.call_tool("submit_certificate", solution["certificate"])
                    assert result.reward == 1


def test_generate_says_when_a_level_runs_out_and_repeats_no_shipped_task(tmp_path):
    output = tmp_path / "few.json"
    done = run("generate", "geometric_operators", "--level", 1, "--count", 1000, "--output", output)
    assert b"too few distinct tasks" in done.stderr
    options = "--pack", output, "--family", "geometric_operators", "--sample", 1, "--no-solver"
    [report] = lines(run("audit", *options, "--json"))
    assert "few" in {group["catalog"] for group in report["groups"]}
    assert report["duplicates"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nothing"], "unknown task ID"),
        (["tasks", "--family", "nothing"], "try eft, "),
        (["grade", "exchange_5d"], "ID and FILE"),
        (["grade", "exchange_5d", "missing.json"], "missing.json: No such file"),
        (["grade", "--batch", "."], "Is a directory"),
        (["generate", "su2", "--level", 1, "--count", 1, "--output", "x"], "no generator"),
        (["generate", "su2", "--level", 1, "--count", 1, "--output", "x", "--pack", "x"], "twice"),
        (["build-data", "nothing"], "no task file"),
    ],
)
def test_a_mistake_gets_a_message_and_exit_code_2(arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()


def test_the_server_and_the_quick_commands_import_nothing_heavy():
    code = (
        "import sys, qgdiscovery.cli, qgdiscovery.server.run, qgdiscovery.registry as r;"
        "[task.problem for task in r.Registry()]; print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"sympy", "scipy", "openreward", "qgdiscovery.authoring", "qgdiscovery.harness"}
    assert not loaded & heavy
