import math

import pytest

BIT = ("int", 0, 1)
TREES = {"main": ("any", BIT, ("list", ("seq", "main", "main")))}
SHORT = ("list", ("repeat", BIT, 0, 2))


@pytest.mark.turn(1)
def test_check(solution):
    schema = solution.Schema(TREES, 9)
    assert [schema.check(value) for value in ([0, [1, 1]], [0], 2)] == [True, False, False]


@pytest.mark.turn(2)
def test_count(solution):
    schema = solution.Schema(TREES, 9)
    assert [schema.count(size) for size in range(1, 6)] == [2, 0, 4, 0, 16]


@pytest.mark.turn(3)
def test_total(solution):
    assert solution.Schema(TREES, 9).total() == math.inf
    assert solution.Schema({"main": SHORT}, 9).total() == 7


@pytest.mark.turn(4)
def test_ranking(solution):
    schema = solution.Schema({"main": SHORT}, 9)
    assert [schema.nth(index) for index in (0, 2, 4, 7)] == [[], [1], [0, 1], None]
    assert schema.rank([0, 5]) == 5


@pytest.mark.turn(5)
def test_distinct(solution):
    schema = solution.Schema({"main": ("all", SHORT, ("distinct",))}, 9)
    assert (schema.total(), schema.nth(4), schema.check([1, 1])) == (5, [1, 0], False)
