"""Keeps the precedence graph acyclic, and makes a step wait where a cycle looks likely."""

import math
from typing import NamedTuple

PATIENCE, STARVING = 40, 14
HOME_TABLES = {"shop": "ab", "bank": "a", "forum": "a"}
KINDS = {
    "shop": ["ra1 rb1 Wb2 rc1 Wc1 rc1 Wc1 rd1 ?d3"] * 2
    + ["rd2 Wd1 ra1 Wa1"] * 2
    + ["rb1 rc1 rc1 rd1 rc2", "rc2 ?c1 rd3 Wd2 rb1 ?b1"],
    "bank": ["rb1 rb2 Wb1 ra1 Wa1"]
    + ["rb1 Wb2 rb1 Wb1"] * 2
    + ["rc1 rb3 ?b1 ?c2", "ra1 rb1 rb1 rb1 rb1 rb2 wc1", "rc1 ra4 ?a1"],
    "forum": ["ra1 rb1 rc1 rc1", "rb1 rc3 Wc1 Wb1 ra1 Wa1", "ra2 rb2 ?b1 wc1 ?a1"]
    + ["rd1 rc2 ?c2 rb1 ?b1"] * 2
    + ["rb1 rb1 ra3 rd1 Wd1"],
}


# For each kind of transaction.
ByKind = tuple[float, float, float, float, float, float]
EVEN = (1.0,) * 6


class Tuning(NamedTuple):
    clash: ByKind = (6.0,) * 6
    order: ByKind = (6.0,) * 6
    crossing: ByKind = (1.0,) * 6
    freshness: ByKind = (0.7,) * 6
    worth: ByKind = EVEN
    admission: ByKind = (3.0,) * 6
    home_admission: ByKind = (2.0,) * 6
    presence: ByKind = (0.1,) * 6
    home_presence: ByKind = (0.5,) * 6
    stake: float = 0.3
    queueing: float = 0.5
    blocking: float = 0.5
    chain: float = 0.5
    seniority: float = 0.5
    impatience: float = 0.03
    foresight: float = 0.7
    entanglement: float = 0.5


TUNINGS = {
    "shop": Tuning(
        clash=(1.5, 15.4, 4.47, 7.09, 10.3, 3.65),
        order=(1.48, 5.69, 18.6, 8.66, 4.0, 3.82),
        crossing=(2.19, 1.16, 1.2, 1.31, 0.19, 0.667),
        freshness=(0.201, 0.398, 1.26, 1.1, 2.32, 0.669),
        worth=(1.1, 1.15, 2.45, 0.463, 1.35, 1.21),
        admission=(2.01, 1.99, 4.17, 4.81, 5.0, 5.21),
        home_admission=(11.2, 1.9, 7.33, 2.97, 2.79, 2.73),
        presence=(0.143, 0.0406, 0.123, 0.0274, 0.059, 0.0139),
        home_presence=(0.228, 0.44, 0.613, 0.126, 0.466, 0.615),
        stake=0.191,
        queueing=0.785,
        blocking=0.166,
        chain=0.986,
        seniority=1.34,
        impatience=0.0317,
        foresight=1.06,
        entanglement=0.378,
    ),
    "bank": Tuning(
        clash=(7.18, 3.49, 3.95, 4.98, 11.6, 5.22),
        order=(4.66, 30.0, 3.35, 4.7, 3.45, 3.72),
        crossing=(0.659, 1.26, 1.33, 2.72, 1.66, 1.28),
        freshness=(1.36, 1.11, 0.447, 0.502, 0.477, 0.541),
        worth=(1.04, 0.667, 1.35, 0.784, 0.966, 0.857),
        admission=(2.49, 6.71, 10.2, 4.48, 9.76, 3.54),
        home_admission=(5.98, 1.62, 1.99, 2.56, 4.06, 1.16),
        presence=(0.0582, 0.0812, 0.0824, 0.0771, 0.0628, 0.0652),
        home_presence=(0.223, 0.308, 0.27, 0.141, 0.197, 0.197),
        stake=0.305,
        queueing=0.376,
        blocking=0.41,
        chain=0.838,
        seniority=0.16,
        impatience=0.0282,
        foresight=1.66,
        entanglement=0.462,
    ),
    "forum": Tuning(
        clash=(12.3, 2.5, 3.38, 3.89, 6.19, 6.92),
        order=(3.62, 5.25, 8.62, 8.17, 4.25, 6.17),
        crossing=(2.26, 0.963, 0.734, 1.31, 0.866, 0.683),
        freshness=(0.781, 0.571, 1.67, 0.54, 1.94, 1.06),
        worth=(1.03, 1.14, 0.92, 0.902, 0.954, 1.19),
        admission=(6.11, 6.35, 3.12, 2.19, 3.49, 5.36),
        home_admission=(2.27, 3.25, 3.55, 5.77, 3.42, 4.56),
        presence=(0.136, 0.0424, 0.061, 0.0503, 0.0521, 0.062),
        home_presence=(0.553, 0.337, 0.288, 0.288, 0.276, 0.368),
        stake=0.137,
        queueing=0.606,
        blocking=1.17,
        chain=1.19,
        seniority=0.289,
        impatience=0.023,
        foresight=0.69,
        entanglement=0.872,
    ),
}


