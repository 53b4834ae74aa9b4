from tern_checks import check_damaged, check_stopped


def test_generators_cannot_outlast_the_limits():
    check_stopped("fn f() { while true { try { yield 1; } catch e {} } } for x in f() {}", "steps")
    check_stopped("fn f() { try { yield next(f(), 0); } catch e {} } next(f(), 0);", "depth")


def test_damaged_programs():
    check_damaged("fn f() { yield 1; } for x in f() {}", 300)
