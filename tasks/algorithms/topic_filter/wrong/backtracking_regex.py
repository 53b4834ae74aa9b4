import re
from enum import Enum


class Wild(Enum):
    ONE = "?"
    RUN = "*"


def matches(pattern: str, topic: str) -> bool:
    filters = [None if level == "**" else _parse(level, pattern) for level in pattern.split("/")]
    levels = topic.split("/")
    reached = {0}
    for parts in filters:
        if parts is None:
            for index, level in enumerate(levels):
                if index in reached and not level.startswith("$"):
                    reached.add(index + 1)
        else:
            reached = {i + 1 for i in reached if i < len(levels) and _fits(parts, levels[i])}
    return len(levels) in reached


def _parse(level, pattern):
    parts = re.findall(r"(?s)\\.|.", level)
    if "\\" in parts:
        raise ValueError(pattern)
    return [Wild(part) if part in ("?", "*") else part[-1] for part in parts]


def _fits(parts, level):
    if level.startswith("$") and parts[:1] != ["$"]:
        return False
    wild = {Wild.ONE: ".", Wild.RUN: ".*"}
    return bool(re.fullmatch("".join(wild.get(p) or re.escape(p) for p in parts), level, re.S))

