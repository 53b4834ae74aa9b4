import re
from collections import Counter, defaultdict
from decimal import Decimal

FIELDS = {
    "SF": r"(.+)",
    "DA": r"([0-9]+),([0-9]+)(?:,[^,]*)?",
    "FN": r"([0-9]+), *(.+)",
    "FNDA": r"([0-9]+), *(.+)",
    "BRDA": r"([0-9]+),([0-9]+),([0-9]+),([0-9]+|-)",
}


def merge_lcov(reports):
    files = defaultdict(list)
    for report in reports:
        for path, entries in _sections(report):
            files[_normal(path)] += entries
    return "".join(f"{line}\n" for path in sorted(files) for line in _render(path, files[path]))


def _normal(path):
    path = path.replace("\\", "/")
    kept = "/".join(part for part in path.split("/") if part not in ("", "."))
    return "/" + kept if path.startswith("/") else kept


def _sections(report):
    section = []
    for line in re.split(r"\r?\n", report):
        kind, _, rest = line.partition(":")
        if line == "end_of_record":
            if not section or _names(section, "FNDA") - _names(section, "FN"):
                raise ValueError
            yield section[0][1], section
            section = []
        elif kind in FIELDS:
            found = re.fullmatch(FIELDS[kind], rest)
            if not found or (kind == "SF") == bool(section):
                raise ValueError
            section.append((kind, *found.groups()))
    if section:
        raise ValueError


def _names(section, kind):
    return {entry[2] for entry in section if entry[0] == kind}


def _render(path, entries):
    starts, calls, lines, branches, reached = (
        defaultdict(list),
        Counter(),
        Counter(),
        set(),
        Counter(),
    )
    for kind, *fields in entries:
        if kind == "DA":
            lines[int(fields[0])] += _number(fields[1])
        elif kind == "FN":
            starts[fields[1]].append(int(fields[0]))
        elif kind == "FNDA":
            calls[fields[1]] += _number(fields[0])
        elif kind == "BRDA":
            key = tuple(map(int, fields[:3]))
            branches.add(key)
            if fields[3] != "-":
                reached[key] += _number(fields[3])
    functions = sorted((min(found), name) for name, found in starts.items())
    yield f"SF:{path}"
    yield from (f"FN:{line},{name}" for line, name in functions)
    yield from (f"FNDA:{Decimal(calls[name])},{name}" for _, name in functions)
    yield from (f"FNF:{len(functions)}", f"FNH:{len(+calls)}")
    for key in sorted(branches):
        yield f"BRDA:{key[0]},{key[1]},{key[2]},{Decimal(reached[key]) if key in reached else '-'}"
    yield from (f"BRF:{len(branches)}", f"BRH:{len(+reached)}")
    yield from (f"DA:{line},{Decimal(hits)}" for line, hits in sorted(lines.items()))
    yield from (f"LF:{len(lines)}", f"LH:{len(+lines)}", "end_of_record")


def _number(digits):
    """int() and str() refuse numbers of thousands of digits; Decimal converts them exactly."""
    return int(Decimal(digits))
