"""Lets a second thread in at each *moment* of a call, one moment in each trial.

A moment comes when a watched lock is made, just before it is acquired, just after it is released,
and wherever a test's own callback or key calls `Race.moment`. A program whose locks the patch does
not reach, as when it imports `Lock` by name, has only the last kind.

Every trial is a schedule that could happen anyway, and the short waits here only make it likelier.
So a test must assert no more than what holds under every schedule.
"""

import threading
from contextlib import contextmanager
from unittest.mock import NonCallableMock

import pytest

REAL_LOCK, REAL_RLOCK = threading.Lock, threading.RLock
MOST_MOMENTS = 40


def watched(lock, on_edge, on_blocked):
    """Wrap a lock. It is a mock, since `Condition` needs private methods, which only mocks show."""

    def acquire(blocking=True, timeout=-1):
        on_edge()
        if blocking and timeout:
            if lock.acquire(False):
                return True
            on_blocked()
        return lock.acquire(blocking, timeout)

    def release():
        lock.release()
        on_edge()

    def begin_waiting():
        state = lock._release_save()
        on_blocked()
        return state

    def end_waiting(state):
        on_edge()
        lock._acquire_restore(state)

    methods = {"acquire": acquire, "release": release}
    methods |= {"__enter__": lambda _: acquire(), "__exit__": lambda *_: release()}
    if hasattr(lock, "_release_save"):
        methods |= {"_release_save": begin_waiting, "_acquire_restore": end_waiting}
    for name in "locked", "_is_owned", "_recursion_count", "_at_fork_reinit":
        if hasattr(lock, name):
            methods[name] = lambda name=name: getattr(lock, name)()
    on_edge()
    return NonCallableMock(spec=list(methods), **methods)


@contextmanager
def watched_locks(on_edge, on_blocked=lambda: None):
    """Watch the locks made in the block, with those in conditions, queues, futures and so on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threading, "Lock", lambda: watched(REAL_LOCK(), on_edge, on_blocked))
        patch.setattr(threading, "RLock", lambda: watched(REAL_RLOCK(), on_edge, on_blocked))
        yield


def outcome(call):
    """What a call returns, or the nearest built-in class of the exception that it raises."""
    try:
        return call()
    except Exception as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


class Patience:
    """How long a thread waits for the other, which may be blocked where no wrapper can see it.

    It shrinks each time that it runs out, so that such a program does not reach the idle limit.
    """

    def __init__(self):
        self.seconds = 0.1

    def wait_for(self, event):
        if not event.wait(self.seconds):
            self.seconds = max(self.seconds / 2, 0.01)


class Race:
    """One trial. The leader runs up to a moment, and then the follower as far as it can."""

    def __init__(self, moment, swapped, patience):
        self.moments_left, self.swapped, self.patience = moment, swapped, patience
        self.leader = threading.Thread(target=self.lead, daemon=True)
        self.leading_call = self.leading_outcome = None
        self.is_following = False
        self.followers_turn, self.leaders_turn = threading.Event(), threading.Event()
        self.leader_has_stopped = threading.Event()

    def watch(self, function, *args):
        """Call a function, and watch the locks that it makes for as long as they live."""
        with watched_locks(self.moment, self.blocked):
            return function(*args)

    def run(self, one, other):
        """Make the two calls on two threads, and return the `outcome` of each."""
        self.leading_call, following_call = (other, one) if self.swapped else (one, other)
        self.leader.start()
        self.patience.wait_for(self.followers_turn)
        self.is_following = True
        outcomes = [outcome(following_call)]
        self.is_following = False
        self.leaders_turn.set()
        self.leader.join(30)
        assert not self.leader.is_alive(), "a call never returned"
        outcomes.insert(self.swapped, self.leading_outcome)
        return tuple(outcomes)

    def lead(self):
        self.leading_outcome = outcome(self.leading_call)
        self.blocked()

    def is_leader(self):
        return threading.get_ident() == self.leader.ident

    def moment(self):
        if self.is_leader() and not self.leader_has_stopped.is_set():
            self.moments_left -= 1
            if self.moments_left == 0:
                self.followers_turn.set()
                self.patience.wait_for(self.leaders_turn)

    def slow_moment(self):
        """A moment at which the follower pauses too, while the leader gets as far as it can."""
        if self.is_leader():
            self.moment()
        elif self.is_following:
            self.leaders_turn.set()
            self.patience.wait_for(self.leader_has_stopped)

    def blocked(self):
        if self.is_leader():
            self.leader_has_stopped.set()
            self.followers_turn.set()
        elif self.is_following:
            self.leaders_turn.set()


class Key:
    """Equal to every other `Key`. Each comparison is a moment, even in a read with no lock."""

    def __init__(self, race):
        self._race = race

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self._race.moment()
        return isinstance(other, Key)


def at_each_moment(scene, symmetric=False):
    """Call `scene(race)` for each moment of each of the two calls that it gives to `race.run`."""
    patience = Patience()
    for swapped in [False] if symmetric else [False, True]:
        for moment in range(1, MOST_MOMENTS):
            race = Race(moment, swapped, patience)
            scene(race)
            if race.moments_left > 0:
                break
