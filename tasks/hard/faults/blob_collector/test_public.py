from solution import collect, load, remove, save


class Bucket:
    def __init__(self):
        self.objects, self.uploads = {}, 0

    def serve(self, kind, key, data=None):
        if kind == "list":
            return tuple(sorted(name for name in self.objects if name.startswith(key)))
        if kind in ("get", "download"):
            stored_by, data = self.objects.get(key, (None, None))
            return data if (stored_by, kind) in [("put", "get"), ("upload", "download")] else None
        if kind == "delete":
            self.objects.pop(key, None)
        else:
            self.objects[key] = (kind, data)
            self.uploads += kind == "upload"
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


def test_saves_and_loads():
    bucket = Bucket()
    assert bucket.run(load("t1", "home")) is None
    bucket.run(save("t2", "home", ("a", "b", "a")))
    assert bucket.run(load("t3", "home")) == ("a", "b", "a")


def test_shares_chunks():
    bucket = Bucket()
    bucket.run(save("t1", "home", ("a", "b")))
    bucket.run(save("t2", "work", ("b", "c")))
    assert bucket.uploads == 3


def test_collects_what_a_dead_call_left():
    bucket = Bucket()
    outcome = bucket.run(save("t1", "home", ("a", "b", "c")), steps=2)
    bucket.run(remove("t2", "home"))
    bucket.run(collect("t3", ("t1",) if outcome == "stalled" else ()))
    assert bucket.objects == {}
