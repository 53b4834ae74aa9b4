from tern_repairs import check_strength, expect, expect_formatted


def test_a_later_operand_changes_the_type_of_an_earlier_one():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'let x = id(1); fn f() { x = "s"; return 1; } print(x - f()); print(x * 0);',
        ["0"],
        "type error",
        1,
    )


def test_a_closure_reads_a_copy_of_a_variable_that_changes():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let a = id(1); let b = a; let f = fn () { return b; }; a = 2; print(f(), a);", ["1 2"])


def test_a_map_grows_in_a_loop():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let m = {}; for k in range(3) { m[k] = 1; print(len(m)); }", ["1", "2", "3"])


def test_a_function_runs_off_its_end():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("fn f(a) { if a { return 1; } } print(f(id(false)) + 0);", [], "type error", 1)


def test_a_break_leaves_a_loop_whose_test_holds():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let i = id(0); while i != 5 { if i > 1 { break; } i = i + 1; } print(i);", ["2"])


def test_and_gives_a_left_operand_of_unknown_type():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("print((id(nil) and 1) + 0);", [], "type error", 1)


def test_a_negated_comparison_fails_on_its_own_line():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect('print(not (id(1)\n< id("s")));', [], "type error", 2)


def test_an_unused_sum_of_strings_is_too_long():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        'let s = "x"; for i in range(13) { s = s + s; } let t = str(s); let u = t + t; print(1);',
        [],
        "too long",
        1,
    )


def test_an_argument_is_evaluated_though_its_arm_is_not():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("fn f(a, b) { return a ? b : 0; } print(f(id(false), print(1)));", ["1", "0"])


def test_an_empty_list_as_an_argument_is_made_once():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("fn f(a) { return [push(a, 1), a]; } print(f([]));", ["[nil, [1]]"])


def test_one_and_true_are_different_arguments():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("fn f(a) { print(a); } f(1); f(true);", ["1", "true"])


def test_a_closure_sees_the_store_before_a_return():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        "let kept = []; fn f() { let x = 1; push(kept, fn () { return x; }); x = id(2); "
        "return x; } f(); print(kept[0]());",
        ["2"],
    )


def test_a_loop_over_an_int_fails_inside_a_try():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect(
        "let n = id(3); let t = 0; try { for x in n { t = x; } } catch e { print(e); } print(t);",
        ["type error", "0"],
    )


def test_zero_is_true_as_the_test_of_a_loop():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("while 0 { print(1); break; } print(2);", ["1", "2"])


def test_a_constant_test_that_is_false():
    """Only `nil` and `false` count as false."""
    for test in "false", "nil", "1 > 2", "not 0", "off", "id(1) and false":
        expect(
            f"let off = false; while {test} {{ print(1); break; }} "
            f"if {test} {{ print(2); }} print(({test}) ? 3 : 4);",
            ["4"],
        )


def test_a_tail_call_in_a_handler():
    """`return f(x);` is a tail call, and takes no depth, unless it is in the body of a `try`."""
    expect(
        "fn f(n) { if n == 0 { return 7; } try { throw n; } "
        "catch e { return f(e - 1); } } print(f(30));",
        ["7"],
        depth=5,
    )


def test_a_tail_call_of_another_closure_of_the_same_function():
    """Each run of a declaration makes a new variable, which closures share."""
    expect(
        "fn make(k) { return fn (g) { if g { return g(nil); } return k; }; "
        "} print(make(1)(make(2)));",
        ["2"],
    )


def test_both_the_owner_and_a_closure_assign_a_variable():
    """A program behaves alike with and without optimisation, unless it runs into a limit."""
    expect("let x = 1; fn f() { x = 2; } x = 3; f(); print(x);", ["2"])


def test_a_sum_with_an_empty_list_is_new():
    """`+` on two lists gives a new list."""
    expect(
        "let a = [1]; let b = a + []; let c = [] + a; push(b, 2); push(c, 3); print(a, b, c);",
        ["[1] [1, 2] [1, 3]"],
    )


def test_formatting_keeps_brackets_on_the_right():
    """`format_source` keeps the meaning and the comments, and leaves its own output unchanged."""
    expect_formatted("print(3 * (5 / 2), 3 * (5 % 2));", ["6 3"])


def test_formatting_keeps_a_form_feed_in_a_string():
    """`format_source` keeps the meaning and the comments, and leaves its own output unchanged."""
    expect_formatted('if true { print("a\x0cb", "c\u2028d"); }', ["a\x0cb c\u2028d"])


def test_a_bad_key_in_a_map_literal_is_caught():
    """A `try` catches every error of its body, and every value that is thrown there."""
    expect("try { print({id(nil): 1}); } catch e { print(e); }", ["type error"])


def test_the_least_int_is_its_own_negation():
    """Ints have 64 bits, and all arithmetic wraps around."""
    expect("let x = id(-9223372036854775807 - 1); print(-x);", ["-9223372036854775808"])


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
