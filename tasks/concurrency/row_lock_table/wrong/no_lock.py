import contextlib
from collections import defaultdict


class Deadlock(Exception):
    pass


class LockTable:
    def __init__(self):
        self._lock = contextlib.nullcontext()
        self._holders = defaultdict(dict)
        self._queues = defaultdict(list)
        self._waiting = {}

    def holders(self, row):
        with self._lock:
            return dict(self._holders.get(row, {}))

    def request(self, txn, row, mode):
        if mode not in ("S", "X"):
            raise ValueError
        with self._lock:
            if txn in self._waiting:
                raise RuntimeError
            held = self._holders[row].get(txn)
            if held in (mode, "X"):
                return True
            queue = self._queues[row]
            queue.insert(0 if held else len(queue), txn)
            self._waiting[txn] = (row, mode)
            if self._waits_for_itself(txn):
                self._withdraw(txn)
                raise Deadlock
            return txn in self._grant(row)

    def finish(self, txn):
        with self._lock:
            if txn in self._waiting:
                self._withdraw(txn)
            granted = set()
            for row in list(self._holders):
                self._holders[row].pop(txn, None)
                granted |= self._grant(row)
                if not self._holders[row]:
                    del self._holders[row], self._queues[row]
            return granted

    def _withdraw(self, txn):
        row, mode = self._waiting.pop(txn)
        self._queues[row].remove(txn)
        return mode

    def _conflicts(self, txn):
        row, mode = self._waiting[txn]
        return [t for t, held in self._holders[row].items() if t != txn and "X" in (held, mode)]

    def _grant(self, row):
        granted, queue = set(), self._queues[row]
        while queue and not self._conflicts(txn := queue[0]):
            self._holders[row][txn] = self._withdraw(txn)
            granted.add(txn)
        return granted

    def _waits_for_itself(self, start):
        seen, stack = set(), [start]
        while stack:
            txn = stack.pop()
            if txn in self._waiting:
                queue = self._queues[self._waiting[txn][0]]
                new = {*self._conflicts(txn), *queue[: queue.index(txn)]} - seen
                seen |= new
                stack.extend(new)
        return start in seen
