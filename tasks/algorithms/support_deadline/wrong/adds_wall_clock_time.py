from datetime import datetime, timedelta

DAY = timedelta(days=1)


def deadline(opened, budget, shifts, holidays, zone):
    if budget < timedelta() or (budget and not shifts):
        raise ValueError(budget)
    now = opened.astimezone(zone)
    if not budget:
        return now
    ordered = sorted(shifts)
    day = now.date() - DAY
    while True:
        for weekday, start, end in ordered:
            if weekday != day.weekday() or day in holidays:
                continue
            begins = max(now, datetime.combine(day, start, zone))
            ends = datetime.combine(day if end > start else day + DAY, end, zone)
            if ends <= begins:
                continue
            if budget <= ends - begins:
                return begins + budget
            budget -= ends - begins
            now = ends
        day += DAY
