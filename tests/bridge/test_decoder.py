import builtins
import collections.abc
import contextlib
import importlib
import itertools
import os
import pickle
import socket
import subprocess
import threading
import types
import typing
from decimal import Decimal

import pytest
from _pytest import outcomes
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench.bridge import wire
from pytest_codebench.bridge.encoding.containers import BY_NAME
from pytest_codebench.bridge.encoding.values import VALUES
from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.names import look_up
from pytest_codebench.bridge.objects.mirrors import is_native
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.bridge.peer import CANDIDATE, JUDGE, Peer
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.bridge.rules import Rules
from pytest_codebench.framing import framed


def judge_reads(data):
    """What a judge that has asked something makes of these bytes."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        guard = Guard(ReferenceProfile(), False, "/tests", lambda seconds: None)
        guard.peer = peer = Peer(ours, JUDGE, guard)

        def reply():
            with contextlib.suppress(OSError):
                theirs.recv(100)
                theirs.sendall(data)
                theirs.shutdown(socket.SHUT_WR)

        replier = threading.Thread(target=reply)
        replier.start()
        try:
            return peer.request("call")
        finally:
            peer.close()
            replier.join()


def candidate_says(value):
    with socket.socket() as unused:
        return wire.frame(Peer(unused, CANDIDATE, Rules()).codec.pack(0, wire.RETURN, [value]))


keys = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.binary()),
    *(st.text(st.characters()), st.decimals(allow_nan=False), st.fractions(), st.datetimes()),
)
values = st.recursive(
    keys,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner)
        | st.frozensets(keys)
    ),
    max_leaves=12,
)


@given(values)
def test_a_value_comes_back_as_it_was(value):
    result = judge_reads(candidate_says(value))
    assert (result, type(result)) == (value, type(value))


class Odd(ValueError):
    pass


SAMPLE = candidate_says([{"a": (1, Decimal(2))}, {3}, Odd("x"), object(), Odd, 10**30])


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(4, len(SAMPLE) - 1), st.integers(0, 255)), max_size=4))
def test_damaged_messages_give_a_value_or_break_the_bridge(changes):
    data = bytearray(SAMPLE)
    for index, byte in changes:
        data[index] = byte
    try:
        result = judge_reads(data)
    except wire.Broken as broken:
        assert changes
        assert broken.reason in ("unsupported", "crash", "memory")
    else:
        assert changes or result[0] == {"a": (1, Decimal(2))}


small = st.integers(wire.TUPLE, wire.BLANK)
words = st.sampled_from([*VALUES, "builtins", "os", "system", "eval", "exec", "type", "O", "|O8"])
trees = st.recursive(
    small | words | st.binary(max_size=8),
    lambda inner: st.tuples(small, inner, inner, inner).map(list) | st.lists(inner, max_size=3),
    max_leaves=10,
)
boxes = st.tuples(
    small, st.sampled_from(list(BY_NAME)), st.booleans(), trees, st.lists(trees, max_size=2)
)
shapes = st.tuples(small, words, words, st.lists(small, max_size=2))


@settings(max_examples=500)
@given(trees, st.lists(boxes, max_size=2), st.lists(shapes, max_size=2))
def test_junk_breaks_the_bridge_or_gives_a_harmless_value(tree, boxes, shapes):
    try:
        result = judge_reads(framed([0, "return", [tree], boxes, shapes]))
    except wire.Broken as broken:
        assert broken.reason == "unsupported"
    else:
        assert_harmless(result)


def callables_of(*modules):
    return [
        (module.__name__, name)
        for module in modules
        for name, member in sorted(vars(module).items())
        if callable(member)
    ]


# What a forger would like the judge to call or to raise. All of it is loaded in this process.
JUDGES_NAMES = callables_of(builtins, os, subprocess, pickle, importlib, pytest, outcomes, wire)
PLAIN_CLASSES = {
    *(bool, int, float, complex, str, bytes, bytearray, memoryview, object, range, slice),
    *(tuple, list, dict, set, frozenset, types.GenericAlias, typing.Any),
    *(collections.abc.Mapping, collections.abc.MutableMapping),
}
# An annotation that is text gets evaluated. This one stands for any that does more than name types.
CODE = "type(1)"


def assert_harmless(value):
    """Nothing in `value` runs the judge's own code if a test calls, raises or evaluates it."""
    parts = []
    if isinstance(value, type) and not is_standin(value):
        assert value in PLAIN_CLASSES or issubclass(value, BaseException)
        assert not issubclass(value, outcomes.OutcomeException | outcomes.Exit | wire.Broken)
    elif issubclass(type(value), BaseException):
        assert_harmless(type(value))
        parts = [*value.args, *vars(value).values()]
    elif is_standin(value):
        pass
    elif isinstance(value, typing.ForwardRef):
        assert value.__forward_arg__ != CODE
    elif typing.get_origin(value):
        assert CODE not in repr(value)
    elif isinstance(value, dict):
        parts = [*value.values(), getattr(value, "default_factory", None)]
    elif isinstance(value, list | tuple):
        parts = value
    else:
        assert not callable(value)
    for part in parts:
        assert_harmless(part)


