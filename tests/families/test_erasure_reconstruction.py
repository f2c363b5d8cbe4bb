import json
from functools import cache
from itertools import count, islice
from random import Random
from statistics import correlation, mean

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery import families
from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families.erasure_reconstruction import AUTHOR
from qgdiscovery.certificate import FILE_BYTES, WIDE_LIMITS, split_milestones
from tests.plain import erasure_reconstruction as plain
from tests.support import final, make_task, milestone, rational, text_rows

FAMILY = "erasure_reconstruction"

#: The [[4, 2, 2]] code without qubits 2 and 3. XX and ZZ on either side are all that it holds.
FOUR_QUBITS = {
    "qubits": 4,
    "logical": 2,
    "stabilizers": ["1111", "2222"],
    "erased": [2, 3],
    "targets": ["0011", "1010"],
    "max_weight": 2,
}
FRAME = ["1100", "1010", "2020", "2200"]
BASES = ["0 1000 1100", "0 0001 2200", "1 1000 0011", "1 0001 0022"]
VERDICTS = ["0 1000 1100", "1 0001 0022"]


def rows(texts):
    return [[int(digit) for digit in text.replace(" ", "")] for text in texts]


def joined(parts):
    return {"rows": text_rows([list(map(len, parts)), *(row for part in parts for row in part)])}


def four_qubit_verdict(step, index, text, **changes):
    """The verdict on one milestone with one row replaced. The oracle must agree."""
    parts = [rows(FRAME), rows(BASES), rows(VERDICTS)]
    parts[step - 1][index] = rows([text])[0]
    task = make_task(FAMILY, FOUR_QUBITS | changes)
    assert plain.score(FOUR_QUBITS | changes, joined(parts)) == final(task, joined(parts)).complete
    return milestone(task, *parts[:step])


def plantings(level):
    return filter(None, (AUTHOR.plant(level, Random(seed)) for seed in count()))


@cache
def planted(level, number=0):
    return next(islice(plantings(level), number, None))


def reference(level, number=0):
    """The task, and its milestones as integers."""
    item = planted(level, number)
    parts = split_milestones(item.certificate.rows)
    return make_task(FAMILY, item.problem), [[list(map(int, r)) for r in part] for part in parts]


def times(first, second):
    return [int(a) ^ int(b) for a, b in zip(first, second, strict=True)]


def test_the_four_qubit_code_milestone_by_milestone():
    task, parts = make_task(FAMILY, FOUR_QUBITS), [rows(FRAME), rows(BASES), rows(VERDICTS)]
    scores = [milestone(task, *parts[:step]).score for step in (1, 2, 3)]
    assert scores == [rational("1/5"), rational("1/2"), 1]
    assert plain.score(FOUR_QUBITS, joined(parts)) == 1


@pytest.mark.parametrize("erased", [[0, 1], [1, 3], [0, 1, 2], [0, 2, 4]])
def test_the_five_qubit_code_survives_two_erasures_but_not_three(erased):
    stabilizers = ["12210", "01221", "10122", "21012"]
    sizes = {"qubits": 5, "logical": 1, "max_weight": 3}
    task = make_task(
        FAMILY, sizes | {"stabilizers": stabilizers, "erased": erased, "targets": ["11111"]}
    )
    solution = AUTHOR.solve(task.problem)
    assert final(task, solution).complete
    assert [row[0] for row in solution.rows[3:]] == [len(erased) - 2] * 3


@pytest.mark.parametrize(
    ("step", "index", "text", "cause"),
    [
        (1, 0, "0100", "row 0 is not logical"),
        (1, 3, "0020", "row 3 is not logical"),
        (1, 3, "0000", "rows 1 and 3 must anticommute"),
        (1, 2, "1111", "rows 0 and 2 must anticommute"),
        (1, 1, "3030", "rows 0 and 1 must commute"),
        (1, 3, "3300", "rows 2 and 3 must commute"),
        (1, 3, "0220", "rows 0 and 3 must commute"),
        (2, 0, "0 1000 0011", "row 0: its Pauli acts on a qubit off"),
        (2, 3, "1 0001 2200", "row 3: its Pauli acts on a qubit off"),
        (2, 1, "0 0001 3300", "row 1: its Pauli is not equivalent"),
        (2, 1, "0 0001 2000", "row 1: its Pauli is not equivalent"),
        (2, 1, "0 1000 1100", "row 1: its bits are zero or a sum"),
        (2, 3, "1 0000 0000", "row 3: its bits are zero or a sum"),
        (2, 3, "0 1001 3300", "row 3: its bits are zero or a sum"),
        (3, 0, "0 0010 1100", "row 0: its bits select a milestone 2 row of the other side"),
        (3, 1, "1 0100 0022", "row 1: its bits select a milestone 2 row of the other side"),
        (3, 0, "0 1000 0011", "row 0: its Pauli acts on a qubit off"),
        (3, 1, "1 0001 2200", "row 1: its Pauli acts on a qubit off"),
        (3, 0, "0 0100 1100", "row 0: its Pauli is not equivalent to the product"),
        (3, 1, "1 0001 0020", "row 1: its Pauli is not equivalent to the product"),
        (3, 0, "0 0100 2200", "row 0: its Pauli is not equivalent to its target"),
        (3, 0, "0 0000 0000", "row 0: its Pauli is not equivalent to its target"),
        (3, 1, "0 0100 2200", "row 1: its Pauli is not equivalent to its target"),
        (3, 0, "1 0010 0011", "row 0: its Pauli commutes"),
        (3, 1, "1 0010 0011", "row 1: its Pauli commutes"),
    ],
)
def test_each_condition_rejects_a_well_shaped_row(step, index, text, cause):
    verdict = four_qubit_verdict(step, index, text)
    assert (verdict.status, verdict.score) == ("rejected", 0)
    assert cause in verdict.message


