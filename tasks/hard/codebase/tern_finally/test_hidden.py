from pathlib import Path

import pytest
from tern import (
    compile_source,
    format_source,
    run,
    save,
)
from tern_checks import (
    START,
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
    check_stopped,
    examples,
)

EXAMPLES = examples(Path(__file__).with_name("examples.tern"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    check(EXAMPLES[name])


def test_formatting_keeps_the_meaning():
    for name, source in EXAMPLES.items():
        if name.startswith("syntax"):
            check_format(source)


def test_old_scripts():
    check_old_scripts()


def test_layout():
    tidy = "try {\n    f();\n} catch e {} finally {\n    # Last.\n    g();\n}\n"
    assert format_source("try{f();}catch e{}finally{\n# Last.\ng();}") == tidy


def test_invalid_programs():
    check_invalid(
        "try {}",
        "finally {}",
        "let finally = 1;",
        "try {} finally {} catch e {}",
        "try {} finally {} finally {}",
        "try { let a = 1; } finally { print(a); }",
        "try {} catch e {} finally { print(e); }",
        "try {} finally { let a = 1; } print(a);",
        "try {} finally { break; }",
    )


def test_the_optimiser_still_works():
    check_pairs(
        "START try { @ } finally { print(0); }",
        "START try { xs[9]; } catch e { @ } finally { print(0); }",
        "START try { print(0); } finally { @ }",
        "START try { print(0); } finally { print(1); } @",
    )


def test_constants_outlast_the_statement():
    for statement, product in (
        ("try { a = 2; b = 2; } finally { b = 5; }", 10),
        ("try { print(xs[0]); a = 3; } catch e { a = 3; } finally { print(a); }", 3),
        ("try { a = 2; if n == 0 { return; } a = 4; } finally { print(a); b = 2; }", 8),
        ("try { try { a = 2; } finally { print(a); b = 3; } } finally { print(b); }", 6),
    ):
        start = f"{START} let a = 1; let b = 1; {statement}"
        check_as_quick(start + "print(a * b);", start + f"print({product});")


def test_nothing_runs_after_a_limit():
    check_stopped("fn f() { try { while true {} } finally { return 1; } } f();", "steps")
    check_stopped("fn f() { try { f(); } finally { return 1; } } f();", "depth")


def test_deep_nests_stay_small():
    jumps = "if i == 0 { continue; } if i == 1 { break; } if i == 2 { return i; } i / i;"
    in_cleanup = in_body = "print(i);"
    for _ in range(20):
        in_cleanup = f"try {{ {jumps} }} finally {{ {in_cleanup} }}"
        in_body = f"try {{ {jumps} {in_body} }} finally {{ print(i); }}"
    for nest in in_cleanup, in_body:
        source = f"for i in [0, 3, 2] {{ {nest} }}"
        for optimise in False, True:
            code = compile_source(source, optimise)
            assert len(save(code)) <= 200 * len(source) + 1000
            assert run(code).output == (
                ["0", "3", "2"] if nest is in_cleanup else ["0", *"3" * 21, "2"]
            )
