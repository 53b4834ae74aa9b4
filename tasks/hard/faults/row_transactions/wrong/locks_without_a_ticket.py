"""A transfer is decided in its first row, and anybody who meets one of its locks completes it.

Balances repeat, so a late `cas` on a plain balance can succeed at any time. Such a `cas` therefore
never does more than add a mark that is unique to the request. In the first row that is a ticket,
which only its owner turns into a lock. In any other row it is a lock that counts only if the
receipt of the transfer lists it.
"""

import itertools
from collections.abc import Generator, Iterator
from typing import NamedTuple


class Row(NamedTuple):
    balance: int
    lock: tuple = ()  # a token, its changes and, except in the first row, a mark
    tickets: tuple = ()  # marks, each of which is a token and a number
    receipts: tuple = ()  # pairs of a token, and the balances and the locks that its transfer had

    def packed(self) -> int | tuple:
        return self.balance if self == Row(self.balance) else tuple(self)

    def locked_by(self, token: str) -> bool:
        return self.lock[:1] == (token,)


def _load(key: str) -> Generator:
    value = yield ("get", key)
    return Row(*value) if isinstance(value, tuple) else Row(value)


def _swap(key: str, row: Row, **fields: int | tuple) -> Generator:
    """Try to change a row, and return whether that is known to have worked."""
    return (yield ("cas", key, row.packed(), row._replace(**fields).packed()))


def _outcome(changes: tuple, before: tuple) -> dict[str, int]:
    balances = dict(before)
    after = {key: balances[key] + amount for key, amount in changes}
    return after if min(after.values()) >= 0 else balances


def _advance(token: str, changes: tuple, head: Row, marks: Iterator) -> Generator:
    """Take the next step of a transfer that holds its first row, `head`."""
    first = changes[0][0]
    rows = {first: head}
    for key, _ in changes[1:]:
        row = rows[key] = yield from _load(key)
        if not row.lock:
            yield from _swap(key, row, lock=(token, changes, next(marks)), tickets=())
            return
        if not row.locked_by(token):
            yield from _complete(*row.lock[:2], marks)
            return
    before = tuple((key, row.balance) for key, row in rows.items())
    receipt = (before, tuple(row.lock for row in rows.values()))
    receipts = (*head.receipts, (token, receipt))
    balance = _outcome(changes, before)[first]
    yield from _swap(first, head, balance=balance, lock=(), receipts=receipts)


def _complete(token: str, changes: tuple, marks: Iterator) -> Generator:
    """Decide a transfer that has got its first row, and release its other rows."""
    while (head := (yield from _load(changes[0][0]))).locked_by(token):
        yield from _advance(token, changes, head, marks)
    before, locks = dict(head.receipts).get(token, ((), ()))
    for key, _ in changes[1:]:
        while (row := (yield from _load(key))).locked_by(token):
            balance = _outcome(changes, before)[key] if row.lock in locks else row.balance
            yield from _swap(key, row, balance=balance, lock=())
    return dict(before)


def _start(token: str, changes: tuple, marks: Iterator) -> Generator:
    """Lock the first row. A ticket does not displace another, so rivals cannot livelock."""
    key = changes[0][0]
    while True:
        row = yield from _load(key)
        if row.locked_by(token) or token in dict(row.receipts):
            return
        if row.lock:
            yield from _complete(*row.lock[:2], marks)
        elif not row.lock:
            yield from _swap(key, row, lock=(token, changes), tickets=())
        else:
            yield from _swap(key, row, tickets=(*row.tickets, next(marks)))


def _tidy(token: str, key: str, marks: Iterator) -> Generator:
    """Clear a row of everything but the receipts of other transfers."""
    while True:
        row = yield from _load(key)
        receipts = tuple(pair for pair in row.receipts if pair[0] != token)
        if row.lock:
            yield from _complete(*row.lock[:2], marks)
        elif row == Row(row.balance, receipts=receipts):
            return
        elif (yield from _swap(key, row, tickets=(), receipts=receipts)):
            return  # To look again could take a rival's tickets away for ever.


def transfer(token: str, changes: tuple[tuple[str, int], ...]) -> Generator:
    marks = ((token, number) for number in itertools.count())
    ordered = tuple(sorted(changes))
    yield from _start(token, ordered, marks)
    before = yield from _complete(token, ordered, marks)
    for key, _ in ordered:
        yield from _tidy(token, key, marks)
    return tuple(before[key] for key, _ in changes)
