"""These decide whether an attempt passed."""

import pytest


def test_both_bounds(solution):
    assert solution.clamp([-4, 2, 7], -1, 3) == [-1, 2, 3]


def test_equal_bounds(solution):
    assert solution.clamp([1, 8], 4, 4) == [4, 4]


def test_crossed_bounds(solution):
    with pytest.raises(ValueError):
        solution.clamp([], 1, 0)
