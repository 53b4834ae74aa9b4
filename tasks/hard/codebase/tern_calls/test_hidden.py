import re
from pathlib import Path

import pytest
from tern import compile_source, format_source, load, run, save
from tern.tools.rename import RenameError, rename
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


def test_labels_invalid_programs():
    check_invalid(
        "fn f(a, b) {} f(a: 1, 2);",
        "fn f(a) {} f(a: 1, a: 2);",
        "print(1: 2);",
        'print("a": 2);',
        "print((a): 2);",
        "print(a:);",
        "print(a",
        "fn f(a = a) {}",
        "fn f(a = b, b = 1) {}",
        "fn f(a = c) { let c = 1; }",
        "fn f(a =) {}",
        "fn f(a = 1, a = 2) {}",
        "fn f(a = 1) { let a = 2; }",
        "fn f(a = nowhere) {} f(1);",
        "while true { fn f(a = fn () { break; }) {} }",
    )


def test_labels_layout():
    tidy = "fn f(a, b = fn () {\n    # Inside.\n    return;\n}, c = x ? 1 : 2) {}\n"
    tidy += "f(1, c: x ? y : 2);\n"
    assert format_source("fn f(a,b=fn(){\n# Inside.\nreturn;},c=x?1:2,){}f(1,c:x?y:2,);") == tidy


def test_labels_the_optimiser_still_works():
    check_pairs(
        "fn g(p = [], q = len(p)) { START @ } g();", "START fn g(p, q = print(p)) { @ } g(p: 1);"
    )


def test_labels_simple_cases_cost_nothing():
    small, large = "{ return a - b; }", "{ print(a, b * 2 + 1); return a; }"
    for body in small, large:
        for head, calls, written_out in (
            ("a, b = 1", "f(n), f(xs[1])", "f(n, 1), f(xs[1], 1)"),
            ("a, b", "f(b: n, a: k), f(b: 2, a: xs[1])", "f(k, n), f(xs[1], 2)"),
            (
                "a = 7, b = 1",
                "f(b: xs[0]), f(a: xs[1], b: xs[2]), f()",
                "f(7, xs[0]), f(xs[1], xs[2]), f(7, 1)",
            ),
        ):
            start = START + "let k = xs[2];"
            check_as_quick(
                f"{start} fn f({head}) {body} print({calls});",
                f"{start} fn f(a, b) {body} print({written_out});",
            )
    check_as_quick(
        'fn f(a, b = "s") { return a == 0 ? b : f(b: b, a: 0); } print(f(4));',
        'fn f(a, b) { return a == 0 ? b : f(0, b); } print(f(4, "s"));',
    )


def test_labels_defaults_are_within_the_limits():
    check_stopped("fn f(a = f()) {} f();", "depth")
    check_stopped("fn f(a = 0) { return f(a: a); } [f][0]();", "steps")


def renamed(marked, new_name):
    """Rename the variable that follows the "^", or give None if that is refused."""
    try:
        return rename(marked.replace("^", ""), marked.index("^"), new_name)
    except RenameError:
        return None


def test_labels_rename():
    """Each "@" is a mention that is renamed. It is "old" before, and "fresh" after."""
    for source in (
        "fn f(@, b = @) { return f(b: @, @: 1); } fn g(old) {} g(old: f(@: 1));",
        "let old = 1; fn f(@ = old, b = @) { return @; } f(@: old);",
        "let @ = 1; fn f(a = @, old = @) { return old; } f(old: @); [f][0](old: 1, fresh: @);",
        "fn f(@) {} f(1, @: 2); fn g(h) { h(old: 1, fresh: 2); }",
        "fn f(a, b = fn (old) { return old; }, @) { let c = @; } f(@: 1);",
        "let f = fn (@) { return @; }; f(other: 1); len(old: 1, fresh: 2);",
        "let f = fn (@) {}; fn g(old, fresh) {} g(old: 1, fresh: 2);",
        "fn @(old) {} @(old: 1);",
        "fn f(a) { let @ = a; print(@); } f(old: 1, fresh: 2);",
        "fn f(@) {} { fn f(old) {} f(old: 1); } f(@: 1);",
    ):
        parts = source.split("@")
        for count in range(1, len(parts)):
            marked = "old".join(parts[:count]) + "ol^d" + "old".join(parts[count:])
            assert renamed(marked, "fresh") == "fresh".join(parts), marked


