import pytest


@pytest.mark.parametrize(
    ("total", "weights", "caps", "amounts"),
    [
        (0, {}, None, []),
        (0, {"a": 0}, None, [0]),
        (0, {"a": 2}, {"a": 0}, [0]),
        (100, {"c": 1, "a": 1, "b": 1}, None, [33, 34, 33]),
        (2, {"a": 1, "b": 3}, None, [0, 2]),
        (10, {"a": 1, "b": 2, "c": 4}, None, [1, 3, 6]),
        (-100, {"b": 1, "a": 1, "c": 1}, None, [-33, -34, -33]),
        (-1, {"a": 1, "b": 1}, {"a": 0}, [0, -1]),
        (90, {"a": 1, "b": 1, "c": 1}, {"a": 10, "b": 35, "x": 1}, [10, 35, 45]),
        (30, {"a": 5, "b": 1, "z": 0}, {"a": 10, "b": 20, "z": 9}, [10, 20, 0]),
        (10, {"a": 4, "b": 6}, {"a": 5, "b": 9}, [4, 6]),
        (10, {"a": 1, "b": 1, "c": 1}, {"a": 3}, [3, 4, 3]),
        (3 * 10**30 + 1, {"a": 1, "b": 2}, None, [10**30, 2 * 10**30 + 1]),
        (1, {"a": 10**400, "b": 10**400 + 1}, None, [0, 1]),
    ],
)
def test_amounts(solution, total, weights, caps, amounts):
    result = solution.apportion(total, weights, caps)
    assert list(result.items()) == list(zip(weights, amounts, strict=True))


@pytest.mark.parametrize(
    ("total", "weights", "caps", "missing"),
    [
        (5, {}, None, 5),
        (5, {"a": 0}, {"a": 9}, 5),
        (-9, {"a": 1, "b": 0}, {"a": 2}, 7),
        (8, {"a": 1, "b": 9}, {"a": 3, "b": 4}, 1),
    ],
)
def test_cannot_be_placed(solution, total, weights, caps, missing):
    with pytest.raises(ValueError) as caught:
        solution.apportion(total, weights, caps)
    assert caught.value.args == (missing,)


def test_arguments_are_unchanged(solution):
    weights, caps = {"a": 1, "b": 1, "c": 0}, {"a": 1}
    solution.apportion(9, weights, caps)
    assert (weights, caps) == ({"a": 1, "b": 1, "c": 0}, {"a": 1})
