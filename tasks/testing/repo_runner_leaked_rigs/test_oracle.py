import random
from functools import partial

import pytest
from gauntlet import Skip, Suite, run
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

NAMES = ["a", "b", "ab", "A", "", "t0"]


class Interrupt(BaseException):
    pass


ERRORS = [OSError, KeyError, AssertionError, Skip, StopIteration]


def describe(error):
    return f"{type(error).__name__}: {error}"


class ModelScope:
    """It is the context of its fixtures too."""

    def __init__(self):
        self.cleanups, self.values, self.errors = [], {}, {}
        self.defer = self.cleanups.append

    def close(self, interrupts):
        problems = []
        while self.cleanups:
            try:
                self.cleanups.pop()()
            except Exception as error:
                problems.append(describe(error))
            except Interrupt:
                interrupts.append("cleanup")
        return problems


class Model:
    def __init__(self, fixtures, tests):
        self.fixtures, self.tests = fixtures, tests

    def get(self, name):
        function, uses, kind = self.fixtures[name]
        scope = self.scopes[kind]
        if name not in scope.values and name not in scope.errors:
            arguments = [self.get(used) for used in uses]
            try:
                scope.values[name] = function(scope, *arguments)
            except Exception as error:
                scope.errors[name] = error
        if name in scope.errors:
            raise scope.errors[name]
        return scope.values[name]

    def call(self, function, uses):
        arguments = None
        try:
            arguments = [self.get(name) for name in uses]
            function(*arguments)
        except Skip as skip:
            return "skipped", str(skip)
        except Exception as error:
            failed = arguments is not None and isinstance(error, AssertionError)
            return "failed" if failed else "error", describe(error)
        except Interrupt:
            self.interrupts.append("call")
        return "passed", ""

    def run(self):
        self.scopes, self.interrupts, results = {"run": ModelScope()}, [], []
        for name, (function, uses) in self.tests.items():
            self.scopes["test"] = ModelScope()
            status, message = self.call(function, uses)
            problems = self.scopes["test"].close(self.interrupts)
            if problems and status in ("passed", "skipped"):
                status, message = "error", problems[0]
            results.append((name, status, message))
            if self.interrupts:
                break
        problems = self.scopes["run"].close(self.interrupts)
        if self.interrupts:
            raise Interrupt
        return results + [("<run>", "error", problem) for problem in problems[:1]]


class Lab:
    """A random valid suite, whose functions log their calls, defer cleanups and fail."""

    def __init__(self, seed):
        self.rng, self.log, self.fixtures, self.tests = random.Random(seed), [], {}, {}
        self.errors = ERRORS + [Interrupt] * self.rng.choice([0, 0, 2])
        self.same_cleanup = partial(self.log.append, "the same cleanup")
        for name in self.rng.sample(NAMES, 5):
            scope = self.rng.choice(["run", "test"])
            usable = [
                other for other in self.fixtures if scope in ("test", self.fixtures[other][2])
            ]
            self.fixtures[name] = partial(self.make, name), self.some_of(usable), scope
        for name in ("t0", "t1", "t2", "t3"):
            self.tests[name] = partial(self.test, name), self.some_of(list(self.fixtures))
        self.run_contexts, self.test_contexts = [], []

    def some_of(self, names):
        return self.rng.choices(names, k=self.rng.randint(0, 3)) if names else []

    def perhaps_defer(self, contexts, rate):
        while contexts and self.rng.random() < rate:
            context = self.rng.choice(contexts)
            own = partial(self.clean, context, self.rng.randrange(1000))
            context.defer(self.same_cleanup if self.rng.random() < 0.2 else own)

    def perhaps_fail(self, rate):
        if self.rng.random() < rate:
            raise self.rng.choice(self.errors)(*self.rng.choice([[], [len(self.log)]]))

    def make(self, name, context, *values):
        self.log.append(("make", name, values))
        if self.fixtures[name][2] == "run":
            self.run_contexts.append(context)
        else:
            self.test_contexts.append(context)
        self.perhaps_defer([context], 0.6)
        self.perhaps_fail(0.12)
        return self.rng.choice([None, 0, len(self.log)])

    def test(self, name, *values):
        self.log.append(("test", name, values))
        self.perhaps_defer(self.run_contexts, 0.25)
        if any(self.fixtures[used][2] == "test" for used in self.tests[name][1]):
            self.perhaps_defer(self.test_contexts[-1:], 0.3)
        self.perhaps_fail(0.3)

    def clean(self, context, number):
        self.log.append(("clean", number))
        self.perhaps_defer([context], 0.15)
        self.perhaps_fail(0.2)
        return True

    def run_twice(self, function):
        for _ in range(2):
            self.run_contexts.clear()
            try:
                self.log.append(function())
            except Interrupt:
                self.log.append("interrupt")
        return self.log


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_suite_runs_as_in_a_model(rng):
    for _ in range(4):
        seed, suite = rng.random(), Suite()
        lab, twin = Lab(seed), Lab(seed)
        for name, fixture in reversed(lab.fixtures.items()):
            suite.fixture(name, *fixture)
        for name, test in lab.tests.items():
            suite.test(name, *test)
        found = lab.run_twice(partial(outcomes, suite))
        assert found == twin.run_twice(Model(twin.fixtures, twin.tests).run)


