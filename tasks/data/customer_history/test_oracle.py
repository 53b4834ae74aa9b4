import json
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

KEYS = ["a", "A", "", "B", "a ", "10", "9", "é"]
SCALARS = [None, None, 0, 0.0, False, 1, 1.0, True, "", "1", "a", "A", 2**53 + 1, 2.0**53]
# Values that a careless comparison takes for equal, or for different.
LOOKALIKES = [
    *SCALARS[1:],
    *(-0.0, 0.3, 0.1 + 0.2, -1, -2, 10**20, 1e20, "null", "é", "e\u0301"),
    *([], {}, [None], [1], [True], [1.0], [1, 2], [2, 1], [1, 1], [[0]], [[False]], [["a", 1]]),
    *({"a": None}, {"a": 1}, {"a": 1, "b": 2}, {"b": 2, "a": 1}, [{"a": None}], [{}]),
]


def value(rng, depth):
    roll = rng.random()
    if depth < 3 and roll < 0.35:
        return attributes(rng, depth + 1)
    if depth < 3 and roll < 0.5:
        return [value(rng, depth + 1) for _ in range(rng.randint(0, 2))]
    return rng.choice(SCALARS)


def attributes(rng, depth=0):
    names = rng.choices(["x", "y", "", "x.y"], [8, 4, 1, 1], k=rng.randint(0, 2))
    return {name: value(rng, depth) for name in names}


def change_log(rng):
    changes, pool = [], [attributes(rng) for _ in range(5)]
    for key in rng.sample(KEYS, rng.randint(1, 3)):
        start = rng.choice([-3, 0, 7, 2**62])
        for seq in rng.sample(range(-3, 14), rng.randint(1, 12)):
            op = rng.choices(["put", "patch", "delete"], [3, 6, 1])[0]
            change = {"key": key, "at": start + rng.randint(0, 6), "seq": seq, "op": op}
            changes.append(change if op == "delete" else change | {"data": rng.choice(pool)})
    changes += json.loads(json.dumps(rng.choices(changes, k=3), sort_keys=True))
    rng.shuffle(changes)
    return changes


def containers(item):
    """The identity of each list and dict, once for each place where it occurs."""
    if not isinstance(item, dict | list):
        return []
    children = item.values() if isinstance(item, dict) else item
    return [id(item), *(found for child in children for found in containers(child))]


def exactly(rows):
    return json.dumps(rows, sort_keys=True)


@settings(max_examples=7)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_and_shares_nothing(solution, reference, rng):
    for _ in range(10):
        changes = change_log(rng)
        before, expected = repr(changes), exactly(reference.build_history(changes))
        rows = solution.build_history(changes)
        assert exactly(rows) == expected, before
        assert repr(changes) == before
        taken = set(containers(changes))
        for row in rows:
            assert taken.isdisjoint(containers(row)), before
            taken.update(containers(row))


def look_alike(old, new):
    kinds = {type(old), type(new)}
    return old == new or kinds in ({str}, {float}, {list}, {dict}, {list, dict}) or not (old or new)


PAIRS = [pair for pair in combinations(LOOKALIKES, 2) if look_alike(*pair)]
PAIRS += [(2**53 + 1, 2.0**53), (-1, -2), (1, "1"), (None, "null"), (True, 1), ({"a": None}, {})]


@pytest.mark.parametrize("op", ["put", "patch"])
def test_which_values_are_equal(solution, reference, op):
    changes = []
    for old, new in PAIRS:
        key = f"{old!r} then {new!r}"
        changes.append({"key": key, "at": 0, "seq": 0, "op": "put", "data": {"v": old}})
        changes.append({"key": key, "at": 1, "seq": 1, "op": op, "data": {"v": new}})
    assert solution.build_history(changes) == reference.build_history(changes)


def redeliver(module, first, second):
    try:
        return module.build_history(iter([first, first | {"seq": 1}, first, second]))
    except ValueError as error:
        return error.args


def test_which_redeliveries_conflict(solution, reference):
    put = {"key": "", "at": 0, "seq": 0, "op": "put", "data": {}}
    delete = {"key": "", "at": 0, "seq": 0, "op": "delete"}
    pairs = [(put, put | {"op": "patch"}), (put, delete), (delete, delete | {"at": 1})]
    pairs.append((put | {"op": "patch"}, put | {"op": "patch", "data": {"v": None}}))
    for old, new in PAIRS:
        if old == new or isinstance(old, dict):
            pairs.append((put | {"data": {"v": old}}, put | {"data": {"v": new}}))
    for pair in pairs:
        assert redeliver(solution, *pair) == redeliver(reference, *pair), pair


def test_a_conflict_long_after_the_first_delivery(solution):
    changes = [{"key": "a", "at": n, "seq": n, "op": "delete"} for n in range(1100)]
    with pytest.raises(ValueError):
        solution.build_history([*changes, changes[0] | {"at": 1}])


def test_every_pair_of_nested_patches_at_one_time(solution, reference):
    inner = [{"x": 1}, {"x": 2}, {"y": 1}, {"y": None}, {}, None, 1]
    changes = []
    for number, patches in enumerate(product(inner, repeat=2)):
        put = {"key": str(number), "at": 1, "seq": 0, "op": "put", "data": {"a": {"x": 1, "y": 1}}}
        changes.append(put)
        for seq, patch in enumerate(patches, 1):
            changes.append(put | {"at": 2, "seq": seq, "op": "patch", "data": {"a": patch}})
    assert solution.build_history(changes) == reference.build_history(changes)


def test_keys_in_code_point_order_and_long_values(solution, reference):
    keys = ["\U00020000", "\uff21", "\ue000", "é", "e\u0301", "a\n", "a\0", "a"]
    values = [10**400, 10**400 + 1, "v" * 100_000 + "a", "v" * 100_000 + "b"]
    changes = [{"key": key, "at": 0, "seq": 0, "op": "put", "data": {key: 1}} for key in keys]
    for n, item in enumerate(values, 10**300):
        changes.append({"key": "a", "at": n, "seq": n, "op": "patch", "data": {"v": item}})
    changes.append(changes[-1] | {"at": 1, "seq": 1, "data": dict.fromkeys(keys, 2)})
    same = solution.build_history(changes) == reference.build_history(changes)
    assert same


def test_idle_patches_of_every_kind_do_not_cost_the_size_of_the_customer(solution):
    """Comparing or copying the section for each patch of one kind runs out of time."""
    data = {"outer": {"inner": dict.fromkeys(map(str, range(50_000)), 0)}}
    idle = [{}, {"outer": {}}, {"outer": {"inner": {}}}, {"outer": {"inner": {"absent": None}}}]
    changes = [{"key": "a", "at": 0, "seq": 0, "op": "put", "data": data}]
    for at, patch in enumerate(idle * 600, 1):
        changes.append({"key": "a", "at": at, "seq": at, "op": "patch", "data": patch})
    same = solution.build_history(changes) == [{"key": "a", "from": 0, "to": None, "data": data}]
    assert same