def test_any_obstruction_counts_and_the_weight_bound_is_inclusive():
    assert four_qubit_verdict(3, 1, "1 0011 0033").complete
    assert "weight 2" in four_qubit_verdict(3, 1, "1 0011 0033", max_weight=1).message
    for text in "0 1000 1100", "0 0100 2200", "0 1100 3300":
        assert (
            "row 0: its Pauli has weight 2" in four_qubit_verdict(3, 0, text, max_weight=1).message
        )


@pytest.mark.parametrize(
    ("step", "place", "entry"),
    [(1, place, entry) for place in (0, 3) for entry in ("4", "-1", "1/2", "9" * 40)]
    + [(step, place, entry) for step in (2, 3) for place in (0, 1, 4) for entry in ("2", "-1")]
    + [(step, place, entry) for step in (2, 3) for place in (5, 8) for entry in ("4", "1/3")],
)
def test_entries_out_of_range_are_invalid(step, place, entry):
    parts = [rows(FRAME), rows(BASES), rows(VERDICTS)][:step]
    parts[-1][1] = [entry if at == place else 0 for at in range(len(parts[-1][1]))]
    verdict = milestone(make_task(FAMILY, FOUR_QUBITS), *parts)
    assert verdict.status == "invalid"
    assert f"row 1, entry {place} must be an integer" in verdict.message


@pytest.mark.parametrize(
    ("row", "place"),
    [*(([entry] * 9, 0) for entry in ("4", "-1", "1/2")), ([1, 1, 1, 1, 1, 3, 3, 3, 4], 8)],
)
def test_the_first_entry_out_of_range_is_named(row, place):
    verdict = milestone(make_task(FAMILY, FOUR_QUBITS), rows(FRAME), [row, *rows(BASES)[1:]])
    assert verdict.status == "invalid"
    assert f"row 0, entry {place} must be an integer" in verdict.message


@pytest.mark.parametrize("step", [1, 2, 3])
def test_wrong_counts_and_lengths_are_invalid(step):
    *earlier, part = [rows(FRAME), rows(BASES), rows(VERDICTS)][:step]
    *head, last = part
    for wrong in head, [*part, last], [*head, last[:-1]], [*head, [*last, 0]]:
        assert milestone(make_task(FAMILY, FOUR_QUBITS), *earlier, wrong).status == "invalid"


def test_a_wrong_side_is_never_a_matter_of_shape():
    task, parts = reference(1)
    for step in 2, 3:
        for index, row in enumerate(parts[step - 1]):
            part = parts[step - 1].copy()
            part[index] = [1 - row[0], *row[1:]]
            assert milestone(task, *parts[: step - 1], part).status == "rejected"


@given(st.integers(0, 5), st.randoms(use_true_random=False))
def test_other_frames_bases_and_orders_are_accepted(number, rng):
    task, (frame, bases, verdicts) = reference(1, number)
    k = task.problem.logical
    frame = [times(row, rng.choice(task.problem.stabilizers)) for row in frame]
    i = rng.randrange(k)
    frame[i] = times(frame[i], frame[i + k])
    for row in bases:
        row[1 + i + k] ^= row[1 + i]
    a, b = rng.sample([at for at, row in enumerate(bases) if row[0] == number % 2], 2)
    bases[a][1:] = times(bases[a], bases[b])[1:]
    for row in verdicts:
        row[1 + b] ^= row[1 + a]
    order = rng.sample(range(2 * k), 2 * k)
    for row in verdicts:
        row[1 : 1 + 2 * k] = [row[1 + at] for at in order]
    assert final(task, joined([frame, [bases[at] for at in order], verdicts])).complete


