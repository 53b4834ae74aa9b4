import asyncio
import copy

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = ["a", "b", "ab", "A", "", "main", "é"]


async def settle(condition):
    """Turn the event loop until the condition holds, and then see that it goes on holding."""
    for _ in range(500):
        if condition():
            break
        await asyncio.sleep(0)
    for _ in range(8):
        await asyncio.sleep(0)
    return condition()


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


class App:
    """Each start, stop and main ends only when the test lets it."""

    def __init__(self, rng):
        names = rng.sample(NAMES, rng.randint(1, 7))
        needs = [
            (name, rng.choices(names[:n], k=min(n, rng.randint(0, 3))))
            for n, name in enumerate(names)
        ]
        self.rng, self.needs = rng, dict(rng.sample(needs, len(needs)))
        self.handles = {name: rng.choice([None, 0, "same", name.upper()]) for name in names}
        self.calls, self.gates, self.errors = [], {}, []

    async def call(self, key, argument):
        self.calls.append((key, copy.copy(argument)))
        if isinstance(argument, dict):
            argument.clear()
        self.gates[key] = asyncio.get_running_loop().create_future()
        return await self.gates[key]

    async def start(self, name, handles):
        return await self.call(("start", name), handles)

    async def stop(self, name, handle):
        return await self.call(("stop", name), handle)

    async def main(self, handles):
        return await self.call(("main",), handles)

    async def expect(self, calls):
        """These calls must now begin, in any order, and no others."""
        await settle(lambda: len(self.calls) >= len(calls))
        assert (dict(self.calls), len(self.calls)) == (calls, len(calls)), shown(self.needs)
        assert not any(gate.cancelled() for gate in self.gates.values())
        self.calls.clear()

    def let_end(self, key, result, failure_rate):
        gate = self.gates.pop(key)
        if self.rng.random() >= failure_rate:
            gate.set_result(result)
            return True
        kinds = [OSError(key), ValueError(key), ExceptionGroup("inner", [KeyError(key)])]
        self.errors.append(self.rng.choice(kinds))
        gate.set_exception(self.errors[-1])
        return False

    def handles_of(self, names):
        return {name: self.handles[name] for name in names}

    async def check_starts(self):
        waiting, up = dict(self.needs), set()
        while True:
            due = [name for name in waiting if up.issuperset(waiting[name]) and not self.errors]
            await self.expect({("start", name): self.handles_of(waiting.pop(name)) for name in due})
            while self.gates:
                _, name = key = self.rng.choice(sorted(self.gates))
                if self.let_end(key, self.handles[name], 0.12):
                    up.add(name)
                    break
                if self.rng.random() < 0.5:
                    break
            if not self.gates and (self.errors or not waiting):
                return up

    async def check_stops(self, task, up):
        waiting = set(up)
        while up:
            due = waiting - {other for name in up for other in self.needs[name]}
            await self.expect({("stop", name): self.handles[name] for name in due})
            assert not task.done()
            waiting -= due
            _, name = key = self.rng.choice(sorted(self.gates))
            self.let_end(key, OSError("returned, not raised"), 0.15)
            up.remove(name)

    async def check(self, solution):
        needs, result = copy.deepcopy(self.needs), self.rng.choice([None, 0, "result"])
        task = asyncio.ensure_future(solution.run_services(needs, self.start, self.stop, self.main))
        up = await self.check_starts()
        if not self.errors:
            await self.expect({("main",): self.handles})
            self.let_end(("main",), result, 0.25)
        earlier = len(self.errors)
        await self.check_stops(task, up)
        assert await settle(task.done)
        assert (self.calls, needs) == ([], self.needs)
        if not self.errors:
            assert task.result() == result
            return
        with pytest.raises(ExceptionGroup) as caught:
            task.result()
        assert caught.value.message == "services failed"
        for part in (slice(earlier), slice(earlier, None)):
            raised = caught.value.exceptions[part]
            assert sorted(map(repr, raised)) == sorted(map(repr, self.errors[part]))


def run(coroutine):
    async def guarded():
        async with asyncio.timeout(30):
            return await coroutine

    return asyncio.run(guarded())


async def fail(*arguments):
    raise OSError


