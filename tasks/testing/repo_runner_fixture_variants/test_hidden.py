import pytest
from gauntlet import Suite, SuiteError, run


def noting(log, name):
    def make(context, *values):
        value = "".join([name, context.variant or "", *(f"({value})" for value in values)])
        log.append(f"+{value}")
        context.defer(lambda: log.append(f"-{value}"))
        return value

    return make


def names(suite):
    results = list(run(suite))
    assert {result.status for result in results} == {"passed"}
    return [result.name for result in results]


def test_one_result_for_each_variant():
    suite, seen = Suite(), []
    suite.fixture("baud", lambda context: context.variant, variants={"slow": 9600, "fast": 115200})
    suite.test("echo", lambda baud: seen.append(baud), ["baud"])
    suite.test("plain", lambda: None)
    assert names(suite) == ["echo[slow]", "echo[fast]", "plain"]
    assert seen == [9600, 115200]


def test_a_run_fixture_is_made_once_a_variant():
    suite, log = Suite(), []
    suite.fixture("board", noting(log, "b"), scope="run", variants={"x": "1", "y": "2"})
    suite.test("a", lambda board: None, ["board"])
    suite.test("b", lambda board: None, ["board"])
    assert names(suite) == ["a[x]", "a[y]", "b[x]", "b[y]"]
    assert log == ["+b1", "+b2", "-b2", "-b1"]


def test_order_and_diamonds():
    suite, seen = Suite(), []
    suite.fixture("app", noting([], "a"), ["board"], variants={"q": "1", "p": "2"})
    suite.fixture("board", noting([], "b"), variants={"y": "1", "x": "2"})
    suite.fixture("link", noting([], "l"), ["board"], variants={"": "1"})
    suite.test("t", lambda *values: seen.append(" ".join(values)), ["app", "link", "board"])
    assert names(suite) == ["t[y-q-]", "t[y-p-]", "t[x-q-]", "t[x-p-]"]
    assert seen == [f"a{a}(b{b}) l1(b{b}) b{b}" for b in "12" for a in "12"]


def test_run_fixtures_follow_only_their_own_variants():
    suite, log, seen = Suite(), [], []
    suite.fixture("power", noting(log, "p"), scope="run")
    suite.fixture("board", noting(log, "b"), ["power"], "run", variants={"x": "1", "y": "2"})
    suite.fixture("image", noting(log, "i"), ["board"], "run")
    suite.fixture("baud", noting([], "r"), variants={"s": "1", "f": "2"})
    suite.fixture("shell", noting([], "s"), ["image"])
    suite.test("a", lambda baud, shell: seen.append(shell), ["baud", "shell"])
    suite.test("b", lambda image, baud: None, ["image", "baud"])
    assert names(suite) == [
        "a[s-x]",
        "a[s-y]",
        "a[f-x]",
        "a[f-y]",
        "b[x-s]",
        "b[x-f]",
        "b[y-s]",
        "b[y-f]",
    ]
    assert seen == ["s(i(b1(p)))", "s(i(b2(p)))"] * 2
    made = ["p", "b1(p)", "i(b1(p))", "b2(p)", "i(b2(p))"]
    assert log == [f"+{name}" for name in made] + [f"-{name}" for name in reversed(made)]


def test_test_fixtures_are_made_for_each_result():
    suite, log = Suite(), []
    suite.fixture("port", noting(log, "p"))
    suite.fixture("baud", noting(log, "r"), variants={"s": "1", "f": "2"})
    suite.test("t", lambda *values: None, ["port", "baud"])
    run(suite)
    assert log == ["+p", "+r1", "-r1", "-p", "+p", "+r2", "-r2", "-p"]


def test_values_may_be_anything():
    suite, seen = Suite(), []
    variants = {"a": [1], "b": [1], "c": None, "d": 0}
    suite.fixture("plain", lambda context: seen.append(context.variant), scope="run")
    suite.fixture("f", lambda context: seen.append(context.variant), scope="run", variants=variants)
    variants["late"] = 5
    suite.test("t", lambda f, plain: None, ["f", "plain"])
    assert names(suite) == ["t[a]", "t[b]", "t[c]", "t[d]"]
    assert seen == [[1], None, [1], None, 0]


def test_no_variants():
    suite, log = Suite(), []
    suite.fixture("none", noting(log, "n"), variants={})
    suite.fixture("some", noting(log, "s"), variants={"x": "1", "y": "2"})
    suite.fixture("both", noting(log, "b"), ["some", "none"])
    suite.test("t", lambda both: None, ["both"])
    assert [(r.name, r.status, r.message) for r in run(suite)] == [("t", "skipped", "no variants")]
    assert log == []


def test_each_result_has_its_own_status():
    suite = Suite()
    suite.fixture("n", lambda context: 1 // context.variant, scope="run", variants={"a": 0, "b": 1})
    suite.fixture(
        "stuck",
        lambda context: context.defer(lambda: 1 // context.variant),
        variants={"c": 1, "d": 0},
    )
    suite.test("t", lambda n, stuck: None, ["n", "stuck"])
    assert [(r.name, r.status) for r in run(suite)] == [
        ("t[a-c]", "error"),
        ("t[a-d]", "error"),
        ("t[b-c]", "passed"),
        ("t[b-d]", "error"),
    ]


@pytest.mark.parametrize(("name", "uses"), [("t[a]", []), ("u", ["f", "g"])])
def test_names_that_clash(name, uses):
    suite, log = Suite(), []
    suite.fixture("f", noting(log, "f"), variants={"a": "", "a-b": ""})
    suite.fixture("g", noting(log, "g"), variants={"c": "", "b-c": ""})
    suite.test("t", lambda f: None, ["f"])
    suite.test(name, lambda *values: None, uses)
    with pytest.raises(SuiteError):
        run(suite)
    assert log == []
