import csv
import io
from datetime import date, datetime, timedelta
from decimal import Decimal

FORMULA_STARTS = tuple("=+-@")


def export_csv(records, columns=None) -> bytes:
    rows = [_flatten(record, "", {}) for record in records]
    if columns is None:
        columns = list(dict.fromkeys(name for row in rows for name in row))
    out = io.StringIO()
    if columns:
        writer = csv.writer(out)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return ("\ufeff" + out.getvalue()).encode()


def _flatten(record, prefix, row):
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, dict):
            _flatten(value, name + ".", row)
        elif name in row:
            raise ValueError(name)
        else:
            row[name] = value
    return row


def _cell(value):
    text = "; ".join(map(_text, value)) if isinstance(value, list) else _text(value)
    if not isinstance(value, int | Decimal) and text.lstrip().startswith(FORMULA_STARTS):
        return "'" + text
    return text


def _text(value):
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        # Unlike str, Decimal writes any number of digits.
        value = Decimal(value)
    if isinstance(value, Decimal) and value.is_finite():
        return f"{value:f}"
    if isinstance(value, datetime):
        utc = value - (value.utcoffset() or timedelta())
        return f"{utc.date()} {utc:%H:%M:%S}"
    if isinstance(value, str | date):
        return str(value)
    raise TypeError(value)