def outcomes(suite):
    return [(result.name, result.status, result.message) for result in run(suite)]


@pytest.mark.parametrize("scope", ["test", "run"])
@pytest.mark.parametrize("interrupt", [Interrupt, GeneratorExit, SystemExit])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_an_interrupt_among_failing_cleanups(scope, interrupt, place):
    suite, called = Suite(), []

    def clean(number):
        called.append(number)
        raise interrupt if number == place else OSError

    def make(context):
        for number in range(3):
            context.defer(partial(clean, number))

    suite.fixture("rig", make, scope=scope)
    suite.test("a", lambda rig: None, ["rig"])
    with pytest.raises(interrupt):
        run(suite)
    assert called == [2, 1, 0]


class FalsyError(Exception):
    def __bool__(self):
        return False


@pytest.mark.parametrize("kind", [FalsyError, RecursionError, TimeoutError])
def test_every_kind_of_failure_is_remembered_and_reported(kind):
    suite, calls = Suite(), []

    def fail(*context):
        calls.append("call")
        raise kind("why")

    suite.fixture("rig", fail, scope="run")
    suite.fixture("port", lambda context: context.defer(fail))
    for name, used in ("a", "rig"), ("b", "rig"), ("c", "port"):
        suite.test(name, lambda value: None, [used])
    assert outcomes(suite) == [(name, "error", f"{kind.__name__}: why") for name in "abc"]
    assert len(calls) == 2


def test_a_falsy_cleanup_and_a_falsy_interrupt():
    class FalsyInterrupt(BaseException):
        def __bool__(self):
            return False

    class Cleanup:
        def __bool__(self):
            return False

        def __call__(self):
            raise FalsyInterrupt

    suite = Suite()
    suite.fixture("rig", lambda context: context.defer(Cleanup()))
    suite.test("a", lambda rig: None, ["rig"])
    with pytest.raises(FalsyInterrupt):
        run(suite)


class RigError(Exception):
    """Its `args` are not the arguments of its constructor."""

    def __init__(self, rig):
        super().__init__(f"{rig} did not boot")


@pytest.mark.parametrize(
    ("kind", "arguments"), [(FileNotFoundError, (2, "No such file", "rig.cfg")), (RigError, ("a",))]
)
def test_a_remembered_failure_keeps_its_whole_message(kind, arguments):
    def fail(context):
        raise kind(*arguments)

    suite = Suite()
    suite.fixture("rig", fail, scope="run")
    suite.fixture("port", lambda context, rig: None, ["rig"])
    for name, used in ("a", "rig"), ("b", "rig"), ("c", "port"):
        suite.test(name, lambda value: None, [used])
    assert outcomes(suite) == [(name, "error", describe(kind(*arguments))) for name in "abc"]
