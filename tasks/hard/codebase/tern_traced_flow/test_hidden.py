from pathlib import Path

import pytest
from tern import (
    SourceError,
    compile_source,
    format_source,
    load,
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
    check(EXAMPLES[name], traces=True)


def test_formatting_keeps_the_meaning():
    for name, source in EXAMPLES.items():
        if name.startswith("syntax"):
            check_format(source)


def test_old_scripts():
    check_old_scripts()


def test_do_invalid_programs():
    check_invalid(
        "let do = 1;",
        "do {}",
        "do 1;",
        "do { 1 2 };",
        "{ 1 }",
        "fn f() { 1 }",
        "do { if true { 1 } };",
        "do { { 1 } };",
        "do { {1: 2} };",
        "let a = 1; do { a = 2 };",
        "do { let a = 1 };",
        "do { return 1 };",
        "print(do { let a = 1; }, a);",
        "let a = do { a };",
        "do { break; };",
        "while do { break; } {}",
        "for x in do { continue; } {}",
        "while true { fn f() { return do { break; }; } }",
        "do { 1 } = 2;",
    )


def test_do_layout():
    tidy = "if do {} {\n    f(do {\n        # Last.\n        ({})\n    }[0]);\n}\n"
    assert format_source("if do{}{f((do{\n# Last.\n({})})[0]);}") == tidy


def test_do_the_optimiser_still_works():
    check_pairs(
        "START print(1, do { @ 2 });",
        "START if n > 0 and do { @ xs[0] } { print(0); }",
        "START print(do { print(xs[0]); 1 }); @",
        "START for v in do { @ xs } { print(v); }",
    )


GUARD = "let b = xs[1]; let a = b == 1 ? n : do { b = 2; throw b; }; print(a, b);"


GUARD_FIRST = "let b = xs[1]; let a = b != 1 ? do { b = 2; return; } : n; print(a, b);"


def test_do_the_optimiser_sees_through():
    for first, second in (
        ("print(do { 2 } * do { do { 3 } });", "print(6);"),
        ("print(do { print(0); n } * 1 + 0);", "print(do { print(0); n });"),
        (
            "let a = xs[0]; print(do { a = 2; xs[1] }, a * 3);",
            "let a = xs[0]; print(do { a = 2; xs[1] }, 6);",
        ),
        (GUARD + "print(a * 0, b * 3);", GUARD + "print(0, 3);"),
        (GUARD_FIRST + "print(a * 0, b * 3);", GUARD_FIRST + "print(0, 3);"),
        (
            "let a = xs[0]; print(do { if n > 1 { a = 1; print(0); } xs[1] }, a * 1); a = 0;",
            "let a = xs[0]; print(do { if n > 1 { a = 1; print(0); } xs[1] }, a * 1);",
        ),
        (
            "let a = xs[0]; print(a); a = 7; print(do { a = xs[1]; 0 }, a);",
            "let a = xs[0]; print(a); print(do { a = xs[1]; 0 }, a);",
        ),
        (
            "let a = xs[0]; print(do { print(a); a = 7; 0 }, do { a = xs[1]; 0 }, a);",
            "let a = xs[0]; print(do { print(a); 0 }, do { a = xs[1]; 0 }, a);",
        ),
    ):
        check_as_quick(START + first, START + second)


def test_do_functions_with_a_do_are_inlined():
    source = """
        let count = 0;
        fn sum(xs, t) { return do { for x in xs { t = t + x; } count = count + 1; t }; }
        fn safely(a) { return do { let r = nil; try { r = 6 / a; } catch e { r = e; } r }; }
        print(sum([1, sum([2], count)], count), safely(safely(2)), safely(0), count);
    """
    assert run(compile_source(source), max_depth=1).output == ["4 2 division by zero 2"]


def test_do_the_limits_hold():
    check_stopped("while true { print(1, do { continue; }); }", "steps")
    check_stopped("fn f() { return 1 + do { f() }; } f();", "depth")


def test_finally_layout():
    tidy = "try {\n    f();\n} catch e {} finally {\n    # Last.\n    g();\n}\n"
    assert format_source("try{f();}catch e{}finally{\n# Last.\ng();}") == tidy


def test_finally_invalid_programs():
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


def test_finally_the_optimiser_still_works():
    check_pairs(
        "START try { @ } finally { print(0); }",
        "START try { xs[9]; } catch e { @ } finally { print(0); }",
        "START try { print(0); } finally { @ }",
        "START try { print(0); } finally { print(1); } @",
    )


def test_finally_constants_outlast_the_statement():
    for statement, product in (
        ("try { a = 2; b = 2; } finally { b = 5; }", 10),
        ("try { print(xs[0]); a = 3; } catch e { a = 3; } finally { print(a); }", 3),
        ("try { a = 2; if n == 0 { return; } a = 4; } finally { print(a); b = 2; }", 8),
        ("try { try { a = 2; } finally { print(a); b = 3; } } finally { print(b); }", 6),
    ):
        start = f"{START} let a = 1; let b = 1; {statement}"
        check_as_quick(start + "print(a * b);", start + f"print({product});")


def test_finally_nothing_runs_after_a_limit():
    check_stopped("fn f() { try { while true {} } finally { return 1; } } f();", "steps")
    check_stopped("fn f() { try { f(); } finally { return 1; } } f();", "depth")


def test_finally_deep_nests_stay_small():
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


def test_generators_invalid_programs():
    check_invalid(
        "yield 1;",
        "if false { yield 1; }",
        "fn f() { yield; }",
        "let yield = 1;",
        "fn f() { let a = yield 1; }",
        "fn f() { yield 1; } for x in f() { yield x; }",
    )


def test_a_source_error_still_has_a_line():
    """`tools/` builds on this field, so it may not be retyped."""
    for source in (
        "yield 1;",
        "print(do { yield 1; });",
        "try {} finally { yield 1; }",
        "do { break; };",
        "try {} finally { continue; }",
        "try {} catch e, e {}",
    ):
        with pytest.raises(SourceError) as raised:
            compile_source(source)
        assert isinstance(raised.value.line, int), source


def test_generators_the_optimiser_still_works():
    check_pairs(
        "fn g() { START yield 1; @ } for v in g() {}",
        "fn g() { yield 1; } START for v in g() { print(v); } @",
        "fn g() { yield 1; } START next(g(), 0); @",
    )


def test_generators_constants_outlast_a_yield():
    for source in (
        "let a = 2; fn g() { let b = 1; b = 3; yield b; print(@); } for v in g() {}",
        "let a = 2; fn g() { yield 1; } let b = 1; b = 3; for v in g() { next(g(), 0); print(@); }",
    ):
        check_as_quick(source.replace("@", "a * b"), source.replace("@", "6"))


def test_generators_only_running_generators_take_depth():
    chain = """
        fn wrap(inner) { for x in inner { yield x + 1; } }
        fn zero() { yield 0; }
        let g = zero();
        for i in range(1200) { g = wrap(g); }
        print(next(g, nil));
    """
    for optimise in False, True:
        assert run(compile_source(chain, optimise), max_depth=1202).output == ["1200"]
    check_stopped(chain, "depth", 100_000, 1201)


def test_generators_steps_in_a_generator_count():
    check_stopped("fn f() { while true {} yield 1; } try { next(f(), 0); } catch e {}", "steps")


def test_traces_invalid_programs():
    check_invalid(
        "try {} catch e, e {}",
        "try {} catch e, {}",
        "try {} catch e, t, u {}",
        "try {} catch e, t { let t = 1; }",
        "try { print(t); } catch e, t {}",
        "try {} catch e, t {} print(t);",
    )


def test_traces_the_optimiser_still_works():
    check_pairs("START try { xs[9]; } catch e, t { print(t); @ }")


def test_traces_a_second_name_costs_nothing():
    source = """
        fn twice(a) { return a + a; }
        fn down(n) { if n == 0 { return 0; } let rest = down(n - 1); return rest; }
        fn f(n) { try { return n; } catch @ }
        try { print(twice(f(1)), down(30), f(2)); } catch @
    """
    first, second = (
        source.replace("@", text) for text in ("e, t { print(e, t); }", "e { print(e); }")
    )
    check_as_quick(first, second)
    assert run(compile_source(first), max_depth=2).output == ["2 0 2"]


def test_traces_the_trace_is_a_list_of_tuples():
    assert run(load(save(compile_source("\nthrow 1;")))).trace == [("main", 2)]


def test_traces_a_long_chain_of_calls_in_little_depth():
    source = """
        fn down(n) { if n == 0 { throw n; }
            let rest = down(n - 1); return rest; }
        down(2000);
    """
    outcome = run(compile_source(source), max_depth=2)
    assert outcome.trace == [("down", 2)] + [("down", 3)] * 19


def test_the_optimiser_works_on_the_mix():
    check_pairs(
        "fn g() { START try { yield 1; } finally { [do { yield 2; @ }]; } } for v in g() {}",
        "fn g() { try { yield 1; } finally {} } START let w = g(); next(w, 0); close(w, 0); @",
        "fn g() { START print(do { try { yield 1; } finally { yield 2; } }); @ } for v in g() {}",
    )
    source = """
        fn g() { let a = 1; let b = 1;
            print(do { try { a = 2; yield a; b = 3; } finally { yield b; a = 4; } 0 }, @); }
        for v in g() {}
    """
    check_as_quick(source.replace("@", "a * b"), source.replace("@", "12"))


def test_a_function_with_a_cleanup_is_inlined():
    source = """
        fn f(a) { return do { let r = 0; try { r = 6 / a; } finally { print(a); } r }; }
        try { print(f(f(2))); f(0); } catch e { print(e); }
    """
    assert run(compile_source(source), max_depth=1).output == [*"2320", "division by zero"]


def test_tail_calls_take_no_depth():
    for body in (
        "try { n = n - 1; } finally { return do { print(); f(n) }; }",
        "print(do { try { throw n; } finally { for v in g() { return f(n - v); } } });",
    ):
        source = (
            f"fn g() {{ yield 1; }} fn f(n) {{ if n == 0 {{ return 7; }} {body} }} print(f(30));"
        )
        for optimise in False, True:
            assert run(compile_source(source, optimise), max_depth=3).output[-1] == "7"


def test_deep_nests_of_the_mix_stay_small():
    inner = outer = "print(0);"
    for _ in range(10):
        inner = f"try {{ yield 1; }} finally {{ print(1, do {{ {inner} }}); }}"
        outer = f"try {{ yield 1; print(1, do {{ {outer} }}); }} finally {{ print(2); }}"
    for nest in inner, outer:
        source = f"fn g() {{ {nest} }} let n = 0; for v in g() {{ n = n + v; }} print(n);"
        code = compile_source(source)
        assert len(save(code)) <= 200 * len(source) + 1000
        assert run(code).output[-1] == "10"
