import pytest


@pytest.mark.parametrize(
    ("pattern", "topic"),
    [("*a" * 30 + "*b*", "a" * 90), ("**/a/" * 30 + "b/**", "a/" * 90 + "a")],
    ids=["characters", "levels"],
)
def test_a_pattern_cannot_stall_the_broker(solution, pattern, topic):
    try:
        result = solution.matches(pattern, topic)
    except Exception:
        return
    assert not result
