import pytest


@pytest.mark.parametrize(
    ("needs", "changed", "pinned", "plan"),
    [
        ("", "", "", ""),
        ("ab", "", "", ""),
        ("aa", "a", "z", "a"),
        ("ab", "b", "b", ""),
        ("ca ba db dc", "a", "", "a|b c|d"),
        ("ba cb ca da", "a", "", "a|b d|c"),
        ("ba cb", "a", "b", "a"),
        ("ba cb", "ac", "b", "a|c"),
        ("ab bc ca", "ab", "c", "ab"),
        ("ab bc ca", "b", "c", "ab"),
        ("ab ba cb cd dc ed", "a", "", "ab|cd|e"),
        ("za zb ya yb", "zy", "", "y z"),
        ("ba ba cb bc dc", "ad", "bc", "a|d"),
        ("ba dc", "ad", "", "a d|b"),
    ],
)
def test_plans(solution, needs, changed, pinned, plan):
    graph = {}
    for user, needed in needs.split():
        graph.setdefault(user, []).append(needed)
    before = {name: list(needed) for name, needed in graph.items()}
    pins = set(pinned)
    waves = solution.plan_waves(graph, list(changed), pins)
    assert waves == [[list(group) for group in wave.split()] for wave in plan.split("|") if wave]
    assert (graph, pins) == (before, set(pinned))


def test_unknown(solution):
    with pytest.raises(KeyError) as caught:
        solution.plan_waves({"a": []}, ["z", "a", "x"], ["x"])
    assert caught.value.args == ("x",)


def test_long_chain_and_cycle(solution):
    names = [f"{i:05}" for i in range(6000)]
    needs = {name: [names[i - 1]] for i, name in enumerate(names)}
    assert solution.plan_waves(needs, names[:1]) == [[names]]
    del needs[names[0]]
    assert solution.plan_waves(needs, names[:1]) == [[[name]] for name in names]
