import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path


def _check(mapping: dict[str, str], present: set[str]) -> None:
    targets = set(mapping.values())
    if len(targets) < len(mapping) or any(
        name in ("", ".", "..") or "/" in name or "\\" in name or "\0" in name for name in targets | set(mapping)
    ):
        raise ValueError
    if set(mapping) - present:
        raise FileNotFoundError
    if targets & (present - set(mapping)):
        raise FileExistsError


def _plan(mapping: dict[str, str]) -> Iterator[tuple[str, str]]:
    source_of = {new: old for old, new in mapping.items() if old != new}

    def fill(free: str) -> Iterator[tuple[str, str]]:
        while free in source_of:
            source = source_of.pop(free)
            yield source, free
            free = source

    for end in sorted(set(source_of) - set(mapping)):
        yield from fill(end)
    while source_of:
        new, old = source_of.popitem()
        spare = uuid.uuid4().hex
        yield old, spare
        yield from fill(old)
        yield spare, new


def rename_all(folder: Path, mapping: dict[str, str], rename=os.rename) -> None:
    _check(mapping, set(os.listdir(folder)))
    with ExitStack() as undo:
        for old, new in _plan(mapping):
            rename(folder / old, folder / new)
            undo.callback(rename, folder / new, folder / old)
        undo.pop_all()
