import re
import struct
from collections import defaultdict, deque, namedtuple
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from http import HTTPMethod, HTTPStatus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [*"aunN01\"'\\ :,[]{}\n\r\t\0\x7f\xffé\u2028😀", "\ud83d", "\ude00", "\\u0041", "e\u0301"]
CORNERS = [
    *(None, True, False, 0, 1, -1, 0.0, -0.0, 1.0, 5e-324, 1e22, 2**53 + 1, -(2**63), 2**64, 128),
    *(float("inf"), float("-inf"), "", b"", "None", "nan", "1", "2024-01-01", "\ud83d\ude00"),
    *map(Decimal, ["0", "-0", "1.0", "1.00", "1E+2", "0E-9", "-Infinity", "1E+9999999"]),
    *(date.min, date.max, datetime.min, datetime.max, datetime(2024, 1, 1)),
    datetime.min.replace(tzinfo=timezone(timedelta(hours=5))),
]
NOT_NUMBERS = [float("nan"), *map(Decimal, ["NaN", "-NaN", "NaN12", "sNaN"])]


def key(rng, depth=0):
    if depth < 2 and rng.random() < 0.2:
        kind = rng.choice([tuple, frozenset])
        return kind(key(rng, depth + 1) for _ in range(rng.randint(0, 3)))
    moment = datetime.min + timedelta(microseconds=rng.randrange(10**17 * 3))
    offset = timedelta(seconds=rng.choice([0, -60, 19_800, rng.randint(-86_399, 86_399)]))
    number = rng.randint(-(10**40), 10**40) // 10 ** rng.randint(0, 40)
    fraction = struct.unpack("d", rng.randbytes(8))[0]
    return rng.choice(
        [
            *rng.sample(CORNERS, 3),
            number,
            fraction if fraction == fraction else 0.1,
            Decimal(f"{number}E{rng.randint(-50, 50)}"),
            "".join(rng.choices(PIECES, k=rng.randint(1, 6))),
            rng.randbytes(rng.randint(1, 5)) + rng.choice([b"", b"\0", b" "]),
            moment.date(),
            moment.replace(tzinfo=rng.choice([None, timezone(offset), timezone(offset)])),
        ]
    )


def state(rng, depth=0):
    kind = rng.choice([list, tuple, dict, dict, set, frozenset, None])
    size = range(rng.randint(0, 4))
    if kind is None or depth == 3:
        return key(rng)
    if kind is dict:
        return {key(rng): state(rng, depth + 1) for _ in size}
    if kind in (set, frozenset):
        return kind(key(rng) for _ in size)
    return kind(state(rng, depth + 1) for _ in size)


def exactly(value):
    """A description with every type and digit, and without the order of sets."""
    kind = type(value).__name__
    if isinstance(value, dict):
        return kind, [(exactly(name), exactly(item)) for name, item in value.items()]
    if isinstance(value, list | tuple):
        return kind, [exactly(item) for item in value]
    if isinstance(value, set | frozenset):
        return kind, sorted(ascii(exactly(item)) for item in value)
    if isinstance(value, datetime):
        return kind, value.isoformat()
    return kind, hex(value) if isinstance(value, int) else ascii(value)


def check_round_trip(solution, value):
    before = exactly(value)
    text = solution.dumps(value)
    assert isinstance(text, str) and text.isascii()
    assert exactly(solution.loads(text)) == before == exactly(value)
    return text


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_round_trip(solution, rng):
    for _ in range(12):
        check_round_trip(solution, state(rng))


def test_corners(solution):
    for value in [*CORNERS, *NOT_NUMBERS, [*CORNERS, *NOT_NUMBERS], {float("nan"): 1}]:
        check_round_trip(solution, value)
    check_round_trip(solution, [{7**9000: {-(7**9000)}}, "é" * 70_000, bytes(70_000), [0] * 3000])
    zones = [timezone(timedelta(seconds=-1, microseconds=-5)), timezone(timedelta(0, 1, 5), "X")]
    check_round_trip(solution, [datetime(2024, 1, 1, tzinfo=zone) for zone in zones])


def test_fifty_levels_of_each_container(solution):
    for wrap in lambda x: [x], lambda x: (x,), lambda x: {1: x}:
        value = date.min
        for _ in range(50):
            value = wrap(value)
        check_round_trip(solution, value)


