import pytest
from tern import compile_source, run
from tern.tools import coverage, quota
from tern.tools.bundle import BundleError, bundle
from tern.tools.embed import Script, ScriptError
from tern.tools.minify import minify
from tern.tools.reduce import reduce


def test_data_goes_in_and_comes_out():
    script = Script('fn pair(a, b) { print("called"); return [b, a]; } let to_json = 0;')
    data = {"text": 'a"\n', "least": -(2**63)}
    answer = script.call("pair", data, None)
    assert (answer.value, answer.output) == ([None, data], ["called"])


def test_a_call_that_fails():
    script = Script("\nfn half(n) { return n / 2; }")
    for error, name, argument in (
        (ScriptError, "half", "a"),
        (KeyError, "print", 1),
        (TypeError, "half", b"a"),
        (ValueError, "half", 2**63),
    ):
        with pytest.raises(error):
            script.call(name, argument)


def test_a_module_is_used_once():
    modules = {"main": "#use a\n#use b\nf();", "a": "#use b", "b": "\nfn f() { throw 1; }"}
    whole = bundle("main", modules)
    assert whole.modules == ["b", "a", "main"]
    assert tuple(whole.origin_of(run(compile_source(whole.source)).line)) == ("b", 2)


def test_bad_modules():
    for modules in {"main": "#use a"}, {"main": "#use a", "a": "#use main"}:
        with pytest.raises(BundleError):
            bundle("main", modules)


def test_minify():
    source = "# Sums.\nfn f(a) {\n  let total = a + 1;\n  return total;\n}"
    assert minify(source) == "fn f(a){let b=a+1;return b;}"
    assert minify(source, keep_lines=True) == "\nfn f(a){\nlet b=a+1;\nreturn b;\n}"


def test_coverage():
    source = "for i in range(3) {\n  if i > 5 {\n    throw i;\n  }\n  print(i);\n}"
    measured = coverage.measure(source)
    assert measured.outcome.output == ["0", "1", "2"]
    assert (measured.entered, measured.missed) == ({2: 3, 3: 0}, [3])
    assert " never |     throw i;" in coverage.annotate(source, measured)


def test_reduce():
    source = "let a = 0; print(1); if a { print(2); } print(1 / a);"
    smallest = reduce(source, lambda text: "/" in text)
    assert smallest == "let a = 0;\nprint(1 / a);\n"


def test_needs():
    code = compile_source("fn f(n) { if n > 0 { f(n - 1); } } f(2);")
    steps = run(code).steps
    assert tuple(quota.needs_of(code)) == (steps, 4)
    assert tuple(quota.suggest([code], 100)) == (2 * steps, 8)
