import random
from concurrent.futures import CancelledError, Future
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment

ANSWERS = [[None], [0, False, 0.0], [1, 1.0, True], ["1"], [[1], [1.0]], [(1,)], [""], [-1], [-2]]
ANSWERS += [[{"a": 1, "b": 2}, {"b": 2, "a": 1}], [{1}, frozenset({1})], [2**53], [2**53 + 1]]


class Interrupt(BaseException):
    pass


def finish(rng, future, answers, number):
    kind = rng.random()
    if future.done() or (kind < 0.12 and future.cancel()):
        return
    if kind < 0.35:
        future.set_exception(
            rng.choice([OSError, TimeoutError, CancelledError, Interrupt])(number % 3)
        )
    else:
        future.set_result(rng.choice(rng.choice(answers)))


def state(module, read):
    if not read.done():
        return "open"
    if read.cancelled():
        return "cancelled"
    if read.exception(0) is None:
        return repr(read.result(0))
    assert isinstance(read.exception(0), module.NoQuorum)
    return [repr(error) for error in read.exception(0).errors]


def play(module, seed):
    rng = random.Random(seed)
    futures = [Future() for _ in range(rng.randint(1, 7))]
    answers, early = rng.sample(ANSWERS, rng.randint(1, 3)), rng.choice([0, 0, 2, 7])
    for future in futures:
        if rng.random() < 0.3:
            future.set_running_or_notify_cancel()
    steps = list(enumerate(rng.sample(futures, len(futures))))
    for number, future in steps[:early]:
        finish(rng, future, answers, number)
    given_futures = futures + rng.choices(futures, k=rng.randint(0, 2))
    needed, count = rng.randint(1, len(futures)), len(given_futures)
    read = module.quorum(rng.choice([iter, lambda same: same])(given_futures), needed)
    assert len(given_futures) == count
    log = [needed, state(module, read), [future.cancelled() for future in futures]]
    for number, future in steps[early:]:
        if rng.random() < 0.05:
            log.append(read.cancel())
        finish(rng, future, answers, number)
        log += [state(module, read), [future.cancelled() for future in futures]]
    return log


@settings(max_examples=10, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_order_of_outcomes(solution, reference, rng):
    for _ in range(7):
        seed = rng.random()
        assert play(solution, seed) == play(reference, seed)


def decided(module, answers, needed):
    futures = [Future() for _ in answers]
    read = module.quorum(futures, needed)
    for future, answer in zip(futures, answers, strict=True):
        if not future.done():
            future.set_result(answer)
    return state(module, read)


@pytest.mark.parametrize(
    "pair",
    [
        *(equal for equal in ANSWERS if equal[1:]),
        [-1, -2],
        [[1], (1,)],
        [1, "1"],
        [float("nan")] * 2,
    ],
    ids=repr,
)
def test_answers_agree_exactly_if_they_are_equal(solution, pair):
    first, second = pair[:2]
    assert decided(solution, [first, second], 2) == (repr(first) if first == second else [])


def test_an_exception_can_be_an_answer(solution):
    assert decided(solution, [KeyError("a")], 1) == "KeyError('a')"


def test_a_bad_request_touches_nothing(solution):
    future = Future()
    for futures, needed in [([], 0), ([], 1), ([future], -1), (iter([future] * 2), 2)]:
        with pytest.raises(ValueError):
            solution.quorum(futures, needed)
    assert not future.done()


@pytest.mark.parametrize("outcome", ["answer", "failure"])
def test_an_earlier_callback_cancels_the_read(solution, outcome):
    first, second = Future(), Future()
    first.add_done_callback(lambda _: read.cancel())
    read = solution.quorum([first, second], 2)
    first.set_result(1) if outcome == "answer" else first.set_exception(OSError())
    assert read.done() and second.cancelled()


def test_cancelling_one_input_finishes_the_others(solution):
    first, second, third, fourth = (Future() for _ in range(4))
    third.set_running_or_notify_cancel()
    second.add_done_callback(lambda _: third.set_exception(OSError("late")))
    read = solution.quorum([first, second, third, fourth], 4)
    first.set_exception(OSError("early"))
    assert (state(solution, read), fourth.cancelled()) == (["OSError('early')"], True)


def test_an_answer_need_not_equal_itself(solution):
    class Unequal:
        def __eq__(self, other):
            return False

    assert decided(solution, [Unequal()] * 2, 2) == []


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_answers_that_look_alike_do_not_agree(solution):
    answers = [*TWINS, 10**400, 10**400 + 1]
    assert decided(solution, answers, 2) == []


@pytest.mark.parametrize("early", [0, 1, 3])
def test_an_exception_is_listed_for_each_replica_that_raised_it(solution, early):
    futures, shared = [Future() for _ in range(4)], OSError("shared")
    failures = list(zip(futures, [shared, KeyError("own"), shared], strict=False))
    for future, error in failures[:early]:
        future.set_exception(error)
    read = solution.quorum(futures, 2)
    for future, error in failures[early:]:
        future.set_exception(error)
    assert state(solution, read) == [repr(error) for _, error in failures]


@pytest.mark.parametrize("ending", ["answer", "failure", "cancel"])
def test_running_inputs_are_asked_to_cancel_too(solution, ending):
    first, second, running, waiting = (Future() for _ in range(4))
    running.set_running_or_notify_cancel()
    asked = []

    def refuse():
        asked.append(True)
        return False

    running.cancel = refuse
    read = solution.quorum([first, second, running, waiting], 3 if ending == "failure" else 2)
    assert not asked
    if ending == "cancel":
        read.cancel()
    else:
        for future in first, second:
            future.set_result(1) if ending == "answer" else future.set_exception(OSError())
    assert asked and waiting.cancelled()


@pytest.mark.parametrize("fail", [False, True])
def test_two_replicas_finish_together(solution, fail):
    def scene(race):
        futures = [Future() for _ in range(3)]
        read = race.watch(solution.quorum, futures, 2)
        race.run(
            *(
                partial(future.set_exception, OSError()) if fail else partial(future.set_result, 1)
                for future in futures[:2]
            )
        )
        assert state(solution, read) == (["OSError()"] * 2 if fail else "1")
        assert futures[2].cancelled()

    at_each_moment(scene, symmetric=True)


def test_a_replica_finishes_while_the_read_is_set_up(solution):
    def scene(race):
        first, second = race.watch(Future), Future()
        read, _ = race.run(
            partial(solution.quorum, [first, second], 2), partial(first.set_result, 1)
        )
        assert not read.done()
        second.set_result(1)
        assert read.result(0) == 1

    at_each_moment(scene)