class Attempt:
    def __init__(self, number: int, kind: int, steps: list[str], home: int) -> None:
        self.number, self.kind, self.steps, self.home = number, kind, steps, home
        self.keys: dict[int, str] = {}  # The rows of those steps that are known.
        self.future: dict[str, tuple[float, int]] = {}
        self.skipped: set[int] = set()
        self.tries = 0
        self.awaits: Attempt | None = None
        self.at = self.work = self.since = 0
        self.request: tuple[str, str] | None = None
        self.after: set[Attempt] = set()
        self.before: set[Attempt] = set()
        self.needs: set[Attempt] = set()
        self.reads: dict[str, int] = {}
        self.writes: set[str] = set()
        self.committed, self.ended = False, 0

    def followers(self) -> set["Attempt"]:
        seen, stack = {self}, [self]
        while stack:
            for other in stack.pop().after:
                if other not in seen:
                    seen.add(other)
                    stack.append(other)
        return seen

    def foresee(self) -> None:
        """Lists the known rows that it may yet write, with the chance and the work until then."""
        self.future, rows, work = {}, {}, 0
        for place, (action, table, ticks) in enumerate(self.steps):
            if action in "rw" or place in self.keys:
                rows[table] = self.keys.get(place)
            if place >= self.at:
                if action != "r" and rows[table] and place not in self.skipped:
                    chance = 0.5 if action == "?" and place not in self.keys else 1
                    self.future.setdefault(rows[table], (chance, work))
                work += int(ticks)

    def is_held_up_by(self, other: "Attempt") -> bool:
        awaited = self.awaits
        for _ in range(20):
            if awaited is None or awaited is other:
                break
            awaited = awaited.awaits
        return awaited is other


class Row:
    def __init__(self) -> None:
        self.base = 0
        self.writers: list[Attempt] = []
        self.readers: set[Attempt] = set()


def _link(first: Attempt, second: Attempt) -> None:
    if first is not second:
        first.after.add(second)
        second.before.add(first)


