from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_parameters():
    source = "fn swap(ref a, ref b) { let t = a; a = b; b = t; } let x = 1; let xs = [2];"
    check(source + "swap(ref x, ref xs[0]); print(x, xs);\nswap(x, x);", ["2 [1]"], "ref error", 2)


def test_a_declaration():
    check("let xs = [1]; let ref a = xs[0]; print(a); pop(xs);\nprint(a);", ["1"], "index error", 2)


def test_a_loop():
    check("let xs = [1, 2]; for ref x in xs { x = x * 10; } print(xs);", ["[10, 20]"])


def test_layout():
    assert format_source("let  ref a=b[0];f(ref  a);") == "let ref a = b[0];\nf(ref a);\n"
