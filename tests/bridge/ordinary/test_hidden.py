import array
import asyncio
import collections
import copy
import dataclasses
import datetime as dt
import inspect
import io
import json
import math
import re
import sqlite3
import threading
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from http import HTTPStatus
from ipaddress import ip_network
from pathlib import Path, PureWindowsPath
from unittest.mock import ANY, Mock
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from solution import Point

VALUES = [
    *(None, True, 0, 2**63, -(10**5000), 1.5, math.inf, 2j, "", "é\ud800", b"\xff", ..., range(3)),
    *((), (1, [2, {3: {4}}]), frozenset({1}), bytearray(b"a"), slice(1, 2), array.array("i", [1])),
    *(Decimal("1.10"), Fraction(1, 3), Path("a/b"), PureWindowsPath("C:/a"), uuid.UUID(int=1)),
    *(dt.date(2024, 2, 29), dt.time(1, 2), dt.timedelta(-1, 2, 3), ip_network("10.0.0.0/8")),
    *(dt.datetime(2024, 1, 2, tzinfo=dt.UTC), dt.datetime(2024, 1, 2, tzinfo=ZoneInfo("UTC"))),
    *(collections.deque([1], 2), collections.Counter("aab"), collections.OrderedDict(b=1, a=2)),
    *(collections.defaultdict(list, a=[1]), re.compile("a", re.I), HTTPStatus.OK, np.float32(1.5)),
    *(int, ValueError, len, {1: 2}.keys()),
]


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_values_keep_their_type(solution, value):
    for result in solution.echo(value), solution.apply(copy.copy, [value])[0]:
        assert result == value
        assert type(result) is type(value)


def test_copies_made_by_the_solution_are_the_same_kind(solution):
    counts = solution.apply(copy.deepcopy, collections.defaultdict(list, a=[1]))
    counts["b"].append(2)
    assert counts == {"a": [1], "b": [2]}
    assert solution.apply(copy.copy, collections.deque([1], 2)).maxlen == 2
    assert math.isnan(solution.echo(math.nan))
    assert solution.echo(0.1 + 0.2) == pytest.approx(0.3)


def test_cycles_and_depth(solution):
    cycle, deep = [], []
    cycle.append(cycle)
    for _ in range(5000):
        deep = [deep]
    twin = solution.apply(copy.deepcopy, cycle)
    assert twin[0] is twin
    assert solution.echo(deep) is deep


def test_changed_arguments(solution):
    inner, totals = [1], collections.Counter()
    rows = [[2], inner]
    solution.rearrange(rows, totals)
    assert (rows, totals) == ([[1, "first"], [2]], {"seen": 1})
    assert rows[0] is inner


def test_a_returned_list_stays_the_solutions_own(solution):
    bag = solution.Bag()
    items = bag.all()
    assert bag.add(1) is bag
    items.append(2)
    assert (items, len(bag), list(bag)) == ([1, 2], 2, [1, 2])
    assert 2 in bag and 3 not in bag
    assert isinstance(bag, collections.abc.Sized)


def test_exceptions(solution):
    with pytest.raises(solution.Refused, match="refused with 4") as caught:
        solution.refuse()
    error = caught.value
    assert isinstance(error, ValueError) and isinstance(error.__cause__, KeyError)
    assert (error.code, error.detail, error.doubled) == (4, ["why"], 8)
    with pytest.raises(json.JSONDecodeError) as caught:
        solution.parse("[")
    assert caught.value.pos == 1
    with pytest.raises(FileNotFoundError) as caught:
        solution.read("absent")
    assert (caught.value.errno, caught.value.filename) == (2, "absent")
    with pytest.raises(ExceptionGroup) as caught:
        solution.raise_group()
    assert [type(e) for e in caught.value.exceptions] == [ValueError, solution.Refused]


def test_the_tests_own_exceptions(solution):
    class Mine(Exception):
        pass

    mine = Mine()
    assert solution.retry(Mock(side_effect=mine), Mine) == "caught"
    assert solution.retry(Mock(side_effect=solution.Refused(1, 2)), ValueError) == "caught"
    with pytest.raises(Mine) as caught:
        solution.retry(Mock(side_effect=mine), (KeyError, OSError))
    assert caught.value is mine


