"""A staged family for tests alone: milestone k is one row that adds up to k times `unit`."""

from functools import cached_property

from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.task import Task


class Sums(StagedProblem, frozen=True):
    unit: int

    def statement(self):
        return "Milestone k is one row of two numbers that add up to k times the unit."

    def check_shape(self, step, rows):
        check_lengths(rows, [2])

    def verify(self, step, rows, earlier):
        assert len(earlier) == step - 1
        if sum(rows[0]) != step * self.unit:
            raise Flaw("row 0 has the wrong sum")


class SumsTask(Task, frozen=True):
    @cached_property
    def problem(self):
        return Sums(10)

    @cached_property
    def workflow(self):
        return "staged"


TASK = SumsTask("sums", "sums", b'{"unit": 10}')


def rows(step, first=0):
    """A valid milestone. Each value of `first` gives another."""
    return [[str(first), str(10 * step - first)]]


def final_rows(*firsts):
    return [["1", "1", "1"], *(rows(step, first)[0] for step, first in enumerate(firsts, 1))]
