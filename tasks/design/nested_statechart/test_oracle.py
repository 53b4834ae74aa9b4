import random
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

WORDS = ["b", "a", "ab", "A", "a b", "a-", "é"]
EVENTS = ["e", "ee", "E", "", "*"]
PAYLOADS = [None, 0, "", [], 1, "x"]


class Failure(Exception):
    pass


class Interrupt(BaseException):
    pass


def some_states(rng):
    states = []
    for _ in range(rng.randint(3, 11)):
        parent = rng.choice(["", *(f"{state}." for state in states + states[-2:])])
        states.append(parent + rng.choice(WORDS[: rng.choice([3, 7])]))
    return list(dict.fromkeys(states))


class Story:
    """A random chart, whose guards and listener send events too."""

    def __init__(self, module, seed):
        self.rng, self.log, self.sends_left = random.Random(seed), [], 0
        self.states, self.events = some_states(self.rng), self.rng.sample(EVENTS, 3)
        transitions = [self.some_transition(number) for number in range(3 * len(self.states))]
        self.log.append((self.states, [transition[:3] for transition in transitions]))
        arguments = list(self.states), list(transitions)
        self.machine = module.Machine(*arguments, self.notify)

    def some_transition(self, number):
        source, target = self.rng.choices(self.states, k=2)
        target = self.rng.choice([target, target, f"{target}.*", f"{target}.*", source, None])
        guard = partial(self.guard, number) if self.rng.random() < 0.5 else None
        return source, self.rng.choice(self.events), target, guard

    def send(self):
        arguments = [
            self.rng.choice(self.events),
            *self.rng.sample(PAYLOADS, self.rng.randint(0, 1)),
        ]
        self.log.append(("send", *arguments))
        self.machine.send(*arguments)

    def perhaps_send(self):
        while self.sends_left and self.rng.random() < 0.4:
            self.sends_left -= 1
            self.send()

    def notify(self, kind, name):
        self.log.append((kind, name))
        self.perhaps_send()

    def guard(self, number, payload):
        self.log.append(("guard", number, payload))
        self.perhaps_send()
        if self.rng.random() < 0.12:
            raise self.rng.choice([Failure, Interrupt, IndexError, KeyError])
        return self.rng.choice([True, False, False, None, 0, [], "yes", 2])

    def play(self):
        for _ in range(20):
            self.sends_left = self.rng.choice([0, 0, 3])
            try:
                self.send()
            except (Failure, Interrupt, LookupError) as error:
                self.log.append(type(error).__name__)
            self.log.append(("state", self.machine.state))
        return self.log


@settings(max_examples=32, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_chart(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


def test_a_long_queue_loses_nothing(solution):
    handled = []

    def fill(_):
        for number in range(1100):
            machine.send("count", number)

    transitions = [("a", "fill", None, fill), ("a", "count", None, handled.append)]
    machine = solution.Machine(["a"], transitions, lambda kind, name: None)
    machine.send("fill")
    assert handled == list(range(1100))


def test_machines_share_no_queue_and_no_history(solution):
    states = ["off", "on", "on.idle", "on.busy"]
    transitions = [("off", "work", "on.busy", None), ("on", "stop", "off", None)]
    transitions.append(("off", "resume", "on.*", None))
    second, seen = solution.Machine(states, transitions, lambda kind, name: None), []

    def notify(kind, name):
        if (kind, name) == ("exit", "on"):
            second.send("resume")
            seen.append(second.state)

    first = solution.Machine(states, transitions, notify)
    first.send("work")
    first.send("stop")
    assert (first.state, seen) == ("off", ["on.idle"])


class FalsyRecorder:
    """A callable that is false, returns None and remembers its calls."""

    def __init__(self):
        self.calls = []

    def __bool__(self):
        return False

    def __call__(self, *arguments):
        self.calls.append(arguments)


def test_falsy_guards_and_listeners_are_called(solution):
    guard, notify = FalsyRecorder(), FalsyRecorder()
    machine = solution.Machine(["a", "b"], [("a", "e", "b", guard)], notify)
    machine.send("e", 1)
    assert (machine.state, guard.calls, notify.calls) == ("a", [(1,)], [("enter", "a")])


def test_deep_states_and_twin_names(solution):
    chain = [".".join(["é"] * depth) for depth in range(1, 61)]
    transitions = [("é", "é", "e\u0301", None), ("e\u0301", "e\u0301", "é.*", None)]
    machine = solution.Machine([*chain, "e\u0301"], transitions, lambda kind, name: None)
    for event, state in ("e\u0301", chain[-1]), ("é", "e\u0301"), ("e\u0301", chain[-1]):
        machine.send(event)
        assert machine.state == state


@pytest.mark.parametrize(
    "kind", [StopIteration, GeneratorExit, TypeError, AttributeError, ValueError, RecursionError]
)
def test_any_exception_from_a_guard_propagates(solution, kind):
    def fail(_):
        machine.send("go")
        raise kind

    transitions = [("a", "fail", "b", fail), ("a", "fail", "b", None), ("a", "go", "b", None)]
    transitions.append(("a", "later", None, lambda _: machine.send("fail")))
    machine = solution.Machine(["a", "b"], transitions, lambda *_: None)
    for event in "fail", "later":
        with pytest.raises(kind):
            machine.send(event)
        machine.send("unknown")
        assert machine.state == "a"
    machine.send("go")
    assert machine.state == "b"
