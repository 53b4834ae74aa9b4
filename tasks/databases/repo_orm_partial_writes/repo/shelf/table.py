"""Rows are dicts of the id and the fields. An id is never used twice."""

from .errors import Invalid, NotFound
from .fields import Field
from .query import Query


class Table:
    def __init__(self, db, name, fields):
        """Creates the table, unless the database has it."""
        self.db = db
        self.name = name
        self.fields = {"id": Field("int"), **fields}
        self.columns = ", ".join(f'"{column}"' for column in self.fields)
        parts = ["id INTEGER PRIMARY KEY AUTOINCREMENT"]
        parts += [f'"{column}" {field.declaration()}' for column, field in fields.items()]
        db.execute(f'CREATE TABLE IF NOT EXISTS "{name}" ({", ".join(parts)})')

    def dump(self, values):
        for name in values:
            if name not in self.fields:
                raise Invalid(name)
        return {name: self.fields[name].dump(value) for name, value in values.items()}

    def load(self, row):
        pairs = zip(self.fields.items(), row, strict=True)
        return {name: field.load(stored) for (name, field), stored in pairs}

    def query(self):
        return Query(self)

    def get(self, id):
        rows = self.query().filter(id=id).all()
        if not rows:
            raise NotFound(id)
        return rows[0]

    def insert(self, **values):
        """Return the new row's id."""
        stored = self.dump({name: None for name in self.fields if name != "id"} | values)
        names = ", ".join(f'"{name}"' for name in stored)
        marks = ", ".join("?" * len(stored))
        sql = f'INSERT INTO "{self.name}" ({names}) VALUES ({marks}) RETURNING id'
        return self.db.execute(sql, tuple(stored.values()))[0][0]

    def insert_many(self, rows):
        with self.db.transaction():
            return [self.insert(**row) for row in rows]

    def update(self, id, **values):
        stored = self.dump({"id": id, **values})
        changes = ", ".join(f'"{name}" = ?' for name in stored)
        sql = f'UPDATE "{self.name}" SET {changes} WHERE id = ? RETURNING id'
        if not self.db.execute(sql, (*stored.values(), id)):
            raise NotFound(id)

    def delete(self, id):
        if not self.query().filter(id=id).delete():
            raise NotFound(id)
