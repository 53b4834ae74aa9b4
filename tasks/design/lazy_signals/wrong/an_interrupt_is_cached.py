class Graph:
    def __init__(self):
        self._epoch = object()
        self._frames = []  # The reads of each call in progress.
        self._running = set()

    def signal(self, value):
        return _Signal(self, value)

    def computed(self, function):
        return _Computed(self, function)

    def untracked(self, function):
        return self._call(function, {})

    def _call(self, function, reads):
        self._frames.append(reads)
        try:
            return function()
        finally:
            self._frames.pop()


class _Node:
    def get(self):
        value, error = outcome = self._current()
        if self._graph._frames:
            self._graph._frames[-1][self] = outcome
        if error is not None:
            raise error[0]
        return value


class _Signal(_Node):
    def __init__(self, graph, value):
        self._graph = graph
        self._value = value

    def set(self, value):
        if self._graph._running:
            raise RuntimeError
        self._value = value
        self._graph._epoch = object()

    def _current(self):
        return self._value, None


class _Computed(_Node):
    def __init__(self, graph, function):
        self._graph = graph
        self._function = function
        self._checked = self._reads = None

    def _current(self):
        if self._checked is not self._graph._epoch:
            if self._reads is None or any(n._current() != seen for n, seen in self._reads.items()):
                self._run()
            self._checked = self._graph._epoch
        return self._outcome

    def _run(self):
        reads = {}
        self._graph._running.add(self)
        try:
            self._outcome = self._graph._call(self._function, reads), None
        except BaseException as error:
            # Two runs may raise the very same object, so each failure gets a mark of its own.
            self._outcome = None, (error, object())
        finally:
            self._graph._running.remove(self)
        self._reads = reads
