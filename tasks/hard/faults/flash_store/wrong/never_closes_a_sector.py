"""A sector holds a closing mark, a snapshot and a log. The newest valid snapshot counts.

Whatever passes its checksum may still be weak, so a mount programs it again before relying on it.
Whatever fails may pass later, so a mount outranks it with a later record or a later snapshot. A
mark is programmed before each record and each erase, so that no attempt that can matter goes
unseen.
"""

import hashlib
from typing import NamedTuple

SECTOR = 512
VALUE = 9  # a length and eight bytes
SNAPSHOT = 4 + 8 * VALUE + 4
SLOT = 16  # a mark, the previous slot, a setting's number, its value and a checksum
SLOTS = range(1, 27)
MARK = b"\0"


class State(NamedTuple):
    generation: int  # its parity is the sector
    settings: tuple
    head: int = 0  # the last slot that counts, or 0
    used: int = 0  # the last slot that has been marked, or 0

    @property
    def base(self) -> int:
        return self.generation % 2 * SECTOR

    def address(self, slot: int) -> int:
        return self.base + 1 + SNAPSHOT + (slot - 1) * SLOT


def _sealed(body: bytes) -> bytes:
    return body + hashlib.sha256(body).digest()[:4]


def _valid(data: bytes) -> bool:
    return data == _sealed(data[:-4])


def _pack(value: bytes | None) -> bytes:
    return bytes(VALUE) if value is None else (bytes([len(value) + 1]) + value).ljust(VALUE)


def _unpack(data: bytes) -> bytes | None:
    return data[1 : data[0]] if data[0] else None


def _with(settings: tuple, number: int, value: bytes | None) -> tuple:
    return (*settings[:number], value, *settings[number + 1 :])


def _compact(state: State) -> tuple[list, State]:
    fresh = State(state.generation + 1, state.settings)
    body = fresh.generation.to_bytes(4) + b"".join(map(_pack, state.settings))
    plan = [
        ("erase", fresh.generation % 2),
        ("program", fresh.base + 1, _sealed(body)),
    ]
    return plan, fresh


def update(state: tuple, number: int, value: bytes | None) -> tuple[list, tuple]:
    plan, state = [], State(*state)
    if state.used == SLOTS[-1]:
        plan, state = _compact(state)
    slot = state.used + 1
    record = _sealed(bytes([state.head, number]) + _pack(value))
    plan += [("program", state.address(slot), MARK), ("program", state.address(slot) + 1, record)]
    return plan, (state.generation, _with(state.settings, number, value), slot, slot)


def _replay(image: bytes, snapshot: bytes) -> tuple[list, State]:
    """Read a sector, and plan to make firm what was read."""
    values = [_unpack(snapshot[4 + number * VALUE :]) for number in range(8)]
    state = State(int.from_bytes(snapshot[:4]), ())
    plan = [("program", state.base + 1, snapshot)]
    records = {slot: image[state.address(slot) + 1 : state.address(slot + 1)] for slot in SLOTS}
    used = max((slot for slot in SLOTS if image[state.address(slot)] != 0xFF), default=0)
    head = max((slot for slot in SLOTS if _valid(records[slot])), default=0)
    if head:
        plan.append(("program", state.address(head) + 1, records[head]))
    chain, slot = [], head
    while slot:
        chain.append(records[slot])
        slot = records[slot][0]
    for record in reversed(chain):
        values[record[1]] = _unpack(record[2:])
    return plan, State(state.generation, tuple(values), head, used)


def mount(image: bytes) -> tuple[list, tuple, tuple]:
    snapshots = [image[base + 1 : base + 1 + SNAPSHOT] for base in (0, SECTOR)]
    snapshot = max(filter(_valid, snapshots), default=None)
    if snapshot is None:
        plan, state = _compact(State(0, (None,) * 8))
        return plan, state.settings, tuple(state)
    plan, state = _replay(image, snapshot)
    settings, more = state.settings, []
    if image[state.base] != 0xFF:
        more, state = _compact(state)
    elif state.used != state.head:
        more, state = update(state, 0, settings[0])
    return plan + more, settings, tuple(state)
