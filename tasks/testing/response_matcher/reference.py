TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def mismatches(pattern, value):
    _check(pattern)
    return list(_compare(pattern, value, ""))


def _operator(pattern):
    if isinstance(pattern, dict):
        for key in pattern:
            if key.startswith("$") and not key.startswith("$$"):
                if len(pattern) > 1:
                    raise ValueError
                return key
    return None


def _check(pattern):
    operator = _operator(pattern)
    if operator == "$type":
        if pattern[operator] not in TYPES.values():
            raise ValueError
    elif operator:
        options = pattern[operator]
        if operator not in ("$any", "$contains") or not isinstance(options, list):
            raise ValueError
        if operator == "$any" and not options:
            raise ValueError
        _check(options)
    elif isinstance(pattern, dict):
        for item in pattern.values():
            _check(_required(item))
    elif isinstance(pattern, list):
        for item in pattern:
            _check(item)


def _required(pattern):
    return pattern["$optional"] if _operator(pattern) == "$optional" else pattern


def _fits(pattern, value):
    return not any(_compare(pattern, value, ""))


def _compare(pattern, value, place):
    operator, found = _operator(pattern), TYPES[type(value)]
    if operator == "$any":
        if not any(_fits(option, value) for option in pattern[operator]):
            yield place, "any"
    elif operator == "$type":
        if found != pattern[operator]:
            yield place, "type"
    elif found != ("array" if operator else TYPES[type(pattern)]):
        yield place, "type"
    elif operator:
        if not _contains(pattern[operator], value):
            yield place, "contains"
    elif found == "object":
        yield from _members(pattern, value, place)
    elif found != "array":
        if pattern != value:
            yield place, "value"
    elif len(pattern) != len(value):
        yield place, "length"
    else:
        for index, item in enumerate(pattern):
            yield from _compare(item, value[index], f"{place}/{index}")


def _members(pattern, value, place):
    for written, item in pattern.items():
        key = written.removeprefix("$")
        below = place + "/" + key.replace("~", "~0").replace("/", "~1")
        if key in value:
            yield from _compare(_required(item), value[key], below)
        elif _operator(item) != "$optional":
            yield below, "missing"


def _contains(patterns, items):
    """Bipartite matching: a pattern may take an item whose owner can move to another."""
    choices = [[n for n, item in enumerate(items) if _fits(pattern, item)] for pattern in patterns]
    owners = {}

    def assign(wanted, tried):
        for n in wanted:
            if n not in tried:
                tried.add(n)
                if n not in owners or assign(owners[n], tried):
                    owners[n] = wanted
                    return True
        return False

    return all(assign(wanted, set()) for wanted in choices)
