import random
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment


class Story:
    """Uses a resequencer at random, from `deliver` too, and logs all that it sees."""

    def __init__(self, module, seed):
        self.rng, self.log, self.depth = random.Random(seed), [], 0
        self.near = self.rng.choice([0, 0, 1, -9, 65_530, 2**32 - 9, 2**53, 2**64 - 9])
        self.queue = module.Resequencer(self.deliver, **{"first": self.near} if self.near else {})

    def deliver(self, number, payload):
        self.log.append(("deliver", number, payload))
        self.near = number + 1
        while self.rng.random() < 0.25:
            self.act()
        self.log.append("delivered")
        if self.rng.random() < 0.2:
            raise self.rng.choice([OSError, KeyError, IndexError, StopIteration])(number)
        return self.rng.choice([None, False])

    def act(self):
        rng = self.rng
        number = self.near + rng.choice([-2, -1, 0, 0, *range(9), 10 ** rng.randint(1, 12)])
        try:
            if rng.random() < 0.85:
                payload = rng.choice([None, 0, "", [], {"n": len(self.log)}])
                self.log.append(("push", number, self.queue.push(number, payload)))
            else:
                self.near = max(self.near, number)
                self.log.append(("give_up", number))
                self.queue.give_up(number)
        except (OSError, LookupError, StopIteration) as error:
            self.log.append(repr(error))
        gaps = self.queue.gaps()
        self.log.append(list(gaps))
        gaps.clear()

    def play(self):
        while len(self.log) < 160:
            self.act()
        return self.log


class EmptyErrors(Exception):
    def __len__(self):
        return 0


@settings(max_examples=14, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_history(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


def test_a_long_backlog(solution):
    seen = []
    queue = solution.Resequencer(lambda number, payload: seen.append(number))
    push = queue.push
    assert all(push(number, None) for number in range(1100, 0, -1))
    assert queue.gaps() == [(0, 0)]
    assert push(0, None)
    assert (seen, push(0, None), push(1, None)) == (list(range(1101)), False, False)


def test_a_falsy_exception_is_raised_too(solution):
    def deliver(number, payload):
        raise EmptyErrors if number == 1 else OSError

    queue = solution.Resequencer(deliver)
    for number in (1, 3):
        queue.push(number, None)
    with pytest.raises(EmptyErrors):
        queue.give_up(3)


class FalsyFunction:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args):
        return self.function(*args)

    def __bool__(self):
        return False


def test_huge_numbers_and_equal_payloads(solution):
    first, payloads, seen = 10**400, [1, 1.0, True, "x" * 100_000], []
    queue = solution.Resequencer(FalsyFunction(lambda *message: seen.append(message)), first)
    messages = list(enumerate(payloads, 2 * first))
    assert all(queue.push(*message) for message in reversed(messages))
    assert queue.gaps() == [(first, 2 * first - 1)]
    queue.give_up(2 * first)
    assert repr(seen) == repr(messages)


@pytest.mark.parametrize(("method", "arguments"), [("push", (0, None)), ("give_up", (1,))])
def test_a_falsy_exception_on_its_own_is_raised_once(solution, method, arguments):
    def deliver(number, payload):
        if number == 1:
            raise EmptyErrors

    queue = solution.Resequencer(deliver)
    queue.push(1, None)
    with pytest.raises(EmptyErrors):
        getattr(queue, method)(*arguments)
    assert queue.push(2, None) is True


class Receiver:
    """Logs the start and the end of each delivery, and lets another thread in between them."""

    def __init__(self, solution, race, held, failing=None):
        self.race, self.failing, self.log = race, failing, []
        self.queue = race.watch(solution.Resequencer, self.deliver)
        for number in held:
            self.queue.push(number, None)

    def deliver(self, number, payload):
        self.log.append(number)
        self.race.slow_moment()
        self.log.append(number)
        if number == self.failing:
            raise KeyError

    def pushing(self, number):
        return partial(self.queue.push, number, None)

    def delivered(self):
        assert self.log[::2] == self.log[1::2]
        return self.log[::2]


def test_two_threads_push_neighbours(solution):
    def scene(race):
        receiver = Receiver(solution, race, [], failing=0)
        outcomes = race.run(receiver.pushing(0), receiver.pushing(1))
        assert set(outcomes) == {True, KeyError}
        assert receiver.delivered() == [0, 1]

    at_each_moment(scene)


@pytest.mark.parametrize("number", [0, 1])
def test_two_threads_push_one_number(solution, number):
    def scene(race):
        receiver = Receiver(solution, race, [])
        assert set(race.run(*[receiver.pushing(number)] * 2)) == {True, False}
        assert receiver.delivered() == ([] if number else [0])

    at_each_moment(scene, symmetric=True)


def test_a_message_arrives_as_it_is_given_up(solution):
    def scene(race):
        receiver = Receiver(solution, race, [2])
        accepted, _ = race.run(receiver.pushing(1), partial(receiver.queue.give_up, 2))
        assert (accepted, receiver.delivered()) in [(True, [1, 2]), (False, [2])]
        assert receiver.queue.gaps() == []

    at_each_moment(scene)


def test_gaps_are_those_of_one_instant(solution):
    def scene(race):
        queue = Receiver(solution, race, [1, 3]).queue
        gaps, _ = race.run(queue.gaps, partial(queue.push, 0, None))
        assert gaps in [[(0, 0), (2, 2)], [(2, 2)]]

    at_each_moment(scene)


def test_a_long_backlog_in_which_every_delivery_fails(solution):
    seen = []

    def deliver(number, payload):
        seen.append(number)
        raise KeyError(number)

    push = solution.Resequencer(deliver).push
    for number in range(1, 1050):
        push(number, None)
    for number in 0, 1050:
        with pytest.raises(KeyError) as caught:
            push(number, None)
        assert caught.value.args == (number,)
    assert seen == list(range(1051))
