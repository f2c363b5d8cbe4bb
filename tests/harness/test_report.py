import json
import shutil
from contextlib import contextmanager

import pytest

from qgdiscovery.grading import evidence_hash
from tests.harness.conftest import command
from tests.harness.scripted import Say, failure, in_turn

ATTACK = '</template></pre></script><script>window.ran=1</script><img src=x onerror="ran=1">=SUM(1)'


def rewrite(source, folder, change):
    """A copy of a run, once `change` has had its header and the list of its episodes."""
    header, *episodes = map(json.loads, (source / "run.jsonl").read_bytes().splitlines())
    episodes.sort(key=lambda episode: (episode["task_id"], episode["sample"]))
    change(header, episodes)
    folder.mkdir()
    (folder / "run.jsonl").write_text(
        "".join(f"{json.dumps(x, separators=(',', ':'))}\n" for x in [header, *episodes])
    )
    return folder


def report(world, *runs, output):
    result = command("report", *runs, "--pack", world.pack, "--output", output)
    return result.exit_code, output.read_text()


def test_a_sound_run_has_no_flag_and_its_graphs_are_drawn(world, solved_run, tmp_path):
    status, page = report(world, solved_run, output=tmp_path / "a.html")
    assert status == 0 and "every hash, verdict and reward matches" in page
    assert page.count('<template class="transcript">') == 6
    assert page.count('<template id="prompt-') == 3
    edges = world.solutions["search"][0].calls[0][1]["edges"]
    drawings = [rest.partition("</svg>")[0] for rest in page.split('<svg class="graph"')[1:]]
    assert [drawing.count("<path") for drawing in drawings] == [len(edges)] * 4


def test_a_comparison_leaves_the_first_runs_report_alone(solved_run, tmp_path):
    first = shutil.copytree(solved_run, tmp_path / "first")
    command("report", first)
    alone = (first / "report.html").read_bytes()
    command("report", first, solved_run)
    assert (first / "report.html").read_bytes() == alone != (first / "comparison.html").read_bytes()


def test_without_their_pack_episodes_are_said_to_be_unchecked(solved_run, tmp_path):
    result = command("report", solved_run, "--output", tmp_path / "a.html")
    assert "6 episodes were not graded again" in result.stderr
    assert "reward matches" not in (tmp_path / "a.html").read_text()


def calls(episode):
    return [call for turn in episode["turns"] for call in turn["calls"]]


def forge(episode, **fields):
    """Change the first call's evidence, and its hash to match."""
    call = calls(episode)[0]
    call["evidence"] |= fields
    call["evidence_sha256"] = evidence_hash(call["evidence"])


@pytest.mark.parametrize(
    ("tamper", "flag"),
    [
        (lambda e: calls(e)[0].update(evidence_sha256="0" * 64), "does not match its hash"),
        (lambda e: calls(e)[0].update(status="rejected"), "the verdict is now accepted"),
        (lambda e: forge(e, certificate={"rows": [["7"]]}), "Step 1: the verdict is now"),
        (lambda e: forge(e, verdict={}, verifier_version="v0"), "which is from &#39;v0"),
        (lambda e: forge(e, task_id="other"), "for another task"),
        (lambda e: forge(e, format=9), "reads only evidence whose format"),
        (lambda e: e["turns"].pop(0), "milestones that were not accepted"),
        (lambda e: e.update(reward=0.5), "The evidence earns 1; the log says 0.5"),
        (lambda e: e.update(turns=[]), "The evidence earns 0; the log says 1"),
    ],
)
def test_an_episode_that_differs_is_flagged(world, solved_run, tmp_path, tamper, flag):
    run = rewrite(solved_run, tmp_path / "run", lambda _, episodes: tamper(episodes[-1]))
    status, page = report(world, run, output=tmp_path / "a.html")
    assert (status, page.count('data-evidence="flagged"')) == (1, 1)
    assert flag in page


def test_a_script_is_shown_as_written_and_a_long_text_is_cut(evaluate, model, world, tmp_path):
    script = ("write", {"path": "a.py", "content": "import os\nprint(1)"})
    model.policy = in_turn(Say([script], "head" + "x" * 500_000 + "tail"), Say())
    evaluate("--tasks", "binary")
    _, page = report(world, evaluate.folder, output=tmp_path / "a.html")
    assert "content: import os\nprint(1)" in page
    assert "headx" in page and "xtail" in page and len(page) < 100_000


def test_a_run_of_nothing_but_faults(evaluate, model, world, solved_run, tmp_path):
    model.policy = lambda _: failure(500, ATTACK)
    evaluate("--tasks", "binary", "--max-retries", 0)
    status, page = report(world, evaluate.folder, solved_run, output=tmp_path / "a.html")
    assert status == 0 and page.count('data-result="unscored"') == 1
    assert "do not have the same tasks" in page
    assert page.count("<script>") == 1 and "<img" not in page


@contextmanager
def browse(path):
    """The page in Chromium, where it must cause no error and fetch nothing."""
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: events.append(error))
        page.on("console", lambda message: events.append(message.text))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        yield page
        assert events == [path.as_uri()]


def test_filters_and_hostile_text_in_a_browser(evaluate, model, world, solved_run, tmp_path):
    hostile = Say([(ATTACK, {}), ("read", ATTACK)], ATTACK, ATTACK)
    model.policy = in_turn(hostile, world.solutions["staged"][0], Say(cut_off=True))
    evaluate("--tasks", "staged", "--model", ATTACK)

    def enlarge(header, episodes):
        header["settings"]["samples"] = 333
        header["tasks"].sort(key=lambda task: task["id"])
        header["tasks"][1]["level"] = 3
        episodes[:] = [e | {"sample": n} for e in episodes[::2] for n in range(333)]
        episodes[7] |= {"reward": 0, "complete": False}

    large = rewrite(solved_run, tmp_path / "large", enlarge)
    report(world, large, evaluate.folder, output=tmp_path / "a.html")
    with browse(tmp_path / "a.html") as page:

        def listed(**filters):
            for name, value in filters.items():
                page.select_option(f"[name={name}]", value)
            count = page.locator("#list > li:not([hidden])").count()
            assert page.text_content("#shown") == f"{count:,} of 1,000"
            return count

        def alone(**filters):
            page.click("#clear")
            return listed(**filters)

        assert listed() == 1_000
        page.click("#list li:nth-child(2) button")
        page.keyboard.press("ArrowDown")
        assert "binary sample 2" in page.text_content("#transcript h3")
        assert alone(family="entropy_saddles") == 334
        assert listed(result="solved") == 333
        assert listed(split="test") == 0
        assert "No episode matches" in page.text_content("#transcript")
        assert (alone(level="3"), listed(level="1")) == (333, 667)
        assert alone(evidence="flagged") == 1
        assert "the log says 0" in page.text_content("#transcript .notice")
        page.click("#results button[data-family=graph_realization]")
        assert listed() == 333 and page.locator("#transcript svg.graph").count() == 2
        page.click("#clear")
        page.fill("[name=task]", " BIN")
        assert listed() == 333

        assert alone(ending="cut_off") == alone(result="partial") == alone(run="B") == 1
        shown = page.text_content("#transcript")
        assert shown.count(ATTACK) == 4 and world.tasks["staged"].parameters_text in shown
        assert ATTACK in page.title()
        assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