def test_labels_rename_refuses():
    for marked in (
        "fn f(^old) {} f(fresh: 1);",
        "fn f(^old, fresh) {} f(old: 1);",
        "let fresh = 1; fn f(^old, b = fresh) {}",
        "let ^old = 1; fn f(fresh, b = old) {}",
        "let f = fn (^old) {}; f(old: 1);",
        "let f = fn (^old) {}; fn g(h) { h(fresh: 1); }",
        "fn f(^old) {} print(f); f(old: 1);",
        "fn f(^old) {} f = 1; f(old: 1);",
        "fn f(^old) {} [f][0](old: 1);",
        "fn f(^old) {} let len = f; len(old: 1);",
        "fn f(^old) {} fn g(a = f) {} fn h(b = f(old: 1)) {}",
        "fn f(old) {} print(f); f(^old: 1);",
        "let old = 1; fn f(a) {} f(^old: old);",
        "print(^old: 1);",
    ):
        assert renamed(marked, "fresh") is None, marked


def test_labels_rename_to_the_same_name():
    for marked in "fn f(^a) {} f(a: 1);", "let f = fn (^a) {}; f(a: 1);":
        assert renamed(marked, "a") == marked.replace("^", "")


def test_labels_rename_past_a_later_parameter():
    assert renamed("let ^a = 1; fn f(b = a, c = 2) {}", "c") == "let c = 1; fn f(b = c, c = 2) {}"


def test_references_invalid_programs():
    check_invalid(
        "let ref = 1;",
        "print(ref 1);",
        "print(ref len);",
        "let ref a = len;",
        "let ref a = a;",
        "let ref a = 1;",
        "let a = 1; print(ref a + 1);",
        "let a = 1; let b = ref a;",
        "let a = 1; print([ref a]);",
        "let a = 1; ref a;",
        "let a = 1; print(ref a());",
        "let a = 1; print(ref ref a);",
        "let a = 1; let ref b = ref a;",
        "try {} catch ref e {}",
        "fn ref f() {}",
        "fn f(ref a, a) {}",
        "print(ref nowhere);",
        "let a = 1; return ref a;",
    )


def test_references_layout():
    tidy = "fn f(a, ref b) {}\nfor ref x in y {\n    f(x, ref {}[x]);\n}\n"
    assert format_source("fn f(a,ref b){}for ref x in y{f(x,ref({}[x]));}") == tidy


def test_references_rename():
    source = "let a = 1; fn f(ref b) { b = b + 1; f(ref b); } let ref c = a; f(ref a);"
    for old, offset in ("a", 4), ("b", 25), ("b", 42), ("a", 69), ("c", 56):
        assert rename(source, offset, "new") == re.sub(rf"\b{old}\b", "new", source)


def test_references_the_optimiser_still_works():
    check_pairs(
        "fn g(ref p) { START p = p + 1; @ print(p); } let v = 1; g(ref v);",
        "let v = [1]; let ref w = v[0]; START w = w + 1; @ print(v);",
        "fn g(ref p) { p = 2; } let v = 1; START g(ref v); @ print(v);",
    )


def test_references_a_variable_is_safe_until_it_is_referred_to():
    start = START + "fn set(ref a) { a = 0; } fn other() { print(0); } let ref e = xs[0];"
    for source, slow, quick in (
        ("let a = 2; other(); e = 1; print(@); set(ref a); print(a);", "a * 3", "6"),
        (
            "let a = 2; for x in xs { other(); print(@); } let ref b = a; b = 1; print(a);",
            "a * 3",
            "6",
        ),
        ("let a = xs[1]; if a == 1 { other(); print(@); } set(ref a);", "a * 3", "3"),
        ("let a = xs[1]; print(a - 1); other(); print(@); set(ref a);", "a * 0", "0"),
        ("let a = 2; let b = 2; set(ref b); print(@, b); set(ref a);", "a * 3", "6"),
    ):
        check_as_quick(start + source.replace("@", slow), start + source.replace("@", quick))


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


def test_invalid_mixes():
    check_invalid(
        "fn f(ref a = 1) {}",
        "fn f(ref a = len) {}",
        "fn f(ref a = a) {}",
        "let x = 1; fn f(a = ref x) {}",
        "let x = 1; fn f(ref a = ref x) {}",
        "let x = 1; print(ref a: x);",
        "let x = 1; print(a: x, ref x);",
    )


def test_labelled_references_cost_nothing():
    start = START + "let k = 1; let j = 2;"
    body = "{ a = a + b * 2; c = a; }"
    check_as_quick(
        f"{start} fn f(ref a, ref c, b = 3) {body} f(c: ref j, a: ref k);"
        "f(b: xs[1], c: ref k, a: ref j); print(k, j);",
        f"{start} fn f(ref a, ref c, b) {body} f(ref k, ref j, 3);"
        "f(ref j, ref k, xs[1]); print(k, j);",
    )


def test_renaming_a_reference_with_a_label():
    source = "let x = 1; fn f(ref a, ref b = a) { b = a; } f(a: ref x);"
    for old, offset in ("a", 20), ("a", 31), ("a", 47), ("x", 54):
        assert rename(source, offset, "new") == re.sub(rf"\b{old}\b", "new", source)
