import ast

from pytest_codebench.audit.calls import Step
from pytest_codebench.audit.hardening.guesses import guess, plausible, untried_first


def guessed(signature, *calls):
    seen = [(Step("f", repr(call), "{}", "0", None),) for call in calls]
    steps = guess(f"def f({signature}): ...", seen, 200, seed=0)
    return [ast.literal_eval(step.args) for step in steps]


def test_keeps_what_all_the_tests_arguments_have_in_common():
    calls = guessed("items, k", ([1, 4, 9], 2), ([2, 3, 20], 1), ([5, 6, 7, 8, 30], 5))
    assert len(calls) > 100
    for items, k in calls:
        assert items == sorted(set(items)) and items[0] > 0 and 0 < k <= len(items)


def test_keeps_brackets_balanced():
    calls = guessed("text", ("(())",), ("()()",), ("(()(()))",), ("((()))()",))
    assert len(calls) > 8
    for (text,) in calls:
        assert text.count("(") == text.count(")") and text[0] == "("


def test_falls_back_on_type_hints():
    calls = guessed("items: list[int], name: str | None", ([1], "a"))
    assert any(not items for items, _ in calls) and any(name is None for _, name in calls)
    assert any(n < 0 for items, _ in calls for n in items)


def test_a_result_unlike_any_in_the_tests_marks_an_invalid_input():
    seen = [(Step("f", "(1,)", "{}", result, None),) for result in ("[2, 3]", "[5]")]
    steps = [Step("f", "(2,)", "{}", r, None) for r in ("[7]", "[]", "[1]", "[None]", "None", None)]
    assert [step.result for step in plausible(steps, seen)] == ["[7]", "[]"]


def test_untried_kinds_of_input_come_first():
    seen = [(Step("f", args, "{}", "1", None),) for args in ("(5,)", "(-5,)")]
    steps = [Step("f", f"({n},)", "{}", "1", None) for n in (5, 6, -6, 0)]
    order = [step.args for step in untried_first(steps, seen, seed=0)]
    assert order[0] == "(0,)" and sorted(order[1:]) == ["(-6,)", "(6,)"]
