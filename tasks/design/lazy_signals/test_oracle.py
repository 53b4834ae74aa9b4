import random
from contextlib import nullcontext, suppress
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

VALUES = [0, 1, 1.0, 2, None, "", [], [1]]
SAME_ERROR = KeyError("the same object each time")


class Interrupt(BaseException):
    pass


class Story:
    """A random graph, whose functions choose their next read by what they have read so far."""

    def __init__(self, module, seed):
        self.graph, self.seed, self.log = module.Graph(), seed, []
        self.signals = [self.graph.signal(value) for value in (0, 1, None)]
        self.nodes = list(self.signals)
        for _ in range(6):
            self.nodes.append(self.graph.computed(partial(self.run, len(self.nodes))))

    def run(self, number):
        self.log.append(("run", number))
        rng = random.Random(f"{self.seed} {number}")
        for _ in range(rng.randint(1, 3)):
            value = self.read(self.nodes[rng.randrange(number)], rng.random())
            kind = VALUES.index(value) if value in VALUES else "failure"
            rng.seed(f"{rng.random()} {kind}")
        if rng.random() < 0.15:
            raise rng.choice([SAME_ERROR, KeyError(number)])
        value = rng.choice(VALUES[rng.choice([0, 5]) :][:5])
        return list(value) if isinstance(value, list) else value

    def read(self, node, manner):
        if manner < 0.1:
            with pytest.raises(RuntimeError):
                self.graph.untracked(partial(self.signals[0].set, 2))
        try:
            return self.graph.untracked(node.get) if manner > 0.85 else node.get()
        except KeyError:
            if 0.1 < manner < 0.4:
                raise
            return "failure"

    def play(self):
        rng = random.Random(self.seed)
        values = rng.sample(VALUES, 3)
        for _ in range(22):
            for _ in range(rng.randint(0, 3)):
                number, value = rng.randrange(3), rng.choice(values)
                self.signals[number].set(list(value) if isinstance(value, list) else value)
                self.log.append(("set", number, value))
            number = rng.choice([8, 8, 7, 6, rng.randrange(9)])
            try:
                self.log.append(("get", number, self.nodes[number].get()))
            except KeyError as error:
                self.log.append(("raises", number, error.args))
        return self.log


def counted(graph, runs, function):
    def run():
        runs.append("run")
        return function()

    return graph.computed(run)


@settings(max_examples=20, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_same_values_from_the_same_runs(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


def test_values_are_compared_and_not_replaced(solution):
    graph, runs = solution.Graph(), []
    source = graph.signal(1)
    reader = counted(graph, runs, source.get)
    assert reader.get() == 1
    source.set(1.0)
    assert (repr(source.get()), reader.get(), len(runs)) == ("1.0", 1, 1)
    source.set(SAME_ERROR)
    assert reader.get().args == SAME_ERROR.args


def test_each_failure_is_new_even_with_the_same_exception(solution):
    graph, runs = solution.Graph(), []
    source = graph.signal(0)

    def fail():
        source.get()
        raise SAME_ERROR

    def survive():
        with pytest.raises(KeyError):
            failing.get()

    failing, reader = graph.computed(fail), counted(graph, runs, survive)
    for value, expected in ((0, 1), (0, 1), (1, 2), (0, 3)):
        source.set(value)
        reader.get()
        assert len(runs) == expected


def test_dependencies_keep_the_order_of_their_first_reads(solution):
    graph, runs = solution.Graph(), []
    wanted, source = graph.signal(True), graph.signal(1)
    inner = counted(graph, runs, source.get)
    outer = graph.computed(lambda: wanted.get() and inner.get() and wanted.get())
    assert outer.get()
    source.set(2)
    wanted.set(False)
    assert (outer.get(), len(runs)) == (False, 1)


def test_an_interrupt_is_no_outcome(solution):
    graph, interrupts = solution.Graph(), []
    source = graph.signal(0)

    def read():
        value = source.get()
        if interrupts:
            raise interrupts.pop()
        return value

    outer = graph.computed(graph.computed(read).get)
    for value in (1, 2):
        source.set(value)
        interrupts.append(Interrupt)
        with pytest.raises(Interrupt):
            outer.get()
        graph.signal(0).set(1)
        assert outer.get() == value


def test_only_a_running_function_of_the_same_graph_forbids_set(solution):
    graph, other = solution.Graph(), solution.Graph()
    own, foreign = graph.signal(0), other.signal(0)
    inner = graph.computed(lambda: foreign.set(1))

    def write():
        inner.get()
        for value in (1, 2):
            with pytest.raises(RuntimeError):
                own.set(value)
        return own.get()

    graph.untracked(lambda: own.set(1))
    assert (graph.computed(write).get(), foreign.get()) == (1, 1)


def test_a_change_is_seen_after_many_writes(solution):
    graph = solution.Graph()
    source = graph.signal(0)
    reader = graph.computed(source.get)
    source.set(-1)
    assert reader.get() == -1
    for value in range(512):
        source.set(value)
    assert reader.get() == 511


class FalsyError(Exception):
    def __bool__(self):
        return False


@pytest.mark.parametrize(
    "kind", [RecursionError, MemoryError, RuntimeError, StopIteration, FalsyError]
)
def test_every_kind_of_exception_is_an_outcome(solution, kind):
    def fail():
        raise kind

    runs = []
    failing = counted(solution.Graph(), runs, fail)
    for _ in range(2):
        with pytest.raises(kind):
            failing.get()
    assert runs == ["run"]


def test_a_falsy_function_is_called(solution):
    class Falsy:
        def __bool__(self):
            return False

        def __call__(self):
            return 7

    graph = solution.Graph()
    assert (graph.computed(Falsy()).get(), graph.untracked(Falsy())) == (7, 7)


@pytest.mark.parametrize("fails", [True, False], ids=["failures", "equal values"])
def test_many_paths_are_not_walked_whatever_the_outcomes(solution, fails):
    def gather(below):
        for node in below:
            with suppress(KeyError):
                node.get()
        if fails:
            raise KeyError

    graph = solution.Graph()
    source, unrelated = graph.signal(0), graph.signal(0)
    layer = [source]
    for _ in range(28):
        layer = [graph.computed(partial(gather, layer)) for _ in range(2)]
    for signal in unrelated, source, unrelated:
        signal.set(signal.get() + 1)
        with pytest.raises(KeyError) if fails else nullcontext():
            assert layer[0].get() is None


def test_a_signal_holds_the_latest_of_two_equal_values(solution):
    graph = solution.Graph()
    for old, new in (0.0, -0.0), ((1,), (1.0,)), ({"a": 1, "b": 2}, {"b": 2, "a": 1}):
        source = graph.signal(old)
        source.set(new)
        assert repr(source.get()) == repr(new)
