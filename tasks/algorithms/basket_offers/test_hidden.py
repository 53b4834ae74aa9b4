import pytest


@pytest.mark.parametrize(
    ("basket", "offers", "result"),
    [
        ({}, [], (0, [])),
        ({"x": 0, "a": 2}, [], (20, [])),
        ({"a": 2}, [("a", 3, 1, None)], (20, [0])),
        ({"a": 4}, [("a", 3, 20, None), ("a", 2, 14, None)], (28, [0, 2])),
        ({"a": 7}, [("aaz", 2, 1, 2)], (32, [2])),
        ({"a": 2}, [("a", 2, 1, 0)], (20, [0])),
        ({"a": 2}, [("a", 2, 20, None)], (20, [0])),
        ({"a": 4}, [("a", 2, 10, None), ("a", 4, 20, None)], (20, [0, 1])),
        ({"a": 6}, [("a", 2, 10, 2), ("a", 2, 10, None)], (30, [2, 1])),
        ({"a": 2, "b": 2}, [("ab", 2, 12, 1), ("b", 2, 13, None)], (25, [1, 1])),
        ({"x": 1, "a": 1, "b": 1}, [("xab", 2, 99, None)], (109, [1])),
        ({"a": 3}, [("a", 1, 0, 1), ("a", 3, 20, 1), ("b", 1, 0, None)], (20, [1, 0, 0])),
        ({"a": 3}, [("a", 2, 10, 1), ("a", 3, 20, 1)], (20, [1, 0])),
        ({"a": 3}, [("a", 3, 20, 1), ("a", 2, 10, 1)], (20, [1, 0])),
    ],
)
def test_totals(solution, basket, offers, result):
    given = dict(basket)
    offers = [(list(choices), *terms) for choices, *terms in offers]
    assert solution.cheapest(given, {"a": 10, "b": 30}, offers) == result
    assert given == basket


def test_cannot_be_bought(solution):
    with pytest.raises(ValueError) as caught:
        solution.cheapest({"x": 3}, {}, [(["x"], 2, 5, None)])
    assert caught.value.args == ({"x": 3},)


def test_full_basket(solution):
    offers = [(list("abcd"), 3, 20, 2), (list("ab"), 2, 15, None), (list("cd"), 4, 29, None)]
    assert solution.cheapest(dict.fromkeys("abcd", 5), dict.fromkeys("abcd", 10), offers) == (
        143,
        [2, 3, 2],
    )
