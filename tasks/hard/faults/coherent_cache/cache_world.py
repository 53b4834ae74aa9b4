"""The database and the caches, and the histories that are played on them."""

from step_scheduler import Run, World

KEYS = "abcd"


class Cluster(World):
    pauses = (("get", 0.4), ("commit", 1.5), ("cas", 2), ("select", 2))

    def __init__(self, nodes):
        self.nodes, self.rows, self.entries, self.stamps = nodes, {}, {}, {}
        self.evictions = 0

    def serve(self, call, request):
        if request[0] == "commit":
            given = call.args[2] if call.name == "read" else dict(call.args[1])
            assert all(row[0] in given for row in request[1]), f"{call} made {request}"
        elif request[0] != "select":
            assert 0 <= request[1] < self.nodes, request
            assert request[2] in tuple(KEYS), request
        return super().serve(call, request)

    def on_select(self, keys):
        assert set(keys) <= set(KEYS), keys
        return tuple([self.rows.get(key, (0, None)) for key in keys])

    def on_commit(self, rows):
        if any(self.rows.get(key, (0, None))[0] != version for key, version, _ in rows):
            return False
        self.rows.update({key: (version + 1, data) for key, version, data in rows})
        return True

    def on_get(self, node, key):
        return self.entries.get((node, key))

    def on_set(self, node, key, data):
        stamp = self.stamps[node, key] = self.stamps.get((node, key), 0) + 1
        self.entries[node, key] = (stamp, data)
        return stamp

    def on_cas(self, node, key, stamp, data):
        entry = self.entries.get((node, key))
        return self.on_set(node, key, data) if entry and entry[0] == stamp else None

    def on_delete(self, node, key):
        self.entries.pop((node, key), None)

    def disturb(self, run):
        while self.entries and run.rng.random() < self.evictions:
            del self.entries[run.rng.choice(list(self.entries))]


def counters(state, name, args):
    if name == "read":
        return state, tuple([state[KEYS.index(key)] for key in args[2]])
    values = list(state)
    for key, amount in args[1]:
        values[KEYS.index(key)] += amount
    return tuple(values), tuple([values[KEYS.index(key)] for key, _ in args[1]])


def plan(nodes, text):
    """Calls from words: `+ab` and `-ab` add 1 and -1 to a and b, and `0ab` reads them on node 0."""
    return [
        ("add", nodes, tuple((key, int(word[0] + "1")) for key in word[1:]))
        if word[0] in "+-"
        else ("read", nodes, int(word[0]), tuple(word[1:]))
        for word in text.split()
    ]


def quiet_period(run, planned):
    warm = set()
    for name, *args in planned:
        call = run.alone(name, *args)
        if name == "add":
            warm = {(node, key) for node, key in warm if key not in dict(args[1])}
            continue
        _, node, keys = args
        entries = {(node, key) for key in keys}
        if entries <= warm:
            assert all(request[:2] == ("get", node) for request, _ in call.log), call.log
            assert len(call.log) <= 2 * len(keys), call.log
        elif call.made("select") or call.made("commit"):
            warm |= entries


def play(programs, rng, nodes, before, racing, after):
    """Play three lists of calls: alone, interleaved in a drawn order, and in a quiet period."""
    world = Cluster(nodes)
    world.evictions = rng.choice((0, 0.2, 0.45))
    run = Run(programs, world, rng, 400)
    quiet_period(run, before)
    run.mix(rng.sample(racing, len(racing)))
    quiet_period(run, after)
    if run.unfinished() and rng.random() < 0.5:
        for call in run.unfinished():
            run.turn(call)
        quiet_period(run, after[:3])
    run.check_linearizable(counters, (0,) * len(KEYS))


def follow(programs, choices, nodes, script):
    """Play a script, in which `x` evicts everything and `x0a` evicts a from node 0.

    `+a~` begins an add and stalls it before its commit, and `^` lets the oldest of them commit.
    """
    world = Cluster(nodes)
    run = Run(programs, world, None, 400)
    writers = []

    def advance(call, reached):
        for _ in range(400):
            if call.done or reached():
                break
            run.step(call)

    def interpret(word):
        if word == "x":
            world.entries.clear()
        elif word[0] == "x":
            world.on_delete(int(word[1]), word[2])
        elif word[-1] == "~":
            call = run.begin(*plan(nodes, word[:-1])[0])
            advance(call, lambda: call.point.request[0] == "commit")
            writers.append(call)
        elif word == "^":
            call = writers.pop(0)
            advance(call, lambda: any(reply for _, reply in call.made("commit")))
        else:
            return plan(nodes, word)[0]
        return None

    run.follow(script, interpret, choices)
    run.check_linearizable(counters, (0,) * len(KEYS))
