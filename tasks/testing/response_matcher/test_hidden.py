import copy

import pytest

NUMBER = {"$type": "number"}


def test_a_match(solution):
    pattern = {"id": NUMBER, "tags": {"$contains": ["b"]}, "note": {"$optional": "x"}}
    assert solution.mismatches(pattern, {"id": 7, "tags": ["a", "b"], "more": 1}) == []


def test_mismatches(solution):
    pattern = {"items": [{"id": 1}], "next": None}
    assert solution.mismatches(pattern, {"items": [{"id": 2}]}) == [
        ("/items/0/id", "value"),
        ("/next", "missing"),
    ]


@pytest.mark.parametrize(
    ("pattern", "value", "reason"),
    [
        (1, 1.0, None),
        (1, True, "type"),
        (False, 0, "type"),
        (True, False, "value"),
        (None, None, None),
        (None, "", "type"),
        ("$a", "$a", None),
        (2**53 + 1, float(2**53), "value"),
        ({}, {"a": 1}, None),
        ({}, [], "type"),
        ([], {}, "type"),
        (["a"], "a", "type"),
        ([1], [2, 3], "length"),
        ([1, 2], [3], "length"),
        (NUMBER, True, "type"),
        (NUMBER, 0.5, None),
        ({"$type": "null"}, None, None),
        ({"$type": "boolean"}, False, None),
        ({"$type": "string"}, "", None),
        ({"$type": "array"}, [], None),
        ({"$type": "object"}, {}, None),
        ({"$any": [None, {"a": 1}]}, {"a": 1}, None),
        ({"$any": [None, 1]}, True, "any"),
        ({"$contains": []}, [], None),
        ({"$contains": []}, {}, "type"),
        ({"$contains": [1, 1]}, [1, True], "contains"),
        ({"$contains": [1, 1]}, [1, 2, 1], None),
        ({"$contains": [NUMBER, {"$any": [1, 2]}, 1]}, [1, 2, 3], None),
        ({"$contains": [NUMBER, 1, 1]}, [1, 2, 3], "contains"),
        ({"$$type": "x", "$$$a": 1}, {"$type": "x", "$$a": 1}, None),
        ({"a": 1}, {"a": 1, "$type": 5}, None),
    ],
)
def test_the_whole_value(solution, pattern, value, reason):
    assert solution.mismatches(pattern, value) == ([("", reason)] if reason else [])


def test_places_and_order(solution):
    pattern = {
        "z": [0, {"a/~b": 1, "": NUMBER}],
        "$$ref": 1,
        "o": {"$optional": {"k": 1}},
        "n": {"$optional": 1},
        "gone": {"$optional": 1},
        "any": {"$any": [None]},
    }
    value = {"n": None, "o": {}, "z": [1, {"": "x", "a/~b": 2}]}
    before = copy.deepcopy((pattern, value))
    assert solution.mismatches(pattern, value) == [
        ("/z/0", "value"),
        ("/z/1/a~1~0b", "value"),
        ("/z/1/", "type"),
        ("/$ref", "missing"),
        ("/o/k", "missing"),
        ("/n", "type"),
        ("/any", "missing"),
    ]
    assert (pattern, value) == before


@pytest.mark.parametrize(
    "bad",
    [
        {"$regex": ["a"]},
        {"$": 1},
        {"$type": "int"},
        {"$type": ["null"]},
        {"a": 1, "$type": "null"},
        {"$any": []},
        {"$any": "ab"},
        {"$contains": {}},
        [{"$optional": 1}],
        {"$any": [{"$optional": 1}]},
        {"a": {"$optional": {"$optional": 1}}},
        {"a": {"$optional": 1, "b": 2}},
    ],
)
def test_bad_patterns(solution, bad):
    for pattern in (
        bad,
        {"a": bad},
        {"$any": [None, bad]},
        {"$contains": [bad]},
        {"a": {"$optional": bad}},
    ):
        with pytest.raises(ValueError):
            solution.mismatches(pattern, None)


def test_optional_at_the_top(solution):
    with pytest.raises(ValueError):
        solution.mismatches({"$optional": 1}, 1)


def test_many_interchangeable_items(solution):
    items = list(range(40))
    assert solution.mismatches({"$contains": [NUMBER] * 38 + [1, 0]}, items) == []
    assert solution.mismatches({"$contains": [NUMBER] * 41}, [*items, "x"]) == [("", "contains")]
