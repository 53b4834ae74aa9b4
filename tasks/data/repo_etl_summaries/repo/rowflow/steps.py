"""The steps that a configuration can name.

A step is built once, from the incoming schema and its options, and checks those options. It
returns the outgoing schema and `run(items, reject)`, a generator of (line, row) pairs.
"""

from .errors import ConfigError, RowError
from .schema import require


def rename(schema, *, columns):
    require(schema, columns)
    renamed = {columns.get(name, name): kind for name, kind in schema.items()}
    if len(renamed) < len(schema):
        raise ConfigError(columns)

    def run(items, reject):
        for line, row in items:
            yield line, {columns.get(name, name): value for name, value in row.items()}

    return renamed, run


def minimum(schema, *, column, value):
    require(schema, [column])
    if schema[column].removesuffix("?") not in ("int", "money"):
        raise ConfigError(column)

    def run(items, reject):
        for line, row in items:
            if row[column] is not None and row[column] < value:
                reject(line, RowError(column, "too_small"))
            else:
                yield line, row

    return schema, run


def unique(schema, *, columns):
    require(schema, columns)
    seen = set()

    def run(items, reject):
        for line, row in items:
            key = tuple(row[name] for name in columns)
            if key in seen:
                reject(line, RowError(None, "duplicate"))
            else:
                seen.add(key)
                yield line, row

    return schema, run


STEPS = {"rename": rename, "minimum": minimum, "unique": unique}