@settings(max_examples=30, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_graph_and_order_of_events(solution, rng):
    run(App(rng).check(solution))


@pytest.mark.parametrize(
    "needs",
    [
        {"a": [], "b": ["a", ""]},
        {"a": [], "b": ["A", "a"]},
        {"": [""], "a": []},
        {"a": [], "b": ["a", "a", "c"], "c": ["a", "b"], "d": ["c"]},
        {"a": []} | {str(n): [str((n + 1) % 1500)] for n in range(1500)},
    ],
    ids=range(5),
)
def test_a_bad_graph_starts_nothing(solution, needs):
    with pytest.raises(ValueError):
        run(solution.run_services(needs, fail, fail, fail))


def test_handles_are_passed_on_as_they_are(solution):
    handle, seen = KeyError("returned, not raised"), []

    async def start(name, handles):
        seen.extend(handles.values())
        return handle

    async def stop(name, own):
        seen.append(own)

    async def main(handles):
        return handles["b"]

    result = run(solution.run_services({"a": [], "b": ["a"]}, start, stop, main))
    assert [each.args for each in (result, *seen)] == [handle.args] * 4


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


class FalsyError(Exception):
    def __len__(self):
        return 0


async def succeed(*arguments):
    pass


@pytest.mark.parametrize("kind", [OSError, FalsyError])
@pytest.mark.parametrize(("failing", "count"), [("start", 2), ("main", 1), ("main stop", 3)])
def test_each_raise_is_reported_even_of_one_object(solution, kind, failing, count):
    error, both = kind(), asyncio.Barrier(2)

    async def raise_it(*arguments):
        if failing == "start":
            await both.wait()
        raise error

    steps = [raise_it if step in failing else succeed for step in ("start", "stop", "main")]
    with pytest.raises(ExceptionGroup) as caught:
        run(solution.run_services({"a": [], "b": []}, *steps))
    assert [type(each) for each in caught.value.exceptions] == [kind] * count


def test_names_that_look_alike_differ(solution):
    async def start(name, handles):
        return name

    async def main(handles):
        return handles == {name: name for name in TWINS}

    assert run(solution.run_services({name: [] for name in TWINS}, start, succeed, main))


def test_a_falsy_exception_ends_the_start_up(solution):
    calls, failed = [], asyncio.Event()

    async def start(name, handles):
        calls.append(name)
        if name == "bad":
            await settle(lambda: "slow" in calls)
            failed.set()
            raise FalsyError
        await failed.wait()
        await settle(lambda: True)

    async def stop(name, handle):
        calls.append(f"stop {name}")

    async def main(handles):
        calls.append("main")

    needs = {"bad": [], "slow": [], "after bad": ["bad"], "after slow": ["slow"]}
    with pytest.raises(ExceptionGroup) as caught:
        run(solution.run_services(needs, start, stop, main))
    assert sorted(calls) == ["bad", "slow", "stop slow"]
    assert [type(each) for each in caught.value.exceptions] == [FalsyError]


@pytest.mark.parametrize("failing", ["start", "stop", "main"])
def test_a_function_raises_before_it_returns_an_awaitable(solution, failing):
    def raise_at_once(*arguments):
        raise KeyError(failing)

    steps = [raise_at_once if step == failing else succeed for step in ("start", "stop", "main")]
    with pytest.raises(ExceptionGroup) as caught:
        run(solution.run_services({"a": []}, *steps))
    assert [each.args for each in caught.value.exceptions] == [(failing,)]


def test_a_handle_or_result_that_can_be_awaited_is_not(solution):
    seen = []

    async def start(name, handles):
        seen.extend(handles.values())
        future = asyncio.get_running_loop().create_future()
        future.set_result("inside")
        return future

    async def stop(name, handle):
        seen.append(handle)

    async def main(handles):
        return handles["b"]

    result = run(solution.run_services({"a": [], "b": ["a"]}, start, stop, main))
    assert [each.result() for each in (result, *seen)] == ["inside"] * 4


def test_stacked_diamonds_have_too_many_paths_to_follow_each(solution):
    layers = [[f"a{n}", f"b{n}"] for n in range(40)]
    needs = {name: layers[n - 1] if n else [] for n, layer in enumerate(layers) for name in layer}

    async def main(handles):
        return len(handles)

    assert run(solution.run_services(needs, succeed, succeed, main)) == 80
