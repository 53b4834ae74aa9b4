import asyncio
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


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


@settings(max_examples=20, deadline=None)
@given(
    names=st.permutations("abcd"),
    edges=st.sets(st.sampled_from(list(itertools.combinations(range(4), 2)))),
    failing=st.sets(st.sampled_from(["a+", "b+", "c-", "done"]), max_size=2),
)
def test_any_graph(solution, names, edges, failing):
    needs = {name: [names[j] for i, j in sorted(edges) if names[i] == name] for name in "abcd"}
    app, raised = App(failing=failing), []
    try:
        app.run(solution, needs)
    except ExceptionGroup as group:
        raised = [str(error) for error in group.exceptions]
    assert sorted(raised) == sorted(failing & set(app.log))
    at = app.log.index
    for name in needs:
        up = f"{name}+" in app.log and f"{name}+" not in failing
        assert app.log.count(f"-{name}") == up
        for other in needs[name] * up:
            assert at(f"{other}+") < at(f"+{name}") and at(f"{name}-") < at(f"-{other}")
