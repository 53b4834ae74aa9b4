import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path


def _check(mapping: dict[str, str], present: set[str]) -> None:
    targets = set(mapping.values())
    if len(targets) < len(mapping) or any(
        name in ("", ".", "..") or "/" in name or "\0" in name for name in targets | set(mapping)
    ):
        raise ValueError
    if set(mapping) - present:
        raise FileNotFoundError
    if targets & (present - set(mapping)):
        raise FileExistsError


def _plan(mapping: dict[str, str]) -> Iterator[tuple[str, str]]:
    spares = {old: uuid.uuid4().hex for old, new in mapping.items() if old != new}
    yield from spares.items()
    for old, spare in spares.items():
        yield spare, mapping[old]


def rename_all(folder: Path, mapping: dict[str, str], rename=os.rename) -> None:
    _check(mapping, set(os.listdir(folder)))
    with ExitStack() as undo:
        for old, new in _plan(mapping):
            rename(folder / old, folder / new)
            undo.callback(rename, folder / new, folder / old)
        undo.pop_all()
