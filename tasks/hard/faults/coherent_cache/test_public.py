import itertools

from solution import add, read


class Cluster:
    def __init__(self):
        self.rows, self.entries, self.stamps, self.log = {}, {}, itertools.count(1), []

    def serve(self, kind, *args):
        self.log.append(kind)
        if kind == "select":
            return tuple(self.rows.get(key, (0, None)) for key in args[0])
        if kind == "commit":
            if any(self.rows.get(key, (0, None))[0] != version for key, version, _ in args[0]):
                return False
            self.rows.update({key: (version + 1, data) for key, version, data in args[0]})
            return True
        place, entry = args[:2], self.entries.get(args[:2])
        if kind == "get":
            return entry
        if kind == "delete":
            self.entries.pop(place, None)
        elif kind == "set" or (entry and entry[0] == args[2]):
            self.entries[place] = (next(self.stamps), args[-1])
            return self.entries[place][0]
        return None

    def run(self, call, steps=400):
        reply = None
        try:
            for _ in range(steps):
                reply = self.serve(*call.send(reply))
            call.send(reply)
        except StopIteration as stop:
            return stop.value
        return "stalled"


def test_adds_and_reads():
    cluster = Cluster()
    assert cluster.run(read(2, 0, ("a",))) == (0,)
    assert cluster.run(add(2, (("a", 5), ("b", -1)))) == (5, -1)
    assert cluster.run(read(2, 0, ("b", "a"))) == (-1, 5)


def test_a_warm_key_is_read_from_the_cache():
    cluster = Cluster()
    cluster.run(read(2, 1, ("a",)))
    cluster.log.clear()
    assert cluster.run(read(2, 1, ("a",))) == (0,)
    assert set(cluster.log) == {"get"}


def test_a_stalled_writer_holds_nobody_up():
    cluster = Cluster()
    stalled = add(1, (("a", 1),))
    cluster.run(stalled, steps=2)
    assert cluster.run(add(1, (("a", 10),))) in [(10,), (11,)]
