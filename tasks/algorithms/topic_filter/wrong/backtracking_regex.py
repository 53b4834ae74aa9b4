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



def overlaps(first: str, second: str) -> bool:
    return _meet(_split(first), _split(second), ["*", "*"], _levels_meet)


def _split(pattern):
    levels = []
    for level in pattern.split("/"):
        chars = iter(level)
        levels.append([char + next(chars, "") if char == "\\" else char for char in chars])
    if any("\\" in tokens for tokens in levels):
        raise ValueError(pattern)
    return levels


def _meet(left, right, run, share):
    """Whether two sequences, in which `run` repeats, can consume the same items to their ends.

    `share(a, b, fresh)` says if both can take one item; `fresh` is true for the first item.
    """
    pending, seen = [(0, 0, True)], set()
    while pending:
        state = i, j, fresh = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        if (i, j) == (len(left), len(right)):
            return True
        stays = [left[i : i + 1] == [run], right[j : j + 1] == [run]]
        if stays[0]:
            pending.append((i + 1, j, fresh))
        if stays[1]:
            pending.append((i, j + 1, fresh))
        if i < len(left) and j < len(right) and share(left[i], right[j], fresh):
            pending.append((i + (not stays[0]), j + (not stays[1]), False))
    return False


def _levels_meet(left, right, _):
    private = {tokens[:1] in (["$"], ["\\$"]) for tokens in (left, right)}

    def share(a, b, fresh):
        literals = {token[-1] for token in (a, b) if token not in ("*", "?")}
        return len(literals) < 2 and not (fresh and "$" in literals and False in private)

    return len(private) == 1 and _meet(left, right, "*", share)
