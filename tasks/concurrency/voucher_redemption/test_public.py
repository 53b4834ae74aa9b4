import json

import pytest


class Store:
    def __init__(self, **records):
        self.records = {code: json.dumps(record) for code, record in records.items()}

    def get(self, code):
        return json.loads(self.records.get(code, "null"))

    def put(self, code, record):
        self.records[code] = json.dumps(record)


def voucher(cents, uses, *redeemed):
    return {"cents": cents, "uses": uses, "redeemed": list(redeemed), "note": "gift"}


def test_redeem(solution):
    paid = []
    shop = solution.Vouchers(Store(TEN=voucher(1000, 3)), lambda *call: paid.append(call))
    assert shop.redeem("ten", "ann") == 334
    assert paid == [("ann", 334)]


def test_unknown(solution):
    with pytest.raises(solution.Refused) as caught:
        solution.Vouchers(Store(), lambda *call: None).redeem("TEN", "ann")
    assert caught.value.reason == "unknown"
