"""Runs at both ends: lets a stand-in be pickled, as a process pool does with its arguments.

The end that owns the object pickles it and keeps the bytes. The stand-in's pickle holds only their
number, and loading it asks the owner to load them. So no end unpickles what the other has sent.
"""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


class Pickles:
    """What one process has pickled for the other. The bridges to forked children share it."""

    # Those of the check that is running. A pickle names a function, which must find them.
    current: Pickles

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self._kept: dict[int, bytes] = {}
        self._numbers = itertools.count()
        Pickles.current = self

    def dump(self, value: Any) -> int:
        import pickle

        number = next(self._numbers)
        self._kept[number] = pickle.dumps(value)
        return number

    def load(self, number: int) -> Any:
        import pickle

        return pickle.loads(self._kept[number])


def reduce(peer: Peer, standin: Any) -> tuple[Any, ...]:
    """What a stand-in's pickle holds: a call of `revive`."""
    owner_is_judge = not peer.is_judge
    return revive, (owner_is_judge, peer.request("pickle", standin))


def revive(owner_is_judge: bool, number: int) -> Any:
    """Load a stand-in's pickle, at whichever end it has reached."""
    pickles = Pickles.current
    if pickles.peer.is_judge == owner_is_judge:
        return pickles.load(number)
    return pickles.peer.request("unpickle", number)
