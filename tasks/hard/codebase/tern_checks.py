"""The checks that the tasks on Tern share."""

import json
import random
import re
from pathlib import Path

import pytest
from tern import (
    LimitExceeded,
    LoadError,
    SourceError,
    compile_source,
    format_source,
    load,
    run,
    save,
)
from tern_model import predict
from tern_old_scripts import OLD_SCRIPTS

# The optimiser can tell nothing about what this function gives.
ID = "fn id(v) { if v { return v; } return v; } "
# These are the pairs of the code base's tests/test_optimiser.py.
START = "let xs = range(3); let n = len(xs);\n"
PAIRS = [
    ("print(2 * 3 + 1);", "print(7);"),
    ('print(len("ab" + "c"), not nil);', "print(3, true);"),
    ("print(true ? n : 0, nil or n);", "print(n, n);"),
    ("print(n + 1 + 2 - 4);", "print(n + -1);"),
    ("print(n * 1 + 0, n - n, n * 0);", "print(n, 0, 0);"),
    ("print(not (n < 2));", "print(n >= 2);"),
    ("let a = 2; let b = a * a; print(b + a);", "print(6);"),
    ("let m = n; print(m, m);", "print(n, n);"),
    ("if n == 3 { print(n * 2); }", "if n == 3 { print(6); }"),
    ("let a = 1; for x in xs { print(a + a); }", "for x in xs { print(2); }"),
    ("let a = n * 2; a = n + 1; print(n);", "print(n);"),
    ("if 1 > 2 { print(0); } print(n);", "print(n);"),
    ("try { let a = n; } catch e { print(e); }", ""),
    ("fn twice(a) { return a + a; } print(twice(n));", "print(n + n);"),
    ("fn sub(a, b) { return a - b; } print(sub(xs[2], xs[1]));", "print(xs[2] - xs[1]);"),
    ("fn f(a, b) { print(a * 2); } f(2, n); f(2, xs);", "fn f() { print(4); } f(); f();"),
    (
        "for x in xs { print(n * n + len(xs)); }",
        "let k = n * n + len(xs); for x in xs { print(k); }",
    ),
]


def examples(path):
    """The programs in a file, each of which follows a line `## NAME`."""
    parts = re.split(r"^## (.*)\n", Path(path).read_text(), flags=re.MULTILINE)
    return {
        name: ID * ("id" in re.findall(r"\w+", source)) + source
        for name, source in zip(parts[1::2], parts[2::2], strict=True)
    }


def behaviour(outcome, traces=False):
    trace = [tuple(entry) for entry in outcome.trace] if traces else None
    return outcome.output, outcome.error, outcome.line, trace


def check(source, traces=False):
    """It does what the model says: plain, optimised, and saved and loaded."""
    model = predict(source)
    expected, limits = behaviour(model, traces), (200_000, model.depth + 2)
    plain, optimised = compile_source(source, False), compile_source(source)
    assert behaviour(run(plain, *limits), traces) == expected, f"not optimised:\n{source}"
    outcome = run(optimised, *limits)
    assert behaviour(outcome, traces) == expected, f"optimised:\n{source}"
    saved = save(optimised)
    json.loads(saved, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))
    loaded = run(load(saved), *limits)
    assert behaviour(loaded, traces) == expected, f"saved and loaded:\n{source}"
    assert loaded.steps == outcome.steps, f"saved and loaded:\n{source}"


def check_format(source):
    """Formatting keeps the meaning and the comments, and a second time changes nothing."""

    def meaning(text):
        model = predict(text)
        # A printed trace holds lines, and formatting moves those.
        return re.sub(r'(\["\w+"), \d+\]', r"\1]", repr((model.output, model.error)))

    formatted = format_source(source)
    assert meaning(formatted) == meaning(source), formatted
    assert re.findall("#.*", formatted) == re.findall("#.*", source)
    assert format_source(formatted) == formatted


def check_invalid(*sources):
    for source in sources:
        for optimise in False, True:
            with pytest.raises(SourceError):
                compile_source(source, optimise)
                pytest.fail(f"This is not a valid program: {source}")


def check_as_quick(first, second):
    ours, other = run(compile_source(first)), run(compile_source(second))
    assert (ours.output, ours.error) == (other.output, other.error), first
    assert ours.steps <= other.steps, f"{first}\ntakes more steps than\n{second}"


def check_pairs(*settings):
    """Each pair holds in one of the settings, in the place of its "@"."""
    for number, pair in enumerate(PAIRS):
        setting = settings[number % len(settings)].replace("START", START)
        check_as_quick(*(setting.replace("@", source) for source in pair))


def check_old_scripts():
    """They run within the steps and depth that they needed, and their saved forms still load."""
    for source, needs, saved in OLD_SCRIPTS:
        expected = behaviour(predict(source))
        for optimise, limits in zip((False, True), needs, strict=True):
            try:
                assert behaviour(run(compile_source(source, optimise), *limits)) == expected
            except LimitExceeded as error:
                pytest.fail(f"With {optimise=}, this needs more {error} than it did:\n{source}")
        assert behaviour(run(load(saved))) == expected, source


def check_stopped(source, limit, max_steps=2000, max_depth=50):
    for optimise in False, True:
        code = compile_source(source, optimise)
        with pytest.raises(LimitExceeded) as raised:
            run(code, max_steps, max_depth)
        assert raised.value.args == (limit,)


def places_in(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places_in(value[key])


def check_damaged(source, count=200):
    """A saved program with one value changed is refused, or runs without harm to the host."""
    document = json.loads(save(compile_source(source)))
    places = list(places_in(document))
    words = sorted({holder[key] for holder, key in places if isinstance(holder[key], str)})
    chance, outcomes = random.Random(0), []
    for _ in range(count):
        holder, key = chance.choice(places)
        old = holder[key]
        choices = [None, [], [[0]], "x", 0, 1, -1, 99, 10**400, True, {}]
        if isinstance(old, str):
            choices += words * 2
        elif isinstance(old, int):
            choices += [old + 1, old - 1, not old] * 4
        holder[key] = chance.choice(choices)
        text = json.dumps(document)
        holder[key] = old
        try:
            code = load(text)
        except LoadError:
            continue
        try:
            outcome = run(code, 500, 20)
        except LimitExceeded:
            continue
        assert all(type(line) is str for line in outcome.output), text
        outcomes.append(outcome)
    return outcomes
