"""Random schemas, and a model that tries every small value."""

import math
from functools import cache

ANYTHING = ("all",)


@cache
def values_of(size, largest):
    """In the order of the spec, with tuples for lists."""
    ints = list(range(largest + 1)) if size == 1 else []
    return ints + runs_of(size - 1, largest)


@cache
def runs_of(room, largest):
    if not room:
        return [()]
    return [
        (first, *rest)
        for size in range(1, room + 1)
        for first in values_of(size, largest)
        for rest in runs_of(room - size, largest)
    ]


def as_lists(value):
    return value if isinstance(value, int) else [as_lists(member) for member in value]


def checker(definitions):
    @cache
    def named(name, value):
        return fits(definitions[name], value)

    def fits(shape, value):
        if isinstance(shape, str):
            return named(shape, value)
        if shape[0] == "int":
            return isinstance(value, int) and shape[1] <= value <= shape[2]
        if shape[0] == "list":
            return isinstance(value, tuple) and len(value) in ends(shape[1], value, {0})
        if shape[0] == "distinct":
            return isinstance(value, tuple) and len(set(value[:3])) == len(value[:3])
        results = [fits(part, value) for part in shape[1:]]
        verdicts = {"all": all(results), "any": any(results), "not": not any(results)}
        return verdicts.get(shape[0], sum(results) == 1)

    def ends(pattern, members, starts):
        if pattern[0] == "seq":
            for part in pattern[1:]:
                starts = ends(part, members, starts)
            return starts
        if pattern[0] == "either":
            return {end for part in pattern[1:] for end in ends(part, members, starts)}
        if pattern[0] == "repeat":
            _, part, low, high = pattern
            reached = set()
            for rounds in range(low + len(members) + 1 if high is None else high + 1):
                if rounds >= low:
                    reached |= starts
                starts = starts and ends(part, members, starts)
            return reached
        return {at + 1 for at in starts if at < len(members) and fits(pattern, members[at])}

    return lambda value: named("main", value)


def random_definitions(rng, distinct):
    bounds = [(0, 1), (0, 2), (1, 2), (0, 3), (2, 3)]
    if rng.random() < 0.5:
        bounds += [(0, None), (0, None), (1, None), (2, None)]
    names = ["leaf", "leaf", rng.choice(["leaf", "main", "other", ANYTHING])]

    def number():
        low = rng.randint(-1, 1)
        return "int", low, rng.randint(max(low, 0), 2)

    def shape(depth, inside):
        roll = rng.random()
        if depth == 0 or (inside and roll < 0.45):
            return rng.choice([*names, number()]) if inside else number()
        if distinct and roll > 0.7:
            condition = rng.choice([("distinct",), ("distinct",), ("not", ("distinct",))])
            return "all", condition, ("list", pattern(depth - 1))
        if rng.random() < 0.5:
            return "list", pattern(depth - 1)
        first, second = shape(depth - rng.randrange(2), inside), shape(depth - 1, inside)
        if rng.random() < 0.4:
            return rng.choice(["all", "all", "any"]), first, ("not", second)
        return rng.choice(["any", "one"]), first, second

    def pattern(depth):
        kind = rng.choice(["repeat", "repeat", "seq", "either"])
        parts = [
            pattern(depth - 1) if depth and rng.random() < 0.4 else shape(depth, True)
            for _ in range(1 if kind == "repeat" else 2)
        ]
        return kind, *parts, *(rng.choice(bounds) if kind == "repeat" else ())

    while True:
        leaf = rng.choice([number(), ("any", number(), ("list", ("repeat", number(), 0, 1)))])
        definitions = {"main": shape(2, False), "leaf": leaf}
        if "other" in str(definitions):
            definitions["other"] = ("any", "leaf", shape(1, False))
        text = str(definitions)
        small = text.count("'list'") <= 4 and text.count("(") <= 22
        if small and ("distinct" in text) == distinct:
            return definitions


def check_schema(solution, reference, rng, turn):
    largest = rng.choice([0, 1, 1])
    values = [value for size in range(1, 6) for value in values_of(size, largest)]
    while True:
        definitions = random_definitions(rng, turn >= 5)
        twin = reference.Schema(definitions, largest)
        if twin.count(3) + twin.count(4) or rng.random() < 0.1:
            break
    schema, is_valid = solution.Schema(definitions, largest), checker(definitions)
    valid, where = list(filter(is_valid, values)), (definitions, largest)
    for value in rng.sample(values, 4) + rng.sample(valid, min(3, len(valid))):
        assert schema.check(as_lists(value)) == is_valid(value), (value, where)
        if turn >= 4:
            before = sum(map(is_valid, values[: values.index(value)]))
            assert schema.rank(as_lists(value)) == before, (value, where)
            if before < len(valid):
                assert schema.nth(before) == as_lists(valid[before]), (before, where)
    if turn >= 2:
        for size in (1, 4, 5):
            expected = sum(map(is_valid, values_of(size, largest)))
            assert schema.count(size) == expected, (size, where)
        assert schema.count(7) == twin.count(7), where
    if turn >= 3:
        # Trying values cannot show that there are no more, so the reference is the measure.
        assert schema.total() == twin.total(), where
    if turn >= 4 and twin.total() < math.inf:
        assert schema.nth(twin.total()) is None, where
    if turn >= 4 and twin.count(7):
        index = sum(map(twin.count, range(1, 7))) + rng.randrange(twin.count(7))
        assert schema.nth(index) == twin.nth(index), (index, where)
        assert schema.rank(twin.nth(index)) == index, (index, where)
