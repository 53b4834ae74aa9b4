"""A schema maps column names to types. A type that ends in `?` allows None."""

import re
from datetime import date
from decimal import Decimal

from .errors import ConfigError, RowError

TYPES = {
    "text": (r"(?s).*", str),
    "int": (r"-?[0-9]+", int),
    "money": (r"-?[0-9]+(\.[0-9]{1,2})?", Decimal),
    "date": (r"[0-9]{4}-[0-9]{2}-[0-9]{2}", date.fromisoformat),
}


def check(schema):
    for kind in schema.values():
        if kind.removesuffix("?") not in TYPES:
            raise ConfigError(kind)


def require(schema, columns):
    for column in columns:
        if column not in schema:
            raise ConfigError(column)


def parse(column, kind, text):
    text = text.strip()
    if not text:
        if kind.endswith("?"):
            return None
        raise RowError(column, "missing")
    pattern, build = TYPES[kind.removesuffix("?")]
    if not re.fullmatch(pattern, text):
        raise RowError(column, "invalid")
    try:
        return build(text)
    except ValueError:
        raise RowError(column, "invalid") from None


def convert(schema, record):
    """Turn a record of texts into a row of values. The first bad column is reported."""
    return {name: parse(name, kind, record.get(name, "")) for name, kind in schema.items()}


def render(kind, value):
    if value is None:
        return ""
    return f"{value:.2f}" if kind.removesuffix("?") == "money" else str(value)