def test_each_load_is_a_state_of_its_own(solution):
    shared = [[], {}, set(), ([],)]
    text = check_round_trip(solution, [shared, shared])
    solution.loads(text)[0][0].append(1)
    assert solution.loads(text) == [shared, shared]


def test_other_types_anywhere(solution):
    point = namedtuple("Point", "x")(1)
    hashable = [HTTPStatus.OK, HTTPMethod.GET, point, time(), Fraction(1), range(0), 0j]
    cases = [(value, [value, {value: 1}, {value}, [(1, value)]]) for value in hashable]
    cases += [(value, [value, {1: value}]) for value in (defaultdict(list), deque(), bytearray())]
    for value, states in cases:
        for holder in states:
            with pytest.raises(TypeError) as caught:
                solution.dumps(holder)
            assert caught.value.args == (value,)


def test_cycles_leave_nothing_behind(solution):
    items, fields, inner = [], {}, []
    items.append(items)
    fields[1] = fields
    inner.append((inner,))
    for value in items, fields, inner:
        with pytest.raises(ValueError):
            solution.dumps([1, value])
        value.clear()
        check_round_trip(solution, value)


def test_damaged_text_raises_only_value_error(solution):
    value = {(1, "é"): [Decimal("1.5"), None, True, 2.5, b"x", {date.min}]}
    text = solution.dumps(value)
    for at in range(len(text)):
        with pytest.raises(ValueError):
            solution.loads(text[:at])
    damaged = [text[:at] + char + text[at + 1 :] for at in range(len(text)) for char in "?é"]
    damaged += [text.replace("tuple", "list"), text.replace("date", "list"), "null", "[]", '""']
    for upload in damaged:
        try:
            solution.loads(upload)
        except ValueError:
            continue


def test_values_that_are_equal_or_look_alike(solution):
    ones = [1, 1.0, True, Decimal(1), Decimal("1.0")]
    check_round_trip(solution, [[one, (one,), frozenset([one]), {one: one}] for one in ones])
    check_round_trip(solution, dict.fromkeys(["é", "e\u0301", "😀", "\ud83d\ude00", "a", "a\n"]))
    check_round_trip(solution, [Decimal("1." + "7" * 5000), {"k" * 100_000: 1}])
    check_round_trip(solution, [dict.fromkeys(range(3000, 0, -1)), set(range(3000))])


def test_a_number_made_huge_is_read_or_refused(solution):
    moment = datetime(2024, 1, 2, tzinfo=timezone(timedelta(hours=1)))
    for state in 1.5, 1e300, Decimal("1E+5"), date(2024, 1, 2), moment:
        text = solution.dumps(state)
        for place in [at for at, char in enumerate(text) if char.isdigit()][:40]:
            with suppress(ValueError):
                solution.loads(text[:place] + "9" * 20 + text[place:])


def test_equal_values_keep_their_own_form_within_and_between_calls(solution):
    noon = datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(0)))
    moments = [noon.astimezone(timezone(timedelta(hours=hours))) for hours in (0, 2, -13)]
    zeros = [0.0, -0.0, 0, False, Decimal("0"), Decimal("-0"), Decimal("0.0")]
    for equals in moments, zeros:
        check_round_trip(solution, [[value, (value,), {value: value}] for value in equals])
        for value in reversed(equals):
            check_round_trip(solution, frozenset([value]))


def test_a_subclass_named_like_its_base_is_another_type(solution):
    arguments = {date: (2024, 1, 2), datetime: (2024, 1, 2)}
    for base in int, float, str, bytes, Decimal, date, datetime, list, tuple, set, frozenset, dict:
        value = type(base.__name__, (base,), {})(*arguments.get(base, ()))
        with pytest.raises(TypeError):
            solution.dumps([value])


def test_a_part_swapped_for_one_of_another_type_is_read_or_refused(solution):
    """The format is free, so the parts are whatever looks like a string, number or flat list."""
    values = [None, True, 12, 1.5, "ab", b"ab", Decimal("1.5"), date.min, datetime.min]
    for value in [*values, [1], (1,), {1}, frozenset([1]), {"a": 1}]:
        text = solution.dumps(value)
        parts = [*re.finditer(r'"[^"]*"|[0-9]+', text), *re.finditer(r"\[[^][]*\]", text)]
        for part in parts[-6:]:
            for other in "7", "null", '""', "[]", "[[]]", "{}":
                with suppress(ValueError):
                    solution.loads(text[: part.start()] + other + text[part.end() :])
