"""The simulator of the specification, and short runs that do not check the budgets."""

import random
from collections import defaultdict, deque

import pytest
from solution import Sender

NUMBERS, WINDOW, LIFE, BACK = 128, 48, 30, 2
# A link: delay, mean rate, queue limit, price, loss, fades and stalls in each 300 ticks.
# The traffic: the sizes of messages, and the mean chunks per tick in each of three moods.
PROFILES = {
    "train": (
        [
            (2, 1.8, 30, 0.1, 0.22, 5, 1),
            (4, 1.6, 50, 0.3, 0.1, 1, 4),
            (9, 2.0, 40, 0.6, 0.01, 1, 0),
        ],
        ([1, 1, 2, 3, 4, 12], [0.4, 0.8, 1.3]),
    ),
    "crowd": (
        [
            (1, 2.2, 12, 0.05, 0.15, 3, 0),
            (3, 1.8, 60, 0.2, 0.06, 0, 5),
            (5, 1.2, 20, 0.9, 0.03, 2, 2),
        ],
        ([1, 1, 1, 2, 2, 5], [0.5, 0.9, 1.4]),
    ),
    "upload": (
        [
            (2, 1.5, 80, 0.0, 0.2, 2, 3),
            (3, 1.5, 10, 0.05, 0.12, 4, 0),
            (6, 2.0, 30, 0.3, 0.01, 1, 2),
        ],
        ([2, 4, 8, 8, 20], [0.6, 1.0, 1.4]),
    ),
}


def deck(rng, cards):
    """Deals the cards in a new order, again and again."""
    while True:
        yield from rng.sample(cards, len(cards))


def weather(rng, rate, loss, fades, stalls):
    """Yields a link's rate and chance of loss for each tick."""
    levels, lengths = deck(rng, [0.4, 0.7, 1.0, 1.3, 1.6]), deck(rng, [3, 5, 8, 12, 22])
    for trouble in deck(
        rng, ["fade"] * fades + ["stall"] * stalls + [None] * (10 - fades - stalls)
    ):
        level, length = rate * next(levels), next(lengths) if trouble else 0
        yield from [(level, loss)] * (rng.randint(22, 38) - length)
        yield from [(level, 0.85) if trouble == "fade" else (0, loss)] * length


def traffic(rng, sizes, moods):
    """Yields the sizes of the messages that come in each tick."""
    cards, credit = deck(rng, sizes), 0
    for mood in deck(rng, moods):
        for _ in range(rng.randint(20, 40)):
            credit += mood * rng.uniform(0, 2)
            messages = []
            while credit > 0:
                messages.append(next(cards))
                credit -= messages[-1]
            yield messages


def run(make, profile, seed, ticks=3000, fault=lambda ways: 0):
    links, load = PROFILES[profile]
    rng = random.Random(f"{profile} {seed}")
    skies = [weather(random.Random(rng.random()), link[1], *link[4:]) for link in links]
    source = traffic(random.Random(rng.random()), *load)
    sender = make(profile)
    queues, credits, serials, tops = [deque(), deque(), deque()], [0, 0, 0], [0, 0, 0], [0, 0, 0]
    arrivals, reports = defaultdict(list), defaultdict(list)
    ends, oldest, held = deque(), deque(maxlen=LIFE + 1), set()
    total = delivered = cost = 0
    for now in range(ticks + 1000):
        mishap = fault if now < ticks else lambda ways: 0
        messages = next(source) if now < ticks else []
        for size in messages:
            total += size
            ends.append(total)
        packets = [tuple(packet) for packet in sender.tick(messages, reports.pop(now, []))]
        assert len(packets) <= 30
        for link, chunk in packets:
            assert link in range(3) and chunk in range(total)
            serials[link] += 1
            cost += links[link][3]
            if len(queues[link]) < links[link][2]:
                queues[link].append((now, serials[link], chunk))
        oldest.append(min([chunk for _, chunk in packets], default=float("inf")))
        for link, queue in enumerate(queues):
            rate, loss = next(skies[link])
            credits[link] = credits[link] % 1 + rate
            for draw in [rng.random() for _ in range(int(credits[link]))][: len(queue)]:
                sent, serial, chunk = queue.popleft()
                for late in [[0], [], [7], [0, 25]][mishap(3)]:
                    due = now + links[link][0] + late
                    if draw >= loss and due <= sent + LIFE:
                        arrivals[due].append((link, serial, chunk))
        for link, serial, chunk in arrivals.pop(now, []):
            tops[link] = max(tops[link], serial)
            if (chunk - delivered) % NUMBERS < WINDOW:
                assert delivered <= chunk < delivered + WINDOW, "a chunk was taken for another"
                held.add(chunk)
            while delivered in held:
                held.remove(delivered)
                delivered += 1
        assert delivered + WINDOW <= min(oldest) + NUMBERS, "a late copy could be misread"
        if held and mishap(1):
            held.clear()
        report = (now, delivered % NUMBERS, sum(1 << chunk - delivered for chunk in held), *tops)
        lost = rng.random() < 0.05
        for late in [[0], [], [7], [0, 25]][mishap(3)]:
            if not lost:
                reports[now + BACK + late].append(report)
        while ends and ends[0] <= delivered:
            ends.popleft()
        cost += len(ends)
        if now >= ticks and not ends:
            return cost
    raise AssertionError("the stream was not delivered")


@pytest.mark.parametrize("profile", PROFILES)
def test_a_short_run(profile):
    assert run(Sender, profile, 0, 60) >= 0


def test_a_short_run_with_faults():
    rng = random.Random(0)
    run(Sender, "crowd", 1, 40, lambda ways: rng.randint(1, ways) if rng.random() < 0.03 else 0)
