"""Each example is a program and what it prints. A line "! TEXT at N" is its uncaught error."""

import pytest
from tern import LimitExceeded, SourceError, compile_source, run


def check(*examples):
    for source, expected in examples:
        for optimise in False, True:
            outcome = run(compile_source(source, optimise))
            ending = [] if outcome.error is None else [f"! {outcome.error} at {outcome.line}"]
            assert "|".join(outcome.output + ending) == expected, source


def test_arithmetic():
    check(
        ("print(1 + 2 * 3, (1 + 2) * 3, 10 - 3 - 2);", "7 9 5"),
        ("print(7 / 2, -7 / 2, -7 % 3, 7 % -3);", "3 -4 2 -2"),
        ("print(9223372036854775807 + 1);", "-9223372036854775808"),
        ("print(1);\nprint(1 / 0);", "1|! division by zero at 2"),
        ('print("a" + "b", [1] + [2]);', "ab [1, 2]"),
        ('print(1\n+ "a");', "! type error at 2"),
        ("print(true + 1);", "! type error at 1"),
    )


def test_comparisons():
    check(
        ('print(1 < 2, "b" <= "a", not 1 > 2);', "true false true"),
        ('print(1 == true, nil == false, "1" != 1);', "false false true"),
        ("let a = [1]; print(a == a, a == [1]);", "true false"),
        ('print(1 < "a");', "! type error at 1"),
    )


def test_logic():
    check(
        ('print(0 and "", nil or 2, false and 1 / 0);', " 2 false"),
        ("print(nil ? 1 : false ? 2 : 3);", "3"),
        ("if 0 { print(1); } else { print(2); }", "1"),
        ("if nil { print(1); } else if [] { print(2); } else { print(3); }", "2"),
    )


def test_containers():
    check(
        ('let m = {"a": 1}; m[2] = [m["a"], m["b"]]; print(m);', '{"a": 1, 2: [1, nil]}'),
        ('print("abc"[1], [1, 2][2]);', "! index error at 1"),
        ("print({true: 1});", "! type error at 1"),
        ("let a = []; push(a, a); print(a);", "[[[[...]]]]"),
        ('let s = "ab"; while true { s = s + s; }', "! too long at 1"),
    )


def test_loops():
    check(
        ("let a = [1, 2]; for x in a { push(a, x); } print(a);", "[1, 2, 1, 2]"),
        ('for c in "ab" { for k in {1: 0, 2: 0} { print(c, k); break; } }', "a 1|b 1"),
        ("let i = 0; while i < 3 { i = i + 1; if i == 2 { continue; } print(i); }", "1|3"),
        ("\nfor x in 3 {}", "! type error at 2"),
    )


def test_closures():
    counter = """
        fn counter() {
            let n = 0;
            return fn () { n = n + 1; return n; };
        }
        let a = counter();
        print(a(), a(), counter()());
    """
    rounds = """
        let all = [];
        for i in range(2) {
            let twice = i * 2;
            push(all, fn () { twice = twice + 1; return [i, twice]; });
        }
        print(all[0](), all[1](), all[0]());
    """
    check(
        (counter, "1 2 1"),
        (rounds, "[0, 1] [1, 3] [0, 2]"),
        ("let x = 1; fn f() { x = 5; return 0; } print(x + f() + x);", "6"),
        ("fn f(a) { return a; }\nf();", "! arity error at 2"),
    )


def test_errors():
    nested = """
        for i in range(2) {
            try {
                for j in range(2) { throw [i, j]; }
            } catch e {
                print(e);
            }
        }
    """
    check(
        (nested, "[0, 0]|[1, 0]"),
        ("let x = 1; try { x = 2; [][0]; x = 3; } catch e { print(x, e); }", "2 index error"),
        ("try { throw 1; } catch e {\nthrow e + 1; }", "! 2 at 2"),
        ("fn f() { throw 1; } fn g() { try { return f(); } catch e {} } print(g());", "nil"),
    )


def test_tail_calls_take_no_depth():
    source = "fn down(n) { return n == 0 ? 0 : down(n - 1); } print(down(30));"
    assert run(compile_source(source, False), max_depth=2).output == ["0"]


def test_limits_cannot_be_caught():
    for source in "while true {}", "fn f() { f(); } f();":
        code = compile_source(f"try {{ {source} }} catch e {{}}")
        with pytest.raises(LimitExceeded):
            run(code, max_steps=200, max_depth=10)


def test_invalid_programs():
    for source in (
        "print(1)",
        "x = 1;",
        "print = 1;",
        "let x = x;",
        "let x = 1; let x = 2;",
        "fn f(a, a) {}",
        "break;",
        "while true { fn f() { continue; } }",
        "1 = 2;",
        'print("\\q");',
        "print(9223372036854775808);",
        "(" * 600,
    ):
        with pytest.raises(SourceError):
            compile_source(source)
