"""The workload, and the judge that checks the rules and counts the cost."""

import random


def play(seed, yard_class, length):
    """Let `length` crates arrive. Return how often a crate was moved out of the way."""
    rng, yard = random.Random(seed), yard_class()
    stacks, due, moves = [[] for _ in range(6)], {}, 0

    def put(crate, target):
        assert type(target) is int and 0 <= target < 6 and len(stacks[target]) < 7
        stacks[target].append(crate)

    for crate in range(length):
        leaving = min(due, key=due.get) if len(due) == 33 else None
        forecast = rng.randint(5, 60)
        due[crate] = crate + forecast * rng.uniform(0.85, 1.15)
        *targets, last = yard.turn(leaving, crate, forecast)
        if leaving is not None:
            source = next(stack for stack in stacks if leaving in stack)
            while (top := source.pop()) != leaving:
                assert targets and stacks[targets[0]] is not source
                put(top, targets.pop(0))
                moves += 1
            del due[leaving]
        assert not targets
        put(crate, last)
    return moves
