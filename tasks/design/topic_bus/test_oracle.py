import itertools
import random
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

WORDS = ["a", "ab", "A", "a*", "#a", "**", "##", "*", "#", "?", "[a]", "a+", "a\n", " a", "é", ""]
PATTERNS = ["a", "a", "b", "*", "#", "#.#", "a.#", "#.b", "*.*"]


class Interrupt(BaseException):
    pass


class Story:
    """Uses a bus at random, from handlers too, and logs all that it sees."""

    def __init__(self, module, seed):
        self.bus, self.rng, self.log = module.Bus(), random.Random(seed), []
        self.handlers = [partial(self.handle, number) for number in range(5)]
        self.ends, self.actions_left, self.results = [], 0, []

    def act(self):
        self.rng.choice([self.subscribe, self.subscribe, self.end, self.publish, self.publish])()

    def subscribe(self):
        rng, options = self.rng, {}
        if rng.random() < 0.6:
            options["priority"] = rng.choice([-1, 0, 1, 2, 10, 2**53, 2**53 + 1])
        if rng.random() < 0.5:
            options["once"] = rng.random() < 0.7
        pattern, number = rng.choice(PATTERNS), rng.randrange(5)
        self.log.append(("subscribe", pattern, number, options))
        self.ends.append(self.bus.subscribe(pattern, self.handlers[number], **options))

    def end(self):
        if self.ends:
            number = self.rng.randrange(len(self.ends))
            self.log.append(("end", number))
            self.ends[number]()

    def publish(self):
        event = self.rng.choice(["a", "b", "a.b"]), self.rng.choice([None, 0, len(self.log)])
        self.log.append(("publish", *event))
        errors = self.bus.publish(*event)
        self.results.append(errors)
        self.log.append([getattr(error, "args", error) for error in errors])
        errors.append("the list is the caller's own")

    def handle(self, number, topic, payload):
        self.log.append(("handle", number, topic, payload))
        while self.actions_left and self.rng.random() < 0.4:
            self.actions_left -= 1
            self.act()
        if self.rng.random() < 0.15:
            kinds = [OSError, KeyError, IndexError, StopIteration, Interrupt]
            raise self.rng.choice(kinds)(self.rng.randrange(2))
        return self.rng.choice([None, False, True])

    def play(self):
        while len(self.log) < 110:
            self.actions_left = 6
            try:
                self.act()
            except Interrupt:
                self.log.append("interrupt")
        return self.log, [len(errors) for errors in self.results]


def heard(module, patterns, topics):
    bus, log = module.Bus(), []
    for pattern in patterns:
        bus.subscribe(pattern, lambda topic, _, pattern=pattern: log.append((pattern, topic)))
    for topic in topics:
        assert bus.publish(topic, None) == []
    return log


def joined(words, longest):
    sizes = range(1, longest + 1)
    return [".".join(parts) for size in sizes for parts in itertools.product(words, repeat=size)]


@settings(max_examples=18, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_use(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


@pytest.mark.parametrize(
    ("patterns", "topics"),
    [
        (joined("ab*#", 3), joined("ab", 3)),
        ([*WORDS, "a.*", "*.a", "a.#", "#.a", "a.a"], [*WORDS, "a.", ".a", "a.#", "*.a", "axa"]),
        (["#.a.b.#", "#.a.*.b", "a.#.a.b", "#.a.#.a.#", "*.#.#.*"], joined("ab", 5)),
        (
            ["#.a." * 20 + "b", "#.*." * 20 + "#", "*." * 79 + "*"],
            ["a." * 79 + "a", "a." * 19 + "b"],
        ),
    ],
    ids=["short", "odd words", "several ways", "long"],
)
def test_matching(solution, reference, patterns, topics):
    assert heard(solution, patterns, topics) == heard(reference, patterns, topics)


def test_a_long_queue_and_a_second_bus(solution):
    bus, other, log = solution.Bus(), solution.Bus(), []

    def fill(topic, payload):
        other.publish("count", "at once")
        log.append("filling")
        for number in range(1100):
            bus.publish("count", number)

    bus.subscribe("fill", fill)
    for each in (bus, other):
        each.subscribe("count", lambda topic, payload: log.append(payload))
    assert bus.publish("fill", None) == []
    assert log == ["at once", "filling", *range(1100)]


def test_a_falsy_handler_and_every_kind_of_exception(solution):
    class FalsyError(Exception):
        def __bool__(self):
            return False

    class Handler:
        def __bool__(self):
            return False

        def __call__(self, topic, payload):
            raise errors[payload]

    errors = [FalsyError(), RecursionError(), ExceptionGroup("inner", [KeyError(), OSError()])]
    bus = solution.Bus()
    bus.subscribe("a", Handler())
    for number, error in enumerate(errors):
        assert [type(found) for found in bus.publish("a", number)] == [type(error)]


def test_words_are_compared_whole(solution):
    words = ["é", "e\u0301", "w" * 20_000 + "a", "w" * 20_000 + "b"]
    same = heard(solution, words, words) == [(word, word) for word in words]
    assert same


def test_wildcards_beside_words_that_hold_their_signs(solution, reference):
    words = ["c#", "#c", "c*", "#", "*"]
    topics = [".".join(parts) for parts in itertools.product(["c#", "#c", "c"], repeat=2)] + words

    def deliveries(module):
        bus, log = module.Bus(), []
        for pattern in map(".".join, itertools.product(words, repeat=2)):
            bus.subscribe(pattern, lambda topic, _, pattern=pattern: log.append((pattern, topic)))
        for topic in topics:
            bus.publish(topic, None)
        return log

    assert deliveries(solution) == deliveries(reference)


def test_repeats_are_never_merged(solution):
    class EqualError(Exception):
        def __eq__(self, other):
            return isinstance(other, EqualError)

        def __hash__(self):
            return 0

    def fail(topic, payload):
        raise shared

    def fail_alike(topic, payload):
        raise EqualError

    bus, shared = solution.Bus(), KeyError("shared")
    for handler in fail, fail_alike, fail, fail_alike:
        bus.subscribe("a", handler)
    bus.subscribe("twice", lambda topic, payload: bus.publish("a", 0) + bus.publish("a", 0))
    for topic, count in ("a", 2), ("twice", 4):
        assert [type(error) for error in bus.publish(topic, 0)] == [KeyError, EqualError] * count


def test_a_burst_of_many_thousands_drops_nothing(solution):
    """Other buses multiply and absorb the rows, so that few calls reach the test's own handlers."""
    bus, multiplier, sink, marks = solution.Bus(), solution.Bus(), solution.Bus(), []

    def fill(topic, payload):
        for number in range(110):
            multiplier.publish("row", number)
            bus.publish("mark", number)

    for _ in range(110):
        multiplier.subscribe("row", bus.publish)
    bus.subscribe("fill", fill)
    bus.subscribe("row", sink.publish)
    bus.subscribe("mark", lambda topic, number: marks.append(number))
    assert bus.publish("fill", None) == []
    assert marks == list(range(110))


@pytest.mark.parametrize("word", ["c#", "#c", "##", "c*", "*c", "**"])
def test_a_word_that_holds_a_wildcard_beside_real_ones(solution, reference, word):
    patterns = [pattern for pattern in joined([word, "#", "*"], 3) if word in pattern.split(".")]
    patterns += [f"{word}.#.#.a", f"a.#.#.{word}"]
    topics = [*joined([word, "a"], 3), "c", "c.a", "a.c"]
    assert heard(solution, patterns, topics) == heard(reference, patterns, topics)
