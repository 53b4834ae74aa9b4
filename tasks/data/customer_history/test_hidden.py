import json

import pytest


def log(*steps, key="a"):
    return [
        {"key": key, "at": at, "seq": seq, "op": op} | ({"data": data[0]} if data else {})
        for seq, (at, op, *data) in enumerate(steps)
    ]


X, Y = {"v": 1}, {"v": 2}


@pytest.mark.parametrize(
    ("steps", "periods"),
    [
        ([], []),
        ([(0, "delete"), (1, "patch", X)], []),
        ([(1, "put", X), (1, "delete")], []),
        ([(5, "patch", Y), (0, "put", X)], [(0, 5, X), (5, None, Y)]),
        (
            [(0, "put", X), (1, "delete"), (1, "put", {"v": 1.0}), (2, "put", Y)],
            [(0, 2, X), (2, None, Y)],
        ),
        ([(0, "put", X), (1, "delete"), (2, "patch", Y), (3, "put", X)], [(0, 1, X), (3, None, X)]),
        (
            [(0, "put", {}), (1, "patch", X), (2, "patch", {"v": None, "w": None})],
            [(0, 1, {}), (1, 2, X), (2, None, {})],
        ),
        (
            [(0, "put", {"v": [{"w": 1}]}), (1, "put", {"v": [{"w": True}]})],
            [(0, 1, {"v": [{"w": 1}]}), (1, None, {"v": [{"w": True}]})],
        ),
        (
            [
                (0, "put", {"a": {"b": 1}, "c": 2, "n": None}),
                (0, "patch", {"a": {"d": [None]}, "c": {"e": None}}),
            ],
            [(0, None, {"a": {"b": 1, "d": [None]}, "c": {}, "n": None})],
        ),
    ],
)
def test_periods(solution, steps, periods):
    rows = solution.build_history(reversed(log(*steps) * 2))
    expected = [
        {"key": "a", "from": start, "to": end, "data": data} for start, end, data in periods
    ]
    assert json.dumps(rows, sort_keys=True) == json.dumps(expected, sort_keys=True)


def test_keys_are_apart(solution):
    rows = solution.build_history(log((0, "put", X), (2, "delete"), key="b") + log((1, "put", X)))
    assert [(row["key"], row["from"], row["to"]) for row in rows] == [("a", 1, None), ("b", 0, 2)]


def test_nothing_is_shared(solution):
    changes = log((0, "put", {"tags": [], "home": {}}), (1, "patch", {"home": {"n": 1}}))
    first, second = solution.build_history(changes)
    first["data"]["tags"].append("x")
    assert second["data"]["tags"] == []
    assert changes[0]["data"] == {"tags": [], "home": {}}


@pytest.mark.parametrize("other", [(1, "put", X), (0, "put", {"v": True})])
def test_conflicting_redelivery(solution, other):
    with pytest.raises(ValueError) as caught:
        solution.build_history(log((0, "put", X)) + log(other))
    assert caught.value.args == (("a", 0),)


def test_small_patches_to_a_large_customer(solution):
    data = {"flags": {f"f{n}": n for n in range(15_000)}}
    steps = [(0, "put", data)]
    for at in range(1, 2_000):
        steps += [(at, "patch", {"flags": {"f7": value}}) for value in (None, 7)]
    rows = solution.build_history(log(*steps, (2_000, "delete")))
    assert rows == [{"key": "a", "from": 0, "to": 2_000, "data": data}]


@pytest.mark.parametrize(
    ("patches", "after"),
    [
        ([{"d": {"x": 5}}, {"d": None}, {"d": {"x": 1, "y": 2}}], None),
        ([{"d": 0}, {"d": {"x": 1}}, {"d": {"y": 2}}], None),
        ([{"e": {"x": 1}}, {"e": None}], None),
        (
            [{"d": {"x": 5}}, {"d": None}, {"d": {"x": 5, "y": 2}}],
            {"d": {"x": 5, "y": 2}, "n": None},
        ),
        ([{"d": None}, {"d": {"x": 1}}], {"d": {"x": 1}, "n": None}),
        ([{"n": None}], {"d": {"x": 1, "y": 2}}),
        ([{"n": {}}], {"d": {"x": 1, "y": 2}, "n": {}}),
        ([{"d": {"x": True}}], {"d": {"x": True, "y": 2}, "n": None}),
    ],
)
def test_net_effect_of_one_moment(solution, patches, after):
    start = {"d": {"x": 1, "y": 2}, "n": None}
    rows = solution.build_history(log((0, "put", start), *((1, "patch", p) for p in patches)))
    assert [row["data"] for row in rows] == [{"d": {"x": 1, "y": 2}, "n": None}] + [after] * bool(
        after
    )


def test_an_equal_patch_still_applies(solution):
    rows = solution.build_history(
        log((0, "put", X), (1, "patch", {"v": 1.0}), (2, "patch", {"w": 0}))
    )
    assert [repr(row["data"]["v"]) for row in rows] == ["1", "1.0"]


def test_a_patch_changes_only_the_attribute_that_it_names(solution):
    address = {"city": "Oslo"}
    rows = solution.build_history(
        log(
            (0, "put", {"billing": address, "shipping": address}),
            (1, "patch", {"shipping": {"city": "Bergen"}}),
        )
    )
    assert [row["data"] for row in rows] == [
        {"billing": {"city": "Oslo"}, "shipping": {"city": "Oslo"}},
        {"billing": {"city": "Oslo"}, "shipping": {"city": "Bergen"}},
    ]
