"""Runs at both ends: the facets for the global random generators, for tests that seed them."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


class _Generator:
    """The state of a module that works as `random` does. Its functions are bound before any patch.

    A candidate that could set the judge's state could choose the inputs that the tests draw next.
    So its state is taken only where the reference drew numbers too. Elsewhere the judge's generator
    is moved on by the judge, which is all that a test of "leaves the generator alone" looks for.
    """

    def __init__(self, peer: Peer, name: str) -> None:
        self._rules = peer.rules
        self._name = name
        self._known: Any = None

    def changes(self) -> Any:
        now = self._read()
        if now == self._known:
            return None
        self._known = now
        return now

    def apply(self, change: Any) -> None:
        if self._rules.may_set(self._name):
            self._write(change)
        else:
            self._move_on()
        self._known = self._read()

    def _read(self) -> Any:
        raise NotImplementedError

    def _write(self, state: Any) -> None:
        raise NotImplementedError

    def _move_on(self) -> None:
        """Draw one number."""
        raise NotImplementedError


class StandardGenerator(_Generator):
    """The generator behind the functions of `random`."""

    def __init__(self, peer: Peer) -> None:
        super().__init__(peer, "random")
        self._get = random.getstate
        self._set = random.setstate
        self._draw = random.random

    def _read(self) -> Any:
        return self._get()

    def _write(self, state: Any) -> None:
        self._set(state)

    def _move_on(self) -> None:
        self._draw()


class NumpyGenerator(_Generator):
    """The generator behind the functions of `numpy.random`."""

    def __init__(self, peer: Peer) -> None:
        import numpy

        super().__init__(peer, "numpy.random")
        self._numpy = numpy
        self._get: Any = numpy.random.get_state
        self._set = numpy.random.set_state
        self._draw = numpy.random.random

    def _read(self) -> Any:
        algorithm, keys, *rest = self._get()
        return algorithm, keys.tobytes(), *rest

    def _write(self, state: Any) -> None:
        algorithm, keys, position, has_gauss, gauss = state
        keys = self._numpy.frombuffer(keys, "uint32")
        # NumPy does not check the position, and would read outside the keys.
        if not 0 <= position <= len(keys):
            raise ValueError("a generator's position is outside its state")
        self._set((algorithm, keys, position, has_gauss, gauss))

    def _move_on(self) -> None:
        self._draw()
