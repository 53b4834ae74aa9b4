from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_arithmetic():
    check(
        "print(7 / 2, 7 / 2.0, 0.1 + 0.2, 1e308 * 10, 1 == 1.0);",
        ["3 3.5 0.30000000000000004 inf true"],
    )


def test_conversions():
    check("print(float(3), int(-2.7), type(0.5));\nint(1e30);", ["3.0 -2 float"], "value error", 2)


def test_no_index():
    check("print([1, 2][1.0]);", [], "type error", 1)


def test_layout():
    assert format_source("let a=1E3+0.50;") == "let a = 1000.0 + 0.5;\n"
