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


def test_the_shortest_run_keeps_the_rules(solution):
    play(0, solution.Yard, 1)


def test_a_longer_run_keeps_the_rules(solution):
    play(0, solution.Yard, 120)


def test_another_seed_keeps_the_rules(solution):
    play(1, solution.Yard, 60)
