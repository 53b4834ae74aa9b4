from pathlib import Path

import pytest
from tern import compile_source, load, run
from tern_budgets import check, disturbed, measure
from tern_checks import behaviour, examples
from tern_model import predict
from tern_old_scripts import OLD_SCRIPTS

EXAMPLES = examples(Path(__file__).with_name("examples.tern"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    check(EXAMPLES[name])


@pytest.mark.parametrize("seed", range(4))
def test_a_disturbed_script(seed):
    check(disturbed(seed))


def test_the_budget():
    instructions, steps = measure(runs=12)
    assert instructions <= 2640
    assert steps <= 7300


def test_old_scripts():
    for source, _, saved in OLD_SCRIPTS:
        check(source)
        assert behaviour(run(load(saved))) == behaviour(predict(source))


def test_readings():
    source = "let r = reading; print(r(), reading(), r());\nreading(1);"
    for optimise in False, True:
        code = compile_source(source, optimise)
        for _ in range(2):
            outcome = run(code, readings=(-4, 7))
            assert (outcome.output, outcome.error, outcome.line) == (["-4 7 0"], "arity error", 2)


def test_readings_in_a_tail_call():
    source = "fn f() { return reading(); } print(f(), [f][0](), f());"
    for optimise in False, True:
        assert run(compile_source(source, optimise), readings=(3, 8)).output == ["3 8 0"]
