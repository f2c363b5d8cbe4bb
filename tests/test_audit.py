"""The audit passes on a sample of the shipped tasks, and fails on each kind of fault."""

import dataclasses
from random import Random

import pytest
from msgspec.structs import replace

from qgdiscovery import families
from qgdiscovery.authoring.audit import plan, summarize
from qgdiscovery.authoring.audit.findings import examine
from qgdiscovery.authoring.audit.leaks import predict
from qgdiscovery.packs import encode_pack
from qgdiscovery.registry import Registry
from tests.core.examples import STAR
from tests.test_commands import lines, run


def test_a_sample_of_the_shipped_tasks_passes():
    done = run("audit", "--sample", 4, "--no-solver", "--json")
    [report] = lines(done)
    assert (report["failures"], done.returncode) == ([], 0)
    assert sum(group["tasks"] for group in report["groups"]) == 1056
    policies = {"empty", "zeros", "ones", "identity", "random", "parameters", "hill-climbing"}
    played = [group for group in report["groups"] if group["played"]]
    assert len(played) >= 7 * 4
    assert all(policies < set(group["zero_effort"]) for group in played)


def test_a_task_that_a_star_completes_and_its_twin_fail():
    report = summarize(
        [examine(job) for job in plan([STAR, replace(STAR, id="twin")], None, False)]
    )
    text = report.as_markdown()
    assert "FAILED: example is completed by" in text
    assert "FAILED: example and twin are the same task" in text


def test_a_floor_set_too_low_fails(tmp_path):
    task = Registry().select(family="graph_realization", level=1)[0]
    lowered = replace(task, id="low", parameters=families.encode(replace(task.problem, floor=0)))
    (tmp_path / "low.json").write_bytes(encode_pack([lowered]))
    done = run("audit", "--pack", tmp_path / "low.json", "--catalog", "low", "--no-solver")
    assert done.returncode == 1
    assert b"on average in graph_realization, level 1 (low)" in done.stdout


def test_an_unpaid_reference_and_a_solver_that_does_not_weaken_fail():
    tasks = [Registry().select(family="encoder_completion", level=level)[0] for level in (1, 4)]
    easy, hard = (examine(job) for job in plan(tasks, None, False))

    def failures(first, last, **changes):
        findings = [
            dataclasses.replace(easy, solver_reward=first, **changes),
            dataclasses.replace(hard, solver_reward=last),
        ]
        return " ".join(summarize(findings).failures)

    assert failures(0.9, 0.5) == ""
    assert "public solver" in failures(0.89, 0.5)
    assert "public solver" in failures(0.9, 0.51)
    assert "reference" in failures(1, 0, reference_reward=0.5)


@pytest.mark.parametrize("family", ["graph_realization", "encoder_completion", "spectral_repair"])
def test_a_stock_search_is_paid_at_level_1_and_is_reported_apart(family):
    jobs = plan(Registry().select(family=family, level=1)[:2], None, True)
    report = summarize([examine(job) for job in jobs])
    assert 0 < report.groups[0].stock_search <= 1
    assert not any("stock" in failure for failure in report.failures)


def test_a_size_that_tells_the_answer_is_found_and_noise_is_not():
    rng = Random(0)
    answers = [rng.random() < 0.5 for _ in range(60)]
    noise = [(answer, {"rows": rng.randrange(9), "same": 1}) for answer in answers]
    leaky = [(answer, sizes | {"terms": rng.randrange(3) - 2 * answer}) for answer, sizes in noise]
    assert predict(noise).p_value > 0.05
    assert (predict(leaky).feature, predict(leaky).p_value < 0.001) == ("terms", True)
