from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_the_value():
    check("print(1 + do { let a = 2; a * 3 }, do { print(0); });", ["0", "7 nil"])


def test_the_order():
    check("let x = 1; print(x + do { x = 5; x }, x);", ["6 5"])


def test_a_jump():
    check("for i in range(3) { print(i, i == 1 ? do { continue; } : 0); }", ["0 0", "2 0"])


def test_layout():
    assert format_source("let a=do{f();1};") == "let a = do {\n    f();\n    1\n};\n"
