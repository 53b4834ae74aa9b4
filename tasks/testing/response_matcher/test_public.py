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
