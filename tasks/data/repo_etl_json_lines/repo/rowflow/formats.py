"""Reading and writing text."""

import csv
import io

from .errors import RowError
from .schema import render


def read_csv(text, reject):
    """Yield (line, record). Blank lines are not records."""
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    reader = csv.reader(lines)
    header = [name.strip() for name in next(reader, [])]
    for line, cells in enumerate(reader, 2):
        if len(cells) == len(header):
            yield line, dict(zip(header, cells, strict=True))
        else:
            reject(line, RowError(None, "shape"))


def write_csv(schema, rows):
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(schema)
    for row in rows:
        writer.writerow(render(kind, row[name]) for name, kind in schema.items())
    return out.getvalue()
