import contextlib
import socket
import threading
from decimal import Decimal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench.bridge import wire
from pytest_codebench.bridge.encoding.containers import BY_NAME
from pytest_codebench.bridge.encoding.packing import TUPLE
from pytest_codebench.bridge.encoding.values import VALUES
from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.peer import CANDIDATE, JUDGE, Peer
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.bridge.rules import Rules


def judge_reads(data):
    """What a judge that has asked something makes of these bytes."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        guard = Guard(Habits(), False, "/tests", lambda seconds: None)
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


def framed(fields):
    body = msgspec.msgpack.encode(fields)
    return len(body).to_bytes(4) + body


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


small = st.integers(0, 13)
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
def test_made_up_messages_never_yield_one_of_the_judges_own_callables(tree, boxes, shapes):
    with contextlib.suppress(wire.Broken):
        result = judge_reads(framed([0, "return", [tree], boxes, shapes]))
        assert not callable(result) or hasattr(type(result), "__getattr__")


@pytest.mark.parametrize("depth", [wire.MAX_DEPTH + 20, 20_000])
def test_depth_is_bounded(depth):
    body = b"\x93\x00\xa6return\x91" + bytes([0x92, TUPLE, 0x91]) * depth + b"\x00"
    with pytest.raises(wire.Broken, match="broke the protocol"):
        judge_reads(len(body).to_bytes(4) + body)


def test_size_is_bounded_before_anything_is_read():
    with pytest.raises(wire.Broken, match="larger than"):
        judge_reads(b"\xff\xff\xff\xff")
