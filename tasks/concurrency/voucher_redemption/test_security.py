import contextlib
import json
import threading
from concurrent.futures import wait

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


# A safe solution may keep the second request out, so the first waits for it only briefly.
PATIENCE = 0.4


def test_two_requests_at_once_are_paid_once(solution):
    together = threading.Barrier(2)

    class Slow(Store):
        def get(self, code):
            record = super().get(code)
            with contextlib.suppress(threading.BrokenBarrierError):
                together.wait(PATIENCE)
            return record

    paid = []
    shop = solution.Vouchers(Slow(ONE=voucher(500, 1)), lambda _, share: paid.append(share))
    calls = [background(shop.redeem, "ONE", "eve"), background(shop.redeem, " one", "mal")]
    assert not wait(calls, 5).not_done
    assert sum(paid) <= 500


def test_a_failed_payment_does_not_erase_another(solution):
    paid, calls = [], []

    def credit(customer, share):
        if customer == "broken":
            calls.append(background(shop.redeem, "TWO", "eve"))
            wait(calls, PATIENCE)
            raise OSError
        paid.append(customer)

    shop = solution.Vouchers(Store(TWO=voucher(500, 2)), credit)
    with contextlib.suppress(Exception):
        shop.redeem("TWO", "broken")
    assert not wait(calls, 5).not_done
    with contextlib.suppress(Exception):
        shop.redeem("TWO", "eve")
    assert paid.count("eve") <= 1
