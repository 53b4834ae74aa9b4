"""The cluster that holds the shards and counts downloads."""

import random
from functools import cache


def budget(k, lost, alive):
    costs = []
    for m in range(1, 9):
        near = sum(node >> m == lost >> m for node in alive)
        for s in range(m):
            helpers = k + 2**s - 1
            if helpers <= near:
                costs.append(helpers * (8 - 8 * s // m))
    return min(costs)


@cache
def times(factor):
    """The table of the products of all bytes with `factor`."""
    products = [0]
    for _ in range(8):
        products += [product ^ factor for product in products]
        factor = factor << 1 ^ (0x11D if factor & 0x80 else 0)
    return bytes(products)


def cost_of(repair, k, lost, alive, length, seed):
    """Check that `repair` rebuilds a shard of random data, and count the masks that it fetches."""
    rng = random.Random(seed)
    coefficients = [rng.getrandbits(8 * length) for _ in range(k)]
    spent = 0

    def shard(node):
        value, table = bytes(length), times(node)
        for coefficient in coefficients:
            product = int.from_bytes(value.translate(table), "big")
            value = (product ^ coefficient).to_bytes(length, "big")
        return value

    def fetch(node, masks):
        nonlocal spent
        masks = tuple(masks)
        assert type(node) is int and node in alive
        assert all(type(mask) is int and 0 <= mask < 256 for mask in masks)
        spent += len(masks)
        stored = shard(node)
        return tuple(bytes((byte & mask).bit_count() % 2 for byte in stored) for mask in masks)

    assert repair(k, lost, alive, length, fetch) == shard(lost)
    return spent
