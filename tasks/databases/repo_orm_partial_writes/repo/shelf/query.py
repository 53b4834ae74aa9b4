"""Queries are immutable: each method that refines one returns a new one."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Query:
    table: object
    conditions: tuple = ()
    parameters: tuple = ()
    order: tuple = ()

    def where(self, sql, *parameters):
        """Add a condition, written in SQL."""
        return replace(
            self, conditions=(*self.conditions, sql), parameters=self.parameters + parameters
        )

    def filter(self, **values):
        query = self
        for name, stored in self.table.dump(values).items():
            query = query.where(f'"{name}" IS ?', stored)
        return query

    def order_by(self, *terms):
        """Set the order, written in SQL. Ties are in order of id."""
        return replace(self, order=terms)

    def all(self):
        order = ", ".join([*self.order, "id"])
        rows = self._run(f"SELECT {self.table.columns} FROM", f"ORDER BY {order}")
        return [self.table.load(row) for row in rows]

    def count(self):
        return self._run("SELECT count(*) FROM")[0][0]

    def delete(self):
        """Return how many rows were deleted."""
        return len(self._run("DELETE FROM", "RETURNING id"))

    def _run(self, head, tail=""):
        where = " AND ".join(f"({sql})" for sql in self.conditions) or "1"
        sql = f'{head} "{self.table.name}" WHERE {where} {tail}'
        return self.table.db.execute(sql, self.parameters)
