"""The workloads of the spec, and a judge that follows its rules."""

from random import Random


def traffic(seed, period, arrivals, ships, heavy, cold=None):
    rng, events = Random(seed), []
    waiting = list(range(len(arrivals)))  # The line that has waited longest for a ship is first.
    for _ in range(7200 // period):
        for _ in range(period):
            box = (rng.choices(waiting, arrivals)[0], rng.random() < heavy)
            events.append(("store", *box) if cold is None else ("store", *box, rng.random() < cold))
        line = rng.choices(waiting[: len(ships)], ships)[0]
        waiting.remove(line)
        waiting.append(line)
        events.append(("sail", line))
    return events


def stormy(seed):
    settings = {"stacks": 8, "height": 4, "lines": 10, "fee": 4}
    return settings, traffic(
        seed, period=4, arrivals=[1, 1, 2, 2, 3, 3, 3, 3, 2, 2], ships=[6, 2, 1], heavy=0.0
    )


def steel(seed):
    settings = {"stacks": 8, "height": 5, "lines": 12, "fee": 5}
    return settings, traffic(
        seed, period=3, arrivals=[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], ships=[1], heavy=0.4
    )


def reefer(seed):
    settings = {"stacks": 8, "height": 5, "lines": 12, "fee": 6, "plugged": 4}
    return settings, traffic(
        seed,
        period=3,
        arrivals=[3, 3, 3, 2, 2, 2, 2, 2, 2, 3, 3, 3],
        ships=[8, 1],
        heavy=0.25,
        cold=0.3,
    )


def play(solution, settings, events, watch=False):
    """Run the events, check each answer, and return the cost."""
    yard, stacks, cost = solution.Yard(**settings), [[] for _ in range(settings["stacks"])], 0
    for kind, line, *marks in events:
        if kind == "sail":
            yard.sail(line)
            for stack in stacks:
                lines = [box[0] for box in stack]
                if line in lines:
                    cost += len(lines) - lines.index(line) - lines.count(line)
                    stack[:] = [box for box in stack if box[0] != line]
        else:
            heavy, cold, *_ = *marks, False, False
            number = yard.store(line, *marks)
            if number is None:
                assert "fee" in settings, "this yard has no depot"
                cost += settings["fee"]
            else:
                assert number in range(settings["plugged"] if cold else len(stacks))
                stack = stacks[number]
                assert len(stack) < settings["height"], "the stack is full"
                assert not heavy or not stack or stack[-1][1], "a heavy box is put on a light one"
                stack.append((line, heavy))
        if watch:
            assert yard.cost() == cost
    assert yard.cost() == cost
    return cost


def small_case(rng, turn):
    """Draw settings and events that use only the rules up to a turn."""
    settings = {
        "stacks": rng.randint(1, 4),
        "height": rng.randint(1, 6),
        "lines": rng.randint(1, 12),
    }
    if turn >= 2:
        settings["fee"] = rng.randint(1, 9)
    if turn >= 5:
        settings["plugged"] = rng.randint(0, settings["stacks"])
    events, present = [], []
    for _ in range(rng.randint(1, 28)):
        line = rng.randrange(settings["lines"])
        if rng.random() < 0.25 or (
            turn < 2 and len(present) == settings["stacks"] * settings["height"]
        ):
            line = rng.choice([line, *present])
            present = [other for other in present if other != line]
            events.append(("sail", line))
        else:
            present.append(line)
            events.append(
                ("store", line, *(rng.random() < 0.4 for _ in range((turn >= 3) + (turn >= 5))))
            )
    return settings, events
