from pathlib import Path

import pytest
from tern import (
    compile_source,
    run,
)
from tern_checks import (
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
    check_stopped,
    examples,
)

EXAMPLES = examples(Path(__file__).with_name("examples.tern"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    check(EXAMPLES[name])


def test_formatting_keeps_the_meaning():
    for name, source in EXAMPLES.items():
        if name.startswith("syntax"):
            check_format(source)


def test_old_scripts():
    check_old_scripts()


def test_invalid_programs():
    check_invalid(
        "yield 1;",
        "if false { yield 1; }",
        "fn f() { yield; }",
        "let yield = 1;",
        "fn f() { let a = yield 1; }",
        "fn f() { yield 1; } for x in f() { yield x; }",
    )


def test_the_optimiser_still_works():
    check_pairs(
        "fn g() { START yield 1; @ } for v in g() {}",
        "fn g() { yield 1; } START for v in g() { print(v); } @",
        "fn g() { yield 1; } START next(g(), 0); @",
    )


def test_constants_outlast_a_yield():
    for source in (
        "let a = 2; fn g() { let b = 1; b = 3; yield b; print(@); } for v in g() {}",
        "let a = 2; fn g() { yield 1; } let b = 1; b = 3; for v in g() { next(g(), 0); print(@); }",
    ):
        check_as_quick(source.replace("@", "a * b"), source.replace("@", "6"))


def test_only_running_generators_take_depth():
    chain = """
        fn wrap(inner) { for x in inner { yield x + 1; } }
        fn zero() { yield 0; }
        let g = zero();
        for i in range(1200) { g = wrap(g); }
        print(next(g, nil));
    """
    for optimise in False, True:
        assert run(compile_source(chain, optimise), max_depth=1202).output == ["1200"]
    check_stopped(chain, "depth", 100_000, 1201)


def test_steps_in_a_generator_count():
    check_stopped("fn f() { while true {} yield 1; } try { next(f(), 0); } catch e {}", "steps")
