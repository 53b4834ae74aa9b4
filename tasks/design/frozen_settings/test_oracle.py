import copy

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

KEYS = ["a", "ab", "b", "A", "", " a", "0", "*", "é", "items", "_values"]
SCALARS = [None, 0, 2, 2.0, 2.5, 2**53 + 1, True, "", "a", "ab", "***", "it's", "é\n"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_tree(rng, keys, depth=3):
    def some_value():
        kind = rng.random()
        if depth and kind < 0.55:
            return some_tree(rng, keys, depth - 1)
        return rng.choices(SCALARS, k=rng.randint(0, 2)) if kind > 0.85 else rng.choice(SCALARS)

    return {key: some_value() for key in rng.sample(keys, rng.choice([0, 1, 2, 2, 3]))}


def some_path(rng, keys):
    return ".".join(rng.choices(keys, k=rng.choice([1, 2, 2, 3, 3, 4])))


def spoil(value):
    """Change every dict and list in the value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            spoil(item)
        value.clear()


def seen(module, value):
    if not isinstance(value, module.Settings):
        return repr(value)
    exported = value.export()
    text = repr(exported)
    spoil(exported)
    return text, repr(value), len(value), list(value)


def looked_up(module, config, path):
    try:
        found = seen(module, config[path])
    except KeyError:
        found = "KeyError"
    return path, found, path in config, seen(module, config.get(path, "absent"))


def play(module, values, secret, overrides, paths):
    values, secret, overrides = copy.deepcopy((values, secret, overrides))
    first = module.Settings(values, iter(secret) if len(secret) % 2 else secret)
    second = first.merged(overrides)
    sections = [second[key] for key in second if isinstance(second[key], module.Settings)]
    later = [config.merged(overrides) for config in (second, *sections)]
    trace = [repr((values, secret, overrides))]
    spoil([values, secret, overrides])
    trace += [seen(module, config) for config in (first, second, *sections, *later, first)]
    return trace + [looked_up(module, second, path) for path in paths]


@settings(max_examples=10, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(5):
        keys = rng.choice([KEYS[:3], rng.sample(KEYS, 3)])
        secret = [some_path(rng, keys) for _ in range(rng.randint(0, 7))]
        paths = [some_path(rng, keys) for _ in range(4)]
        case = some_tree(rng, keys), secret, some_tree(rng, keys), paths
        assert play(solution, *case) == play(reference, *case), shown(case)


@pytest.mark.parametrize(
    "secret", ["", "a", "a.", "a.a", "a.a.a", "a.a.a.a", "A", "*", "a.*", ".a"]
)
def test_one_secret_seen_from_every_depth(solution, reference, secret):
    values = {"a": {"a": {"a": {"a": [0], "": None}, "ab": {}}, "": 0, "*": ""}, "": {"a": 2}}
    paths = ["", ".a", "a.", "a..a", "a.a", "a.a.a", "a.a.a.", "a.a.a.a.0", "a.*.", "a.a.ab"]
    case = values, [secret], {"A": 0, "a": {"a": {"a": {"new": {"a": 2}}}}}, paths
    assert play(solution, *case) == play(reference, *case)


def test_equal_exactly_if_the_values_are(solution):
    values = [None, 0, 2, 2.0, "2", "***", [], {}, [2, 0], [0, 2], [2.0, 0], {"x": None}]
    values += [{"x": 2, "y": {"p": 0, "q": 2}}, {"y": {"q": 2.0, "p": 0}, "x": 2}]
    trees = [{}, *({"k": value} for value in values)]
    hidden = [solution.Settings(tree, ["k"]) for tree in trees]
    for tree in trees:
        plain = solution.Settings(tree)
        for other_tree, other in zip(trees, hidden, strict=True):
            assert (plain == other) == (tree == other_tree), shown(tree, other_tree)
            assert tree != other_tree or hash(plain) == hash(other), shown(tree, other_tree)
    assert hidden[2] != hidden[3]
    assert len({*hidden}) == len(trees) - 3


def test_an_equal_override_still_replaces_the_value(solution):
    for old, new in (1, True), (True, 1), (1, 1.0), (0.0, False), (0.0, -0.0):
        before, after = ({"a": one, "b": [one], "c": {"a": one, "b": [one]}} for one in (old, new))
        assert repr(solution.Settings(before).merged(after).export()) == repr(after)


def test_keys_are_compared_whole(solution):
    keys = ["é", "e\u0301", "a", "a\n", "[b]", "b", "k" * 20_000 + "a", "k" * 20_000 + "b"]
    values = {key: 10**300 + n for n, key in enumerate(keys)}
    config = solution.Settings({"s": values}, [f"s.{key}" for key in keys[::2]])
    assert [config[f"s.{key}"] for key in keys] == list(values.values())
    same = config.export() == {"s": values | dict.fromkeys(keys[::2], "***")}
    assert same