class Scheduler:
    def __init__(self, profile: str) -> None:
        self.tuning, self.kinds = TUNINGS[profile], [kind.split() for kind in KINDS[profile]]
        self.active: dict[int, Attempt] = {}
        self.rows: dict[str, Row] = {}
        self.aborted: dict[int, Attempt] = {}
        self.home_tables = HOME_TABLES[profile]
        self.now = 0

    def tick(self, events: list[tuple]) -> list[tuple]:
        self.now += 1
        self.decisions, quitters = [], []
        for action, number, *rest in events:
            if action == "begin":
                self._begin(number, *rest)
            elif action == "quit":
                quitters.append(self.active.pop(number))
            else:
                self._ask(self.active[number], action, rest[0])
        for attempt in quitters:
            self._drop(attempt)
        count = -1
        while count < len(self.decisions):
            count = len(self.decisions)
            for attempt in list(self.active.values()):
                if attempt.request and attempt.number in self.active:
                    action, key = attempt.request
                    getattr(self, "_" + action)(attempt, key)
        return self.decisions

    def _begin(self, number: int, kind: int, home: int, previous: int | None) -> None:
        attempt = self.active[number] = Attempt(number, kind, self.kinds[kind], home)
        if earlier := self.aborted.pop(previous, None):
            attempt.keys, attempt.tries, attempt.skipped = (
                earlier.keys,
                earlier.tries + 1,
                earlier.skipped,
            )
        for place, (action, table, _) in enumerate(attempt.steps):
            if table in self.home_tables and action == "r":
                attempt.keys[place] = f"{table}{home}"

    def _ask(self, attempt: Attempt, action: str, key: str) -> None:
        attempt.request, attempt.since = (action, key), self.now
        while attempt.at < len(attempt.steps) and attempt.steps[attempt.at][0] == "?":
            if action == "write" and key[0] == attempt.steps[attempt.at][1]:
                break
            attempt.skipped.add(attempt.at)
            attempt.at += 1
        if action != "commit":
            self.rows.setdefault(key, Row())
            attempt.keys[attempt.at] = key
        attempt.foresee()

    def _admits(self, attempt: Attempt) -> bool:
        """Waiting costs least before the first step, when it holds nobody up."""
        for other in self.active.values():
            if other.tries >= STARVING:  # It runs alone, so that it is sure to finish.
                return other is attempt and not any(a.at for a in self.active.values())
        tuning, crowd, neighbours = self.tuning, 0.0, 0.0
        for other in self.active.values():
            if other.at:
                crowd += tuning.presence[other.kind] * (1 + tuning.blocking * bool(other.awaits))
                if other.home == attempt.home:
                    neighbours += tuning.home_presence[other.kind] * bool(other.future)
        pressure = (
            crowd / tuning.admission[attempt.kind]
            + neighbours / tuning.home_admission[attempt.kind]
        )
        return pressure < 1 + (self.now - attempt.since) * tuning.impatience

    def _obstacle(self, attempt: Attempt, key: str, followers: set[Attempt]) -> Attempt | None:
        """Another attempt that had better write this row first."""
        tuning, kind = self.tuning, attempt.kind
        intent = attempt.future.get(key, (0, 0))[0]
        stake = 1 + attempt.work * tuning.stake
        burden = 1 + (len(followers) - 1) * tuning.chain
        for other in self.active.values():
            if key not in other.future or other in followers or not other.at:
                continue
            chance, ticks = other.future[key]
            if attempt in other.followers():
                danger = tuning.order[kind]
            elif key in other.reads:
                danger = tuning.clash[kind] * intent
            else:
                danger = 0
            # Going first puts this attempt ahead, which is bad if the other is ahead elsewhere.
            for row, (mine, when) in attempt.future.items():
                if row != key and row in other.future:
                    theirs, then = other.future[row]
                    if row in other.reads or then < when:
                        danger += (
                            mine
                            * theirs
                            * tuning.crossing[kind]
                            * (1 if row in other.reads else tuning.foresight)
                        )
            delay = (ticks + 1) * (1 + tuning.queueing * bool(other.awaits))
            if danger * chance * stake > delay * burden * 0.5 and not other.is_held_up_by(attempt):
                return other
        return None

    def _grant(self, attempt: Attempt, writer: int | None) -> None:
        self.decisions.append((attempt.request[0], attempt.number, writer))
        attempt.request = None
        attempt.work += int(attempt.steps[attempt.at][2])
        attempt.at += 1
        attempt.awaits = None
        attempt.foresee()

    def _read(self, attempt: Attempt, key: str) -> None:
        row, intent = self.rows[key], attempt.future.get(key, (0, 0))[0]
        if key in attempt.writes:
            return self._grant(attempt, attempt.number)
        if not attempt.at and not self._admits(attempt):
            return None
        followers = attempt.followers()
        place = next((n for n, w in enumerate(row.writers) if w in followers), len(row.writers))
        if intent == 1:
            rivals = [r for r in followers - {attempt} if key in r.reads or key in r.writes]
            if rivals:
                return self._break(attempt, rivals)
        if place == len(row.writers) and self.now - attempt.since < PATIENCE:
            attempt.awaits = self._obstacle(attempt, key, followers)
            if attempt.awaits:
                return None
        while not intent and place and self._passes_over(attempt, row.writers[place - 1]):
            place -= 1
        later = row.writers[place:]
        if any(writer.committed and writer.ended < attempt.number for writer in later):
            return self._abort(attempt)
        for writer in row.writers[:place]:
            _link(writer, attempt)
        for writer in later:
            _link(attempt, writer)
        if place:
            attempt.needs.add(row.writers[place - 1])
        attempt.reads[key] = row.writers[place - 1].number if place else row.base
        row.readers.add(attempt)
        return self._grant(attempt, attempt.reads[key])

    def _passes_over(self, attempt: Attempt, writer: Attempt) -> bool:
        """Whether to read the version before this writer's, and so to come before it."""
        if writer.committed or attempt in writer.followers():
            return False
        shared = sum(
            p
            for row, (p, _) in attempt.future.items()
            if row in writer.reads or row in writer.future
        )
        unknown = sum(step[0] != "r" for step in attempt.steps[attempt.at :])
        left = sum(int(step[2]) for step in writer.steps[writer.at :])
        return (
            shared * 8 + unknown * self.tuning.entanglement
            < (left + 1) * 0.2 / self.tuning.freshness[attempt.kind]
        )

    def _write(self, attempt: Attempt, key: str) -> None:
        row = self.rows[key]
        if key not in attempt.writes:
            earlier = set(row.writers) - {attempt}
            if rivals := earlier & attempt.followers():
                return self._break(attempt, list(rivals))
            for other in earlier:
                _link(other, attempt)
            row.writers.append(attempt)
            attempt.writes.add(key)
        return self._grant(attempt, None)

    def _commit(self, attempt: Attempt, _: None) -> None:
        for key in attempt.writes:
            writers = self.rows[key].writers
            if not all(writer.committed for writer in writers[: writers.index(attempt)]):
                return
        if all(writer.committed for writer in attempt.needs):
            self.decisions.append(("commit", attempt.number, None))
            attempt.committed, attempt.ended = True, max(self.active)
            del self.active[attempt.number]
            self._prune(attempt)

    def _loss(self, victims: list[Attempt]) -> float:
        """The work that aborting these would waste, with that of those who read from them."""
        doomed, stack = set(victims), list(victims)
        while stack:
            victim = stack.pop()
            fresh = {other for other in victim.after if victim in other.needs} - doomed
            doomed |= fresh
            stack += fresh
        tuning = self.tuning
        return math.fsum(
            (1 + a.work) * tuning.worth[a.kind] * (1 + tuning.seniority * a.tries**2)
            for a in doomed
        )

    def _break(self, attempt: Attempt, rivals: list[Attempt]) -> None:
        """Cuts every path from the attempt to its rivals, at the end where that is cheapest."""
        targets = set(rivals)
        nearest = [other for other in attempt.after if other.followers() & targets]
        choices = [c for c in ([attempt], rivals, nearest) if not any(a.committed for a in c)]
        rivals = min(choices, key=self._loss)
        for rival in sorted(rivals, key=lambda r: r.number):
            self._abort(rival)

    def _abort(self, attempt: Attempt) -> None:
        if self.active.pop(attempt.number, None):
            self.decisions.append(("abort", attempt.number, None))
            self.aborted[attempt.number] = attempt
            self._drop(attempt)

    def _drop(self, attempt: Attempt) -> None:
        after = sorted(attempt.after, key=lambda other: other.number)
        self._forget(attempt)
        for other in after:
            if attempt in other.needs:
                self._abort(other)
        for other in after:
            self._prune(other)

    def _prune(self, attempt: Attempt) -> None:
        if attempt.committed and not attempt.before:
            after = list(attempt.after)
            for key in attempt.writes:
                self.rows[key].base = attempt.number
            self._forget(attempt)
            for other in after:
                self._prune(other)

    def _forget(self, attempt: Attempt) -> None:
        for other in attempt.before:
            other.after.discard(attempt)
        for other in attempt.after:
            other.before.discard(attempt)
        for key in attempt.reads:
            self.rows[key].readers.discard(attempt)
        for key in attempt.writes:
            self.rows[key].writers.remove(attempt)
        attempt.awaits = None
        attempt.before, attempt.after, attempt.writes = set(), set(), set()
