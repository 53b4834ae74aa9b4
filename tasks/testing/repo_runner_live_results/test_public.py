from gauntlet import Skip, Suite, stream
from gauntlet.report import lines


def lab(statuses, stuck=False):
    """A suite with a test for each letter, which passes, fails, skips or has an error."""
    suite, log = Suite(), []

    def step(name, error):
        def function(*values):
            log.append(name)
            if error:
                raise error("why")

        return function

    suite.fixture(
        "rig", lambda context: context.defer(step("-rig", stuck and OSError)), scope="run"
    )
    suite.fixture("port", lambda context: context.defer(step("-port", None)))
    errors = {"f": AssertionError, "s": Skip, "e": OSError}
    for index, letter in enumerate(statuses):
        suite.test(f"t{index}", step(f"t{index}", errors.get(letter)), ["rig", "port"])
    return suite, log


def test_one_test_at_a_time():
    suite, log = lab("pf")
    results = stream(suite)
    assert log == []
    assert (next(results).status, log) == ("passed", ["t0", "-port"])
    assert (next(results).status, log[2:]) == ("failed", ["t1", "-port"])
    assert (list(results), log[4:]) == ([], ["-rig"])


def test_lines():
    assert list(lines(stream(lab("sp")[0]))) == ["SKIPPED t0: why", "1 passed, 1 skipped"]
