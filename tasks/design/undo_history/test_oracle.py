import random
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

LABELS = ["", "a", "a", "b", "c", "d"]
KEYS = [None, 0, "", "k", [1], 1000]


class Interrupt(BaseException):
    pass


class Story:
    """Uses a history at random, with commands that fail, and logs all that it sees."""

    def __init__(self, module, seed):
        self.rng, self.log = random.Random(seed), []
        self.history = module.History(self.rng.choice([1, 2, 3, 20]))
        self.keys = self.rng.sample(KEYS, 2)
        self.calls_until_failure = None

    def run(self, entry, result):
        if self.calls_until_failure is not None:
            self.calls_until_failure -= 1
            if self.calls_until_failure == 0:
                raise self.rng.choice([IndexError, Interrupt])
        self.log.append(entry)
        return result

    def call(self, name, *arguments, **options):
        self.calls_until_failure = self.rng.choice([*[None] * 7, 1, 2, 3])
        try:
            self.log.append((name, getattr(self.history, name)(*arguments, **options)))
        except (IndexError, Interrupt) as error:
            self.log.append((name, type(error).__name__))
        except RuntimeError:
            self.log.append((name, "RuntimeError"))
        self.calls_until_failure = None

    def execute(self):
        rng, number = self.rng, len(self.log)
        do = partial(self.run, ("do", number), rng.choice([None, False, number]))
        undo = partial(self.run, ("revert", number), rng.choice([None, False, number]))
        key = rng.choice([self.keys[0], *self.keys])
        options = {"merge_key": list(key) if isinstance(key, list) else key}
        self.call("execute", rng.choice(LABELS), do, undo, **options if rng.random() < 0.8 else {})

    def group(self, depth):
        with suppress(KeyError, Interrupt), self.history.group(self.rng.choice(LABELS)):
            for _ in range(self.rng.choice([0, 1, 2, 3])):
                self.act(depth + 1)
            if self.rng.random() < 0.35:
                raise self.rng.choice([KeyError, Interrupt])
        self.log.append("the group has ended")

    def act(self, depth):
        kind = self.rng.random()
        if kind < (0.55 if depth else 0.35):
            self.execute()
        elif kind > (0.7 if depth else 0.88) and depth < 3:
            self.group(depth)
        else:
            self.call(self.rng.choice(["undo"] * 4 + ["redo"] * 3 + ["mark_saved"]))
        labels = self.history.labels()
        self.log.append((list(labels), self.history.dirty))
        labels.clear()

    def play(self):
        for _ in range(50):
            self.act(0)
        return self.log


@settings(max_examples=22, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_session(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


@pytest.mark.parametrize(
    "between",
    ["", "redo", "failed undo", "failed execute", "empty group", "failed group", "undo, redo"],
)
def test_what_ends_a_run_of_merges(solution, reference, between):
    def fail():
        raise IndexError

    def play(module):
        history = module.History(limit=2)
        history.execute("a", int, fail if between == "failed undo" else int, "k")
        with suppress(IndexError):
            if "undo" in between:
                history.undo()
            if "redo" in between:
                history.redo()
            if between == "failed execute":
                history.execute("x", fail, int, "other")
            if "group" in between:
                with history.group("g"):
                    if between == "failed group":
                        history.execute("x", int, int, "other")
                        fail()
        history.execute("b", int, int, "k")
        return history.labels()

    assert play(solution) == play(reference)


def test_the_limit_counts_steps_and_not_commands(solution):
    history, log = solution.History(), []
    do, undo = partial(log.append, "do"), partial(log.append, "undo")
    for _ in range(130):
        history.execute("typing", do, undo, "k")
    with history.group("paste"):
        for _ in range(130):
            history.execute("letter", do, undo)
    assert [history.undo() for _ in range(3)] == ["paste", "typing", None]
    assert (log, history.dirty) == (["do"] * 260 + ["undo"] * 260, False)


def test_falsy_commands_are_run(solution):
    class Command:
        def __init__(self, name):
            self.name = name

        def __bool__(self):
            return False

        def __call__(self):
            log.append(self.name)

    history, log = solution.History(), []
    history.execute("a", Command("do"), Command("undo"))
    assert (history.undo(), history.redo(), log) == ("a", "a", ["do", "undo", "do"])


def test_merge_keys_are_compared_by_equality(solution):
    history = solution.History()
    keys = [1, 1.0, True, "1", -1, -2, "é", "e\u0301", 10**30, 10**30, 10**30 + 1]
    for number, key in enumerate(keys):
        history.execute(str(number), int, int, key)
    assert history.labels() == ["0", "3", "4", "5", "6", "7", "8", "10"]


def test_a_limit_and_a_saved_position_in_the_hundreds(solution):
    history = solution.History(260)
    for number in range(262):
        history.execute(str(number), int, int)
    history.mark_saved()
    assert history.labels() == [str(number) for number in range(2, 262)]
    assert [history.undo(), history.dirty, history.redo(), history.dirty] == [
        "261",
        True,
        "261",
        False,
    ]


@pytest.mark.parametrize("failing", ["undo", "redo", "group"])
@pytest.mark.parametrize("kind", [StopIteration, Interrupt])
def test_a_command_that_occurs_again_is_reversed_each_time(solution, failing, kind):
    def check(moment):
        if moment == failing:
            raise kind

    history, log = solution.History(), []
    commands = {
        name: (partial(log.append, name), partial(log.append, name.upper())) for name in "ab"
    }
    with pytest.raises(kind):
        with history.group("g"):
            history.execute("first", int, partial(check, "undo"))
            for name in "aaba":
                history.execute(name, *commands[name])
            history.execute("last", lambda: "A" in log and check("redo"), int)
            check("group")
        history.undo()
        history.redo()
    assert "".join(log) == "aabaABAA" + {"group": "", "undo": "aaba", "redo": "aabaABAA"}[failing]
    assert history.labels() == (["g"] if failing == "undo" else [])
