from tern_checks import check_damaged


def test_damaged_programs():
    check_damaged("for x in [1, 0] { print(x, do { try { 1 / x; } catch e { break; } x }); }")
