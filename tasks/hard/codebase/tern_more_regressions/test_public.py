from tern import compile_source, format_source, load, run, save


def check(source, output, error=None, line=None):
    optimised = compile_source(source)
    for code in compile_source(source, optimise=False), optimised, load(save(optimised)):
        outcome = run(code)
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_giving_up_in_a_handler():
    check('while true { try { print(1 / 0); } catch e { break; } } print("done");', ["done"])


def test_formatting_keeps_a_number():
    assert run(compile_source(format_source("print(-(9 / 2));"))).output == ["-4"]


def test_a_counting_loop_stays_quick():
    assert run(compile_source("let i = 0; while i < 100 { i = i + 1; }")).steps <= 720
