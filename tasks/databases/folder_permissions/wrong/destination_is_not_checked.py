import sqlite3
from contextlib import closing
from itertools import count

LINEAGE = """WITH RECURSIVE up (id, parent, name, height) AS (
    SELECT id, parent, name, 0 FROM folders WHERE id = ?
    UNION ALL
    SELECT f.id, f.parent, f.name, height + 1 FROM folders AS f JOIN up ON f.id = up.parent
) SELECT id, name, level FROM up LEFT JOIN grants ON folder = id AND user = ? ORDER BY height"""
NOT_BARRED = """SELECT parent, id, name FROM folders
    WHERE id NOT IN (SELECT folder FROM grants WHERE user = ? AND level = 0)"""
SIBLINGS = "SELECT name FROM folders WHERE parent = ? AND id != ?"
MOVE = "UPDATE folders SET parent = ?, name = ? WHERE id = ?"
BEGIN = "BEGIN IMMEDIATE"


def tree(path, user, folder):
    with closing(sqlite3.connect(path)) as db:
        _, name, levels = _lineage(db, user, folder)
        if not _nearest(levels):
            raise PermissionError
        children = {}
        for parent, child, label in db.execute(NOT_BARRED, (user,)):
            children.setdefault(parent, []).append((label.casefold(), child, label))
    listing, stack = [], [(0, folder, name)]
    while stack:
        depth, folder, name = stack.pop()
        listing.append((depth, name))
        for _, child, label in sorted(children.get(folder, []), reverse=True):
            stack.append((depth + 1, child, label))
    return listing


def move(path, user, folder, destination):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(BEGIN)
        ids, name, levels = _lineage(db, user, folder)
        above, _, there = _lineage(db, user, destination)
        if len(ids) == 1 or ids[0] in above:
            raise ValueError
        if min(_nearest(levels), _nearest(levels[1:])) < 2:
            raise PermissionError
        taken = {other.casefold() for (other,) in db.execute(SIBLINGS, (destination, folder))}
        free, numbers = name, count(2)
        while free.casefold() in taken:
            free = f"{name} ({next(numbers)})"
        db.execute(MOVE, (destination, free, folder))
    return free


def _lineage(db, user, folder):
    """The ids from the folder up to the top, its name, and the user's grant at each of them."""
    try:
        rows = db.execute(LINEAGE, (folder, user)).fetchall()
    except OverflowError:  # No id is that large.
        rows = []
    if not rows:
        raise LookupError
    return [row[0] for row in rows], rows[0][1], [row[2] for row in rows]


def _nearest(levels):
    return next((level for level in levels if level is not None), 0)
