from tern import compile_source, format_source, load, run, save


def check(source, output, error=None, line=None):
    optimised = compile_source(source)
    for code in compile_source(source, optimise=False), optimised, load(save(optimised)):
        outcome = run(code)
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_a_map_that_is_filled_in_a_loop():
    check('let seen = {}; for c in "ab" { seen[c] = true; print(len(seen)); }', ["1", "2"])


def test_formatting_keeps_a_total():
    assert run(compile_source(format_source("print(10 * (7 / 2));"))).output == ["30"]


def test_a_counting_loop_stays_quick():
    assert run(compile_source("let i = 0; while i < 100 { i = i + 1; }")).steps <= 720
