from tern_checks import check_damaged, check_stopped


def test_a_cleanup_cannot_outlast_the_quota():
    check_stopped("while true { try { while true {} } finally { continue; } }", "steps")
    check_stopped("fn f() { try { f(); } finally { f(); } } f();", "depth")


def test_damaged_programs():
    check_damaged("for x in [1, 0] { try { 1 / x; continue; } finally { print(x); } }")
