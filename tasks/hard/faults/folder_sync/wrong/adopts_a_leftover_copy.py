"""Each side keeps a vector clock, and for each version that it holds the event that saved it.

A version that the clock covers and the side lacks has been retired. A version is therefore put on a
side, in a hidden file, before the side's state lists it, and from then on is only moved. A visible
file is never removed in place, since somebody may just have saved over it: it is first moved out of
sight.
"""

from collections import Counter
from collections.abc import Generator

STATE = ".state"
RETIRED = ()  # in place of the event, for a version that is retired but still on the side


def _name(path: str) -> str:
    return path.rpartition("/")[2].partition("~")[0]


def _store(side: int, clock: list, entries: dict) -> Generator:
    yield ("write", side, STATE, (tuple(clock), tuple(entries.items())))


def _take_stock(side: int) -> Generator:
    """Record new edits. Return the files, the clock, and each version's name and event."""
    files = dict((yield ("scan", side)))
    clock, listed = files.pop(STATE, ((0, 0, 0), ()))
    clock, known, entries = list(clock), dict(listed), {}
    for path, version in files.items():
        if version in known:
            entries[version] = known[version]
        else:
            clock[side] += 1
            entries[version] = (_name(path), (side, clock[side]))
    if entries != known:
        yield from _store(side, clock, entries)
    return files, clock, entries


def _layout(entries: dict) -> dict[str, str]:
    """The path at which each version that is not retired belongs."""
    paths, counts = {}, Counter()
    for version, (name, event) in sorted(entries.items()):
        if event != RETIRED:
            paths[version] = f"{name}~{version}" if counts[name] else name
            counts[name] += 1
    return paths


def _settle(side: int) -> Generator:
    """Put every file where it belongs. Return the clock and the entries."""
    while True:
        files, clock, entries = yield from _take_stock(side)
        paths = _layout(entries)
        misplaced = {path: version for path, version in files.items() if paths.get(version) != path}
        if not misplaced:
            return clock, entries
        for path, version in misplaced.items():
            if not path.startswith("."):
                yield ("rename", side, path, f".out/{version}/{path}", False)
            elif version in paths:
                yield ("rename", side, path, paths[version], False)
            else:
                yield ("remove", side, path)


def _covers(clock: list, event: tuple) -> bool:
    return event[1] <= clock[event[0]]


def _absorb(side: int, mine: tuple, theirs: tuple) -> Generator:
    (clock, entries), (their_clock, their_entries) = mine, theirs
    merged = dict(entries)
    for version, (name, event) in entries.items():
        if version not in their_entries and _covers(their_clock, event):
            merged[version] = (name, RETIRED)
    for version, (name, event) in their_entries.items():
        if not _covers(clock, event):
            yield ("write", side, f".in/{version}/{name}", version)
            merged[version] = (name, event)
    yield from _store(side, list(map(max, clock, their_clock)), merged)
    yield from _settle(side)


def sync(a: int, b: int) -> Generator:
    first = yield from _settle(a)
    second = yield from _settle(b)
    yield from _absorb(a, first, second)
    yield from _absorb(b, second, first)
