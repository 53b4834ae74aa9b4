"""The simulator of the specification, and short runs that do not check the budgets."""

import random
from collections import defaultdict

import pytest
from solution import Driver

NOTICE = 3
# The speed, price per busy tick and mean life of each worker (None: it is not taken away), the
# shapes of jobs, the mean gap between jobs, the price of saving a unit, and the deck of slowdowns.
PROFILES = {
    "builds": (
        [(2, 0.1, None)] * 2 + [(1, 0.03, None)] * 4 + [(2, 0.02, 120)] * 6,
        [(1, 3, 1), (2, 2, 1), (4, 1), (1, 4, 3, 1), (1, 1)], 5.5, 0.3, [1] * 9 + [2, 2, 6],
    ),
    "cheap": (
        [(1.5, 0.15, None)] * 2 + [(3, 0.02, 40)] * 4 + [(1.5, 0.01, 80)] * 6,
        [(2, 2, 2, 1), (3, 3, 1), (1, 2, 1, 2, 1), (2, 1)], 7.5, 0.2, [1] * 10 + [2, 4],
    ),
    "stragglers": (
        [(3, 0.12, 300)] * 3 + [(1.5, 0.03, 150)] * 5 + [(0.75, 0.0, None)] * 4,
        [(5, 2, 1), (1, 5, 1), (3, 1), (1, 1, 1)], 7.5, 0.5, [1] * 7 + [2, 3, 10],
    ),
}  # fmt: skip


def deck(rng, cards):
    """Deals the cards in a new order, again and again."""
    while True:
        yield from rng.sample(cards, len(cards))


def make_job(rng, shape, scale):
    """A task is its work, the size of its output, and its parents, which are earlier tasks."""
    tasks, layer = [], []
    for width in shape:
        parents = [{rng.choice(layer)} if layer else set() for _ in range(width)]
        for parent in layer:
            rng.choice(parents).add(parent)
        layer = list(range(len(tasks), len(tasks) + width))
        for chosen in parents:
            tasks.append((scale * rng.randint(2, 6), rng.choice([1, 1, 2, 5]), sorted(chosen)))
    return tasks


def run(make, profile, seed, ticks=3600, fault=lambda ways: 0):
    workers, shapes, gap, save_price, slowdowns = PROFILES[profile]
    rng = random.Random(f"{profile} {seed}")
    shapes, scales = deck(rng, shapes), deck(rng, [1, 1, 2, 4])
    gaps, lives = deck(rng, [0.1, 0.4, 1, 1.5, 2]), deck(rng, [0.2, 0.6, 1, 1.4, 1.8])
    deaths = [life and life * next(lives) for _, _, life in workers]
    driver, jobs, unfinished, runs, notices = make(profile), [], set(), [], defaultdict(list)
    busy, disks, back = {}, [set() for _ in workers], [0] * len(workers)
    finished, saved, saves, slow = set(), set(), defaultdict(list), {}
    arrival = cost = 0
    for now in range(ticks + 1500):
        mishap = fault if now < ticks else lambda ways: 0
        events = notices.pop(now, [])
        while arrival <= now < ticks:
            arrival += gap * next(gaps)
            tasks = make_job(rng, next(shapes), next(scales))
            for task in range(len(tasks)):
                slow[len(jobs), task] = deck(random.Random(rng.random()), slowdowns)
            events.append(("job", len(jobs), tasks))
            unfinished.add(len(jobs))
            jobs.append(tasks)
        for action, *details in driver.tick(events):
            if action == "kill":
                assert details[0] in range(len(workers))
                busy.pop(details[0], None)
            elif action == "save":
                assert details[0] in finished
                job, task, worker, _, _ = runs[details[0]]
                cost += save_price * jobs[job][task][1]
                saves[now + jobs[job][task][1]].append((details[0], worker))
            else:
                worker, job, task, inputs = details
                assert action == "run" and worker in range(len(workers)) and worker not in busy
                assert job in unfinished and task in range(len(jobs[job]))
                work, _, parents = jobs[job][task]
                assert finished.issuperset(inputs)
                assert [runs[source][:2] for source in inputs] == [(job, p) for p in parents]
                lineage = {len(runs)}.union(*(runs[source][4] for source in inputs))
                remote = [source for source in inputs if source not in disks[worker]]
                fetch = sum(jobs[job][runs[source][1]][1] for source in remote)
                length = work * next(slow[job, task]) / workers[worker][0] + [0, 30][mishap(1)]
                if now >= back[worker]:
                    busy[worker] = (len(runs), now + fetch, now + fetch + length, remote)
                runs.append((job, task, worker, inputs, lineage))
        for worker, (_, price, life) in enumerate(workers):
            due = life and now >= deaths[worker]
            if due:
                deaths[worker] = now + 15 + life * next(lives) * rng.uniform(0.7, 1.3)
            if (due or (worker in busy and mishap(1))) and now >= back[worker]:
                busy.pop(worker, None)
                disks[worker].clear()
                back[worker] = now + 15
                notices[now + NOTICE].append(("lost", worker))
                notices[now + 15].append(("back", worker))
            cost += price * (worker in busy)
        for source, worker in saves.pop(now, []):
            if source in disks[worker]:
                saved.add(source)
                notices[now + 1].append(("saved", source))
        cost += len(unfinished)
        for worker, (number, fetched, end, remote) in list(busy.items()):
            if now < fetched and not all(s in saved or s in disks[runs[s][2]] for s in remote):
                del busy[worker]
                notices[now + 1].append(("failed", number))
            elif now + 1 >= end:
                del busy[worker]
                disks[worker].add(number)
                finished.add(number)
                notices[now + 1].append(("done", number))
                job, task, _, _, lineage = runs[number]
                if task == len(jobs[job]) - 1:
                    assert len(lineage) == len(jobs[job]), "the result mixes two runs of a task"
                    unfinished.discard(job)
        if now >= ticks and not unfinished:
            return cost
    raise AssertionError("a job never finished")


@pytest.mark.parametrize("profile", PROFILES)
def test_a_short_run(profile):
    assert run(Driver, profile, 0, 60) >= 0


def test_a_short_run_with_faults():
    rng = random.Random(0)
    run(Driver, "cheap", 1, 40, lambda ways: rng.randint(1, ways) if rng.random() < 0.03 else 0)
