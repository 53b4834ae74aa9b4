from datetime import UTC


def select_backups(backups, *, last=0, daily=0, weekly=0, monthly=0, room=None) -> list[str]:
    usable = {}
    for name, taken, parent in sorted(
        backups, key=lambda backup: (backup[1].astimezone(UTC), backup[0])
    ):
        if parent is None or parent in usable:
            usable[name] = (taken.astimezone().date(), parent)
    newest_first = list(reversed(usable))
    kept = set(newest_first[:last])
    for count, period_of in (
        (daily, lambda day: day),
        (weekly, lambda day: day.toordinal() - day.weekday()),
        (monthly, lambda day: (day.year, day.month)),
    ):
        representatives = {}
        for name in newest_first:
            representatives.setdefault(period_of(usable[name][0]), name)
        kept.update([name for name in representatives.values() if name not in kept][:count])
    chosen = [name for name in newest_first if name in kept]
    parents = {name: parent for name, (_, parent) in usable.items()}
    kept = _fit(chosen, parents, len(usable) if room is None else room)
    return [name for name in newest_first if name in kept]


def _fit(chosen, parents, room):
    # Skew-binary jump pointers find the nearest kept ancestor in logarithmic time.
    depth, jump = {None: 0}, {None: None}
    for name, parent in parents.items():
        up = jump[parent]
        even = depth[parent] - depth[up] == depth[up] - depth[jump[up]]
        depth[name], jump[name] = depth[parent] + 1, jump[up] if even else parent
    kept = {None}
    for name in chosen:
        base = name
        while base not in kept:
            base = parents[base] if jump[base] in kept else jump[base]
        if (cost := depth[name] - depth[base]) <= room:
            room -= cost
            while name not in kept:
                kept.add(name)
                name = parents[name]
    return kept