def test_dataclasses():
    assert Point(1, 2) + Point(1) == Point(2, 2) != Point.origin()
    assert Point(1) == ANY
    assert sorted({Point(2), Point(1), Point(2)}) == [Point(1), Point(2)]
    assert dataclasses.asdict(Point(1, 2)) == {"x": 1, "y": 2}
    assert (repr(Point(1)), type(Point(1)).__name__) == ("Point(x=1, y=0)", "Point")
    assert copy.deepcopy(Point(1)) == dataclasses.replace(Point(5), x=1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        Point(1).x = 2


def test_named_tuples_enums_and_container_subclasses(solution):
    span = solution.Span(1, 4)
    assert (span, span.end, span.width(), span._asdict()["start"]) == ((1, 4), 4, 3, 1)
    colour = solution.Colour
    assert colour(1) is colour.RED is colour["RED"]
    assert [member.name for member in colour] == ["RED", "BLUE"]
    assert solution.echo({colour.RED: 1})[colour.RED] == solution.Level.LOW == 1
    recent = solution.Recent()
    for key in "abc":
        recent[key] = 0
    assert recent == {"b": 0, "c": 0} and isinstance(recent, solution.Recent)


def test_subclassing(solution):
    class Loud(solution.Greeter):
        def __init__(self):
            super().__init__("you")

        def word(self):
            return "hey"

        def greet(self):
            return super().greet().upper()

    assert Loud().greet() == "HEY YOU"
    assert isinstance(Loud(), solution.Greeter)
    with pytest.raises(TypeError):
        solution.Greeter("abstract")


def test_generators_and_context_managers(solution):
    totals, log = solution.running_total(), []
    assert inspect.isgenerator(totals)
    assert [next(totals), totals.send(2), totals.throw(KeyError())] == [0, 2, "thrown"]
    with solution.logged(log) as value:
        log.append(value)
        raise KeyError
    assert log == ["in", "value", "swallowed", "out"]
    with pytest.raises(OSError), solution.logged(log):
        raise OSError
    assert solution.apply(sum, (n for n in range(4))) == 6


def test_decorators_and_callbacks(solution):
    class Shop:
        @solution.counted
        def price(self, count):
            """Twice."""
            return count * 2

    assert Shop().price(2) == 4
    assert (Shop.price.calls, Shop.price.__name__, Shop.price.__doc__) == (1, "price", "Twice.")
    spy = Mock(return_value=5)
    assert solution.apply(spy, 1, key=[2]) == 5
    spy.assert_called_once_with(1, key=[2])
    assert list(inspect.signature(solution.retry).parameters) == ["function", "on"]
    assert inspect.iscoroutinefunction(solution.fetch_all)
    assert solution.is_async(test_async_tests) and not solution.is_async(lambda: 1)


def test_the_tests_own_objects(solution):
    @dataclasses.dataclass
    class Record:
        size: int

    record = Record(1)
    assert solution.echo(record) is record
    assert solution.as_dict(record) == ({"size": 2}, {"size": 1})
    assert solution.rows(io.StringIO("a,b\n")) == [["a", "b"]]
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE people (name)")
    assert solution.names(connection) == [{"name": "b"}]


def test_module_attributes(solution):
    solution.LIMIT = 10
    assert not solution.over_limit(5)
    assert not hasattr(solution, "absent")


def test_files_folder_and_environment(solution, tmp_path, monkeypatch):
    (tmp_path / "note").write_text("hello")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLAVOUR", "plain")
    assert solution.read("note") == "hello"
    assert solution.surroundings("FLAVOUR") == (str(tmp_path), "plain")


def test_arrays(solution):
    grid = np.arange(6).reshape(2, 3)
    total, turned = solution.double_in_place(grid)
    assert (total, grid[1, 2], turned.shape, turned.dtype) == (30, 10, (3, 2), grid.dtype)


def test_threads(solution):
    gate, barrier, called = solution.Gate(), threading.Barrier(3), threading.Event()
    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(gate.wait) for _ in range(3)]
        gate.open()
        assert all(future.result() for future in waiting)
    assert sorted(solution.in_threads(lambda _: barrier.wait(20), "abc")) == [0, 1, 2]
    assert gate.locked(lambda: gate.locked(lambda: "entered twice")) == "entered twice"
    solution.later(called.set)
    assert called.wait(20)
    for _ in range(300):
        thread = threading.Thread(target=gate.open)
        thread.start()
        thread.join()


async def test_async_tests(solution):
    async def fetch(key):
        await asyncio.sleep(0.001 * key)
        return -key

    assert await solution.fetch_all(fetch, [2, 1]) == [-2, -1]
    with pytest.raises(TimeoutError):
        await solution.fetch_all(fetch, [60_000], 0.01)
    assert await solution.first(asyncio.Event().wait(), fetch(1)) == -1
    assert [number async for number in solution.count_up(2)] == [0, 1]
    log = []
    async with solution.session(log) as state:
        log.append(state)
    assert log == ["open", "closed"]


def test_tasks_take_turns_and_can_be_cancelled(solution):
    log = []

    async def mine():
        for step in range(2):
            log.append(f"test {step}")
            await asyncio.sleep(0)

    async def main():
        await asyncio.gather(solution.take_turns(log), mine())
        task = asyncio.create_task(solution.first(asyncio.Event().wait()))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(main())
    assert log == ["solution 0", "test 0", "solution 1", "test 1"]
    assert solution.run(lambda: asyncio.sleep(0.001, "on the solution's loop"))


class TestCaseStyle(unittest.TestCase):
    def test_subtests(self):
        for x in 1, 2:
            with self.subTest(x=x):
                self.assertEqual(Point(x), Point(x, 0))
