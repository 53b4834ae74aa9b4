import itertools
from collections.abc import Iterator
from dataclasses import dataclass

NOBODY, READER, EDITOR, OWNER = range(4)
RANKS = {None: NOBODY, "reader": READER, "editor": EDITOR, "owner": OWNER}


@dataclass
class _Note:
    text: str
    parent: int | None
    given: dict[str, int]


class Notes:
    def __init__(self) -> None:
        self._notes: dict[int, _Note] = {}
        self._ids = itertools.count()

    def create(self, user, text, parent=None) -> int:
        if parent is not None:
            self._require(user, parent, EDITOR)
        note_id = next(self._ids)
        self._notes[note_id] = _Note(text, parent, {user: OWNER} if parent is None else {})
        return note_id

    def read(self, user, note_id) -> str:
        return self._require(user, note_id, READER).text

    def write(self, user, note_id, text) -> None:
        self._require(user, note_id, EDITOR).text = text

    def share(self, user, note_id, other, role) -> None:
        note = self._require(user, note_id, OWNER)
        if role not in RANKS:
            raise ValueError
        given = note.given | {other: RANKS[role]}
        if note.parent is None and OWNER not in given.values():
            raise ValueError
        note.given = given

    def move(self, user, note_id, parent) -> None:
        note = self._require(user, note_id, OWNER)
        if parent is None:
            note.given[user] = OWNER
        else:
            self._require(user, parent, EDITOR)
        if note_id in self._upwards(parent):
            raise ValueError
        note.parent = parent

    def delete(self, user, note_id) -> None:
        self._require(user, note_id, OWNER)
        self._notes = {
            n: note for n, note in self._notes.items() if note_id not in self._upwards(n)
        }

    def search(self, user, word) -> list[int]:
        return [n for n, note in self._notes.items() if word in note.text and self._rank(user, n)]

    def _upwards(self, note_id) -> Iterator[int]:
        while note_id is not None:
            yield note_id
            note_id = self._notes[note_id].parent

    def _rank(self, user, note_id) -> int:
        return next(
            (rank for n in self._upwards(note_id) if (rank := self._notes[n].given.get(user))),
            NOBODY,
        )

    def _require(self, user, note_id, needed: int) -> _Note:
        note, rank = self._notes[note_id], self._rank(user, note_id)
        if rank == NOBODY:
            raise KeyError(note_id)
        if rank < needed:
            raise PermissionError
        return note
