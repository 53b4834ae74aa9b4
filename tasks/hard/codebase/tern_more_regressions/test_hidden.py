from tern import compile_source, run
from tern_repairs import check_strength, expect, expect_formatted


def test_the_source_of_a_loop_fails_before_its_body():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'let n = id("s");\nfor x in [print(1), n - 1] {\nprint(n * 2); }', ["1"], "type error", 2
    )


def test_a_handler_sees_what_a_call_has_assigned():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let x = 1; fn f() { x = 2; throw 0; } try { f(); } catch e { print(x); }", ["2"])


def test_a_function_is_replaced_by_one_of_another_type():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect('fn f() { return 1; } f = fn () { return "s"; }; print(f() * 1);', [], "type error", 1)


def test_a_key_of_an_unknown_container_may_be_a_string():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'let m = id({"a": 1}); let k = id("a"); print(m[k]); print(k * 1);', ["1"], "type error", 1
    )


def test_two_divisors_whose_product_wraps():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        "let x = id(9223372036854775807); "
        "print(x / 4294967296 / 4294967297, x / 4294967296 / 4294967296);",
        ["0 0"],
    )


def test_a_sum_wraps_before_it_is_compared():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let x = abs(id(9223372036854775807)); print(x + 1 > 5);", ["false"])


def test_an_unused_map_has_a_bad_key():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let m = {true: 2}; print(1);", [], "type error", 1)


def test_a_variable_is_named_len():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect('let len = fn (a) { print("called"); return 1; }; len([]);', ["called"])


def test_a_handler_breaks_out_of_an_endless_loop():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("while true { try { throw 1; } catch e { break; } } print(2);", ["2"])


def test_an_argument_changes_what_the_function_reads_first():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let t = 1; fn g() { t = 5; return 1; } fn f(a) { return t + a; } print(f(g()));", ["6"])


def test_an_unused_call_reads_its_argument_twice_and_fails():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'fn f(a) { return a * 2 + a * 3; } let s = id("s"); f(s); print(1);', [], "type error", 1
    )


def test_a_function_with_a_constant_argument_is_replaced():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("fn f(a) { print(a); } f = fn (a) { print(a + 1); }; f(1);", ["2"])


def test_an_unused_negation_fails():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect('let s = id("s"); let t = -s; print(1);', [], "type error", 1)


def test_true_is_added_to_an_int():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("print(id(1) + true);", [], "type error", 1)


def test_each_run_of_fn_makes_a_function():
    """Each evaluation of a list literal, a map literal or a `fn` makes a new value."""
    expect(
        "let fs = []; for i in range(2) { push(fs, fn () {}); "
        "} print(fs[0] == fs[1], fs[0] == fs[0]);",
        ["false true"],
    )


def test_a_closure_sees_the_last_and_only_assignment():
    """Each run of a declaration makes a new variable, which closures share."""
    expect("let x = 1; let f = fn () { return x; }; x = 2; print(f());", ["2"])


def test_a_bool_is_no_key_of_a_map_literal():
    """The keys of a map are ints and strings, and any other key is a `type error`."""
    expect('print({1: "a", id(true): "b"});', [], "type error", 1)


def test_a_test_compares_lists_by_identity():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'let a = id([1]); let b = id([1]); if a == b { print("same"); '
        '} else { print("different"); }',
        ["different"],
    )


def test_an_escaped_backslash_before_a_letter():
    """In a string literal, a backslash and the character after it stand for one character."""
    expect(r'print("a\\nb", len("\\t"));', [r"a\nb 2"])


def test_formatting_keeps_brackets_after_a_minus():
    """`format_source` keeps the meaning and the comments, and leaves its own output unchanged."""
    expect_formatted("print(-(7 / 2), -(7 % 2));", ["-3 -1"])


def test_a_full_map_takes_a_new_value_for_an_old_key():
    """Only an operation that would make one longer fails, with `too long`."""
    source = "let m = {}; for k in range(10000) { m[k] = 0; } m[5] = 1; print(m[5]); m[-1] = 1;"
    outcome = run(compile_source(source))
    assert (outcome.output, outcome.error) == (["1"], "too long")


def test_the_optimiser_is_as_strong():
    """The optimiser must stay as strong as this."""
    check_strength()


def test_what_was_right_stays_right():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let f = fn (a, b) { b = print(a); return a; }; print(f(1, 2));", ["1", "1"])
    expect("let f = fn (a) { let b = a + 1; return b; }; print(f(1));", ["2"])
    expect("let i = id(0); while i != 5 { i = i + 1; } print(i);", ["5"])
    expect("print(id(7) / 2 / -2, id(-7) / 2 / 2, id(2) + 1 > 2);", ["-2 -2 true"])
    expect('print({1: 2, "a": 3, 1: 4}, id(0) and 1, id(false) or 2);', ['{1: 4, "a": 3} 1 2'])
    expect("print({id([]): 1});", [], "type error", 1)
    expect("fn f(n) { return n == 0 ? 1 : f(n - 1); } print(f(30));", ["1"], depth=3)
    expect("fn f(n) { try { return id(n)(); } catch e { return e; } } print(f(1));", ["type error"])
