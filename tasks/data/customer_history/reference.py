from copy import deepcopy
from itertools import groupby


def build_history(changes) -> list[dict]:
    unique = {}
    for change in changes:
        identity = change["key"], change["seq"]
        if _typed(unique.setdefault(identity, change)) != _typed(change):
            raise ValueError(identity)
    ordered = sorted(
        unique.values(), key=lambda change: (change["key"], change["at"], change["seq"])
    )
    rows, states, current = [], {}, {}
    for (key, at), group in groupby(ordered, lambda change: (change["key"], change["at"])):
        before = state = states.get(key)
        for change in group:
            if change["op"] == "put":
                state = change["data"]
            elif change["op"] == "delete":
                state = None
            elif state is not None:
                state = _merge(state, change["data"])
        states[key] = state
        if _typed(state) == _typed(before):
            continue
        if before is not None:
            current["to"] = at
        if state is not None:
            current = {"key": key, "from": at, "to": None, "data": deepcopy(state)}
            rows.append(current)
    return rows


def _merge(old, patch):
    merged = dict(old) if isinstance(old, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merge(merged.get(name), value) if isinstance(value, dict) else value
    return merged


def _typed(value):
    """A form in which booleans do not equal numbers."""
    if isinstance(value, dict):
        return {name: _typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    return isinstance(value, bool), value
