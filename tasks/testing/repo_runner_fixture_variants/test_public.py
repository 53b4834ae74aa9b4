from gauntlet import Suite, run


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
