import random
from concurrent.futures import wait
from functools import partial
from itertools import pairwise

import lock_edges
import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

# Transactions and rows may have the same names, which cannot be sorted.
NAMES = [None, 0, "", "0", -1, -2, (0, "S"), "S", frozenset()]


class Key:
    """Equal to the other keys of its race, which hears of each comparison."""

    def __init__(self, race):
        self.race = race

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self.race.compared()
        return isinstance(other, Key)


class Race:
    """Lets a second thread in, at one of the moments at which the first compares two keys."""

    def __init__(self):
        self.comparisons_left, self.action, self.started = 0, None, None

    def compared(self):
        self.comparisons_left -= 1
        if self.comparisons_left == 0:
            self.started = background(self.action)
            # A correct solution may keep that thread out, so nothing depends on this wait.
            wait([self.started], 0.05)

    def run(self, moment, first, second):
        self.comparisons_left, self.action = moment, second
        result = first()
        self.comparisons_left = 0
        return result, self.started.result(5) if self.started else second()


def play(module, seed):
    rng, table, log = random.Random(seed), module.LockTable(), []
    transactions, rows = rng.sample(NAMES, rng.randint(3, 7)), rng.sample(NAMES, rng.randint(1, 4))
    modes, waiting = rng.choice(["SX", "SSSX"]), set()
    for _ in range(100):
        txn, row, kind = rng.choice(transactions), rng.choice(rows), rng.random()
        mode = rng.choice(modes if kind < 0.97 else ["", "SX", "s", None])
        try:
            if kind < 0.12 or (txn in waiting and kind < 0.3):
                granted = table.finish(txn)
                log.append(("finish", txn, set(granted)))
                waiting -= {txn, *granted}
                granted.add("the set is the caller's own")
            elif table.request(txn, row, mode):
                log.append((txn, row, mode, True))
            else:
                log.append((txn, row, mode, False))
                waiting.add(txn)
        except module.Deadlock:
            log.append((txn, row, mode, "Deadlock"))
        except RuntimeError:
            log.append((txn, row, mode, "RuntimeError"))
        except ValueError:
            log.append((txn, row, mode, "ValueError"))
        holders = table.holders(row)
        log.append(dict(holders))
        holders["the dict is the caller's own"] = "X"
    return log


@settings(max_examples=20, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_history(solution, reference, rng):
    seed = rng.random()
    assert play(solution, seed) == play(reference, seed)


@pytest.mark.parametrize(
    "script",
    [
        "a1S b1S c1S d1X e1S a1X b- c- a- d-",
        "a1S b1S c2X a1X c1S b2S a- b2S",
        "a1S b1S c1S d2X a1X d1S c2X b2S",
        "a1S b1S a1X c1S d1S a- b1X c- d-",
        "a1X b2X c1S b1S d3X a3S d2S d-",
        "a1X b1X a1S a- b1S c1S b-",
    ],
)
def test_upgrades_and_queues(solution, reference, script):
    def outcomes(module):
        table = module.LockTable()
        for word in script.split():
            try:
                yield table.finish(word[0]) if word[1] == "-" else table.request(*word)
            except module.Deadlock:
                yield "Deadlock"
            yield table.holders("1")

    assert list(outcomes(solution)) == list(outcomes(reference))


@pytest.mark.parametrize("moment", range(1, 9))
def test_two_threads_ask_for_one_row(solution, moment):
    table, race = solution.LockTable(), Race()
    results = race.run(moment, *(partial(table.request, txn, Key(race), "X") for txn in "ab"))
    assert sorted(results) == [False, True]
    winner, loser = "ab" if results[0] else "ba"
    assert table.finish(winner) == {loser}


@pytest.mark.parametrize("moment", range(1, 9))
def test_a_request_meets_a_finish(solution, moment):
    table, race = solution.LockTable(), Race()
    table.request("a", Key(race), "X")
    results = race.run(
        moment, partial(table.request, "b", Key(race), "X"), partial(table.finish, "a")
    )
    assert results in [(True, set()), (False, {"b"})]
    assert table.holders(Key(race)) == {"b": "X"}


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_names_that_look_alike_differ(solution):
    table = solution.LockTable()
    assert all(table.request(name, name, "X") for name in TWINS)
    for name, row in pairwise(TWINS):
        assert table.request(name, row, "S") is False
    with pytest.raises(solution.Deadlock):
        table.request(TWINS[-1], TWINS[0], "S")
    assert table.finish(TWINS[-1]) == {TWINS[-2]}


@pytest.mark.parametrize("names", [(1, 1.0, True), (1000, 1000.0, 1000)], ids=str)
def test_equal_names_are_one(solution, names):
    table, (first, second, third) = solution.LockTable(), names
    assert table.request(first, first, "S") and table.request(second, second, "X")
    assert table.request("other", third, "S") is False
    assert table.finish(third) == {"other"}
    with pytest.raises(ValueError):
        table.request(first, first, "S\n")


def perform(module, table, word):
    """Do "a1S", a request by a for a shared lock on row 1, or "a-", the finish of a."""
    if word[1] == "-":
        return table.finish(word[0])
    try:
        return table.request(*word)
    except module.Deadlock:
        return "Deadlock"


@pytest.mark.parametrize(
    ("before", "calls"),
    [
        ("", "a1X b1X"),
        ("a1X", "b1X a-"),
        ("a1X b2X", "a2X b1X"),
        ("a1X b1X", "a- b-"),
        ("a1X b1S", "a- b1S"),
    ],
)
def test_two_calls_take_effect_one_after_the_other(solution, reference, before, calls):
    def play(module, table, run):
        for word in before.split():
            perform(module, table, word)
        outcomes = run(*(partial(perform, module, table, word) for word in calls.split()))
        return outcomes, table.holders("1")

    def forwards(one, other):
        return lock_edges.outcome(one), lock_edges.outcome(other)

    def scene(race):
        assert play(solution, race.watch(solution.LockTable), race.run) in allowed

    orders = [forwards, lambda one, other: forwards(other, one)[::-1]]
    allowed = [play(reference, reference.LockTable(), order) for order in orders]
    lock_edges.at_each_moment(scene)


def test_holders_are_not_seen_half_granted(solution):
    def scene(race):
        table, row = race.watch(solution.LockTable), partial(lock_edges.Key, race)
        for txn, mode in "aX", "bS", "cS":
            table.request(txn, row(), mode)
        _, holders = race.run(partial(table.finish, "a"), partial(table.holders, row()))
        assert holders in [{"a": "X"}, {"b": "S", "c": "S"}]

    lock_edges.at_each_moment(scene)
