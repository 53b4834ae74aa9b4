"""The checks that the tasks on faulty releases of Tern share."""

import contextlib
import json

from tern import LimitExceeded, LoadError, compile_source, format_source, load, run, save
from tern_checks import check_pairs

# The optimiser can tell nothing about what this function gives.
ID = "let id = fn (v) { return v; }; "


def expect(source, output, error=None, line=None, depth=200):
    """It has this behaviour: plain, optimised, and saved and loaded."""
    source = ID + source
    optimised = compile_source(source)
    for code in compile_source(source, False), optimised, load(save(optimised)):
        outcome = run(code, 1_000_000, depth)
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line), source


def expect_formatted(source, output):
    formatted = format_source(source)
    assert run(compile_source(formatted, False)).output == output, formatted
    assert format_source(formatted) == formatted


def check_strength():
    check_pairs("START@")
    check_pairs("fn main() { START@ } main();")
    check_pairs("for turn in range(2) { START@ }")
    check_pairs("try { START@ } catch problem { print(problem); }")
    assert run(compile_source("let i = 0; while i < 100 { i = i + 1; }")).steps <= 720


def check_forged(constants, *instructions):
    """A main function with these instructions is refused, or runs without harm to the host."""
    document = json.loads(save(compile_source("")))
    listed = [[op, arg, 1, handler[0] if handler else None] for op, arg, *handler in instructions]
    document["main"] |= {"constants": constants, "instructions": listed}
    with contextlib.suppress(LoadError, LimitExceeded):
        run(load(json.dumps(document)), 500, 20)
