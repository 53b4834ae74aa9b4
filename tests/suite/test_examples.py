"""Public cases as the assertions that a prompt shows."""

import pytest

from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.examples import PROMPT_CHARS, public_tests


@pytest.fixture
def shown(write_task):
    def shown(rows, config="entry_points = ['f']", **more):
        text = "".join(map(as_line, rows))
        files = {"cases_hidden.jsonl": text, "cases_public.jsonl": text, "task.toml": config}
        files |= {f"{name}.py": code for name, code in more.items()}
        return public_tests(load_task(write_task(None, None, files)))

    return shown


def test_values_are_written_alike_under_every_hash_seed(shown):
    row = {"args": [{"b", "c", "a"}, (1,), {2: set()}], "expected": [float("inf"), None]}
    call = "solution.f({'a', 'b', 'c'}, (1,), {2: set()})"
    assert shown([row]) == f"assert {call} == [float('inf'), None]\n"


def test_a_method_is_called_on_a_new_instance(shown):
    text = shown([{"args": [1], "expected": 0.5}], "entry_points = ['S.half']\ntolerance = 0.01")
    assert text == "# Numbers may differ by 0.01.\nassert solution.S().half(1) == 0.5\n"


def test_what_only_a_checker_reads_is_not_shown(shown):
    text = shown([{"stdin": "4\n", "best": 77}], "", checker="def check(case, got): return True")
    assert text.endswith("any of them passes.\noutput_of('4\\n')\n")


def test_cases_that_do_not_fit_are_counted(shown):
    huge = [{"args": ["x" * 5000], "expected": 1}, {"args": [10**5000], "expected": 1}]
    text = shown([*huge, *({"args": [n], "expected": n} for n in range(1000))])
    assert len(text) < PROMPT_CHARS + 100
    assert text.startswith("assert solution.f(0) == 0\n")
    assert text.endswith(f"# Not shown: {1002 - text.count('assert')} more.\n")
