import asyncio

import pytest


class App:
    """Logs `+a` when a start begins and `a+` when it ends; `-a` and `a-` for a stop."""

    def __init__(self, after=None, failing=()):
        self.after, self.failing = after or {}, failing
        self.log, self.given, self.changed = [], {}, asyncio.Condition()

    async def step(self, begin, end):
        async with self.changed:
            self.log.append(begin)
            self.changed.notify_all()
            await self.changed.wait_for(lambda: self.after.get(end, begin) in self.log)
            self.log.append(end)
            self.changed.notify_all()
        if end in self.failing:
            raise OSError(end)

    def run(self, solution, needs):
        async def start(name, handles):
            self.given[name] = dict(handles)
            handles.clear()
            await self.step(f"+{name}", f"{name}+")
            return None if name == "a" else name.upper()

        async def stop(name, handle):
            assert handle == (None if name == "a" else name.upper())
            await self.step(f"-{name}", f"{name}-")

        async def main(handles):
            seen = dict(handles)
            handles.clear()
            await self.step("main", "done")
            return seen

        async def guarded():
            async with asyncio.timeout(5):
                return await solution.run_services(needs, start, stop, main)

        return asyncio.run(guarded())

    def errors(self, solution, needs):
        with pytest.raises(ExceptionGroup) as caught:
            self.run(solution, needs)
        assert caught.value.message == "services failed"
        return [str(error) for error in caught.value.exceptions]


def test_handles(solution):
    app = App()
    assert app.run(solution, {"c": ["b", "b"], "b": ["a"], "a": []}) == {
        "a": None,
        "b": "B",
        "c": "C",
    }
    assert app.given == {"a": {}, "b": {"a": None}, "c": {"b": "B"}}
    assert " ".join(app.log) == "+a a+ +b b+ +c c+ main done -c c- -b b- -a a-"


def test_no_services(solution):
    assert App().run(solution, {}) == {}


@pytest.mark.parametrize("needs", [{"b": ["x"]}, {"b": ["b"]}, {"b": ["c"], "c": ["a", "b"]}])
def test_bad_graph(solution, needs):
    app = App()
    with pytest.raises(ValueError):
        app.run(solution, {"a": [], **needs})
    assert app.log == []


def test_nothing_waits_for_a_stranger(solution):
    app = App(after={"a+": "d+", "b-": "c-"})
    app.run(solution, {"a": [], "b": ["a"], "c": [], "d": ["c"]})
    assert app.log.index("d+") < app.log.index("a+")
    assert app.log.index("c-") < app.log.index("b-")


def test_failed_start(solution):
    class Slow(App):
        async def step(self, begin, end):
            await super().step(begin, end)
            if end == "c+":
                await asyncio.sleep(0.05)

    app = Slow(after={"b+": "+c", "c+": "b+"}, failing=["b+", "c-"])
    assert app.errors(solution, {"a": [], "b": ["a"], "c": ["a"], "d": ["b"], "e": ["b", "c"]}) == [
        "b+",
        "c-",
    ]
    assert sorted(app.given) == ["a", "b", "c"]
    assert app.log[-5:] == ["c+", "-c", "c-", "-a", "a-"]


def test_two_failed_starts(solution):
    app = App(after={"a+": "+b", "b+": "+a"}, failing=["a+", "b+"])
    assert sorted(app.errors(solution, {"a": [], "b": []})) == ["a+", "b+"]
    assert len(app.log) == 4


@pytest.mark.parametrize("failing", [["done"], ["b-"], ["done", "b-", "a-"]])
def test_later_failures(solution, failing):
    app = App(failing=failing)
    errors = app.errors(solution, {"a": [], "b": ["a"]})
    assert errors[0] == failing[0] and sorted(errors) == sorted(failing)
    assert app.log[-4:] == ["-b", "b-", "-a", "a-"]
