import abc
import asyncio
import collections
import contextlib
import csv
import dataclasses
import enum
import functools
import json
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

LIMIT = 3


def echo(value):
    return value


def apply(function, /, *args, **kwargs):
    return function(*args, **kwargs)


def over_limit(number):
    return number > LIMIT


def surroundings(name):
    return os.getcwd(), os.environ.get(name)


class Refused(ValueError):
    def __init__(self, code, detail):
        super().__init__(f"refused with {code}")
        self.code, self.detail = code, detail

    @property
    def doubled(self):
        return self.code * 2


def refuse():
    try:
        {}["key"]
    except KeyError as error:
        raise Refused(4, ["why"]) from error


def parse(text):
    return json.loads(text)


def read(path):
    with open(path) as file:
        return file.read()


def raise_group():
    raise ExceptionGroup("both", [ValueError(1), Refused(2, None)])


def retry(function, on):
    try:
        return function()
    except on:
        return "caught"


@dataclasses.dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 0

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    @classmethod
    def origin(cls):
        return cls(0)


class Span(NamedTuple):
    start: int
    end: int

    def width(self):
        return self.end - self.start


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Level(enum.IntEnum):
    LOW = 1


class Recent(collections.OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        if len(self) > 2:
            self.popitem(last=False)


class Bag(collections.abc.Sized):
    def __init__(self):
        self.items = []

    def all(self):
        return self.items

    def add(self, item):
        self.items.append(item)
        return self

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items)

    def __contains__(self, item):
        return item in self.items


class Greeter(abc.ABC):
    def __init__(self, name):
        self.name = name

    @abc.abstractmethod
    def word(self): ...

    def greet(self):
        return f"{self.word()} {self.name}"


def rearrange(rows, totals):
    rows.sort()
    rows[0].append("first")
    totals["seen"] += 1


def running_total():
    total = 0
    try:
        while True:
            total += yield total
    except KeyError:
        yield "thrown"


@contextlib.contextmanager
def logged(log):
    log.append("in")
    try:
        yield "value"
    except KeyError:
        log.append("swallowed")
    finally:
        log.append("out")


def counted(function):
    @functools.wraps(function)
    def wrapper(*args):
        wrapper.calls += 1
        return function(*args)

    wrapper.calls = 0
    return wrapper


def is_async(function):
    return asyncio.iscoroutinefunction(function)


def as_dict(record):
    return dataclasses.asdict(dataclasses.replace(record, size=2)), vars(record)


def rows(stream):
    return list(csv.reader(stream))


def names(connection):
    connection.row_factory = sqlite3.Row
    with connection:
        connection.execute("INSERT INTO people VALUES (?)", ("b",))
    return [dict(row) for row in connection.execute("SELECT * FROM people")]


def double_in_place(array):
    array *= 2
    return array.sum(), array.T


def in_threads(function, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(function, items))


def later(function):
    threading.Timer(0.01, function).start()


class Gate:
    def __init__(self):
        self._open, self._lock = threading.Event(), threading.RLock()

    def wait(self):
        return self._open.wait(20)

    def open(self):
        self._open.set()

    def locked(self, function):
        with self._lock:
            return function()


async def fetch_all(fetch, keys, seconds=20):
    async with asyncio.timeout(seconds):
        return await asyncio.gather(*map(fetch, keys))


async def first(*awaitables):
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    return done.pop().result()


async def take_turns(log):
    for step in range(2):
        log.append(f"solution {step}")
        await asyncio.sleep(0)


async def count_up(limit):
    for number in range(limit):
        yield await asyncio.to_thread(int, number)


@contextlib.asynccontextmanager
async def session(log):
    yield "open"
    log.append("closed")


def run(function):
    return asyncio.run(function())
