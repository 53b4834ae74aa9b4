import pytest
from gauntlet import Skip, Suite, SuiteError, run, stream
from gauntlet.report import lines, render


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


def test_the_call_checks():
    suite, log = lab("p")
    for start in stream, run:
        with pytest.raises(ValueError):
            start(suite, max_failures=0)
    suite.test("bad", lambda x: None, ["x"])
    with pytest.raises(SuiteError):
        stream(suite)
    assert log == []


def test_later_tests_are_left_out():
    suite, _ = lab("pp")
    results = stream(suite)
    suite.test("before", lambda: None)
    assert next(results).name == "t0"
    suite.test("during", lambda: None)
    assert [result.name for result in results] == ["t1"]


@pytest.mark.parametrize(("limit", "ran"), [(1, 2), (2, 4), (3, 5), (4, 6), (None, 6)])
def test_max_failures(limit, ran):
    suite, log = lab("sfpefp", stuck=True)
    results = [(r.name, r.status, r.message) for r in run(suite, max_failures=limit)]
    assert results[ran:] == [
        *((f"t{n}", "skipped", "stopped") for n in range(ran, 6)),
        ("<run>", "error", "OSError: why"),
    ]
    assert log == [entry for n in range(ran) for entry in (f"t{n}", "-port")] + ["-rig"]


def test_a_failing_cleanup_counts_as_a_failure():
    suite = Suite()
    suite.fixture("f", lambda context: context.defer(lambda: 1 / 0))
    suite.test("a", lambda f: None, ["f"])
    suite.test("b", lambda: None)
    assert [result.status for result in stream(suite, 1)] == ["error", "skipped"]


@pytest.mark.parametrize("stuck", [False, True])
@pytest.mark.parametrize("taken", [0, 1, 2, 3])
def test_close(taken, stuck):
    suite, log = lab("pp", stuck)
    results = stream(suite)
    for _ in range(taken):
        next(results, None)
    results.close()
    assert log == ([*["t0", "-port", "t1", "-port"][: 2 * taken], "-rig"] if taken else [])
    results.close()
    assert list(results) == []
    assert log.count("-rig") == min(taken, 1)


def test_streams_share_nothing():
    suite, log = lab("fp")
    first, second = stream(suite, 1), stream(suite, 2)
    next(first)
    next(second)
    assert [result.status for result in first] == ["skipped"]
    assert [result.status for result in second] == ["passed"]
    assert log.count("-rig") == 2


def test_lines_are_lazy():
    suite, log = lab("pfp")
    report = lines(stream(suite))
    assert (next(report), log[-2:]) == ("FAILED t1: AssertionError: why", ["t1", "-port"])
    assert list(report) == ["2 passed, 1 failed"]


def test_render_takes_an_iterator():
    assert render(stream(lab("ss")[0])) == "SKIPPED t0: why\nSKIPPED t1: why\n2 skipped"
    assert render(stream(Suite())) == "no tests"
    assert run(Suite()) == []
