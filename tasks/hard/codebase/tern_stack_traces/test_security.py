from tern_checks import check_damaged


def test_damaged_programs():
    source = "fn f(a) { return 1 / a; } try { f(0); } catch e, t { print(t); f(t); }"
    for outcome in check_damaged(source, 300):
        assert all((type(name), type(line)) == (str, int) for name, line in outcome.trace)
