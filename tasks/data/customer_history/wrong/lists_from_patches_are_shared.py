from itertools import groupby
from operator import itemgetter

ABSENT = object()


def build_history(changes) -> list[dict]:
    unique = {}
    for change in changes:
        identity = change["key"], change["seq"]
        if _typed(unique.setdefault(identity, change)) != _typed(change):
            raise ValueError(identity)
    ordered = sorted(
        unique.values(), key=lambda change: (change["key"], change["at"], change["seq"])
    )
    return [row for key, log in groupby(ordered, itemgetter("key")) for row in _rows(key, log)]


def _rows(key, log):
    rows, state, before = [], None, None
    for at, group in groupby(log, itemgetter("at")):
        touched = {}
        for change in group:
            if change["op"] == "put":
                state, touched = _copy(change["data"]), None
            elif change["op"] == "delete":
                state = touched = None
            elif state is not None:
                _merge(state, change["data"], touched)
        if _same(before, state, touched):
            continue
        if before is not None:
            rows[-1]["to"] = at
        before = _copy(state)
        if state is not None:
            rows.append({"key": key, "from": at, "to": None, "data": before})
    return rows


def _merge(state, patch, touched):
    """Patch in place. `touched` is the tree of the names written, with None for a whole value."""
    if touched is None:
        touched = {}
    for name, value in patch.items():
        if value is None:
            state.pop(name, None)
            touched[name] = None
        elif isinstance(value, dict):
            if not isinstance(state.get(name), dict):
                state[name], touched[name] = {}, None
            _merge(state[name], value, touched.setdefault(name, {}))
        else:
            state[name], touched[name] = value, None


def _copy(value):
    """Unlike deepcopy, makes two objects of one that occurs twice."""
    if isinstance(value, dict):
        return {name: _copy(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(value)
    return value


def _same(old, new, touched):
    if touched is None:
        return _typed(old) == _typed(new)
    return all(
        _same(old.get(name, ABSENT), new.get(name, ABSENT), below)
        for name, below in touched.items()
    )


def _typed(value):
    """A form in which booleans do not equal numbers."""
    if isinstance(value, dict):
        return {name: _typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    return isinstance(value, bool), value
