"""Hold the samples of a file that the run will grade, by model and by task, and no others."""

from collections import defaultdict
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.ids import folded, natural_order
from pytest_codebench.models.stored.sample import Room, Sample, Samples
from pytest_codebench.suite.mistakes import Warn

MAX_MODELS = 200


class _Entry(NamedTuple):
    # The id of its request if it came from a batch, else "".
    request: str
    # Its place in the file.
    number: int
    sample: Sample


class Kept:
    """A task's samples are in file order, or by request for a batch, which comes back in any."""

    def __init__(self, count: int | None, room: Room) -> None:
        """Only each task's first `count` samples are kept."""
        self._count = count
        self._room = room
        self._added = 0
        # Each model's name as its first row spells it, by the `folded` name.
        self._names: dict[str, str] = {}
        # By the model's `folded` name, which is "" for rows that give none, and then by task id.
        self._entries: dict[str, dict[str, list[_Entry]]] = defaultdict(lambda: defaultdict(list))

    def is_full(self, model: str, task_id: str) -> bool:
        """Whether the rest of the file has nothing to add here, unless it is a batch."""
        if self._count is None:
            return False
        by_task = self._entries.get(folded(model), {})
        return len(by_task.get(task_id, ())) >= self._count

    def add(self, model: str, task_id: str, sample: Sample, request: str = "") -> None:
        key = folded(model)
        self._names.setdefault(key, model)
        entries = self._entries[key][task_id]
        if len(self._entries) > MAX_MODELS:
            raise CodebenchError(
                f"the rows name more than the limit of {MAX_MODELS} models; split the file or, if "
                "they are one model, remove the key that names them"
            )
        self._room.take(sample)
        self._added += 1
        entries.append(_Entry(request, self._added, sample))
        if self._count and len(entries) > 2 * self._count:
            entries[:] = self._first(entries)

    def release(self) -> None:
        """Give back the room, for a file that is to be read again."""
        for by_task in self._entries.values():
            for entries in by_task.values():
                for entry in entries:
                    self._room.release(entry.sample)

    def by_model(self, warn: Warn) -> dict[str, Samples]:
        """A file's only model has the name "", as have rows with no name among several models."""
        models = {self._names[key]: by_task for key, by_task in self._entries.items()}
        unnamed = models.get("", {})
        if len(models.keys() - {""}) == 1:
            named = next(by_task for name, by_task in models.items() if name)
            for task_id, entries in unnamed.items():
                named[task_id] += entries
            models = {"": named}
        elif len(models) > 1 and unnamed:
            kinds = [entry.sample.kind for entries in unnamed.values() for entry in entries]
            if set(kinds) == {"error"}:
                warn(f"left out {len(kinds)} failed request(s) that name none of the models")
                del models[""]
        return {
            name: {id: [e.sample for e in self._first(entries)] for id, entries in by_task.items()}
            for name, by_task in models.items()
        }

    def _first(self, entries: list[_Entry]) -> list[_Entry]:
        """The entries to keep, in order. A request that was sent again counts once."""
        answered = {entry.request for entry in entries if entry.sample.kind != "error"}
        first: list[_Entry] = []
        for entry in sorted(entries, key=lambda e: (natural_order(e.request), e.number)):
            is_repeat = entry.request in answered or (first and first[-1].request == entry.request)
            is_superseded = entry.request and entry.sample.kind == "error" and is_repeat
            if is_superseded or len(first) == self._count:
                self._room.release(entry.sample)
            else:
                first.append(entry)
        return first
