from gauntlet import Suite, run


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
