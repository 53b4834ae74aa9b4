def test_reference(solution):
    assert solution.expand({"url": "${host}/a", "host": "h"}) == {"url": "h/a", "host": "h"}


def test_default(solution):
    assert solution.expand({"a": "${b:-$$5}"}) == {"a": "$5"}
