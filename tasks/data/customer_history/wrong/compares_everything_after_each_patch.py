from itertools import groupby


def _equal(a, b):
    if isinstance(a, dict):
        return isinstance(b, dict) and a.keys() == b.keys() and all(_equal(a[k], b[k]) for k in a)
    if isinstance(a, list):
        return isinstance(b, list) and len(a) == len(b) and all(map(_equal, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and a == b


def _copy(value):
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_copy(item) for item in value]
    return value


def _merge(old, patch):
    merged = dict(old) if isinstance(old, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            merged[key] = _merge(merged.get(key), value)
        else:
            merged[key] = value
    return merged


def build_history(changes):
    unique = {}
    for change in changes:
        identity = change["key"], change["seq"]
        if identity not in unique:
            unique[identity] = change
        elif not _equal(unique[identity], change):
            raise ValueError(identity)
    ordered = sorted(unique.values(), key=lambda c: (c["key"], c["at"], c["seq"]))

    rows = []
    for key, log in groupby(ordered, lambda c: c["key"]):
        state = row = None
        for at, group in groupby(log, lambda c: c["at"]):
            for change in group:
                if change["op"] == "put":
                    state = change["data"]
                elif change["op"] == "delete":
                    state = None
                elif change["op"] == "patch" and state is not None:
                    state = _merge(state, change["data"])
            if row is not None and not _equal(row["data"], state):
                row["to"] = at
                row = None
            if row is None and state is not None:
                row = {"key": key, "from": at, "to": None, "data": _copy(state)}
                rows.append(row)
    return rows
