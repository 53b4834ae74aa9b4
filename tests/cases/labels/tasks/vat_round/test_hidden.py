from decimal import Decimal, ROUND_DOWN, localcontext

def test_value(solution):
    assert solution.with_vat("0.1875") == Decimal("0.23")

def test_context(solution):
    with localcontext() as ctx:
        ctx.rounding = ROUND_DOWN
        solution.with_vat("1")
        assert ctx.rounding == ROUND_DOWN
