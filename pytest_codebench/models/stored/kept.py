"""Hold the samples of a file that the run will grade, by model and by task, and no others."""

from collections import defaultdict
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.ids import folded, natural_order
from pytest_codebench.models.stored.sample import Room, Sample, Samples
from pytest_codebench.suite.mistakes import Warn

MAX_MODELS = 200


class _Entry(NamedTuple):
    """Where a sample is kept, and what decides its place among its task's."""

    # The id of its request if it came from a batch, else "".
    request: str
    # Its place in the `Room`. Those follow the order of the file.
    place: int
    is_error: bool


# By task id.
_Entries = dict[str, list[_Entry]]


class Kept:
    """The samples that one reading of a file has kept so far.

    A task's samples are in file order. Those of a batch, which comes back in any order, are in the
    order of their requests' ids.
    """

    def __init__(self, count: int | None, room: Room) -> None:
        """Only each task's first `count` samples are kept."""
        self._count = count
        self._room = room
        # Each model's name as its first row spells it, by the `folded` name.
        self._names: dict[str, str] = {}
        # By the model's `folded` name, which is "" for rows that give none.
        self._entries: dict[str, _Entries] = defaultdict(lambda: defaultdict(list))

    def is_full(self, model: str, task_id: str) -> bool:
        """Whether the task has all its samples. A later row of a batch may still displace one."""
        if self._count is None:
            return False
        by_task = self._entries.get(folded(model), {})
        return len(by_task.get(task_id, ())) >= self._count

    def add(self, model: str, task_id: str, sample: Sample, request: str = "") -> None:
        """Keep a sample. `request` is its id in a batch, if it came from one."""
        key = folded(model)
        self._names.setdefault(key, model)
        entries = self._entries[key][task_id]
        if len(self._entries) > MAX_MODELS:
            raise CodebenchError(
                f"the rows name more than the limit of {MAX_MODELS} models; split the file or, if "
                "they are one model, remove the key that names them"
            )
        entries.append(_Entry(request, self._room.take(sample), sample.kind == "error"))
        # Every row of a batch is added, so the spare ones are dropped now and then.
        if self._count and len(entries) > 2 * self._count:
            entries[:] = self._trimmed(entries)

    def release(self) -> None:
        """Give back the room, for a file that is to be read again."""
        for by_task in self._entries.values():
            for entries in by_task.values():
                for entry in entries:
                    self._room.release(entry.place)

    def by_model(self, warn: Warn) -> dict[str, Samples]:
        """A file's only model has the name "", as have rows with no name among several models.

        This ends the reading.
        """
        models = {self._names[key]: by_task for key, by_task in self._entries.items()}
        names = [name for name in models if name]
        unnamed = models.get("", {})
        if len(names) == 1:
            only_model = models[names[0]]
            for task_id, entries in unnamed.items():
                only_model[task_id] += entries
            models = {"": only_model}
        elif names and unnamed:
            # A failed request has no response to name its model, and is no model of its own.
            errors = [entry.is_error for entries in unnamed.values() for entry in entries]
            if all(errors):
                warn(f"left out {len(errors)} failed request(s) that name none of the models")
                del models[""]
        # Whoever holds this object need not hold an entry for each sample.
        self._entries.clear()
        return {name: self._samples(by_task) for name, by_task in models.items()}

    def _samples(self, by_task: _Entries) -> Samples:
        return {
            task_id: self._room.samples(entry.place for entry in self._trimmed(entries))
            for task_id, entries in by_task.items()
        }

    def _trimmed(self, entries: list[_Entry]) -> list[_Entry]:
        """The entries to keep, in order. The others give back their room.

        A batch's request that was sent again counts once: its answer replaces its errors, and if it
        only ever failed, the first error stays.
        """
        counted_requests = {entry.request for entry in entries if not entry.is_error}
        kept: list[_Entry] = []
        for entry in sorted(entries, key=_order):
            is_failed_request = entry.request != "" and entry.is_error
            is_replaced = is_failed_request and entry.request in counted_requests
            if is_replaced or len(kept) == self._count:
                self._room.release(entry.place)
            else:
                kept.append(entry)
                counted_requests.add(entry.request)
        return kept


def _order(entry: _Entry) -> tuple[list[str], int]:
    return natural_order(entry.request), entry.place
