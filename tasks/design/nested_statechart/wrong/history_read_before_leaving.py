from collections import deque


class Machine:
    def __init__(self, states, transitions, notify):
        self._transitions = list(transitions)
        self._notify = notify
        self._defaults = {}
        self._history = {}
        # The event being handled stays at the front, so an empty queue means an idle machine.
        self._queue = deque()
        for name in states:
            self._defaults.setdefault(name.rpartition(".")[0], name)
        self._enter(self._defaults[""], [])

    def send(self, event, payload=None):
        self._queue.append((event, payload))
        if len(self._queue) > 1:
            return
        try:
            while self._queue:
                self._handle(*self._queue[0])
                self._queue.popleft()
        finally:
            self._queue.clear()

    def _handle(self, event, payload):
        for active in reversed(_lineage(self.state)):
            for source, trigger, target, guard in self._transitions:
                if (source, trigger) == (active, event) and (guard is None or guard(payload)):
                    if target is not None:
                        self._move(source, target)
                    return

    def _move(self, source, target):
        goal = target.removesuffix(".*")
        resumed = self._history.get(target, goal)
        kept = set(_lineage(source)[:-1]) & set(_lineage(goal)[:-1])
        for name in reversed(_lineage(self.state)):
            if name not in kept:
                self._history[f"{name}.*"] = self.state
                self._notify("exit", name)
        self._enter(resumed, kept)

    def _enter(self, target, kept):
        while target in self._defaults:
            target = self._defaults[target]
        self.state = target
        for name in _lineage(target):
            if name not in kept:
                self._notify("enter", name)


def _lineage(name):
    parent = name.rpartition(".")[0]
    return [*_lineage(parent), name] if parent else [name]
