import itertools
import math
from random import Random

import pytest
from census_model import ANYTHING, as_lists, check_schema, checker, values_of

BILLION = 10**9
DISTINCT = ("distinct",)
NUMBER = ("int", 0, BILLION)


def lists(shape, low=0, high=None):
    return ("list", ("repeat", shape, low, high))


def check_schemas(solution, reference, turn, count):
    for seed in range(count):
        check_schema(solution, reference, Random(100 * turn + seed), turn)


@pytest.mark.turn(1)
def test_random_checks(solution, reference):
    check_schemas(solution, reference, 1, 8)


@pytest.mark.turn(1)
@pytest.mark.parametrize(
    ("shape", "fitting"),
    [
        (("any",), []),
        (("one", ANYTHING, ANYTHING, ("int", 0, 0)), []),
        (("int", 1, 0), []),
        (("list", ("either",)), []),
        (("list", ("seq",)), [[]]),
        (lists(ANYTHING, 0, 0), [[]]),
        (lists(("repeat", NUMBER, 0, 1), 2, None), [[], [0], [0, 0]]),
        (("not", lists(NUMBER, 1, 1)), [0, [], [0, 0]]),
    ],
)
def test_corners(solution, shape, fitting):
    schema = solution.Schema({"main": shape}, 1)
    assert [value for value in (0, [], [0], [0, 0]) if schema.check(value)] == fitting


@pytest.mark.turn(1)
def test_deep_and_long_values(solution):
    runs = ("repeat", ("repeat", "main", 0, None), 0, None)
    shape = ("any", ("int", 1, 1), ("list", ("seq", runs, ("int", 5, 5))), ("list", runs))
    schema = solution.Schema({"main": shape}, 9)
    good, bad = [1] * 500, [1] * 500 + [2]
    for _ in range(90):
        good, bad = [1, good], [1, bad]
    assert (schema.check(good), schema.check(bad)) == (True, False)


@pytest.mark.turn(2)
def test_random_counts(solution, reference):
    check_schemas(solution, reference, 2, 8)


@pytest.mark.turn(2)
def test_large_counts(solution):
    assert solution.Schema({"main": lists("main")}, 5).count(40) == math.comb(78, 39) // 40
    some = ("repeat", NUMBER, 0, None)
    schema = solution.Schema({"main": ("list", ("seq", some, ("int", 7, 16), some))}, BILLION)
    assert schema.count(30) == (BILLION + 1) ** 29 - (BILLION - 9) ** 29


@pytest.mark.turn(3)
def test_random_totals(solution, reference):
    check_schemas(solution, reference, 3, 10)


@pytest.mark.turn(3)
def test_totals_of_huge_values(solution):
    tower = lists(lists(lists(("int", 0, 1), 12, 12), 12, 12), 11, 12)
    assert solution.Schema({"main": tower}, 1).total() == 2**1728 + 2**1584
    definitions = {"tower": tower, "main": ("any", "tower", lists("tower", 1))}
    assert solution.Schema(definitions, 1).total() == math.inf


@pytest.mark.turn(3)
def test_recursion_that_goes_nowhere(solution):
    assert solution.Schema({"main": lists("main", 1)}, 3).total() == 0
    definitions = {"tree": lists("tree", 0, 2), "main": ("all", "tree", lists(lists(NUMBER)))}
    assert solution.Schema(definitions, 3).total() == 3
    assert solution.Schema({"main": ("not", lists(ANYTHING))}, BILLION).total() == BILLION + 1


@pytest.mark.turn(4)
def test_random_ranks(solution, reference):
    check_schemas(solution, reference, 4, 12)


@pytest.mark.turn(4)
def test_large_ranks(solution):
    schema = solution.Schema({"main": lists(("int", 1, BILLION), 25, 25)}, BILLION)
    value = [Random(seed).randint(1, BILLION) for seed in range(25)]
    index = sum((number - 1) * BILLION**power for power, number in enumerate(reversed(value)))
    assert (schema.nth(index), schema.rank(value)) == (value, index)
    assert schema.rank([0] * 25) == 0
    assert schema.rank([[]] * 25) == BILLION**25
    assert schema.nth(BILLION**25) is None


@pytest.mark.turn(5)
def test_random_distinct_members(solution, reference):
    check_schemas(solution, reference, 5, 25)


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("shape", "largest", "total"),
    [
        (("all", DISTINCT, lists(NUMBER, 3)), 1, 0),
        (("all", DISTINCT, lists(NUMBER, 3)), 2, math.inf),
        (("all", DISTINCT, lists(NUMBER, 4, 4)), 2, 18),
        (("any", NUMBER, ("all", DISTINCT, lists("main", 3, 3))), 1, 2),
        (("any", NUMBER, ("all", DISTINCT, lists("main", 3, 3))), 2, math.inf),
        (("any", NUMBER, ("all", ("not", DISTINCT), lists("main", 2, 2))), 0, math.inf),
        (("all", DISTINCT, lists(("all", DISTINCT, lists(NUMBER, 2, 2)), 3)), 1, 0),
        (("all", DISTINCT, lists(("all", DISTINCT, lists(NUMBER, 3, 3)), 3, 3)), 2, 120),
        (("all", ("not", DISTINCT), lists(NUMBER, 0, 2)), BILLION, BILLION + 1),
    ],
)
def test_too_few_values_to_differ(solution, shape, largest, total):
    assert solution.Schema({"main": shape}, largest).total() == total


@pytest.mark.turn(5)
@pytest.mark.parametrize("inner", [DISTINCT, ("not", DISTINCT)])
def test_every_rank_of_nested_lists(solution, inner):
    member = ("any", ("all", inner, lists(NUMBER, 2, 2)), lists(lists(NUMBER, 1, 1), 1, 1))
    definitions = {"main": ("all", DISTINCT, lists(member, 3, 3))}
    schema, is_valid = solution.Schema(definitions, 1), checker(definitions)
    index = 0
    for value in itertools.product(values_of(3, 1), repeat=3):
        if is_valid(value):
            assert (schema.nth(index), schema.rank(as_lists(value))) == (as_lists(value), index)
            index += 1
    assert index == schema.total() == 24


@pytest.mark.turn(5)
def test_distinct_among_many_numbers(solution):
    pair = ("all", DISTINCT, lists(NUMBER, 2, 2))
    schema = solution.Schema({"main": ("all", DISTINCT, lists(pair, 3, 3))}, BILLION)
    pairs = (BILLION + 1) * BILLION
    assert schema.count(10) == schema.total() == math.perm(pairs, 3)
    assert schema.nth(0) == [[0, 1], [0, 2], [0, 3]]
    assert schema.nth(pairs - 2) == [[0, 1], [0, 3], [0, 2]]
    first, second, third = 5 * BILLION + 6, 5 * BILLION + 2, 5 * BILLION + 7
    index = (first * (pairs - 1) + second) * (pairs - 2) + third - 2
    assert schema.nth(index) == [[5, 7], [5, 2], [5, 8]]
    assert schema.rank([[5, 7], [5, 2], [5, 7]]) == index
