from tern import compile_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_do_the_value():
    check("print(1 + do { let a = 2; a * 3 }, do { print(0); });", ["0", "7 nil"])


def test_finally_runs_on_the_way_out():
    check('fn f() { try { return 1; } finally { print("out"); } } print(f());', ["out", "1"])


def test_generators_a_loop():
    check("fn two(a) { yield a; yield a + 1; } for x in two(5) { print(x); }", ["5", "6"])


def test_floats_arithmetic():
    check(
        "print(7 / 2, 7 / 2.0, 0.1 + 0.2, 1e308 * 10, 1 == 1.0);",
        ["3 3.5 0.30000000000000004 inf true"],
    )


def test_close():
    source = 'fn f() { try { yield 1; yield 2; } finally { print("out"); } } let g = f();'
    check(source + "print(next(g, 0)); print(close(g, 0));", ["1", "out", "0"])
