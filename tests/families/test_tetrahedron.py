from random import Random

import msgspec
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.tetrahedron import AUTHOR
from qgdiscovery.families.tetrahedron import WIDTH, Similarity, Spectrum, Volumes
from qgdiscovery.physics.volume import tetrahedron_chi, tetrahedron_couplings
from tests.families.checked import (
    TINY,
    agreed_score,
    around,
    disturbed,
    heavy_rows,
    known,
    misses,
    non_zero,
    verdict,
    with_row,
)
from tests.support import make_task, rational

SIMILARITY, SPECTRUM, VOLUMES = PROBLEMS = [task.problem for task in AUTHOR.workbench()]
REFERENCES = {problem: AUTHOR.solve(problem).rows for problem in PROBLEMS}
SMALL = [Similarity((2, 2, 3, 3)), Spectrum((2, 2, 2, 2)), Volumes((2, 2, 3, 3))]
ZERO = fmpq(0)


def judge(problem, rows):
    return verdict("tetrahedron", problem, rows)


def rejection(problem, rows):
    result = judge(problem, rows)
    assert result.status == "rejected"
    return result.message


@pytest.mark.parametrize(
    "spins",
    ["1_1_1_1", "2_2_2_2", "1_2_3_4", "3_3_4_4", "3_4_5_6", "4_5_5_6", "4_5_6_7", "6_6_7_7"],
)
def test_known_polynomials(spins):
    problem = Spectrum(tuple(map(int, spins.split("_"))))
    rows = AUTHOR.solve(problem).rows
    assert list(map(str, rows[0])) == known(f"tetra.chi.{spins}")
    assert judge(problem, rows).complete


def test_known_couplings():
    couplings = tetrahedron_couplings(SIMILARITY.twice_spins)
    assert list(map(str, couplings)) == known("tetra_similarity.beta")


def test_known_eigenvalues_and_volumes_to_thirty_places():
    eigenvalues = [([], rational(q)) for q in known("tetra_spectrum.eigenvalues")]
    volumes = [([fmpq(count)], rational(v)) for count, v in known("tetra_volumes.volumes")]
    for problem, head, values in (
        (SPECTRUM, REFERENCES[SPECTRUM][:1], eigenvalues),
        (VOLUMES, [], volumes),
    ):
        rows = head + [label + around(number) for label, number in values]
        assert judge(problem, rows).complete
        for index, (label, number) in enumerate(values, len(head)):
            for miss in misses(number):
                assert f"row {index} " in rejection(problem, with_row(rows, index, label + miss))


def test_four_spin_halves_have_the_eigenvalues_root_three_over_four():
    assert tetrahedron_chi((1, 1, 1, 1)).coeffs() == [fmpq(-3, 16), 0, 1]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_references_agree_with_the_oracle(problem):
    assert agreed_score("tetrahedron", problem, REFERENCES[problem]) == 1


@pytest.mark.parametrize(
    "problem",
    [
        Similarity((12, 13, 14, 15)),
        Spectrum((9, 9, 11, 11)),
        Volumes((1, 20, 1, 20)),
        Volumes((1, 1, 1, 1)),
    ],
)
def test_other_spins_can_be_solved(problem):
    assert judge(problem, AUTHOR.solve(problem).rows).complete


@given(st.lists(non_zero, min_size=6, max_size=6))
def test_every_diagonal_similarity_is_accepted(factors):
    *matrix, metric = REFERENCES[SIMILARITY]
    rows = [
        [x * factors[n] / factors[i] for n, x in enumerate(row)] for i, row in enumerate(matrix)
    ]
    metric = [g * factors[i] ** 2 * abs(factors[5]) for i, g in enumerate(metric)]
    assert judge(SIMILARITY, [*rows, metric]).complete


@given(st.sampled_from([SPECTRUM, VOLUMES]), st.integers(-24, 24))
def test_other_enclosures_are_accepted(problem, percent):
    shift = WIDTH * percent / 100
    rows = [
        [*row[:-2], row[-2] + shift, row[-1] + shift] if len(row) < 4 else row
        for row in REFERENCES[problem]
    ]
    assert judge(problem, rows).complete


@settings(max_examples=25)
@given(st.sampled_from(SMALL), st.data())
def test_nearly_valid_certificates_agree_with_the_oracle(problem, data):
    rows = data.draw(disturbed(AUTHOR.solve(problem).rows))
    assert agreed_score("tetrahedron", problem, rows) in (0, 1)


def test_every_entry_of_a_similarity_is_checked():
    rows = REFERENCES[SIMILARITY]
    for i, row in enumerate(rows):
        for n in range(len(row)):
            rejection(SIMILARITY, with_row(rows, i, [*row[:n], row[n] + TINY, *row[n + 1 :]]))


