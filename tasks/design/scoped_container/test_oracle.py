import random
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

NAMES = ["a", "b", "ab", "A", "", "a.b", "é", "close"]
LIFETIMES = ["singleton", "singleton", "scoped", "transient", "transient", "transient"]


class Interrupt(BaseException):
    pass


class Story:
    """Registers parts, opens scopes and gets parts at random, and logs all that it sees."""

    def __init__(self, module, seed):
        self.module, self.rng, self.log = module, random.Random(seed), []
        self.container, self.names = module.Container(), self.rng.sample(NAMES, 7)
        self.open, self.ended = [], []

    def attempt(self, function, *arguments, **options):
        try:
            return function(*arguments, **options)
        except self.module.WiringError:
            self.log.append("WiringError")
        except ExceptionGroup as group:
            self.log.append((group.message, [error.args for error in group.exceptions]))
        except (KeyError, Interrupt) as error:
            self.log.append((type(error).__name__, error.args))
        except ValueError:
            self.log.append("ValueError")

    def register(self, place):
        rng, name = self.rng, self.names[place]
        targets = self.names[:place] if rng.random() < 0.93 else self.names
        needs = rng.choices(targets, k=rng.randint(0, 3)) if targets else []
        options = {"needs": rng.choice([list, tuple])(needs)} if needs else {}
        if rng.random() < 0.85:
            options["lifetime"] = rng.choice([*LIFETIMES * 4, "Scoped", ""])
        self.log.append(("register", name, dict(options)))
        if rng.random() < 0.85:
            options["close"] = partial(self.close, name)
        self.attempt(self.container.register, name, partial(self.make, name), **options)

    def make(self, name, *parts):
        self.log.append(("make", name, parts))
        if self.rng.random() < 0.08:
            raise self.rng.choice([KeyError, Interrupt])(name)
        return self.rng.choice([None, 0, "same", *[f"{name}{len(self.log)}"] * 4])

    def close(self, name, part):
        self.log.append(("close", name, part))
        if self.rng.random() < 0.1:
            raise self.rng.choice([OSError, KeyError])(len(self.log))
        return True

    def get(self):
        name = self.rng.choice(self.names)
        self.log.append(("get", name, self.attempt(self.rng.choice(self.open).get, name)))

    def block(self):
        with self.container.scope() as scope:
            self.open.append(scope)
            for _ in range(self.rng.randint(1, 5)):
                kind = self.rng.random()
                if kind < 0.15 and len(self.open) < 3:
                    self.attempt(self.block)
                elif kind < 0.3:
                    self.register(self.rng.randrange(7))
                else:
                    self.get()
            self.ended.append(self.open.pop())
            if self.rng.random() < 0.3:
                raise self.rng.choice([KeyError, Interrupt])("from the block")

    def play(self):
        self.container.register("plain", int)
        for place in self.rng.sample(range(7), self.rng.choice([6, 7])):
            self.register(place)
        for _ in range(5):
            self.attempt(self.block)
            with pytest.raises(RuntimeError):
                self.ended[-1].get("plain")
        for _ in range(2):
            self.attempt(self.container.close)
            with pytest.raises(RuntimeError):
                self.container.scope()
        return self.log


@settings(max_examples=42, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_wiring(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


@pytest.mark.parametrize("needs", [["0", "one"], ["one", "0"], ["leaf", "one"]])
def test_a_scoped_part_at_the_end_of_a_long_chain(solution, needs):
    container, made = solution.Container(), []
    container.register("leaf", lambda: made.append("leaf"))
    for number in range(47):
        below = str(number + 1) if number < 46 else "leaf"
        container.register(str(number), made.append, [below], "transient")
    container.register("one", made.append, ["0"], "singleton")
    container.register("top", lambda *parts: made.append("top"), needs)
    with container.scope() as scope:
        for _ in range(2):
            with pytest.raises(solution.WiringError):
                scope.get("top")
        assert made == []
        scope.get("0")
        with pytest.raises(solution.WiringError):
            scope.get("one")
        assert len(made) == 48


def test_an_ended_scope_refuses_a_cached_singleton(solution):
    container = solution.Container()
    container.register("one", int, lifetime="singleton")
    with container.scope() as scope:
        scope.get("one")
    with pytest.raises(RuntimeError):
        scope.get("one")


class FalsyRecorder:
    """A callable that is false, returns None and remembers its calls."""

    def __init__(self):
        self.calls = []

    def __bool__(self):
        return False

    def __call__(self, *arguments):
        self.calls.append(arguments)


@pytest.mark.parametrize("lifetime", ["singleton", "scoped", "transient"])
def test_falsy_factories_and_closers_are_called(solution, lifetime):
    container, factory, close = solution.Container(), FalsyRecorder(), FalsyRecorder()
    for name in "é", "e\u0301":
        container.register(name, factory, lifetime=lifetime, close=close)
        with container.scope() as scope:
            scope.get(name)
    container.close()
    assert (factory.calls, close.calls) == ([()] * 2, [(None,)] * 2)


def test_errors_from_closing_are_raised_as_they_are(solution):
    def close(error):
        raise error

    errors = [ExceptionGroup("inner", [KeyError(1), OSError(2)]), StopIteration(), RuntimeError()]
    container = solution.Container()
    container.register("a", lambda: errors.pop(), lifetime="transient", close=close)
    expected = list(map(repr, errors))
    with pytest.raises(ExceptionGroup) as caught, container.scope() as scope:
        for _ in expected:
            scope.get("a")
    assert caught.value.message == "close failed"
    assert list(map(repr, caught.value.exceptions)) == expected


@pytest.mark.parametrize("lifetime", ["singleton", "scoped", "transient"])
def test_a_factorys_error_keeps_its_class_at_any_depth(solution, lifetime):
    """Generators, iterators and lookups each give one of these classes a meaning of their own."""

    def fail():
        raise kind("from the factory")

    container = solution.Container()
    container.register("a", fail, lifetime=lifetime)
    container.register("b", lambda *parts: parts, needs=["a"], lifetime=lifetime)
    container.register("c", lambda *parts: parts, needs=["b"], lifetime=lifetime)
    with container.scope() as scope:
        for kind in StopIteration, KeyError, AttributeError, TypeError, RecursionError:
            for name in "abc":
                with pytest.raises(kind, match="from the factory"):
                    scope.get(name)
