import itertools
from functools import partial

import pytest
from gauntlet import Suite, SuiteError, run
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = ["b", "a", "ab", "a-b", "", "A"]
LABELS = ["y", "x", "", "10", "9", "x-y", "-", "é ]"]
VALUES = [None, 0, False, "", [1], [1], "x"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_fixtures(rng):
    fixtures, labels = {}, rng.choice([LABELS[:2], LABELS[:5], LABELS])
    for name in rng.sample(NAMES, 5):
        scope = rng.choice(["run", "run", "test"])
        usable = [other for other in fixtures if scope in ("test", fixtures[other]["scope"])]
        uses = rng.choices(usable, k=rng.randint(0, 2)) if usable else []
        fixtures[name] = {"uses": uses, "scope": scope}
        if rng.random() < 0.55:
            chosen = rng.sample(labels, rng.choice([0, *[1] * 4, *[2] * 9]))
            fixtures[name]["variants"] = {label: rng.choice(VALUES) for label in chosen}
    return fixtures


def varying(fixtures, names):
    found = []
    for name in names:
        found += varying(fixtures, fixtures[name]["uses"]) + [name] * ("variants" in fixtures[name])
    return list(dict.fromkeys(found))


def plan(fixtures, tests):
    for name, uses in tests.items():
        names = varying(fixtures, uses)
        choices = list(itertools.product(*(fixtures[each]["variants"] for each in names)))
        for labels in choices:
            title = f"{name}[{'-'.join(labels)}]" if names else name
            yield title, name, dict(zip(names, labels, strict=True))
        if not choices:
            yield name, name, None


def expected(fixtures, tests):
    """The results and the log. A fixture's value is the place in the log at which it was made."""
    results, log, made = [], [], {"run": {}, "test": {}}

    def get(name, labels):
        fixture = fixtures[name]
        key = name, *(labels[each] for each in varying(fixtures, [name]))
        if key not in made[fixture["scope"]]:
            values = tuple(get(used, labels) for used in fixture["uses"])
            variant = fixture["variants"][labels[name]] if name in labels else None
            log.append(("make", name, repr(variant), values))
            made[fixture["scope"]][key] = len(log) - 1, variant
        return made[fixture["scope"]][key][0]

    def close(scope):
        while made[scope]:
            number, variant = made[scope].popitem()[1]
            log.append(("clean", number, repr(variant)))

    for title, name, labels in plan(fixtures, tests):
        if labels is None:
            results.append((title, "skipped", "no variants"))
        else:
            log.append(("test", name, tuple(get(used, labels) for used in tests[name])))
            results.append((title, "passed", ""))
            close("test")
    close("run")
    return results, log


def built(fixtures, tests, log):
    def make(name, context, *values):
        number = len(log)
        log.append(("make", name, repr(context.variant), values))
        context.defer(lambda: log.append(("clean", number, repr(context.variant))))
        return number

    def test(name, *values):
        log.append(("test", name, values))

    suite = Suite()
    for name, uses in tests.items():
        suite.test(name, partial(test, name), uses)
    for name, options in reversed(fixtures.items()):
        own = {"variants": dict(options["variants"])} if "variants" in options else {}
        suite.fixture(name, partial(make, name), **options | own)
        if own:
            own["variants"].clear()
            own["variants"]["added too late"] = None
    return suite


def outcomes(suite):
    return [(result.name, result.status, result.message) for result in run(suite)]


def check(fixtures, tests, runs=1):
    log, wanted = [], expected(fixtures, tests)
    suite, titles = built(fixtures, tests, log), [result[0] for result in wanted[0]]
    if len(set(titles)) < len(titles):
        with pytest.raises(SuiteError):
            run(suite)
        assert log == []
        return
    for _ in range(runs):
        log.clear()
        assert (outcomes(suite), log) == wanted, shown(fixtures, tests)


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_suite_runs_as_in_a_model(rng):
    for runs in (1, 1, 2):
        fixtures = some_fixtures(rng)
        names = rng.sample(["t", "u", "T", "", "t[x]", "u[x-y]"], 3)
        check(
            fixtures,
            {name: rng.choices(list(fixtures), k=rng.randint(0, 3)) for name in names},
            runs,
        )


def fixture(labels, uses=(), scope="run"):
    return {"uses": list(uses), "scope": scope, "variants": dict.fromkeys(labels)}


@pytest.mark.parametrize(
    "tests",
    [
        {"t": ["blank"], "u": ["plain"]},
        {"t": ["blank"], "t[]": []},
        {"t": ["blank"], "t[]": ["empty"]},
        {"t[x]": ["empty"], "t": ["left"]},
        {"t": ["left", "right"], "u": ["right", "left"]},
        {"t": ["right", "both"], "u": ["both"], "v": ["left", "both"]},
        {"t": ["dash", "joined"], "u": ["other dash", "dash", "joined"]},
        {"t": ["left", "empty"], "u": ["empty", "left"], "v": ["plain"]},
    ],
    ids=range(8),
)
def test_names_and_keys_that_look_alike(tests):
    fixtures = {
        "plain": {"uses": [], "scope": "run"},
        "blank": fixture([""]),
        "empty": fixture([]),
        "left": fixture("xy"),
        "right": fixture("xy"),
        "both": {"uses": ["left", "right"], "scope": "run"},
        "dash": fixture(["a", "a-b"]),
        "other dash": fixture(["b-c", "c"]),
        "middle": fixture(["1"]),
        "joined": {"uses": ["dash", "middle", "other dash"], "scope": "run"},
    }
    check(fixtures, tests)


def test_many_variants_all_stay_until_the_run_ends():
    check({"board": fixture(map(str, range(140)))}, {"t": ["board"], "u": ["board"]})


def test_values_are_passed_on_as_they_are():
    suite, board, seen = Suite(), object(), []
    suite.fixture("board", lambda context: context.variant, variants={"x": board, "y": int})
    suite.test("t", seen.append, ["board"])
    run(suite)
    assert seen == [board, int]


@pytest.mark.parametrize("length", [2, 3, 6])
def test_a_variant_counts_however_far_down_it_is(length):
    fixtures = {"0": fixture("xy")}
    for number in range(1, length + 1):
        fixtures[str(number)] = {"uses": [str(number - 1)], "scope": "run"}
    check(fixtures, {"t": [str(length)], "u": ["1", str(length)]})


@pytest.mark.parametrize("labels", [["1", "11"], ["", ","], ["a", "a,a"], ["é", "e\u0301"]])
def test_labels_that_run_together_make_different_fixtures(labels):
    fixtures = {"a": fixture(labels), "b": fixture(labels, ["a"])}
    check(fixtures, {"t": ["b"]})


def test_equal_values_are_different_variants():
    variants = {"int": 1, "float": 1.0, "bool": True, "again": 1}
    check({"a": {"uses": [], "scope": "run", "variants": variants}}, {"t": ["a"]})


@pytest.mark.parametrize("joint", ["-", "", ",", "/"])
def test_labels_that_join_to_one_text_are_still_two_combinations(joint):
    fixtures = {
        "left": fixture([f"x{joint}y", "x"]),
        "right": fixture(["z", f"y{joint}z"]),
        "both": {"uses": ["left", "right"], "scope": "run"},
    }
    check(fixtures, {"t": ["right", "both"]})


def test_one_dict_grows_between_registrations():
    suite, variants, seen = Suite(), {}, []
    for number, name in enumerate("abc"):
        suite.fixture(name, lambda context: context.variant, variants=variants)
        suite.test(name, seen.append, [name])
        variants.update(dict.fromkeys([*variants, name], number))
    assert [name for name, _, _ in outcomes(suite)] == ["a", "b[a]", "c[a]", "c[b]"]
    assert (seen, variants) == ([0, 1, 1], {"a": 2, "b": 2, "c": 2})
