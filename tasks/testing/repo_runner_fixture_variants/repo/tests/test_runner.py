import pytest
from gauntlet import Skip, Suite, SuiteError, run
from gauntlet.report import render


def raising(error):
    def function(*arguments):
        raise error

    return function


def test_statuses():
    suite = Suite()
    suite.fixture("bad", raising(AssertionError("setup")))
    suite.test("a", lambda: None)
    suite.test("b", raising(AssertionError("no")))
    suite.test("c", raising(Skip("later")))
    suite.test("d", lambda bad: None, ["bad"])
    assert render(run(suite)).splitlines() == [
        "FAILED b: AssertionError: no",
        "SKIPPED c: later",
        "ERROR d: AssertionError: setup",
        "1 passed, 1 failed, 1 skipped, 1 error",
    ]


def test_scopes():
    suite, log = Suite(), []

    def resource(name):
        def make(context):
            log.append(f"+{name}")
            context.defer(lambda: log.append(f"-{name}"))
            return name

        return make

    suite.fixture("rig", resource("rig"), scope="run")
    suite.fixture("port", resource("port"))
    for name in "ab":
        suite.test(name, lambda rig, port: log.append(rig + port), ["rig", "port"])
    run(suite)
    assert log == ["+rig", *["+port", "rigport", "-port"] * 2, "-rig"]


def test_a_failing_cleanup():
    suite = Suite()
    suite.fixture("f", lambda context: context.defer(raising(OSError("stuck"))))
    suite.test("a", lambda f: None, ["f"])
    suite.test("b", raising(AssertionError("no")), ["f"])
    assert [result.message for result in run(suite)] == ["OSError: stuck", "AssertionError: no"]


@pytest.mark.parametrize("uses", ["unknown", "outer", "short"])
def test_bad_suites(uses):
    suite = Suite()
    suite.fixture("short", lambda context: 1)
    suite.fixture("outer", lambda context, value: 1, [uses], scope="run")
    suite.test("a", lambda outer: None, ["outer"])
    with pytest.raises(SuiteError):
        run(suite)
