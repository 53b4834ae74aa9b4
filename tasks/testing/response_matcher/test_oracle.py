import itertools

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

SCALARS = [
    *[None, True, False, 0, 1, 1.0, -0.0, 0.3, 0.1 + 0.2, 2**53, 2**53 + 1, float(2**53), 10**400],
    *["", "a", "A", "a ", "1", "é", "e\u0301", "$type"],
]
KEYS = ["a", "b", "", "0", "/", "~", "~1", "a/~/~", "é %", "a$", "$", "$a", "$$a", "$type", "$any"]
KEYS += ["a$$", "$a$$"]
TYPES = ["null", "boolean", "number", "string", "array", "object"]
INVALID = [
    *({"$type": name} for name in ("integer", "String", "", None, ["null"], {}, True)),
    *({key: bad} for key in ("$any", "$contains") for bad in (None, "a", "", {}, {"a": 1}, 0)),
    *[{"$any": []}, {"$": 1}, {"$other": 1}, {"$TYPE": "null"}, [{"$optional": 1}]],
    *[{"a": 1, "$type": "null"}, {"$any": [1], "$$a": 1}, {"$any": [1], "$contains": []}],
    *[{"a": {"$optional": {"$optional": 1}}}, {"a": {"$optional": 1, "b": 1}}],
    *({"a": {key: [{"$optional": 1}]}} for key in ("$any", "$contains")),
]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_value(rng, depth):
    kind, size = rng.random(), rng.randint(0, 3)
    if not depth or kind < 0.2:
        return rng.choice(SCALARS)
    if kind < 0.55:
        return [some_value(rng, depth - 1) for _ in range(size)]
    return {key: some_value(rng, depth - 1) for key in rng.sample(KEYS, size)}


def pattern_like(rng, value):
    kind = rng.random()
    if kind < 0.08:
        return {"$type": rng.choice(TYPES)}
    if kind < 0.16:
        return pattern_like(rng, some_value(rng, 1))
    if kind < 0.24:
        options = [value, some_value(rng, 1), some_value(rng, 0)]
        return {"$any": [pattern_like(rng, each) for each in rng.sample(options, 2)]}
    if isinstance(value, dict):
        return object_like(rng, value)
    if isinstance(value, list) and kind < 0.55:
        items = rng.choices(value, k=rng.randint(0, 3)) if value else []
        return {"$contains": [pattern_like(rng, item) for item in items]}
    if isinstance(value, list):
        return [pattern_like(rng, item) for item in value[: rng.choice([2, 3, 3])]]
    return value


def object_like(rng, value):
    members = list(({rng.choice(KEYS): None} | value).items())
    pattern = {}
    for key, item in rng.sample(members, len(members) - rng.randint(0, 1)):
        inner = pattern_like(rng, item)
        written = "$" + key if key.startswith("$") else key
        pattern[written] = {"$optional": inner} if rng.random() < 0.3 else inner
    return pattern


def check(solution, reference, pattern, value):
    before = repr((pattern, value))
    assert solution.mismatches(pattern, value) == reference.mismatches(pattern, value), shown(
        before
    )
    assert repr((pattern, value)) == before


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(25):
        value = some_value(rng, 3)
        check(solution, reference, pattern_like(rng, value), value)


def test_every_simple_pattern_on_every_simple_value(solution, reference):
    values = [*SCALARS, [], {}, [1], [True], {"a": None}]
    for simple in [*values, *({"$type": name} for name in TYPES), {"$contains": []}]:
        for pattern in (simple, {"$any": [simple]}):
            check(solution, reference, [pattern] * len(values), values)
        for wrap, pattern in (
            (lambda item: [item], {"$contains": [simple]}),
            (lambda item: {"k": item}, {"k": {"$optional": simple}}),
        ):
            check(solution, reference, [pattern] * len(values), [wrap(each) for each in values])


def test_an_invalid_pattern_is_refused_wherever_it_is(solution):
    for bad in INVALID:
        for pattern, value in [
            (bad, None),
            ([1, bad], []),
            ({"$$k": bad}, {}),
            ({"k": {"$optional": bad}}, {}),
            ({"$any": [1, bad]}, 1),
            ({"$contains": [1, bad]}, []),
        ]:
            with pytest.raises(ValueError):
                solution.mismatches(pattern, value)


@settings(max_examples=5, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_contains_finds_a_pairing_if_there_is_one(solution, rng):
    for _ in range(20):
        wanted = [rng.sample(range(5), rng.randint(1, 3)) for _ in range(rng.randint(3, 5))]
        possible = any(len(set(picks)) == len(picks) for picks in itertools.product(*wanted))
        pattern = {"$contains": [{"$any": options} for options in wanted]}
        found = solution.mismatches(pattern, list(range(5)))
        assert found == ([] if possible else [("", "contains")]), shown(wanted)


def test_a_hundred_items(solution):
    items = list(range(100))
    chain = [{"$any": [item, item + 1]} for item in items[:-1]]
    assert solution.mismatches({"$contains": [*chain, 0]}, items) == []
    assert solution.mismatches([-1] * 100, items) == [(f"/{item}", "value") for item in items]


def test_every_key_names_itself(solution, reference):
    for key, item in itertools.product(KEYS, [1, 2]):
        check(solution, reference, {"$" * key.startswith("$") + key: 1}, {key: item})


def test_long_texts_twin_keys_and_deep_values(solution):
    long = "k" * 100_000
    pattern = {"é": 1, long: long + "a", "n": 10**400, "a\n": 1, "\ud800": 1}
    value = {"e\u0301": 1, long: long + "b", "n": 10**400 + 1, "a": 1, "\ud800": 1}
    expected = [("/é", "missing"), ("/" + long, "value"), ("/n", "value"), ("/a\n", "missing")]
    same = solution.mismatches(pattern, value) == expected
    assert same
    pattern, value = 1, 2
    for _ in range(30):
        pattern, value = {"a": [pattern]}, {"a": [value]}
    assert solution.mismatches(pattern, value) == [("/a/0" * 30, "value")]
    with pytest.raises(ValueError):
        solution.mismatches({"$type": "null\n"}, None)
