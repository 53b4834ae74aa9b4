from functools import cache
from itertools import product


def cheapest(basket, prices, offers):
    # Paying an item's own price is a deal too, though not one that is reported.
    deals = [*offers, *(([item], 1, prices[item], None) for item in basket if item in prices)]

    @cache
    def best(index, left):
        """(cost, number of uses, negated uses) for buying `left` with the deals from `index` on."""
        if index == len(deals):
            return None if any(left) else (0, 0, ())
        choices, size, price, limit = deals[index]
        amounts = [
            range(n + 1) if item in choices else [0] for item, n in zip(basket, left, strict=True)
        ]
        plans = []
        for taken in product(*amounts):
            uses, odd = divmod(sum(taken), size)
            if odd or (limit is not None and uses > limit):
                continue
            if rest := best(index + 1, tuple(map(int.__sub__, left, taken))):
                reported = uses if index < len(offers) else 0
                plans.append((rest[0] + uses * price, rest[1] + reported, (-uses, *rest[2])))
        return min(plans, default=None)

    plan = best(0, tuple(basket.values()))
    if plan is None:
        raise ValueError(basket)
    return plan[0], [-uses for uses in plan[2][: len(offers)]]
