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


@pytest.mark.parametrize(
    ("links", "changed", "pinned", "limit", "plan"),
    [
        ("aa bb cc", "abc", "", 2, "a b|c"),
        ("aa bc cb dd", "abd", "", 2, "a d|bc"),
        ("ab ba cc", "ac", "", 2, "ab|c"),
        ("ab bb cc dd", "bcd", "", 1, "b|a|c|d"),
        ("ap pq qc bb dd", "abcd", "pq", 2, "b c|a d"),
        ("ap pc bb", "abc", "p", 3, "b c|a"),
        ("ap pq qa", "a", "pq", 1, "a"),
        ("az zp pq qa bb", "azb", "pq", 2, "az|b"),
    ],
)
def test_a_limit(solution, links, changed, pinned, limit, plan):
    needs = {}
    for name, needed in links.split():
        needs.setdefault(name, []).append(needed)
    waves = solution.plan_waves(needs, list(changed), list(pinned), limit=limit)
    assert waves == [[list(group) for group in wave.split()] for wave in plan.split("|")]


def test_a_group_larger_than_the_limit(solution):
    with pytest.raises(ValueError, match=r"^1$"):
        solution.plan_waves({"a": ["b"], "b": ["a"]}, ["a"], limit=1)


def test_many_waves_that_stay_short_of_the_limit(solution):
    needs = {f"{n:05}": [f"{n ^ 1:05}"] for n in range(20_000)}
    waves = solution.plan_waves(needs, list(needs), limit=3)
    right = waves == [[[f"{n:05}", f"{n + 1:05}"]] for n in range(0, 20_000, 2)]
    assert right
