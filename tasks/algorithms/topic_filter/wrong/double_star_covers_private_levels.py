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
                if index in reached:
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
    reached = {0}
    for part in parts:
        if part is Wild.RUN and reached:
            reached = set(range(min(reached), len(level) + 1))
        else:
            reached = {i + 1 for i in reached if i < len(level) and part in (Wild.ONE, level[i])}
    return len(level) in reached
