"""Both images lie along a chain of pages with one hole, which a swap moves to the far end.

Each step copies a page into the hole before it, so the images are always the chain without one
page. A digest of them shows where the hole is, and no progress needs to be recorded.

The status is written to a first page and then to a second. The first is only written while the
second is firm, and the second only while the first is firm.
"""

import hashlib

IDLE, SWAP, TRIAL = b"I", b"S", b"T"


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:15]


def _status(phase: bytes, pages: tuple[bytes, ...] = ()) -> bytes:
    body = phase + _digest(b"".join(pages))
    return (body + _digest(body)).ljust(32)


def _valid(page: bytes) -> bool:
    return page[16:31] == _digest(page[:16])


def _chain(flash: tuple[bytes, ...]) -> list[int]:
    """The pages of the run slot, each between two of the other slot."""
    size = len(flash) // 2 - 1
    return [*(index for page in range(size) for index in (size + page, page)), 2 * size]


def _record(flash: tuple[bytes, ...], current: bytes, status: bytes) -> list:
    """Replace the status `current`, which a first page that is valid must hold firmly."""
    first, second = len(flash) - 2, len(flash) - 1
    plan = [(first, status), (second, status)]
    needs_firming = _valid(flash[first]) or current[:1] == IDLE
    return [(second, current), *plan] if needs_firming else plan


def _shift(flash: tuple[bytes, ...], chain: list[int], status: bytes) -> tuple[list, tuple]:
    """Move the hole to the end of the chain. Return the plan, and the pages before the hole."""
    pages = tuple(flash[index] for index in chain)
    # Of several places that fit, the first is taken: a weak page looks like the one after it.
    candidates = ((hole, pages[:hole] + pages[hole + 1 :]) for hole in reversed(range(len(pages))))
    hole, data = next(pair for pair in candidates if _status(status[:1], pair[1]) == status)
    # A page that does not change is not written, or it could be weak and yet not be the first.
    steps = [i for i in range(hole, len(data)) if i == hole or data[i] != data[i - 1]]
    return [(chain[i], data[i]) for i in steps], data


def stage(flash: tuple[bytes, ...], image: tuple[bytes, ...]) -> list:
    plan = list(enumerate(image, len(image) + 1))
    pages = tuple(page for i, new in enumerate(image) for page in (flash[i], new))
    return plan + _record(flash, _status(IDLE), _status(SWAP, pages))


def confirm(flash: tuple[bytes, ...]) -> list:
    return _record(flash, flash[-1], _status(IDLE))


def boot(flash: tuple[bytes, ...]) -> tuple[list, str]:
    statuses = [page for page in flash[-2:] if _valid(page)]
    status = statuses[0] if statuses else _status(IDLE)
    plan = []
    if len(set(statuses)) == 2:
        plan = [(len(flash) - 2, status), (len(flash) - 1, status)]
    if status[:1] == SWAP:
        steps, pages = _shift(flash, _chain(flash), status)
        return plan + steps + _record(flash, status, _status(TRIAL, pages[::-1])), "trial"
    if status[:1] == TRIAL:
        steps, _ = _shift(flash, _chain(flash)[::-1], status)
        plan += steps + _record(flash, status, _status(IDLE))
    return plan, "stable"
