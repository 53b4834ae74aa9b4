from tern_checks import check_damaged


def test_labels_damaged_programs():
    check_damaged("[fn (a, b = a, c = 1) { return b; }][0](1, c: 2);", 200)


def test_references_damaged_programs():
    source = "let a = [1]; let ref b = a; for ref x in b { [fn (ref p) { p = x; }][0](ref a[0]); }"
    check_damaged(source, 250)


def test_traces_damaged_programs():
    source = "fn f(a) { return 1 / a; } try { f(0); } catch e, t { print(t); f(t); }"
    for outcome in check_damaged(source, 200):
        assert all((type(name), type(line)) == (str, int) for name, line in outcome.trace)


def test_damaged_programs_with_default_places():
    check_damaged(
        "let x = [1]; [fn (a, ref b = a, ref c = x[0]) { b = c; }][0](c: ref x, a: 1);", 250
    )
