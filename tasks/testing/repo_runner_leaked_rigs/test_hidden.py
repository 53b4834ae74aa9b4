import pytest
from gauntlet import Skip, Suite, run


def step(log, name, error=None):
    def function(*arguments):
        log.append(name)
        if error:
            raise error

    return function


def resource(log, name, setup=None, cleanup=None):
    def make(context, *values):
        context.defer(step(log, f"-{name}", cleanup))
        step(log, f"+{name}", setup)()

    return make


def outcomes(suite):
    return [(result.name, result.status, result.message) for result in run(suite)]


def test_power_stays_on():
    suite, log = Suite(), []
    suite.fixture("power", resource(log, "power"), scope="run")
    suite.fixture("port", resource(log, "port"), ["power"])
    suite.test("a", step(log, "a"), ["port"])
    suite.test("b", step(log, "b"), ["port"])
    run(suite)
    assert log == ["+power", "+port", "a", "-port", "+port", "b", "-port", "-power"]


def test_a_half_made_fixture_is_cleaned_up():
    suite, log = Suite(), []
    suite.fixture("rig", resource(log, "rig", setup=OSError("no boot")))
    suite.test("a", step(log, "a"), ["rig"])
    assert outcomes(suite) == [("a", "error", "OSError: no boot")]
    assert log == ["+rig", "-rig"]


def test_a_diamond_is_made_once_a_run():
    suite, log = Suite(), []
    suite.fixture("power", resource(log, "power"), scope="run")
    suite.fixture("rig", resource(log, "rig"), ["power"], scope="run")
    suite.fixture("port", resource(log, "port"), ["rig"])
    suite.fixture("shell", resource(log, "shell"), ["port", "power"])
    suite.test("a", step(log, "a"), ["shell", "port"])
    suite.test("b", step(log, "b"), ["power", "rig"])
    run(suite)
    run(suite)
    assert (
        log
        == ["+power", "+rig", "+port", "+shell", "a", "-shell", "-port", "b", "-rig", "-power"] * 2
    )


def test_values_reach_their_users():
    suite, seen = Suite(), []
    suite.fixture("two", lambda context: 2, scope="run")
    suite.fixture("six", lambda context, two: two * 3, ["two"])
    suite.test("a", lambda six, two: seen.append((six, two)), ["six", "two"])
    assert (outcomes(suite), seen) == ([("a", "passed", "")], [(6, 2)])


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("scope", ["test", "run"])
def test_a_failure_lasts_for_the_scope(scope, skip):
    suite, log = Suite(), []
    error = Skip("away") if skip else AssertionError("dead")
    suite.fixture("rig", resource(log, "rig", setup=error), scope=scope)
    suite.fixture("port", resource(log, "port"), ["rig"])
    suite.test("a", step(log, "a"), ["port"])
    suite.test("b", step(log, "b"), ["rig"])
    suite.test("c", step(log, "c"))
    result = ("skipped", "away") if skip else ("error", "AssertionError: dead")
    for _ in range(2):
        assert outcomes(suite) == [("a", *result), ("b", *result), ("c", "passed", "")]
    assert log == (["+rig", "c", "-rig"] if scope == "run" else ["+rig", "-rig"] * 2 + ["c"]) * 2


@pytest.mark.parametrize(("scope", "name"), [("test", "a"), ("run", "<run>")])
def test_failing_cleanups(scope, name):
    suite, log = Suite(), []
    for fixture, error in [("x", None), ("y", OSError("second")), ("z", OSError("first"))]:
        suite.fixture(fixture, resource(log, fixture, cleanup=error), scope=scope)
    suite.test("a", step(log, "a"), ["x", "y", "z"])
    assert outcomes(suite)[-1] == (name, "error", "OSError: first")
    assert log[-3:] == ["-z", "-y", "-x"]


def test_late_deferrals():
    suite, log = Suite(), []

    def factory(context, power):
        context.defer(lambda: context.defer(step(log, "while closing")))
        return lambda name: context.defer(step(log, name))

    suite.fixture("power", resource(log, "power"), scope="run")
    suite.fixture("later", factory, ["power"], scope="run")
    suite.fixture("rig", resource(log, "rig"), scope="run")
    suite.test("a", lambda later: later("from a"), ["later"])
    suite.test("b", lambda later, rig: later("from b"), ["later", "rig"])
    run(suite)
    assert log == ["+power", "+rig", "from b", "-rig", "from a", "while closing", "-power"]


@pytest.mark.parametrize("where", ["test", "setup", "cleanup"])
def test_an_exit_ends_the_run_cleanly(where):
    suite, log = Suite(), []
    stop = {where: SystemExit(3)}.get
    suite.fixture("power", resource(log, "power", cleanup=OSError()), scope="run")
    suite.fixture("x", resource(log, "x"))
    suite.fixture("y", resource(log, "y", cleanup=stop("cleanup")))
    suite.fixture("z", resource(log, "z", setup=stop("setup"), cleanup=OSError()))
    suite.test("a", step(log, "a", stop("test")), ["power", "x", "y", "z"])
    suite.test("b", step(log, "b"))
    with pytest.raises(SystemExit):
        run(suite)
    assert log[-4:] == ["-z", "-y", "-x", "-power"]
    assert "b" not in log
