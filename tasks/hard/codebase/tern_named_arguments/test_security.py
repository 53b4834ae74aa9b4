from tern_checks import check_damaged


def test_damaged_programs():
    check_damaged("[fn (a, b = a, c = 1) { return b; }][0](1, c: 2);", 300)
