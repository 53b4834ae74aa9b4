"""Ten servers, a writer, and the bill."""

import random
from collections import defaultdict, deque

SERVERS, OBJECTS = 10, 40
# The speed and distance of each server, the sizes of reads, the reads per tick in each mood, the
# price of a unit fetched, the chance of losing a request, and the troubles of a server.
PROFILES = {
    "photos": ([2] * 10, [1] * 10, [1, 1, 2, 2, 3, 16], [0.5, 0.8, 1.0], 0.05, 0.005, "....sssp"),
    "regions": (
        [3, 3, 2, 2, 1, 3, 3, 2, 2, 1],
        [1] * 5 + [3] * 5,
        [1, 2, 4, 8],
        [0.6, 0.9, 1.1],
        0.1,
        0.03,
        ".....ssp",
    ),
    "pauses": (
        [2, 3] * 5,
        [1, 1, 1, 2, 2] * 2,
        [1, 1, 3, 3, 10],
        [0.6, 0.9, 1.2],
        0.1,
        0.01,
        "..sppppp",
    ),
}


def deck(rng, cards):
    """Deals the cards in a new order, again and again."""
    while True:
        yield from rng.sample(cards, len(cards))


def health(rng, speed, troubles):
    """Yields the work that a server can do in each tick."""
    lengths = deck(rng, [3, 5, 8, 14, 24])
    for trouble in deck(rng, troubles):
        length = {".": 0, "p": next(lengths), "s": 25}[trouble]
        yield from [speed] * (rng.randint(30, 70) - length)
        yield from [speed / 4 if trouble == "s" else 0] * length


def run(make, profile, seed, ticks=3000, fault=lambda ways: 0):
    speeds, distances, sizes, moods, price, loss, troubles = PROFILES[profile]
    rng, luck = random.Random(f"{profile} {seed}"), random.Random(f"{seed} {profile}")
    healths = [health(random.Random(rng.random()), speed, troubles) for speed in speeds]
    places = [
        tuple((item + step) % SERVERS for step in (0, 1, 2, 4, 5, 7)) for item in range(OBJECTS)
    ]
    sizes, moods, items = deck(rng, sizes), deck(rng, moods), deck(rng, range(OBJECTS))
    stored = {(item, server): 1 for item in range(OBJECTS) for server in places[item]}
    latest, complete, copies = [0] * OBJECTS, [0] * OBJECTS, defaultdict(int)
    installs, inbox, outbox = defaultdict(list), defaultdict(list), defaultdict(list)
    queues, progress = [deque() for _ in speeds], [0] * SERVERS
    reader, reads, requests, fragments, unanswered = make(profile), [], [], {}, set()
    credit = cost = 0
    for now in range(ticks + 1000):
        mishap = fault if now < ticks else lambda ways: 0
        new = []
        if now < ticks:
            if now % 20 == 0:
                mood = next(moods)
            credit += mood * rng.uniform(0, 2)
            while credit >= 1:
                credit -= 1
                item, size = next(items), next(sizes)
                if rng.random() < 0.1 or mishap(1):  # A write, which begins in a moment.
                    latest[item] += 1
                    for server in places[item]:
                        for late in [[rng.choice([0, 0, 1, 2, 4, 30])], [], [9]][mishap(2)]:
                            installs[now + late].append((item, latest[item], server))
                new.append((len(reads), size, places[item]))
                unanswered.add(len(reads))
                reads.append((item, size, complete[item]))
        for item, version, server in installs.pop(now, []):
            stored[item, server] |= 1 << version
            copies[item, version] += 1
            if copies[item, version] == 4:
                complete[item] = max(complete[item], version)
        replies = []
        for reply, version in outbox.pop(now, []):
            replies.append(reply)
            fragments.setdefault(reply[0], set()).add(version)
        fetches, cancels, answers = reader.tick(new, replies)
        assert len(fetches) <= 60 and len(cancels) <= 60
        for number in cancels:
            assert number in range(len(requests))
            inbox[now + distances[requests[number][1]]].append(("cancel", number))
        for read, server, version in fetches:
            assert read in unanswered and server in places[reads[read][0]]
            assert version is None or version >= 0
            lost = luck.random() < loss
            for late in [[0], [], [7], [0, 25]][mishap(3)]:
                if not lost:
                    inbox[now + distances[server] + late].append(("fetch", len(requests)))
            requests.append((read, server, version))
            cost += 0.05
        for read, numbers in answers:
            assert read in unanswered and all(number in fragments for number in numbers)
            assert all(requests[number][0] == read for number in numbers)
            assert len({requests[number][1] for number in numbers}) >= 3, "too few fragments"
            common = set.intersection(*(fragments[number] for number in numbers)) - {None}
            assert common, "the fragments do not match"
            assert max(common) >= reads[read][2], "the answer is stale"
            unanswered.remove(read)
        for kind, number in inbox.pop(now, []):
            queue = queues[requests[number][1]]
            if kind == "fetch":
                queue.append(number)
            elif number in queue and number != queue[0]:
                queue.remove(number)
        for server, queue in enumerate(queues):
            progress[server] += next(healths[server])
            while queue and progress[server] >= reads[requests[queue[0]][0]][1]:
                number = queue.popleft()
                read, _, version = requests[number]
                item, size, _ = reads[read]
                progress[server] -= size
                cost += price * size
                versions = stored[item, server]
                if version is None:
                    version = versions.bit_length() - 1
                reply = ((number, versions), version if versions >> version & 1 else None)
                for late in [[0], [], [7], [0, 25]][mishap(3)]:
                    outbox[now + distances[server] + late].append(reply)
            if not queue:
                progress[server] = 0
        cost += len(unanswered)
        if now >= ticks and not unanswered:
            return cost
    raise AssertionError("a read was never answered")
