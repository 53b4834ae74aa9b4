import re

from tern import (
    LoadError,
    compile_source,
    load,
    run,
    save,
)
from tern_checks import check_damaged, check_stopped


def test_do_damaged_programs():
    check_damaged("for x in [1, 0] { print(x, do { try { 1 / x; } catch e { break; } x }); }")


def test_finally_a_cleanup_cannot_outlast_the_quota():
    check_stopped("while true { try { while true {} } finally { continue; } }", "steps")
    check_stopped("fn f() { try { f(); } finally { f(); } } f();", "depth")


def test_finally_damaged_programs():
    check_damaged("for x in [1, 0] { try { 1 / x; continue; } finally { print(x); } }")


def test_generators_generators_cannot_outlast_the_limits():
    check_stopped("fn f() { while true { try { yield 1; } catch e {} } } for x in f() {}", "steps")
    check_stopped("fn f() { try { yield next(f(), 0); } catch e {} } next(f(), 0);", "depth")


def test_generators_damaged_programs():
    check_damaged("fn f() { yield 1; } for x in f() {}", 200)


def test_floats_damaged_programs():
    check_damaged("print([0.5][0] + 1, 1e308 * 9);")


def test_floats_a_huge_number_in_a_saved_program():
    saved = save(compile_source("print([0.5][0] + 4321, [0.5][0] * 8765, 5678.0);"))
    for number in re.finditer(r'4321|8765|"?5678\.0"?', saved):
        try:
            code = load(saved[: number.start()] + "9" * 400 + saved[number.end() :])
        except LoadError:
            continue
        assert run(code).steps


def test_damaged_programs_that_close():
    source = "fn f() { try { [1, do { yield 1; }]; } finally { yield 2; } } let g = f();"
    check_damaged(source + "next(g, 0); close(g, 0); close(g, 0);", 150)