@pytest.mark.parametrize("level", [1, 2])
def test_stim_agrees_on_nearly_valid_certificates(level):
    rng, outcomes = Random(level), set()
    for number in range(150):
        task, parts = reference(level, number % 5)
        problem, part = task.problem, rng.choice(parts)
        row, n = rng.choice(part), problem.qubits
        if number % 3 == 0:
            row[rng.randrange(len(row))] ^= 1
        elif number % 3 == 1:
            row[-n:] = times(row[-n:], rng.choice(problem.stabilizers + problem.targets))
        else:
            row[1:] = times(row, rng.choice(part))[1:]
        complete = final(task, joined(parts)).complete
        assert plain.score(json.loads(task.parameters), joined(parts)) == complete
        outcomes.add(complete)
    assert outcomes == {True, False}


@pytest.mark.parametrize("level", LEVELS)
def test_planted_and_solved_certificates_are_valid_and_fit(level):
    item = planted(level)
    task, solved = make_task(FAMILY, item.problem), AUTHOR.solve(item.problem)
    assert len(task.parameters) < 15_000
    assert item.problem.is_quick(solved) == (level == 1)
    assert AUTHOR.sides(item.problem, solved) == AUTHOR.sides(item.problem, item.certificate)
    for certificate in item.certificate, solved:
        assert final(task, certificate).complete
        assert plain.score(json.loads(task.parameters), certificate.as_json()) == 1
        assert len(certificate.rows) < WIDE_LIMITS.rows
        assert max(map(len, certificate.rows)) < WIDE_LIMITS.entries
        assert len(json.dumps(certificate.as_json(), indent=4)) <= FILE_BYTES


@pytest.mark.parametrize("level", LEVELS)
def test_copying_targets_and_stabilizers_passes_no_milestone(level):
    task, parts = reference(level)
    problem = task.problem
    for (attempt,) in AUTHOR.shortcuts(problem, Random(0)).values():
        assert milestone(task, split_milestones(attempt.rows)[0]).status == "rejected"
    for step in 2, 3:
        for texts in problem.targets * 9, problem.stabilizers:
            flags = [row[: -problem.qubits] for row in parts[step - 1]]
            copied = [flag + row for flag, row in zip(flags, rows(texts), strict=False)]
            assert milestone(task, *parts[: step - 1], copied).status == "rejected"


def test_nothing_in_plain_sight_predicts_a_verdict():
    items = islice(plantings(1), 600)
    sides = [side for item in items for side in AUTHOR.sides(item.problem, item.certificate)]
    answers = [float(answer) for answer, _ in sides]
    # Three and a half standard errors.
    assert abs(mean(answers) - 0.5) < 0.05
    for name in sides[0][1]:
        assert abs(correlation(answers, [sizes[name] for _, sizes in sides])) < 0.1


@pytest.mark.parametrize("level", [1, 3])
def test_identity_ignores_generators_and_target_order(level):
    problem = planted(level).problem
    first, *others = problem.stabilizers
    same = msgspec.structs.replace(
        problem,
        stabilizers=["".join(map(str, times(text, first))) for text in others] + [first],
        targets=["".join(map(str, times(text, first))) for text in problem.targets[::-1]],
    )
    assert AUTHOR.identity(same) == AUTHOR.identity(problem)
    assert AUTHOR.identity(planted(level, 1).problem) != AUTHOR.identity(problem)


def test_the_heaviest_rows_are_refused_by_shape():
    task, parts = reference(4)
    heavy = [[f"1/{10**39 + 7 * j + 1}" for j in range(112)]] * len(parts[0])
    assert "row 0, entry 0" in final(task, joined([heavy, *parts[1:]])).message


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"qubits": 121}, "qubits"),
        ({"logical": 1}, "stabilizers must have"),
        ({"stabilizers": ["1111", "2224"]}, "stabilizers"),
        ({"stabilizers": ["1111", "222\n"]}, "stabilizers"),
        ({"stabilizers": ["1111", "22220"]}, "item of stabilizers"),
        ({"stabilizers": ["1111", "1111"]}, "independent"),
        ({"stabilizers": ["1111", "2220"]}, "commute"),
        ({"erased": []}, "erased"),
        ({"erased": [2, 2]}, "erased"),
        ({"erased": [3, 2]}, "erased"),
        ({"erased": [4]}, "erased"),
        ({"erased": [0, 1, 2, 3]}, "erased"),
        ({"targets": []}, "targets"),
        ({"targets": FRAME}, "fewer"),
        ({"targets": ["110"]}, "item of targets"),
        ({"targets": ["1000"]}, "must be logical"),
        ({"targets": ["3333"]}, "not a stabilizer"),
        ({"max_weight": 0}, "max_weight"),
        ({"qubits": 18, "logical": 16}, "too large"),
        ({"qubits": 120, "logical": 4, "stabilizers": ["0"] * 116}, "too large"),
    ],
)
def test_bad_parameters_name_their_field(changes, field):
    with pytest.raises(msgspec.ValidationError, match=field):
        families.decode(FAMILY, json.dumps(FOUR_QUBITS | changes).encode())
