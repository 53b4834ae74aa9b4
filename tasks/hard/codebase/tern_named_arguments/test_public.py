from tern import compile_source, format_source, load, run, save
from tern.tools.rename import rename


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_defaults():
    check("fn f(a, b = a + 1) { return [a, b]; } print(f(1), f(1, 5));", ["[1, 2] [1, 5]"])


def test_labels():
    check(
        "fn f(a, b = 2, c = 3) { print(a, b, c); }\nf(c: 0, a: 1);\nf(b: 1);",
        ["1 2 0"],
        "arity error",
        3,
    )


def test_layout():
    assert format_source("fn f(a=1){}f(a:2);") == "fn f(a = 1) {}\nf(a: 2);\n"


def test_rename():
    assert rename("fn f(a) { return a; } f(a: 1);", 5, "b") == "fn f(b) { return b; } f(b: 1);"
