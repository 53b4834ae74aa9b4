from tern import compile_source, format_source, load, run, save


def outcomes(source):
    """From the plain program, the optimised one, and that one saved and loaded."""
    optimised = compile_source(source)
    return [run(compile_source(source, optimise=False)), run(optimised), run(load(save(optimised)))]


def check(source, output, error=None, line=None):
    for outcome in outcomes(source):
        assert (outcome.output, outcome.error, outcome.line) == (output, error, line)


def test_an_uncaught_error():
    for outcome in outcomes("fn f(a) { print(a);\nthrow a; }\nf(1);"):
        assert outcome.trace == [("f", 2), ("main", 3)]


def test_no_error():
    for outcome in outcomes("try { throw 1; } catch e {}"):
        assert outcome.trace == []


def test_a_caught_error_after_a_tail_call():
    source = "fn f() { throw 1; }\nfn g() { return f(); }\ntry { g(); } catch e, t { print(t); }"
    check(source, ['[["f", 1], ["main", 3]]'])


def test_layout():
    assert format_source("try{}catch e,t{}") == "try {} catch e, t {}\n"
