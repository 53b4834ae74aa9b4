import random
from functools import partial

import pytest
from gauntlet import Result, Skip, Suite, run, stream
from gauntlet.report import lines, render
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

STATUSES = ["passed", "failed", "skipped", "error"]
ERRORS = [OSError, AssertionError, Skip, StopIteration]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


class Interrupt(BaseException):
    pass


class Lab:
    """A random suite, and a model of its run.

    No fixture uses another or fails after a deferral, and only the oldest cleanup of a scope
    fails. The runner has quirks in those cases, of which the spec says nothing.
    """

    def __init__(self, seed):
        rng, self.log = random.Random(seed), []
        self.rig_error, self.port_error = (rng.choice([None, None, *ERRORS]) for _ in range(2))
        self.tests = [
            (
                f"t{number}",
                rng.choice([None, None, *ERRORS]),
                rng.sample(["rig", "port"], rng.randint(0, 2)),
            )
            for number in range(rng.randint(0, 7))
        ]
        self.suite = Suite()
        self.suite.fixture("rig", partial(self.make, "rig", self.rig_error), scope="run")
        self.suite.fixture("port", partial(self.make, "port", self.port_error))
        for name, error, uses in self.tests:
            self.suite.test(name, partial(self.step, name, error), uses)

    def make(self, name, error, context):
        self.log.append(f"+{name}")
        context.defer(partial(self.step, f"-{name}", error))

    def step(self, name, error, *values):
        self.log.append(name)
        if error:
            raise error("why")

    def result_of(self, name, error, uses):
        if self.port_error and "port" in uses and error in (None, Skip):
            return name, "error", f"{self.port_error.__name__}: why"
        if error is None:
            return name, "passed", ""
        if error is Skip:
            return name, "skipped", "why"
        return name, "failed" if error is AssertionError else "error", f"{error.__name__}: why"

    def expected(self, limit):
        """For each `next`, the result and the calls that are made."""
        steps, failures, rig_is_on = [], 0, False
        for name, error, uses in self.tests:
            if failures == limit:
                steps.append(((name, "skipped", "stopped"), []))
                continue
            made = [f"+{used}" for used in uses if used == "port" or not rig_is_on]
            result = self.result_of(name, error, uses)
            steps.append((result, [*made, name, *["-port"] * ("port" in uses)]))
            failures += result[1] in ("failed", "error")
            rig_is_on |= "rig" in uses
        if rig_is_on and self.rig_error:
            steps.append((("<run>", "error", f"{self.rig_error.__name__}: why"), ["-rig"]))
            rig_is_on = False
        return [*steps, (None, ["-rig"] * rig_is_on), (None, [])]


def fields(result):
    return None if result is None else (result.name, result.status, result.message)


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_streams_in_step_with_a_model(rng):
    for _ in range(3):
        lab, limits = Lab(rng.random()), rng.choices([None, 1, 2, 3], k=3)
        everything = [result for result, _ in lab.expected(limits[0]) if result]
        assert [fields(result) for result in run(lab.suite, limits[0])] == everything
        lab.log.clear()
        streams = [(stream(lab.suite, limit), lab.expected(limit), []) for limit in limits[1:]]
        lab.suite.test("late", partial(lab.step, "late", None))
        assert lab.log == []
        while streams:
            results, steps, calls = streams[number := rng.randrange(len(streams))]
            if steps and rng.random() < 0.9:
                assert (fields(next(iter(results), None)), lab.log) == steps[0], shown(lab.tests)
                calls += steps.pop(0)[1]
            else:
                for _ in range(2):
                    results.close()
                    assert lab.log == ["-rig"] * (calls.count("+rig") - calls.count("-rig"))
                    assert next(results, None) is None
                del streams[number]
            lab.log.clear()


@pytest.mark.parametrize("limit", [0, -1])
def test_a_bad_limit_is_refused_even_without_tests(limit):
    for start in (stream, run):
        with pytest.raises(ValueError):
            start(Suite(), limit)


def test_fixtures_that_use_others_are_made_and_cleaned_up_as_before():
    suite, log = Suite(), []

    def make(name, context, *values):
        log.append(f"+{name}")
        if name == "broken":
            raise OSError("no boot")
        context.defer(lambda: log.append(f"-{name}"))

    suite.fixture("power", partial(make, "power"), scope="run")
    suite.fixture("rig", partial(make, "rig"), ["power"], "run")
    suite.fixture("port", partial(make, "port"), ["rig"])
    suite.fixture("shell", partial(make, "shell"), ["port"])
    suite.fixture("broken", partial(make, "broken"), scope="run")
    suite.test("a", lambda *values: None, ["power", "rig", "shell"])
    suite.test("b", lambda *values: None, ["port", "broken"])
    suite.test("c", lambda *values: None, ["broken"])
    assert [result.status for result in stream(suite)] == ["passed", "error", "error"]
    assert " ".join(log) == (
        "+power +rig +port +shell -shell -port +port +broken -port +broken -rig -power"
    )


def test_an_interrupt_comes_out_and_close_switches_off():
    suite, log = Suite(), []

    def interrupt(rig):
        raise Interrupt

    suite.fixture("rig", lambda context: context.defer(lambda: log.append("-rig")), scope="run")
    suite.test("a", interrupt, ["rig"])
    suite.test("b", lambda: log.append("b"))
    results = stream(suite)
    with pytest.raises(Interrupt):
        next(results)
    results.close()
    assert log == ["-rig"]


def check_lines(rows):
    asked = []

    def results():
        for row in rows:
            asked.append(row)
            yield Result(*row)
        asked.append("end")

    pieces, expected = lines(results()), []
    for count, (name, status, message) in enumerate(rows, 1):
        if status != "passed":
            expected.append(f"{status.upper()} {name}: {message}")
            assert (next(pieces), len(asked)) == (expected[-1], count)
    statuses = [status for _, status, _ in rows]
    totals = [f"{statuses.count(status)} {status}" for status in STATUSES if status in statuses]
    expected.append(", ".join(totals) or "no tests")
    assert list(pieces) == expected[-1:]
    assert render(results()) == render([Result(*row) for row in rows]) == "\n".join(expected)


@settings(max_examples=10, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_each_piece_is_handed_over_at_once(rng):
    names, messages = ["t", "t", "", "<run>"], ["", "stopped", "two\nlines", " é {} %s\n"]
    for size in (rng.randint(0, 2), 8):
        check_lines([tuple(map(rng.choice, (names, STATUSES, messages))) for _ in range(size)])


def test_a_limit_in_the_hundreds():
    suite, fail = Suite(), partial(int, "no number")
    for number in range(259):
        suite.test(str(number), fail)
    assert [result.status for result in run(suite, 257)[-3:]] == ["error", "skipped", "skipped"]
