from pathlib import Path

import pytest
from tern import compile_source, load, run, save
from tern_checks import (
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
    examples,
)

EXAMPLES = examples(Path(__file__).with_name("examples.tern"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    check(EXAMPLES[name], traces=True)


def test_formatting_keeps_the_meaning():
    for name, source in EXAMPLES.items():
        if name.startswith("syntax"):
            check_format(source)


def test_old_scripts():
    check_old_scripts()


def test_invalid_programs():
    check_invalid(
        "try {} catch e, e {}",
        "try {} catch e, {}",
        "try {} catch e, t, u {}",
        "try {} catch e, t { let t = 1; }",
        "try { print(t); } catch e, t {}",
        "try {} catch e, t {} print(t);",
    )


def test_the_optimiser_still_works():
    check_pairs("START try { xs[9]; } catch e, t { print(t); @ }")


def test_a_second_name_costs_nothing():
    source = """
        fn twice(a) { return a + a; }
        fn down(n) { if n == 0 { return 0; } let rest = down(n - 1); return rest; }
        fn f(n) { try { return n; } catch @ }
        try { print(twice(f(1)), down(30), f(2)); } catch @
    """
    first, second = (
        source.replace("@", text) for text in ("e, t { print(e, t); }", "e { print(e); }")
    )
    check_as_quick(first, second)
    assert run(compile_source(first), max_depth=2).output == ["2 0 2"]


def test_the_trace_is_a_list_of_tuples():
    assert run(load(save(compile_source("\nthrow 1;")))).trace == [("main", 2)]


def test_a_long_chain_of_calls_in_little_depth():
    source = """
        fn down(n) { if n == 0 { throw n; }
            let rest = down(n - 1); return rest; }
        down(2000);
    """
    outcome = run(compile_source(source), max_depth=2)
    assert outcome.trace == [("down", 2)] + [("down", 3)] * 19
