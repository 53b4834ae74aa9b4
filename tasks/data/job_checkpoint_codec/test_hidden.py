from collections import OrderedDict
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest


def again(solution, state):
    text = solution.dumps(state)
    assert text.isascii()
    return solution.loads(text)


@pytest.mark.parametrize(
    "state",
    [
        None,
        [True, False, 1, 1.0, -17],
        [float("inf"), float("nan"), -0.0, 0.1],
        ["", "é😀\0\\n"],
        b"\xff\0",
        [Decimal("1.50"), Decimal("-0E+3"), Decimal("NaN")],
        [
            date(2024, 2, 29),
            datetime(2024, 1, 1),
            datetime(2024, 1, 1, 0, 0, 0, 5, timezone(timedelta(minutes=-90))),
        ],
        [(), [], {}, set(), frozenset(), {(1,)}],
        {2: "a", "2": "b", None: 1, (1, frozenset({b"x"})): {}},
        {"__type__": "set", "type": "tuple", "value": [1]},
        ["int", "0x1"],
    ],
    ids=ascii,
)
def test_round_trip(solution, state):
    assert repr(again(solution, state)) == repr(state)


def test_huge_integer(solution):
    assert hex(again(solution, -(7**9000))) == hex(-(7**9000))


def test_deep_and_shared(solution):
    shared = state = [1]
    for _ in range(48):
        state = {"k": state}
    assert again(solution, [state, shared, shared]) == [state, [1], [1]]


@pytest.mark.parametrize("value", [1j, bytearray(b"x"), OrderedDict(a=1), timedelta(1)], ids=ascii)
def test_other_types(solution, value):
    with pytest.raises(TypeError) as caught:
        solution.dumps({"a": [value]})
    assert caught.value.args == (value,)


def test_cycle(solution):
    state = {"a": []}
    state["a"].append(state)
    with pytest.raises(ValueError):
        solution.dumps(state)


@pytest.mark.parametrize("state", [123456, {"a": [1, "b"]}], ids=ascii)
def test_cut_short(solution, state):
    text = solution.dumps(state)
    for size in range(len(text)):
        with pytest.raises(ValueError):
            solution.loads(text[:size])


@pytest.mark.parametrize(
    "text",
    ["not a checkpoint", "[" * 20_000, '["?", "?"]', "[[], []]", "{}", "7"],
    ids=lambda text: text[:9],
)
def test_foreign_text_raises_nothing_else(solution, text):
    try:
        state = solution.loads(text)
    except ValueError:
        return
    assert again(solution, state) == state
