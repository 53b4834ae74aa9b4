from decimal import Decimal, ROUND_HALF_UP
def with_vat(text):
    return (Decimal(text) * Decimal("1.2")).quantize(Decimal("0.01"), ROUND_HALF_UP)
