import threading


def _slot(code):
    return sum(code.encode()) % 64


class Refused(Exception):
    def __init__(self, reason):
        self.reason = reason


class Vouchers:
    def __init__(self, store, credit):
        self._store = store
        self._credit = credit
        self._busy = set()
        self._changed = threading.Condition()

    def redeem(self, code, customer):
        code = code.strip().upper()
        with self._changed:
            self._changed.wait_for(lambda: _slot(code) not in map(_slot, self._busy))
            self._busy.add(code)
        try:
            return self._redeem(code, customer)
        finally:
            with self._changed:
                self._busy.remove(code)
                self._changed.notify_all()

    def _redeem(self, code, customer):
        record = self._store.get(code)
        if record is None:
            raise Refused("unknown")
        redeemed = record["redeemed"]
        if any(name == customer for name, _ in redeemed):
            raise Refused("repeat")
        uses = record["uses"] - len(redeemed)
        cents = record["cents"] - sum(share for _, share in redeemed)
        if uses <= 0 or cents < 0:
            raise Refused("spent")
        share = -(-cents // uses)
        self._store.put(code, {**record, "redeemed": [*redeemed, [customer, share]]})
        if share:
            try:
                self._credit(customer, share)
            except BaseException:
                self._store.put(code, record)
                raise
        return share
