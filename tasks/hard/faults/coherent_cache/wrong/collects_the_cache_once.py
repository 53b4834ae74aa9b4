"""A write takes effect once every older cache entry of its keys is gone, whoever removes them.

A row holds its value and the versions that its transaction made. A cache entry is either a version
and a value, or None, which is a lease: a reader sets it before it selects, and fills it by `cas`.
"""

from collections.abc import Generator


def _values(rows: tuple) -> tuple[int, ...]:
    return tuple(data[0] if data else 0 for _, data in rows)


def _expel(nodes: int, versions: tuple, leases: dict) -> Generator:
    """Remove every entry that is older than `versions`, and every lease but the caller's."""
    for key, version in versions:
        for node in range(nodes):
            entry = yield ("get", node, key)
            if entry is None or entry[0] == leases.get((node, key)):
                continue
            if entry[1] is None or entry[1][0] < version:
                yield ("delete", node, key)


def _publish(nodes: int, rows: tuple, leases: dict) -> Generator:
    """Make the transactions that wrote `rows` take effect."""
    versions = sorted(pair for _, data in rows if data for pair in data[1])
    yield from _expel(nodes, tuple(dict(versions).items()), leases)


def _cached(node: int, keys: tuple[str, ...]) -> Generator:
    """Return values that were all in the cache at one moment, or None."""
    found = []
    for key in keys:
        entry = yield ("get", node, key)
        if entry is None or entry[1] is None:
            return None
        found.append(entry[1])
    if not found:
        return None
    return tuple(value for _, value in found[: len(keys)])


def read(nodes: int, node: int, keys: tuple[str, ...]) -> Generator:
    values = yield from _cached(node, keys)
    if values is not None:
        return values
    leases = {}
    for key in keys:
        leases[node, key] = yield ("set", node, key, None)
    # The rows are a state of the counters only if they are still the latest once published.
    published = None
    while (rows := (yield ("select", keys))) != published:
        yield from _publish(nodes, rows, leases)
        published = rows
    values = _values(rows)
    for i, key in enumerate(keys):
        yield ("cas", node, key, leases[node, key], (rows[i][0], values[i]))
    return values


def add(nodes: int, changes: tuple[tuple[str, int], ...]) -> Generator:
    keys = tuple(key for key, _ in changes)
    while True:
        rows = yield ("select", keys)
        yield from _publish(nodes, rows, {})
        values = tuple(old + changes[i][1] for i, old in enumerate(_values(rows)))
        versions = tuple((key, rows[i][0] + 1) for i, key in enumerate(keys))
        updates = tuple((key, rows[i][0], (values[i], versions)) for i, key in enumerate(keys))
        if (yield ("commit", updates)):
            yield from _expel(nodes, versions, {})
            return values
