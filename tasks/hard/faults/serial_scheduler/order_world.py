"""The clients, their transactions, and the check that the committed ones have a serial order."""

import graphlib
import random
from collections import defaultdict

# A step is an action, a table, and the ticks of work that follow it. "r" reads a row and "w" writes
# one; "W" writes the row last read from that table, and "?" does so in half of the transactions.
# A table's size is its number of rows. A size of 0 means the transaction's own home row.
# A profile: clients, homes, sizes of tables, the chance of giving up, and the deck of kinds.
PROFILES = {
    "shop": (14, 4, {"a": 0, "b": 0, "c": 30, "d": 12}, 0.03, [
        "ra1 rb1 Wb2 rc1 Wc1 rc1 Wc1 rd1 ?d3",
        "ra1 rb1 Wb2 rc1 Wc1 rc1 Wc1 rd1 ?d3",
        "rd2 Wd1 ra1 Wa1",
        "rd2 Wd1 ra1 Wa1",
        "rb1 rc1 rc1 rd1 rc2",
        "rc2 ?c1 rd3 Wd2 rb1 ?b1",
    ]),
    "bank": (16, 3, {"a": 0, "b": 16, "c": 4}, 0.06, [
        "rb1 rb2 Wb1 ra1 Wa1",
        "rb1 Wb2 rb1 Wb1",
        "rb1 Wb2 rb1 Wb1",
        "rc1 rb3 ?b1 ?c2",
        "ra1 rb1 rb1 rb1 rb1 rb2 wc1",
        "rc1 ra4 ?a1",
    ]),
    "forum": (18, 4, {"a": 0, "b": 14, "c": 60, "d": 3}, 0.01, [
        "ra1 rb1 rc1 rc1",
        "rb1 rc3 Wc1 Wb1 ra1 Wa1",
        "ra2 rb2 ?b1 wc1 ?a1",
        "rd1 rc2 ?c2 rb1 ?b1",
        "rd1 rc2 ?c2 rb1 ?b1",
        "rb1 rb1 ra3 rd1 Wd1",
    ]),
}  # fmt: skip


def transactions(rng, profile):
    """Yields the kind, the home and the steps of each transaction."""
    _, homes, sizes, giving_up, kinds = PROFILES[profile]
    while True:
        for kind in rng.sample(range(len(kinds)), len(kinds)):
            home, rows, steps = rng.randrange(homes), {}, []
            for action, table, work in kinds[kind].split():
                if action in "rw":
                    rows[table] = int(sizes[table] * rng.random() ** 1.5) if sizes[table] else home
                if action != "?" or rng.random() < 0.5:
                    name = "read" if action == "r" else "write"
                    steps.append((name, f"{table}{rows[table]}", int(work)))
            yield kind, home, [*steps, ("quit" if rng.random() < giving_up else "commit", None, 0)]


class Attempt:
    def __init__(self, plan, commits):
        self.plan, self.began = plan, commits
        self.at = self.work = 0
        self.reads, self.writes = [], set()


def check(commits):
    """Raises unless the committed attempts, which come in the order of commit, are serialisable."""
    successor, last, before = {}, defaultdict(int), defaultdict(set)
    for place, (number, attempt) in enumerate(commits.items()):
        for key in attempt.writes:
            successor[key, last[key]] = (number, place)
            before[number].add(last[key])
            last[key] = number
    for number, attempt in commits.items():
        for key, writer in attempt.reads:
            before[number].add(writer)
            overwriter, place = successor.get((key, writer), (number, len(commits)))
            assert place >= attempt.began, "a read was stale"
            if overwriter != number:
                before[overwriter].add(number)
    graphlib.TopologicalSorter(before).prepare()  # Raises if there is a cycle.


def run(make, profile, seed, count=3600, fault=lambda ways: 0):
    source = transactions(random.Random(f"{profile} {seed}"), profile)
    scheduler, clients = make(profile), PROFILES[profile][0]
    active, commits, waiting, wakes, retries = {}, {}, set(), defaultdict(list), []
    numbers = cost = 0
    for now in range(count * 40 + 500):
        events = []
        while retries or (count and len(active) < clients):
            previous, plan = retries.pop(0) if retries else (None, next(source))
            count -= previous is None
            numbers += 1
            active[numbers] = Attempt(plan, len(commits))
            events.append(("begin", numbers, plan[0], plan[1], previous))
            wakes[now].append(numbers)
        if not active:
            check(commits)
            return cost
        for number in wakes.pop(now, []):
            if number in active:
                action, key, _ = active[number].plan[2][active[number].at]
                if action == "quit" or fault(1):
                    del active[number]
                    events.append(("quit", number, None))
                else:
                    waiting.add(number)
                    events.append((action, number, key))
        for decision, number, writer in scheduler.tick(events):
            attempt = active[number]
            if decision == "abort":
                cost += 1 + attempt.work
                waiting.discard(number)
                retries.append((number, active.pop(number).plan))
                continue
            waiting.remove(number)
            action, key, work = attempt.plan[2][attempt.at]
            assert decision == action
            if action == "commit":
                assert all(w == 0 or w in commits for _, w in attempt.reads), "a dirty read"
                commits[number] = active.pop(number)
                continue
            if action == "write":
                attempt.writes.add(key)
            elif key in attempt.writes:
                assert writer == number, "an attempt must see its own write"
            else:
                assert writer == 0 or key in (active.get(writer) or commits[writer]).writes
                attempt.reads.append((key, writer))
            attempt.at += 1
            attempt.work += work
            wakes[now + work + [0, 3, 20][fault(2)]].append(number)
        cost += len(waiting)
    raise AssertionError("the transactions did not finish")
