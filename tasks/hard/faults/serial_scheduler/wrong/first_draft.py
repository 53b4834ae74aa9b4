"""Keeps the precedence graph acyclic, and makes a step wait where a cycle looks likely."""

from typing import NamedTuple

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


class Tuning(NamedTuple):
    clash: float = 0.4
    patience: float = 12.0


TUNINGS = {
    "shop": Tuning(),
    "bank": Tuning(),
    "forum": Tuning(),
}


class Attempt:
    def __init__(self, number: int, steps: list[str]) -> None:
        self.number, self.steps = number, steps
        self.at = self.work = self.since = 0
        self.request: tuple[str, str] | None = None
        self.after: set[Attempt] = set()
        self.before: set[Attempt] = set()
        self.needs: set[Attempt] = set()
        self.reads: dict[str, int] = {}
        self.writes: set[str] = set()
        self.intents: dict[str, float] = {}
        self.committed = False

    def followers(self) -> set["Attempt"]:
        seen, stack = {self}, [self]
        while stack:
            for other in stack.pop().after:
                if other not in seen:
                    seen.add(other)
                    stack.append(other)
        return seen

    def intent(self) -> float:
        """The chance that the row now being read will be written."""
        for action, table, _ in self.steps[self.at + 1 :]:
            if table == self.steps[self.at][1]:
                return {"W": 1, "?": 0.5}.get(action, 0)
        return 0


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
        self.births: dict[int, int] = {}
        self.tries: dict[int, int] = {}
        self.now = 0

    def tick(self, events: list[tuple]) -> list[tuple]:
        self.now += 1
        self.decisions, quitters = [], []
        for action, number, *rest in events:
            if action == "begin":
                self.active[number] = Attempt(number, self.kinds[rest[0]])
                self.births[number] = self.births.pop(rest[2], number)
                self.active[number].tries = self.tries[number] = self.tries.pop(rest[2], -1) + 1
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

    def _ask(self, attempt: Attempt, action: str, key: str) -> None:
        attempt.request, attempt.since = (action, key), self.now
        if action == "commit":
            attempt.intents.clear()
            return
        self.rows.setdefault(key, Row())
        while attempt.steps[attempt.at][0] == "?":
            table = attempt.steps[attempt.at][1]
            if action == "write" and key[0] == table:
                break
            attempt.intents = {k: p for k, p in attempt.intents.items() if k[0] != table}
            attempt.at += 1

    def _grant(self, attempt: Attempt, writer: int | None) -> None:
        self.decisions.append((attempt.request[0], attempt.number, writer))
        attempt.request = None
        attempt.work += int(attempt.steps[attempt.at][2])
        attempt.at += 1

    def _read(self, attempt: Attempt, key: str) -> None:
        row, intent = self.rows[key], attempt.intent()
        if key in attempt.writes:
            return self._grant(attempt, attempt.number)
        if not attempt.at and self.now - attempt.since < attempt.tries * (1 + attempt.number % 3):
            return None
        followers = attempt.followers()
        if self.now - attempt.since < self.tuning.patience:
            for other in row.readers:
                if other not in followers and other.intents.get(key, 0) * intent > self.tuning.clash:
                    return None
        place = next((n for n, w in enumerate(row.writers) if w in followers), len(row.writers))
        later = row.writers[place:]
        if later and intent == 1:
            return self._break(attempt, later)
        if not intent:
            while place and not row.writers[place - 1].committed:
                if attempt in row.writers[place - 1].followers():
                    break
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
        attempt.intents[key] = intent
        row.readers.add(attempt)
        return self._grant(attempt, attempt.reads[key])

    def _write(self, attempt: Attempt, key: str) -> None:
        row = self.rows[key]
        if key not in attempt.writes:
            earlier = (row.readers | set(row.writers)) - {attempt}
            if rivals := earlier & attempt.followers():
                return self._break(attempt, list(rivals))
            for other in earlier:
                _link(other, attempt)
            row.writers.append(attempt)
            attempt.writes.add(key)
        attempt.intents.pop(key, None)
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

    def _break(self, attempt: Attempt, rivals: list[Attempt]) -> None:
        if any(r.committed or self.births[r.number] < self.births[attempt.number] for r in rivals):
            rivals = [attempt]
        for rival in sorted(rivals, key=lambda r: r.number):
            self._abort(rival)

    def _abort(self, attempt: Attempt) -> None:
        if self.active.pop(attempt.number, None):
            self.decisions.append(("abort", attempt.number, None))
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
        attempt.before, attempt.after, attempt.writes = set(), set(), set()
