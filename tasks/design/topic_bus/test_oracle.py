import re

from hypothesis import given, settings
from hypothesis import strategies as st


def hears(solution, pattern, topic):
    bus, seen = solution.Bus(), []
    bus.subscribe(pattern, lambda *event: seen.append(event))
    assert bus.publish(topic, 1) == []
    assert seen in ([], [(topic, 1)])
    return bool(seen)


@settings(max_examples=80, deadline=None)
@given(
    parts=st.lists(st.sampled_from("ab*#"), min_size=1, max_size=4),
    words=st.lists(st.sampled_from("ab"), min_size=1, max_size=4),
)
def test_matches_like_a_regular_expression(solution, parts, words):
    expression = "".join(parts).replace("*", ".").replace("#", ".*")
    assert hears(solution, ".".join(parts), ".".join(words)) == bool(
        re.fullmatch(expression, "".join(words))
    )
