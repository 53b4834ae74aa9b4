"""The rows, with their late requests and old clients, and the histories played on them."""

import re

from step_scheduler import Run, World

KEYS = "abcd"
START = (1, 1, 1, 1)
LIMIT = 800


class Rows(World):
    pauses = (("get", 0.4), ("cas", 1.3))

    def __init__(self):
        self.rows, self.late, self.old_steps = dict(zip(KEYS, START, strict=True)), [], []
        self.fate = lambda: None
        self.timeouts = 0
        self.old_clients = 0

    def on_get(self, key):
        assert key in self.rows, key
        return self.rows[key]

    def on_cas(self, key, expected, new):
        assert type(new) in (int, tuple), new
        # A request that would fail anyway is not worth a timeout.
        fate = self.fate() if self.on_get(key) == expected else None
        if fate is None:
            return self._swap(key, expected, new)
        self.timeouts += 1
        if fate == "late":
            self.late.append((key, expected, new))
        else:
            self._swap(key, expected, new)
        return None

    def _swap(self, key, expected, new):
        if self.rows[key] != expected:
            return False
        self.rows[key] = new
        return True

    def land(self):
        """Carry out the late requests that now succeed. The others stay in flight."""
        self.late = [request for request in self.late if not self._swap(*request)]

    def old_client(self, run, key, balance):
        if type(self.rows[key]) is int:
            self.old_steps.append((run.tick(), run.tick(), "set", (key, balance), self.rows[key]))
            self.rows[key] = balance

    def critical(self, call):
        return call.point.request[0] == "cas"

    def disturb(self, run):
        if run.rng.random() < self.old_clients:
            self.old_client(run, run.rng.choice(KEYS[:3]), run.rng.choice((1, 1, 2)))
        if run.rng.random() < 0.4:
            self.land()


def accounts(state, name, args):
    balances = list(state)
    if name == "set":
        balances[KEYS.index(args[0])] = args[1]
        return tuple(balances), state[KEYS.index(args[0])]
    for key, amount in args[1]:
        balances[KEYS.index(key)] += amount
    before = tuple([state[KEYS.index(key)] for key, _ in args[1]])
    return tuple(balances) if min(balances) >= 0 else state, before


class History(Run):
    """The word `a-b+c` is a transfer that takes 1 from a, gives 1 to b and only reads c."""

    def __init__(self, programs, rng):
        super().__init__(programs, Rows(), rng, LIMIT)
        self.words = 0

    def transfer(self, word):
        self.words += 1
        pairs = re.findall(r"([a-d])([+-]*)", word)
        changes = tuple((key, signs.count("+") - signs.count("-")) for key, signs in pairs)
        return ("transfer", f"t{self.words * 17 % 31}", changes)

    def turn(self, call, pause=0.0):
        whole, timeouts = not call.log and call is self.calls[-1], self.world.timeouts
        super().turn(call, pause)
        rows, unfinished = self.world.rows, self.unfinished()
        if whole and call.done and timeouts == self.world.timeouts:
            busy = {key for other in unfinished for key, _ in other.args[1]}
            for key in dict(call.args[1]).keys() - busy:
                assert type(rows[key]) is int, (call, rows)
        if not unfinished and not self.world.timeouts:
            assert all(type(value) is int for value in rows.values()), (self.calls, rows)
        return call

    def check(self):
        self.world.fate = lambda: None
        used = sorted({key for call in self.calls for key, _ in call.args[1]})
        for start in range(0, len(used), 3):
            self.alone("transfer", f"audit{start}", tuple((k, 0) for k in used[start : start + 3]))
        for key in KEYS:
            self.world.old_client(self, key, 0)
        self.check_linearizable(accounts, START, self.world.old_steps)


def follow(programs, choices, script):
    """Play a script, in which `a=2` is an old client's step and `L` lands the late requests.

    After `T`, one chosen request is left in flight, and after `N` one takes effect but times out.
    """
    history = History(programs, None)
    world, fates = history.world, []

    def interpret(word):
        if word in "TN":
            fates.append("late" if word == "T" else "now")
        elif word == ".":
            fates.clear()
        elif word == "L":
            world.land()
        elif "=" in word:
            world.old_client(history, word[0], int(word[2:]))
        else:
            return history.transfer(word)
        return None

    world.fate = lambda: fates.pop(0) if fates and choices.chance(0.3) else None
    history.follow(script, interpret, choices)
    history.check()


def play(programs, rng, racing):
    """Interleave up to five transfers with timeouts and old clients."""
    history = History(programs, rng)
    world, rate = history.world, rng.choice((0, 0.15, 0.3))

    def fate():
        if world.timeouts < 4 and rng.random() < rate:
            return rng.choice(("late", "late", "now"))
        return None

    world.fate, world.old_clients = fate, rng.choice((0, 0.4))
    history.mix([history.transfer(word) for word in racing.split()])
    for call in history.unfinished():
        if len(history.unfinished()) > 3 or rng.random() < 0.8:
            history.turn(call)
            world.land()
    history.check()


def contend(programs, words, quotas):
    """Let the transfers take turns, each until it has changed rows as often as its quota says."""
    history = History(programs, None)
    calls = [history.begin(*history.transfer(word)) for word in words.split()]
    requests = 0
    while history.unfinished():
        for call, quota in zip(calls, quotas, strict=True):
            changes = 0
            while changes < quota and not call.done:
                history.step(call)
                request, reply = call.log[-1]
                changes += request[0] == "cas" and reply is True
                requests = 0 if call.done else requests + 1
                assert requests < LIMIT, f"no call returns: {calls}"
    assert all(type(value) is int for value in history.world.rows.values()), history.world.rows
    history.check()
