import sqlite3


class PriceBook:
    def __init__(self, path):
        self._db = sqlite3.connect(path)
        self._db.execute("CREATE TABLE IF NOT EXISTS prices (sku TEXT PRIMARY KEY, cents INTEGER)")

    def set_price(self, sku, cents):
        if cents is not None and cents < 0:
            raise ValueError(cents)
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO prices VALUES (?, ?)", (sku, cents))

    def price(self, sku):
        row = self._db.execute("SELECT cents FROM prices WHERE sku = ?", (sku,)).fetchone()
        return row[0] if row else None

    def total(self, sku, days):
        if (cents := self.price(sku)) is None:
            raise LookupError(sku)
        return cents * days
