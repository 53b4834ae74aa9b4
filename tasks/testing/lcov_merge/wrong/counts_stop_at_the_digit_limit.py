import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_FIELDS = {
    "SF": re.compile(r"(.+)"),
    "DA": re.compile(r"([0-9]+),([0-9]+)(?:,[^,]*)?"),
    "FN": re.compile(r"([0-9]+),(.+)"),
    "FNDA": re.compile(r"([0-9]+),(.+)"),
    "BRDA": re.compile(r"([0-9]+),([0-9]+),([0-9]+),([0-9]+|-)"),
}


class _File:
    def __init__(self):
        self.lines = Counter()
        self.starts = {}
        self.calls = Counter()
        self.branches = {}

    def render(self):
        names = sorted(self.starts, key=lambda name: (self.starts[name], name))
        for name in names:
            yield f"FN:{self.starts[name]},{name}"
        for name in names:
            yield f"FNDA:{self.calls[name]},{name}"
        yield f"FNF:{len(names)}"
        yield f"FNH:{sum(map(bool, self.calls.values()))}"
        for (line, block, branch), taken in sorted(self.branches.items()):
            yield f"BRDA:{line},{block},{branch},{'-' if taken is None else taken}"
        yield f"BRF:{len(self.branches)}"
        yield f"BRH:{sum(map(bool, self.branches.values()))}"
        for line, hits in sorted(self.lines.items()):
            yield f"DA:{line},{hits}"
        yield f"LF:{len(self.lines)}"
        yield f"LH:{sum(map(bool, self.lines.values()))}"


def _path(text):
    text = text.replace("\\", "/")
    root = "/" if text.startswith("/") else ""
    path = root + "/".join(part for part in text.split("/") if part not in ("", "."))
    if not path:
        raise ValueError(f"empty path: {text!r}")
    return path


def _read(report, files):
    file = None
    declared, called = set(), set()
    for line in re.split(r"\r?\n", report):
        if line == "end_of_record":
            if file is None:
                raise ValueError("end_of_record outside a section")
            if not called <= declared:
                raise ValueError("FNDA without FN")
            file = None
            continue
        kind, colon, rest = line.partition(":")
        if not colon or kind not in _FIELDS:
            continue
        match = _FIELDS[kind].fullmatch(rest)
        if not match or (kind == "SF") != (file is None):
            raise ValueError(f"malformed or out of place: {line!r}")
        if kind == "SF":
            file = files[_path(rest)]
            declared, called = set(), set()
        elif kind == "DA":
            file.lines[int(match[1])] += int(match[2])
        elif kind == "FN":
            start, name = int(match[1]), match[2]
            file.starts[name] = min(start, file.starts.get(name, start))
            declared.add(name)
        elif kind == "FNDA":
            file.calls[match[2]] += int(match[1])
            called.add(match[2])
        else:
            key = tuple(map(int, match.groups()[:3]))
            taken = file.branches.setdefault(key, None)
            if match[4] != "-":
                file.branches[key] = (taken or 0) + int(match[4])
    if file is not None:
        raise ValueError("section left open")


def merge_lcov(reports: Iterable[str]) -> str:
    files = defaultdict(_File)
    for report in reports:
        _read(report, files)
    lines = []
    for path in sorted(files):
        lines += [f"SF:{path}", *files[path].render(), "end_of_record"]
    return "".join(line + "\n" for line in lines)
