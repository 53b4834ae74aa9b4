from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_runs_on_the_way_out():
    check('fn f() { try { return 1; } finally { print("out"); } } print(f());', ["out", "1"])


def test_after_a_catch():
    check("try { throw 1; } catch e { print(e); } finally { print(2); }", ["1", "2"])


def test_an_error_goes_on():
    check("try {\n[][0];\n} finally {\nprint(1);\n}", ["1"], "index error", 2)


def test_layout():
    assert format_source("try{f();}finally{g();}") == "try {\n    f();\n} finally {\n    g();\n}\n"
