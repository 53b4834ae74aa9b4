"""Dates, as a count of days from 1970-01-01. Scripts cannot read the clock."""

import re
from datetime import date

from ..errors import Fault
from ..natives import INT, STR, native

EPOCH = date(1970, 1, 1).toordinal()
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()


def as_date(days: int) -> date:
    try:
        return date.fromordinal(days + EPOCH)
    except (ValueError, OverflowError):
        raise Fault("value error") from None


@native("date_of", INT, INT, INT, returns=int)
def date_of(year: int, month: int, day: int) -> int:
    try:
        return date(year, month, day).toordinal() - EPOCH
    except (ValueError, OverflowError):
        raise Fault("value error") from None


@native("date_parts", INT, returns=list)
def date_parts(days: int) -> list[int]:
    """The year, the month and the day."""
    found = as_date(days)
    return [found.year, found.month, found.day]


@native("date_text", INT, returns=str)
def date_text(days: int) -> str:
    return as_date(days).isoformat()


@native("parse_date", STR, returns=int)
def parse_date(text: str) -> int:
    match = re.fullmatch(r"([0-9]{4})-([0-9]{2})-([0-9]{2})", text)
    if not match:
        raise Fault("value error")
    return date_of(*map(int, match.groups()))


@native("weekday", INT, returns=str)
def weekday(days: int) -> str:
    return WEEKDAYS[as_date(days).weekday()]


@native("month_length", INT, INT, returns=int)
def month_length(year: int, month: int) -> int:
    first = date_of(year, month, 1)
    return 31 if month == 12 else date_of(year, month + 1, 1) - first


@native("add_months", INT, INT, returns=int)
def add_months(days: int, months: int) -> int:
    """The same day so many months on, or the last day of that month if it is shorter."""
    year, month, day = date_parts(days)
    year, month = divmod(year * 12 + month - 1 + months, 12)
    return date_of(year, month + 1, min(day, month_length(year, month + 1)))


@native("working_days", INT, INT, returns=int)
def working_days(start: int, stop: int) -> int:
    """How many days from start up to, but without, stop are not at a weekend."""
    if stop < start:
        raise Fault("value error")
    weeks, rest = divmod(as_date(stop).toordinal() - as_date(start).toordinal(), 7)
    first = as_date(start).weekday()
    return weeks * 5 + sum((first + offset) % 7 < 5 for offset in range(rest))
