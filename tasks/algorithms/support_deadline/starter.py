from datetime import datetime, timedelta

DAY = timedelta(days=1)


def deadline(opened, budget, shifts, holidays, zone):
    now = opened
    if budget < timedelta() or not shifts:
        raise ValueError(budget)
    day = now.date()
    while True:
        for weekday, start, end in sorted(shifts):
            if weekday != day.weekday() or day in holidays:
                continue
            begins = max(now, datetime.combine(day, start, zone))
            ends = datetime.combine(day if end >= start else day + DAY, end, zone)
            if begins + budget < ends:
                return begins + budget
            budget -= ends - begins
        day += DAY
