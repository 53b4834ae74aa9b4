import re
from pathlib import Path

import pytest
from tern import (
    format_source,
)
from tern.tools.rename import rename
from tern_checks import (
    START,
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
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


def test_invalid_programs():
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


def test_layout():
    tidy = "fn f(a, ref b) {}\nfor ref x in y {\n    f(x, ref {}[x]);\n}\n"
    assert format_source("fn f(a,ref b){}for ref x in y{f(x,ref({}[x]));}") == tidy


def test_rename():
    source = "let a = 1; fn f(ref b) { b = b + 1; f(ref b); } let ref c = a; f(ref a);"
    for old, offset in ("a", 4), ("b", 25), ("b", 42), ("a", 69), ("c", 56):
        assert rename(source, offset, "new") == re.sub(rf"\b{old}\b", "new", source)


def test_the_optimiser_still_works():
    check_pairs(
        "fn g(ref p) { START p = p + 1; @ print(p); } let v = 1; g(ref v);",
        "let v = [1]; let ref w = v[0]; START w = w + 1; @ print(v);",
        "fn g(ref p) { p = 2; } let v = 1; START g(ref v); @ print(v);",
    )


def test_a_variable_is_safe_until_it_is_referred_to():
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
