"""Copy on write, under a root that every disk stores.

A root holds a serial number, the sector of each stripe on each disk, and a digest of all the data.
It counts if three disks have it, and the data of some three disks matches the digest. The digest
also shows which disk is stale, so nothing else needs to record that.
"""

import hashlib
import struct

SIZE, STRIPES, DISKS = 64, 8, range(4)
ROOT = 10  # A root lies in this sector or the next, by the parity of its serial number.
LAYOUT = struct.Struct("Q32s24s")


def _xor(*columns: bytes) -> bytes:
    total = 0
    for column in columns:
        total ^= int.from_bytes(column)
    return total.to_bytes(len(columns[0]))


def _sector(data: bytes, index: int) -> bytes:
    return data[index * SIZE : (index + 1) * SIZE]


def _root(serial: int, places: bytes, columns: list[bytes]) -> bytes:
    digest = hashlib.sha256(b"".join(columns)).digest()
    return LAYOUT.pack(serial, places, digest)


FIRST_ROOT = _root(0, bytes(range(STRIPES)) * 4, [bytes(STRIPES * SIZE)] * 4)


def _own(places: bytes, disk: int) -> bytes:
    return places[disk * STRIPES : (disk + 1) * STRIPES]


def _read(disks: tuple, root: bytes) -> list[bytes] | None:
    """Return what each disk should hold, stripe by stripe, or None if that cannot be recovered."""
    serial, places, _ = LAYOUT.unpack(root)
    found = [b"".join(_sector(disks[disk], at) for at in _own(places, disk)) for disk in DISKS]
    for bad in DISKS:
        columns = list(found)
        columns[bad] = _xor(*found[:bad], *found[bad + 1 :])
        if _root(serial, places, columns) == root:
            return columns
    return None


def mount(disks: tuple) -> tuple[list, tuple, tuple]:
    present = tuple(disk for disk in DISKS if disks[disk])
    stored = [_sector(disks[disk], ROOT + slot) for disk in present for slot in (0, 1)]
    roots = [root for root in dict.fromkeys(stored) if stored.count(root) >= 3 and any(root)]
    roots.sort(key=LAYOUT.unpack, reverse=True)
    disks = tuple(disk or bytes(12 * SIZE) for disk in disks)
    root, columns = next((root, found) for root in [*roots, FIRST_ROOT] if (found := _read(disks, root)))
    serial, places, _ = LAYOUT.unpack(root)

    def rewrite(disk: int, at: int, data: bytes) -> list:
        return [] if _sector(disks[disk], at) == data else [("write", disk, at, data)]

    repairs, wipes = [], []
    for disk in present:
        for stripe, at in enumerate(_own(places, disk)):
            repairs += rewrite(disk, at, _sector(columns[disk], stripe))
        repairs += rewrite(disk, ROOT + serial % 2, root)
        # The other root is the fallback until the repairs are durable, and must not win afterwards.
        wipes += rewrite(disk, ROOT + (serial + 1) % 2, bytes(SIZE))
    blocks = tuple(_sector(b"".join(columns), number) for number in range(3 * STRIPES))
    plan = [*repairs, *wipes, ("flush",)]
    return plan, blocks, (present, serial, places, tuple(columns))


def update(state: tuple, number: int, data: bytes) -> tuple[list, tuple]:
    present, serial, places, columns = state
    home, stripe = divmod(number, STRIPES)
    parity = _xor(data, _sector(columns[home], stripe), _sector(columns[3], stripe))
    places, columns, writes = bytearray(places), list(columns), []
    for disk, new in ((home, data), (3, parity)):
        spare = min(set(range(ROOT)) - set(_own(places, disk)))
        places[disk * STRIPES + stripe] = spare
        columns[disk] = columns[disk][: stripe * SIZE] + new + columns[disk][(stripe + 1) * SIZE :]
        writes.append(("write", disk, spare, new))
    serial, places = serial + 1, bytes(places)
    writes += [("write", disk, ROOT + serial % 2, _root(serial, places, columns)) for disk in DISKS]
    plan = [write for write in writes if write[1] in present]
    return [*plan, ("flush",)], (present, serial, places, tuple(columns))
