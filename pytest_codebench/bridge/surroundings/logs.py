"""Runs at both ends: the facets for logging and for warnings."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable
from contextlib import suppress

# Bound at import, since a test may patch these names.
from logging import getLogger
from operator import is_
from os import getpid
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.names import RUNNERS, library_of
from pytest_codebench.bridge.objects.standins import is_standin

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# The level, `propagate` and `disabled` of a logger that nobody has set up.
_UNTOUCHED = (logging.NOTSET, True, False)


class _TestHandler(logging.Handler):
    """In the candidate, takes the place of one of the tests' handlers."""

    def __init__(self, deliver: Callable[[logging.LogRecord], object]) -> None:
        super().__init__()
        self.deliver = deliver
        self._process = getpid()

    def createLock(self) -> None:
        # The handler at the other end has one.
        self.lock = None

    def handle(self, record: logging.LogRecord) -> Any:
        # What a forked process logs would go to its own copy of the handler, which no test sees.
        if getpid() != self._process or not self.filter(record):
            return False
        if record.exc_info and not record.exc_text:
            # Only this end has the frames.
            record.exc_text = logging.Formatter().formatException(record.exc_info)
        self.deliver(record)
        return True


class Logs:
    """One tree of loggers: both ends have the same levels, handlers and filters.

    The candidate's handlers reach the judge as stand-ins. Of each of the tests' handlers, the
    candidate gets only its level and a function that gives it a record.
    """

    def __init__(self, peer: Peer) -> None:
        self._is_judge = peer.is_judge
        # By logger, its settings as the other end knows them.
        self._known: dict[str, tuple[Any, ...]] = {}
        # The level that `logging.disable` was given.
        self._disabled_up_to: int | None = None
        # By the address of a handler or of its function: that one, kept alive, and the other.
        self._paired: dict[int, tuple[Any, Any]] = {}

    def changes(self) -> Any:
        changed = []
        for name, logger in [("", logging.root), *logging.root.manager.loggerDict.items()]:
            if isinstance(logger, logging.Logger) and self._has_changed(name, logger):
                handlers = tuple(map(self._to_send, logger.handlers))
                settings = logger.level, bool(logger.propagate), bool(logger.disabled)
                changed.append((name, *settings, handlers, tuple(logger.filters)))
        disabled_up_to = logging.root.manager.disable
        if not changed and disabled_up_to == self._disabled_up_to:
            return None
        self._disabled_up_to = disabled_up_to
        return disabled_up_to, tuple(changed)

    def _has_changed(self, name: str, logger: logging.Logger) -> bool:
        """Whether a logger differs from when this was last asked."""
        levels = [handler.level for handler in logger.handlers if not is_standin(handler)]
        settings = logger.level, logger.propagate, logger.disabled
        now = (*settings, *logger.handlers, *logger.filters, *levels)
        before = self._known.get(name, _UNTOUCHED)
        self._known[name] = now
        return len(now) != len(before) or not all(map(is_, now, before))

    def _to_send(self, handler: Any) -> tuple[Any, int | None]:
        """A handler of the tests as its function and level; one of the candidate's as it is."""
        if type(handler) is _TestHandler:
            return handler.deliver, handler.level
        if is_standin(handler) or not self._is_judge:
            return handler, None
        if id(handler) not in self._paired:
            self._pair_with_function(handler)
        _, deliver = self._paired[id(handler)]
        return deliver, handler.level

    def _pair_with_function(self, handler: logging.Handler) -> None:
        def deliver(record: logging.LogRecord) -> None:
            handler.handle(record)

        self._paired[id(handler)] = handler, deliver
        self._paired[id(deliver)] = deliver, handler

    def _received(self, sent: Any, level: int | None) -> Any:
        """The handler at this end for what `_to_send` gave at the other."""
        if level is None:
            return sent
        if not self._is_judge and id(sent) not in self._paired:
            self._paired[id(sent)] = sent, _TestHandler(sent)
        _, handler = self._paired[id(sent)]
        handler.level = int.__int__(level)
        return handler

    def apply(self, change: Any) -> None:
        # `str.__str__` and `int.__int__` give plain data, and refuse a stand-in that claims to be.
        disabled_up_to, loggers = change
        for name, level, propagate, disabled, handlers, filters in loggers:
            logger = getLogger(str.__str__(name))
            logger.level = int.__int__(level)
            logger.propagate = propagate is True
            logger.disabled = disabled is True
            logger.handlers = [self._received(*handler) for handler in handlers]
            logger.filters = list(filters)
            # The other end knows of this change, so it must not be reported back.
            self._has_changed(name, logger)
        self._disabled_up_to = int.__int__(disabled_up_to)
        logging.root.manager.disable = self._disabled_up_to
        # Setting any level makes every logger forget which levels it found to be enabled.
        logging.Logger.setLevel(logging.root, logging.root.level)


class Warnings:
    """The candidate filters warnings as the tests have asked, and the judge shows what is left."""

    def __init__(self, peer: Peer) -> None:
        self._is_judge = peer.is_judge
        self._known: tuple[Any, ...] = ()

    def changes(self) -> Any:
        if not self._is_judge:
            return None
        # `catch_warnings` puts a new list in place, and that resets what has been shown once.
        now = warnings.filters, *warnings.filters
        if len(now) == len(self._known) and all(map(is_, now, self._known)):
            return None
        self._known = now
        filters = tuple(rule for rule in warnings.filters if not _is_about_the_runner(rule))
        return _show, filters

    def apply(self, change: Any) -> None:
        if self._is_judge:
            raise ValueError("the candidate cannot set the tests' warning filters")
        show, filters = change
        process = getpid()

        def forward(message: Any, category: Any, filename: str, line: int, *_: Any) -> None:
            if getpid() == process:
                # A finalizer can warn while a message is being packed, when none can be sent.
                with suppress(RuntimeError):
                    show(message, category, filename, line)

        warnings.resetwarnings()
        warnings.filters[:] = filters  # type: ignore[index]
        warnings.showwarning = forward  # type: ignore[assignment]


def _is_about_the_runner(rule: tuple[Any, ...]) -> bool:
    """Whether a filter is for a warning of pytest's or the like, which the candidate lacks."""
    _action, _message, category, *_ = rule
    return isinstance(category, type) and library_of(category) in RUNNERS


def _show(message: Any, category: Any, filename: str, line: int) -> None:
    # With its line given, the judge does not read the file that the candidate has named.
    warnings.showwarning(message, category, filename, line, line="")
