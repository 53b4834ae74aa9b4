def assign(table, start, stop, value):
    for key in range(start, stop):
        table[key] = value


def erase(table, start, stop):
    """Return how many keys were removed."""
    doomed = [key for key in range(start, stop) if key in table]
    for key in doomed:
        del table[key]
    return len(doomed)


def lookup(table, key):
    return table[key]


def runs(table):
    found = []
    for key in sorted(table):
        if found and found[-1][1] == key and found[-1][2] == table[key]:
            found[-1] = (found[-1][0], key + 1, table[key])
        else:
            found.append((key, key + 1, table[key]))
    return found


def shift(table, start, stop, offset):
    moved = {key + offset: table.pop(key) for key in range(start, stop) if key in table}
    table.update(moved)
