"""Exact arithmetic on cents."""


def percent(amount, rate):
    """`rate` percent of an amount. Half a cent rounds up."""
    return (amount * rate + 50) // 100


def allocate(amount, weights):
    """Split an amount in proportion. Spare cents go to the largest remainders, earliest first."""
    total = sum(weights)
    if not total:
        return [0] * len(weights)
    shares = [amount * weight // total for weight in weights]
    order = sorted(range(len(weights)), key=lambda index: -(amount * weights[index] % total))
    for index in order[: amount - sum(shares)]:
        shares[index] += 1
    return shares
