from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_a_loop():
    check("fn two(a) { yield a; yield a + 1; } for x in two(5) { print(x); }", ["5", "6"])


def test_next():
    source = (
        'fn f() { print("start"); yield 1; } let g = f(); print(g); print(next(g, 0), next(g, 0));'
    )
    check(source, ["<generator>", "start", "1 0"])


def test_an_error_reaches_the_loop():
    check("fn f() { yield 1;\nthrow 2; }\nfor x in f() { print(x); }", ["1"], "2", 2)


def test_layout():
    assert format_source("fn f(){yield(1);}") == "fn f() {\n    yield 1;\n}\n"
