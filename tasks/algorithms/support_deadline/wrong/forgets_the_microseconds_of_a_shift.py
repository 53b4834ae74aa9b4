from bisect import bisect_left
from datetime import UTC, datetime, timedelta

DAY = timedelta(days=1)
TICK = timedelta.resolution


def deadline(opened, budget, shifts, holidays, zone):
    now = opened.astimezone(UTC)
    if not budget:
        return now.astimezone(zone)
    if budget < timedelta() or not shifts:
        raise ValueError(budget)
    day = now.astimezone(zone).date() - DAY
    while True:
        for weekday, start, end in sorted(shifts):
            if weekday != day.weekday() or day in holidays:
                continue
            begins = max(now, _moment(day, start, zone))
            ends = _moment(day if end > start else day + DAY, end, zone)
            if begins + budget <= ends:
                return (begins + budget).astimezone(zone)
            now = max(begins, ends)
            budget -= now - begins
        day += DAY


def _moment(day, clock, zone):
    """In UTC. A time that the clocks skip has two readings, and the jump lies between them."""
    local = datetime.combine(day, clock).replace(microsecond=0)
    early, late = sorted(local.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))

    def shown(ticks):
        return (early + ticks * TICK).astimezone(zone).replace(tzinfo=None)

    if shown(0) == local:
        return early
    return early + bisect_left(range((late - early) // TICK), local, key=shown) * TICK
