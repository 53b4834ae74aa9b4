import pytest
from tern import SourceError, compile_source
from tern.tools import checks, graph, highlight, navigate, outline
from tern.tools.cli import main
from tern.tools.disassemble import disassemble
from tern.tools.lint import lint
from tern.tools.rename import RenameError, rename
from tern.tools.session import Session


def test_rename():
    source = "let a = 1; # a\n{ let a = a; } fn f() { a = 2; }"
    assert rename(source, 4, "top") == "let top = 1; # a\n{ let a = top; } fn f() { top = 2; }"


def test_rename_refuses():
    source = "let a = 1; { let b = 2; print(a, b); }"
    for offset, name in (4, "b"), (4, "print"), (4, "if"), (4, "1"), (0, "c"), (25, "c"):
        with pytest.raises(RenameError):
            rename(source, offset, name)


def test_lint():
    for source, rules in (
        ("let a = 1; print(a);", []),
        ("let a = 1; let _b = 2;", ["unused"]),
        ("# lint: allow unused\nlet a = 1;", []),
        ("let len = 1; print(len);", ["hidden-builtin"]),
        ("return; print(1);", ["unreachable"]),
        ("let a = 1; a = a;", ["self-assignment"]),
        ("if [] {}", ["constant-test"]),
        ("print(1 == []);", ["fresh-comparison"]),
        ("print({1: 2, 1: 3});", ["duplicate-key"]),
        ("len(1, 2);", ["builtin-arity", "no-effect"]),
    ):
        assert [finding.rule for finding in lint(source)] == rules


def test_listings():
    code = compile_source('fn f() { while true { print("a"); } } f();', False)
    assert "main.f:" in disassemble(code)
    assert len(graph.loop_heads(code.functions[0])) == 1
    assert '\\"a\\"' in graph.to_dot(code.functions[0])


def test_highlight():
    assert highlight.to_terminal("x + 1") == "x + \x1b[36m1\x1b[0m"
    assert '<span class="keyword">if</span> a &lt; b' in highlight.to_html("if a < b")


def test_outline():
    source = "# Goes\n# down.\nfn f(n) { fn g() { f(0); } if n { g(); } }\nfn _h() { f(1); }"
    entries = outline.outline(source)
    assert [(e.name, e.decisions) for e in entries] == [("f", 1), ("f.g", 0), ("_h", 0)]
    assert outline.recursive(entries) == ["f", "f.g"]
    assert outline.to_markdown(source) == "## `f(n)`\n\nGoes down.\n"


def test_references():
    found = navigate.references("let a = 1;\nprint(a);", navigate.Place(2, 7))
    assert [tuple(place) for place in found] == [(1, 5), (2, 7)]


def test_a_typo_gets_a_hint():
    report = navigate.explain("prnt(1);", SourceError("prnt is not declared", 1), "a.tern")
    assert report == "a.tern:1: prnt is not declared\n    prnt(1);\nDid you mean print?"


def test_script_tests():
    source = """
        fn test_good() { print(1); } #> 1
        fn test_wrong() { print(1); } #> 2
        fn test_throws() { throw "no"; }
    """
    assert checks.summary(checks.run_tests(source)).splitlines() == [
        "test_wrong: printed '1' in place of '2'",
        "test_throws: line 4: no",
        "1 of 3 passed",
    ]


def test_session():
    session = Session()
    for line, shown in (
        ("let a = [", []),
        ("1];", []),
        ("a", ["[1]"]),
        ("push(a, 2); throw 0;", ["error: 0"]),
        ("push(a, 3);", []),
        ("a", ["[1, 3]"]),
        (":reset", []),
        ("a;", ["error: a is not declared"]),
    ):
        assert session.feed(line) == shown


def test_command_line(tmp_path):
    script = tmp_path / "a.tern"
    script.write_text("let a=1;throw a;")
    assert main(["format", str(script)]) == 0
    assert script.read_text() == "let a = 1;\nthrow a;\n"
    assert main(["build", str(script)]) == 0
    assert main(["run", str(script.with_suffix(".ternc"))]) == 1