class Forger:
    """Writes a message that is well formed, so that it is read, but that names what it likes."""

    def __init__(self, draw):
        self.draw = draw
        self.handles = itertools.count(4, 2)
        self.shapes = []
        self.snapshots = []

    def message(self):
        values = [self.value(depth=0)]
        return wire.Message(0, wire.RETURN, values, self.snapshots, self.shapes)

    def value(self, depth):
        makers = [self.a_class, self.an_instance, self.an_annotation]
        if depth < 2:
            makers += [self.an_exception, self.a_tuple, self.a_list, self.a_defaultdict]
        return self.draw(st.sampled_from(makers))(depth + 1)

    def values(self, depth):
        return [self.value(depth) for _ in range(self.draw(st.integers(1, 2)))]

    def shape(self, name, bases=()):
        self.shapes.append(wire.Shape(next(self.handles), *name, list(bases)))
        return self.shapes[-1].handle

    def a_class(self, depth):
        return [wire.CLASS, self.shape(self.draw(st.sampled_from(JUDGES_NAMES)))]

    def an_instance(self, depth):
        name = self.draw(st.sampled_from(NAMES_OF_OBJECTS))
        return [wire.NEW, next(self.handles), self.shape(name), None]

    def an_exception(self, depth):
        name = self.draw(st.sampled_from(NAMES_OF_EXCEPTIONS))
        cls = self.shape(name, [self.shape(("builtins", "BaseException"))])
        attribute = self.draw(st.sampled_from(["detail", "__class__", "with_traceback"]))
        attributes = [wire.TUPLE, [[wire.TUPLE, [attribute, self.value(depth)]]]]
        state = [attributes, "text", None, None, False, ""]
        return [wire.NEW, next(self.handles), cls, None, [self.value(depth)], state]

    def an_annotation(self, depth):
        text = self.draw(st.sampled_from([CODE, "int"]))
        texts = [wire.TUPLE, [text]]
        a_type = [wire.CLASS, self.shape(("builtins", "list"))]
        list_form = [wire.VALUE, "typing._SpecialGenericAlias", ["List"]]
        callable_form = [wire.VALUE, "typing._SpecialGenericAlias", ["Callable"]]
        forms = [
            ["typing._GenericAlias", ["List", text]],
            ["typing._GenericAlias", ["Callable", texts, a_type]],
            ["typing._UnionGenericAlias", ["Union", a_type, text]],
            ["types.UnionType", [list_form, text]],
            ["types.GenericAlias", [a_type, texts]],
            ["types.GenericAlias", [callable_form, [wire.TUPLE, [texts, a_type]]]],
        ]
        return [wire.VALUE, *self.draw(st.sampled_from(forms))]

    def a_tuple(self, depth):
        return [wire.TUPLE, self.values(depth)]

    def a_list(self, depth):
        return self.container("list", self.values(depth))

    def a_defaultdict(self, depth):
        """Its factory is called as soon as a test looks up a key that it lacks."""
        return self.container("defaultdict", ["key", self.value(depth), self.a_class(depth)])

    def container(self, kind, content):
        self.snapshots.append(wire.Snapshot(next(self.handles), kind, True, None, content))
        return [wire.CONTAINER, self.snapshots[-1].id]


def is_exception(name):
    found = look_up(*name)
    return isinstance(found, type) and issubclass(found, BaseException)


# A group must be given exceptions, and plain data cannot be sent as an object.
NAMES_OF_EXCEPTIONS = [
    name for name in JUDGES_NAMES if is_exception(name) and "Group" not in name[1]
]
NAMES_OF_OBJECTS = [name for name in JUDGES_NAMES if not is_native(look_up(*name))]


@settings(max_examples=500)
@given(st.data())
def test_made_up_messages_never_yield_one_of_the_judges_own_callables(data):
    """The bridge must not break here, or the example would check nothing."""
    assert_harmless(judge_reads(wire.frame(Forger(data.draw).message())))


def test_no_callable_of_the_judges_can_be_sent_by_name():
    for name in JUDGES_NAMES:
        with pytest.raises(wire.Broken, match="only a constant"):
            judge_reads(framed([0, "return", [[wire.NAMED, 4, *name]]]))


@pytest.mark.parametrize("depth", [wire.MAX_DEPTH + 20, 20_000])
def test_depth_is_bounded(depth):
    body = b"\x93\x00\xa6return\x91" + bytes([0x92, wire.TUPLE, 0x91]) * depth + b"\x00"
    with pytest.raises(wire.Broken, match="broke the protocol"):
        judge_reads(len(body).to_bytes(4) + body)


def test_size_is_bounded_before_anything_is_read():
    with pytest.raises(wire.Broken, match="larger than"):
        judge_reads(b"\xff\xff\xff\xff")
