def asof_join(events, quotes, *, tolerance=None):
    quotes = _ordered(quotes)
    latest = {}
    ahead = [first] if (first := next(quotes, None)) else []  # the quote that has been read but is not yet due
    for time, key, value in _ordered(events):
        if key is None:
            yield time, key, value, None
            continue
        while quote := (ahead.pop() if ahead else next(quotes, None)):
            if quote[0] > time:
                ahead.append(quote)
                break
            latest[quote[1]] = quote
        found = latest.get(key)
        fresh = found and (tolerance is None or time - found[0] <= tolerance)
        yield time, key, value, found[2] if fresh else None


def _ordered(rows):
    previous = None
    for row in rows:
        if previous is not None and row[0] < previous:
            raise ValueError(row)
        previous = row[0]
        yield row
