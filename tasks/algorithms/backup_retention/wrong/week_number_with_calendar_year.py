from datetime import UTC


def select_backups(backups, *, last=0, daily=0, weekly=0, monthly=0) -> list[str]:
    usable = {}
    for name, taken, parent in sorted(backups, key=lambda backup: (backup[1], backup[0])):
        if parent is None or parent in usable:
            usable[name] = (taken.astimezone(UTC).date(), parent)
    newest_first = list(reversed(usable))
    kept = set(newest_first[:last])
    for count, period_of in (
        (daily, lambda day: day),
        (weekly, lambda day: (day.year, day.isocalendar().week)),
        (monthly, lambda day: (day.year, day.month)),
    ):
        representatives = {}
        for name in newest_first:
            representatives.setdefault(period_of(usable[name][0]), name)
        kept.update([name for name in representatives.values() if name not in kept][:count])
    for name in newest_first:
        if name in kept:
            kept.add(usable[name][1])
    return [name for name in newest_first if name in kept]
