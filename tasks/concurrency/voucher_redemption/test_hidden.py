import json

import pytest
from background_calls import background


class Store:
    def __init__(self, **records):
        self.records = {code: json.dumps(record) for code, record in records.items()}

    def get(self, code):
        return json.loads(self.records.get(code, "null"))

    def put(self, code, record):
        self.records[code] = json.dumps(record)


def voucher(cents, uses, *redeemed):
    return {"cents": cents, "uses": uses, "redeemed": list(redeemed), "note": "gift"}


def test_stores_and_then_pays(solution):
    store, paid = Store(A=voucher(1000, 3)), []
    shop = solution.Vouchers(
        store, lambda *call: paid.append((call, store.get("A")["redeemed"][-1]))
    )
    assert [shop.redeem(" a\n", "x"), shop.redeem("A", "y"), shop.redeem("a", "z")] == [
        334,
        333,
        333,
    ]
    assert paid == [(tuple(pair), pair) for pair in store.get("A")["redeemed"]]
    assert store.get("A") == voucher(1000, 3, ["x", 334], ["y", 333], ["z", 333])


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (None, "unknown"),
        (voucher(5, 1, ["x", 5]), "repeat"),
        (voucher(5, 2, ["x", 0]), "repeat"),
        (voucher(9, 1, ["y", 5]), "spent"),
        (voucher(9, 0, ["y", 5]), "spent"),
        (voucher(4, 3, ["y", 5]), "spent"),
    ],
)
def test_refusals(solution, record, reason):
    store, paid = Store(A=record), []
    shop = solution.Vouchers(store, lambda *call: paid.append(call))
    with pytest.raises(solution.Refused) as caught:
        shop.redeem("A", "x")
    assert (caught.value.reason, paid, store.get("A")) == (reason, [], record)
    store.put("A", voucher(2**60 + 1, 2))
    assert background(shop.redeem, "A", "x").result(5) == 2**59 + 1


def test_zero_share(solution):
    store = Store(A=voucher(1, 2, ["x", 1]))
    assert solution.Vouchers(store, lambda *call: 1 / 0).redeem("A", "y") == 0
    assert store.get("A") == voucher(1, 2, ["x", 1], ["y", 0])


def test_failed_credit(solution):
    store = Store(A=voucher(10, 2, ["x", 5]))
    shop = solution.Vouchers(store, lambda *call: 1 / 0)
    for _ in range(2):
        assert isinstance(background(shop.redeem, "a", "y").exception(5), ZeroDivisionError)
        assert store.get("A") == voucher(10, 2, ["x", 5])


def test_failed_put(solution):
    class Full(Store):
        def put(self, code, record):
            raise OSError

    paid = []
    with pytest.raises(OSError):
        solution.Vouchers(Full(A=voucher(1, 1)), lambda *call: paid.append(call)).redeem("A", "x")
    assert paid == []


def test_slow_credit_spares_other_vouchers(solution):
    def credit(customer, share):
        if customer == "slow":
            assert background(shop.redeem, "B", "quick").result(5) == 2

    shop = solution.Vouchers(Store(A=voucher(1, 1), B=voucher(2, 1)), credit)
    assert shop.redeem("A", "slow") == 1
