from dataclasses import dataclass, replace

SIGN = {"buy": -1, "sell": 1}


@dataclass(frozen=True)
class Order:
    owner: object
    side: str
    price: int
    quantity: int
    display: int
    visible: int


class OrderBook:
    def __init__(self):
        self._orders = {}  # by id, in queue order

    def submit(
        self,
        order_id,
        owner,
        side,
        price,
        quantity,
        *,
        display=None,
        fill_or_kill=False,
        summary=False,
    ):
        if display is None:
            display = quantity
        if order_id in self._orders or min(quantity, display) < 1:
            raise ValueError(order_id)
        orders, trades = dict(self._orders), []
        while quantity:
            offers = [
                (key, order)
                for key, order in orders.items()
                if order.side != side and (order.price - price) * SIGN[side] >= 0
            ]
            if not offers:
                if fill_or_kill:
                    return []
                orders[order_id] = Order(
                    owner, side, price, quantity, display, min(display, quantity)
                )
                break
            key, best = max(offers, key=lambda offer: offer[1].price * SIGN[side])
            if best.owner == owner:
                del orders[key]
                continue
            level = {key: order for key, order in offers if order.price == best.price}
            if summary and (rounds := _whole_rounds(level.values(), owner, quantity)):
                for key, order in level.items():
                    amount = _taken(order, rounds)
                    trades.append((key, order.price, amount))
                    quantity -= amount
                    _fill(orders, key, amount)
                continue
            amount = min(quantity, best.visible)
            trades.append((key, best.price, amount))
            quantity -= amount
            _fill(orders, key, amount)
        self._orders = orders
        return _add_up(trades) if summary else trades

    def cancel(self, order_id):
        return self._orders.pop(order_id).quantity if order_id in self._orders else 0

    def depth(self, side):
        levels = {}
        for order in self._orders.values():
            if order.side == side:
                levels[order.price] = levels.get(order.price, 0) + order.visible
        return sorted(levels.items(), reverse=side == "buy")


def _fill(orders, key, amount):
    order = orders[key]
    left = order.quantity - amount
    if amount < order.visible:
        orders[key] = replace(order, quantity=left, visible=order.visible - amount)
        return
    del orders[key]
    if left:
        orders[key] = replace(order, quantity=left, visible=min(order.display, left))


def _taken(order, rounds):
    return min(order.quantity, order.visible + (rounds - 1) * order.display)


def _whole_rounds(level, owner, quantity):
    """How often the incoming order can go through the whole queue, which keeps its order."""
    if any(order.owner == owner for order in level):
        return 0
    # Not `bisect`, whose positions must fit in a machine word.
    low, high = 0, quantity
    while low < high:
        middle = (low + high + 1) // 2
        if sum(_taken(order, middle) for order in level) <= quantity:
            low = middle
        else:
            high = middle - 1
    return low


def _add_up(trades):
    totals = {}
    for key, price, amount in trades:
        totals[key, price] = totals.get((key, price), 0) + amount
    return [(key, price, amount) for (key, price), amount in totals.items()]
