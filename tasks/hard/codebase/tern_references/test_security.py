from tern_checks import check_damaged


def test_damaged_programs():
    source = "let a = [1]; let ref b = a; for ref x in b { [fn (ref p) { p = x; }][0](ref a[0]); }"
    check_damaged(source, 400)