def test_a_symmetric_matrix_with_other_couplings_is_rejected():
    *matrix, metric = REFERENCES[SIMILARITY]
    for factor in (1 + TINY, 1 - TINY):
        scaled = [[factor * entry for entry in row] for row in matrix]
        assert "row 1" in rejection(SIMILARITY, [*scaled, metric])


def test_a_similarity_of_another_size_is_rejected_and_not_invalid():
    *matrix, metric = REFERENCES[SIMILARITY]
    corners = [[row[:size] for row in (*matrix[:size], metric)] for size in (1, 4)]
    padded = [*([*row, ZERO] for row in matrix), [ZERO] * 6, [*metric, fmpq(1)]]
    for rows in (*corners, padded):
        assert rejection(SIMILARITY, rows) == "wrong count of rows"


@pytest.mark.parametrize("factor", [0, -1])
def test_the_metric_must_be_positive(factor):
    *matrix, metric = REFERENCES[SIMILARITY]
    assert "positive" in rejection(SIMILARITY, [*matrix, [factor * g for g in metric]])


def test_the_polynomial_is_monic_and_each_enclosure_holds_its_own_root():
    rows = REFERENCES[SPECTRUM]
    for factor in (2, -1):
        assert "row 0" in rejection(SPECTRUM, with_row(rows, 0, [factor * c for c in rows[0]]))
    assert "row 0" in rejection(SPECTRUM, [[*rows[0], ZERO], *rows[1:], rows[-1]])
    assert "row 5" in rejection(SPECTRUM, with_row(rows, 5, rows[4]))
    assert "row 1" in rejection(SPECTRUM, with_row(rows, 1, rows[2]))


@pytest.mark.parametrize(("problem", "index"), [(SPECTRUM, 3), (VOLUMES, 0)])
def test_enclosures_of_zero_are_closed_and_bounded_in_width(problem, index):
    rows = REFERENCES[problem]

    def with_ends(lo, hi):
        return with_row(rows, index, [*rows[index][:-2], lo, hi])

    for ends in ((ZERO, ZERO), (ZERO, WIDTH), (-WIDTH, ZERO)):
        assert judge(problem, with_ends(*ends)).complete
    for ends in ((TINY, WIDTH), (-WIDTH, -TINY)):
        assert "does not enclose" in rejection(problem, with_ends(*ends))
    assert "width" in rejection(problem, with_ends(-TINY, WIDTH))


def test_widths_are_checked_before_any_containment():
    for problem in (SPECTRUM, VOLUMES):
        *rows, last = REFERENCES[problem]
        wrong = [[entry + 1 for entry in row] for row in rows]
        assert "width" in rejection(problem, [*wrong, [*last[:-1], last[-1] + 1]])


def test_volumes_need_every_value_with_its_multiplicity():
    rows = REFERENCES[VOLUMES]
    assert "wrong count" in rejection(VOLUMES, rows[1:])
    assert "wrong count" in rejection(VOLUMES, rows[:-1])
    assert "wrong count" in rejection(VOLUMES, [*rows, rows[-1]])
    assert "multiplicity" in rejection(VOLUMES, with_row(rows, 3, [fmpq(1), *rows[3][1:]]))
    mirrored = [rows[1][0], -rows[1][2], -rows[1][1]]
    assert "does not enclose" in rejection(VOLUMES, with_row(rows, 1, mirrored))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_short_row_is_invalid(problem):
    rows = REFERENCES[problem]
    for index in (0, len(rows) - 1):
        assert judge(problem, with_row(rows, index, rows[index][1:])).status == "invalid"


def test_the_heaviest_rows_are_rejected():
    rejection(Similarity((20,) * 4), heavy_rows(Random(0), 22, 21))
    points = [[fmpq(2), x, x] for (x,) in heavy_rows(Random(0), 11, 1)]
    rejection(Volumes((20,) * 4), points)


@pytest.mark.parametrize(
    ("kind", "spins"),
    [
        ("similarity", [1, 1, 1, 3]),
        ("volumes", [2, 2, 2, 3]),
        ("volumes", [1, 1, 1, 9]),
        ("volumes", [2, 2, 2]),
        ("volumes", [22, 22, 2, 2]),
        ("spectrum", [20, 20, 20, 20]),
    ],
)
def test_bad_parameters(kind, spins):
    with pytest.raises(msgspec.ValidationError, match="twice_spins"):
        make_task("tetrahedron", {"kind": kind, "twice_spins": spins}).problem  # noqa: B018
