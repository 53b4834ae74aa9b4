import sqlite3
from contextlib import closing
from graphlib import TopologicalSorter

EDITABLE = ("name", "email", "manager")
LOAD = "SELECT id, version, name, email, manager FROM contacts WHERE tenant = ?"
CLEAR = "UPDATE contacts SET email = NULL WHERE id = :id"
SAVE = """UPDATE contacts SET version = :version, name = :name, email = :email, manager = :manager
    WHERE id = :id"""
BEGIN = "BEGIN IMMEDIATE"


class Conflict(Exception):
    pass


def patch_contacts(path, tenant, patches):
    with closing(sqlite3.connect(path)) as db, db:
        db.row_factory = sqlite3.Row
        db.execute(BEGIN)
        before = {row[0]: dict(row) for row in db.execute(LOAD, (tenant,))}
        patched = _apply(before, patches)
        if any(patch["version"] != before[patch["id"]]["version"] for patch in patches):
            raise Conflict
        _validate((before | patched).values())
        changed = [contact for key, contact in patched.items() if contact != before[key]]
        for contact in changed:
            contact["version"] += 1
        # SQLite checks UNIQUE row by row, so a swap needs the old addresses out of the way.
        db.executemany(CLEAR, changed)
        db.executemany(SAVE, changed)
    return list(patched.values())


def _apply(before, patches):
    patched = {}
    for patch in patches:
        contact = patched.setdefault(patch["id"], dict(before[patch["id"]]))
        contact.update({field: patch["set"][field] for field in EDITABLE if field in patch["set"]})
        if contact["manager"] is not None and contact["manager"] not in before:
            raise LookupError
    return patched


def _validate(contacts):
    emails = [contact["email"] for contact in contacts if contact["email"] is not None]
    if len(set(emails)) < len(emails) or not all((contact["name"] or "").strip() for contact in contacts):
        raise ValueError
    # A cycle raises CycleError, which is a ValueError.
    TopologicalSorter({contact["id"]: [contact["manager"]] for contact in contacts}).prepare()
