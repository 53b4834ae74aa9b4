import re
import unicodedata

SEPARATOR = " | "


def render_table(rows, *, max_width=None, right=()) -> str:
    count = max(map(len, rows), default=0)
    table = [[_clean(cell) for cell in row] + [""] * (count - len(row)) for row in rows]
    widths = [max(_width(row[index]) for row in table) for index in range(count)]
    while max_width is not None and sum(widths) + len(SEPARATOR) * (count - 1) > max_width:
        width, index = max((width, index) for index, width in enumerate(widths))
        if width <= 1:
            raise ValueError(max_width)
        widths[index] -= 1
    lines = (SEPARATOR.join(_fit(cell, widths[i], i in right) for i, cell in enumerate(row)) for row in table)
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def _clean(cell):
    text = " ".join(re.findall(r"[^ \t\r\n]+", cell))
    return "".join("\ufffd" if char == "\0" else char for char in text)


def _width(text):
    return sum(
        2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )


def _fit(cell, width, right):
    if _width(cell) > width:
        end = used = 0
        while (used := used + _width(cell[end])) < width:
            end += 1
        cell = cell[:end] + "…"
    padding = " " * (width - _width(cell))
    return padding + cell if right else cell + padding
