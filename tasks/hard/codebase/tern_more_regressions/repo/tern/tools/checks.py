"""Runs the tests in a script: its outermost functions whose names begin with `test_`.

Each test gets a run of its own, of the whole script and then the test. It fails if it throws,
and must print the text of each comment `#> TEXT` inside it, in order, and nothing else.
"""

from dataclasses import dataclass

from .. import LimitExceeded, compile_source, run
from .. import nodes as n
from ..lexer import tokenize
from ..parser import parse


@dataclass
class Result:
    name: str
    problem: str | None
    steps: int = 0


def find_tests(source: str) -> dict[str, list[str]]:
    """The name of each test, with what it is to print."""
    statements = parse(source).body.statements
    marks = [token for token in tokenize(source) if token.text.startswith("#>")]
    ends = [statement.line for statement in statements[1:]] + [source.count("\n") + 2]
    return {
        node.target.name: [mark.text[2:].strip() for mark in marks if node.line <= mark.line < end]
        for node, end in zip(statements, ends, strict=False)
        if isinstance(node, n.Define) and node.target.name.startswith("test_")
    }


def run_tests(source: str, max_steps: int = 100_000) -> list[Result]:
    try:
        setup = run(compile_source(source), max_steps)
    except LimitExceeded as error:
        return [Result("<script>", f"exceeded its limit on {error}")]
    if setup.error is not None:
        return [Result("<script>", f"line {setup.line}: {setup.error}")]
    return [
        run_test(source, name, setup.output + expected, max_steps)
        for name, expected in find_tests(source).items()
    ]


def run_test(source: str, name: str, expected: list[str], max_steps: int) -> Result:
    try:
        outcome = run(compile_source(f"{source}\n{name}();"), max_steps)
    except LimitExceeded as error:
        return Result(name, f"exceeded its limit on {error}")
    if outcome.error is not None:
        return Result(name, f"line {outcome.line}: {outcome.error}", outcome.steps)
    return Result(name, difference(expected, outcome.output), outcome.steps)


def difference(expected: list[str], printed: list[str]) -> str | None:
    for wanted, found in zip(expected, printed, strict=False):
        if wanted != found:
            return f"printed {found!r} in place of {wanted!r}"
    if len(printed) > len(expected):
        return f"also printed {printed[len(expected)]!r}"
    if len(printed) < len(expected):
        return f"did not print {expected[len(printed)]!r}"
    return None


def summary(results: list[Result]) -> str:
    failures = [f"{result.name}: {result.problem}" for result in results if result.problem]
    return "\n".join([*failures, f"{len(results) - len(failures)} of {len(results)} passed"])
