from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class _Step:
    label: str
    commands: list


class History:
    def __init__(self, limit=100):
        self._limit = limit
        self._done = []
        self._undone = []
        self._groups = []
        self._merge_key = None
        # A position is named by the step that leads to it.
        self._base = self._saved = object()

    @property
    def dirty(self):
        return any(self._groups) or self._position() is not self._saved

    def labels(self):
        return [step.label for step in self._done]

    def execute(self, label, do, undo, merge_key=None):
        result = do()
        if self._groups:
            self._groups[-1].append((do, undo))
        elif merge_key is not None and merge_key == self._merge_key:
            self._done[-1].commands.append((do, undo))
        else:
            self._record(_Step(label, [(do, undo)]), merge_key)
        return result

    @contextmanager
    def group(self, label):
        commands = []
        self._groups.append(commands)
        try:
            yield
        except BaseException:
            for _, undo in reversed(commands):
                undo()
            raise
        finally:
            self._groups.pop()
        if self._groups:
            self._groups[-1].extend(commands)
        elif commands:
            self._record(_Step(label, commands), None)

    def undo(self):
        return self._move(
            self._done, self._undone, lambda pairs: [p[::-1] for p in reversed(pairs)]
        )

    def redo(self):
        return self._move(self._undone, self._done, list)

    def mark_saved(self):
        self._require_no_group()
        self._saved = self._position()
        self._merge_key = None

    def _position(self):
        return self._done[-1] if self._done else self._base

    def _require_no_group(self):
        if self._groups:
            raise RuntimeError

    def _record(self, step, merge_key):
        self._done.append(step)
        self._undone.clear()
        self._merge_key = merge_key
        if len(self._done) > self._limit:
            self._base = self._done.pop(0)

    def _move(self, source, target, arrange):
        self._require_no_group()
        if not source:
            return None
        reversals = []
        try:
            for run, reverse in arrange(source[-1].commands):
                run()
                reversals.append(reverse)
        except Exception:
            for reverse in reversed(reversals):
                reverse()
            raise
        target.append(source.pop())
        self._merge_key = None
        return target[-1].label
