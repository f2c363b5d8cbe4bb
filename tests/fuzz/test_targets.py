"""The fuzz targets hold on their seeds, and on each input that once broke one."""

import pytest

from tests.fuzz.targets import TARGETS, seeds


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_the_seeds(target):
    inputs = seeds(target)
    assert inputs
    for data in inputs:
        target(data)
