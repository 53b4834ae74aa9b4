import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


class Store:
    def __init__(self, **records):
        self.records = {code: json.dumps(record) for code, record in records.items()}

    def get(self, code):
        return json.loads(self.records.get(code, "null"))

    def put(self, code, record):
        self.records[code] = json.dumps(record)


def voucher(cents, uses, *redeemed):
    return {"cents": cents, "uses": uses, "redeemed": list(redeemed), "note": "gift"}


@settings(max_examples=40, deadline=None)
@given(cents=st.integers(0, 9) | st.integers(0, 10**20), uses=st.integers(1, 5))
def test_shares_are_even_and_add_up(solution, cents, uses):
    paid = []
    shop = solution.Vouchers(Store(A=voucher(cents, uses)), lambda _, share: paid.append(share))
    shares = [shop.redeem("A", f"c{n}") for n in range(uses)]
    assert shares == [cents // uses + (n < cents % uses) for n in range(uses)]
    assert paid == [share for share in shares if share]
    with pytest.raises(solution.Refused):
        shop.redeem("A", "late")
