import copy
from collections import defaultdict

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = [*"abcdefgh", "", "A", "Z", "ab", "a b", " a", "é", "ß", "10", "9"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_call(rng):
    names = rng.sample(NAMES, rng.choice([1, 3, 6, 9, 14, 18]))
    needs, acyclic = {}, rng.random() < 0.4
    for place, name in enumerate(names):
        targets = names[: place + 1] if acyclic else names
        if rng.random() < 0.85:
            needs[name] = rng.choices(targets, k=rng.choice([0, 1, 1, 1, 2, 3]))
    for name, other in zip(names[::2], names[1::2], strict=False):
        if rng.random() < 0.2:
            needs.setdefault(name, []).append(other)
            needs.setdefault(other, []).append(name)
    services = sorted({*needs, *(name for needed in needs.values() for name in needed)})
    changed = rng.choices(services, k=rng.randint(0, 2 * len(services)))
    options = rng.choice([{}, {"limit": None}, *({"limit": n} for n in (0, 1, 2, 2, 3, 3, 4, 5))])
    if not options and rng.random() < 0.5:
        changed += rng.sample(NAMES, 4)
    collection = rng.choice([list, tuple, set, frozenset])
    arguments = [needs, collection(changed)]
    if rng.random() < 0.8:
        arguments.append(collection(rng.choices([*names, "unknown"], k=rng.randint(0, 5))))
    return arguments, options


def outcome(module, arguments, options):
    own = copy.deepcopy(arguments)
    try:
        result = module.plan_waves(*own, **options)
    except KeyError as error:
        result = "KeyError", error.args
    except ValueError as error:
        result = "ValueError", error.args
    assert own == arguments
    return result


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(30):
        call = some_call(rng)
        assert outcome(solution, *call) == outcome(reference, *call), shown(call)


def test_many_services_rely_on_one_through_a_long_pinned_chain(solution):
    chain = [f"c{number}" for number in range(10_000)]
    users = [f"u{number:04}" for number in range(9_999)]
    needs = {name: [needed] for name, needed in zip(chain, [*chain[1:], "z"], strict=True)}
    needs |= {name: [chain[0]] for name in users}
    waves = solution.plan_waves(needs, [*users, "z"], chain)
    right = waves == [[["z"]], [[name] for name in users]]
    assert right


@pytest.mark.parametrize("changed", [[""], ["x", "Z"], ["9", "10"], ["A"], ["é", "z"]])
def test_the_smallest_unknown_name_is_reported_even_if_pinned(solution, changed):
    with pytest.raises(KeyError) as caught:
        solution.plan_waves({"a": ["b"]}, ["a", *changed, "b"], changed)
    assert caught.value.args == (min(changed),)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_names_are_compared_exactly(solution):
    ring = {name: [TWINS[place - 1]] for place, name in enumerate(TWINS)}
    assert solution.plan_waves(ring, ["a"]) == [[sorted(TWINS)]]
    apart, groups = {name: [] for name in TWINS}, [[name] for name in sorted(TWINS)]
    assert solution.plan_waves(apart, TWINS) == [groups]
    assert solution.plan_waves(apart, TWINS, limit=1) == [[group] for group in groups]
    assert solution.plan_waves(apart, ["é"], ["e\u0301"]) == [[["é"]]]
    assert outcome(solution, [{}, ["\U00020000", "\uff21"]], {}) == ("KeyError", ("\uff21",))


def test_a_large_limit(solution):
    names = [f"s{number:03}" for number in range(700)]
    waves = solution.plan_waves({name: [] for name in names}, names, limit=300)
    assert [len(wave) for wave in waves] == [300, 300, 100]


def test_as_many_waves_as_services(solution):
    names = [f"s{number:05}" for number in range(20_000)]
    waves = solution.plan_waves({name: [] for name in names}, names, limit=1)
    right = waves == [[[name]] for name in names]
    assert right


@pytest.mark.parametrize("limit", [None, 1])
def test_a_mapping_with_defaults_gains_no_keys(solution, limit):
    needs = defaultdict(list, a=["b", "c"])
    assert solution.plan_waves(needs, ["b"], ["unknown"], limit=limit) == [[["b"]], [["a"]]]
    with pytest.raises(KeyError):
        solution.plan_waves(needs, ["unknown"], limit=limit)
    assert needs == {"a": ["b", "c"]}


@pytest.mark.parametrize("limit", [None, 2, 3])
def test_groups_are_sorted_as_lists_and_not_as_joined_names(solution, reference, limit):
    singles = ["db" + char for char in "\0\t !+,-./:|"]
    needs = {"db": ["web"], "web": ["db"]} | {name: [] for name in singles}
    call = [needs, list(needs)], {"limit": limit}
    assert outcome(solution, *call) == outcome(reference, *call)


def test_one_long_cycle_beside_many_single_services(solution):
    cycle, singles = ([f"{letter}{number:04}" for number in range(10_000)] for letter in "za")
    needs = {name: [cycle[place - 1]] for place, name in enumerate(cycle)}
    needs |= {name: [] for name in singles}
    waves = solution.plan_waves(needs, list(needs))
    right = waves == [[*([name] for name in singles), cycle]]
    assert right
