"""Copy on write. A root says where the blocks are, and a note says which root has been synced.

The note is written after the sync and needs none of its own: only a power cut can take it away, and
after that everything that can be read is on the disk. A root without the note may be in the cache
alone, or may be the only durable copy of a complete update. So a mount does not write it again, but
copies it, and keeps both it and its parent intact until the copy is synced.
"""

import hashlib
import struct
from typing import NamedTuple

SIZE = 64
ROOTS = (17, 18, 19)
NOTE = 16
LAYOUT = struct.Struct("II?6s16s")


class Root(NamedTuple):
    serial: int
    parent: int  # the serial of the root that this one updates or copies
    is_copy: bool
    places: bytes
    digest: bytes


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _encode(root: Root) -> bytes:
    body = LAYOUT.pack(*root)
    return (body + _digest(body)).ljust(SIZE)


def _decode(sector: bytes) -> Root | None:
    root = Root(*LAYOUT.unpack_from(sector))
    return root if _encode(root) == sector else None


def _commit(
    state: tuple, changes: tuple, serial: int, is_copy: bool, keep: bytes = b""
) -> tuple[list, tuple]:
    """Write a child of the state's root, and overwrite neither that root nor the sectors `keep`."""
    parent, home, places, blocks = state
    free = [sector for sector in range(NOTE) if sector not in places + keep]
    places, blocks, plan = bytearray(places), list(blocks), []
    for number, data in changes:
        places[number], blocks[number] = free.pop(), data
        plan.append(("write", places[number], data))
    root = _encode(Root(serial, parent, is_copy, bytes(places), _digest(b"".join(blocks))))
    slot = next(sector for sector in ROOTS if sector != home and sector not in keep)
    plan += [("write", slot, root), ("sync",), ("write", NOTE, root)]
    return plan, (serial, slot, bytes(places), tuple(blocks))


def update(state: tuple, changes: tuple) -> tuple[list, tuple]:
    return _commit(state, changes, state[0] + 1, is_copy=False)


def mount(image: bytes) -> tuple[list, tuple, tuple]:
    sectors = [image[start : start + SIZE] for start in range(0, len(image), SIZE)]
    note = _decode(sectors[NOTE])
    # The zeros of a new file have a root too, which is not stored.
    homes = {Root(0, -1, False, bytes(range(6)), _digest(bytes(6 * SIZE))): NOTE}
    homes |= {root: slot for slot in ROOTS if (root := _decode(sectors[slot]))}
    whole = {
        root.serial: root
        for root in homes
        if root.digest == _digest(b"".join(sectors[place] for place in root.places))
    }
    root = whole[max(whole)]
    while root != note and root.is_copy and root.parent in whole:
        root = whole[root.parent]
    blocks = tuple(sectors[place] for place in root.places)
    changes, keep = (), b""
    if root != note and (parent := whole.get(root.parent)):
        changes = tuple(
            pair for pair in enumerate(blocks) if root.places[pair[0]] not in parent.places
        )
        keep = parent.places + bytes([homes[parent]])
    # A root that is passed over must not come back when its blocks are written again.
    wipes = [
        ("write", slot, bytes(SIZE)) for slot in ROOTS if slot != homes[root] and slot not in keep
    ]
    serial = max(other.serial for other in (*homes, note) if other) + 1
    plan, state = _commit(
        (root.serial, homes[root], root.places, blocks), changes, serial, True, keep
    )
    return wipes + plan, blocks, state
