from tern import compile_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_labels_defaults():
    check("fn f(a, b = a + 1) { return [a, b]; } print(f(1), f(1, 5));", ["[1, 2] [1, 5]"])


def test_references_parameters():
    source = "fn swap(ref a, ref b) { let t = a; a = b; b = t; } let x = 1; let xs = [2];"
    check(source + "swap(ref x, ref xs[0]); print(x, xs);\nswap(x, x);", ["2 [1]"], "ref error", 2)


def test_traces_an_uncaught_error():
    for outcome in outcomes("fn f(a) { print(a);\nthrow a; }\nf(1);"):
        assert outcome.trace == [("f", 2), ("main", 3)]


def test_a_default_place():
    check(
        "let x = 1; let y = 1; fn f(ref a = x) { a = 2; } f(); f(a: ref y); print(x, y);", ["2 2"]
    )
