"""The object store, and the histories that are played on it."""

from collections import Counter

from step_scheduler import Run, World

NAMES = ("n", "n1", "m")
DIGESTS = {"a": "a", "b": "a1", "c": "c", "d": "9d"}
TOKENS = [f"t{number * 29 % 53}" for number in range(1, 53)]


class Bucket(World):
    pauses = (("delete", 2), ("put", 1.5), ("upload", 2), ("download", 0.6))

    def __init__(self):
        self.objects = {}

    def serve(self, call, request):
        assert isinstance(request[1], str), request
        if request[0] == "upload":
            assert call.name == "save", f"{call} made {request}"
            assert request[2] in call.args[2], f"{call} made {request}"
        return super().serve(call, request)

    def _held(self, key, kind):
        held = self.objects.get(key)
        return held[1] if held and held[0] == kind else None

    def on_put(self, key, data):
        self.objects[key] = ("note", data)

    def on_get(self, key):
        return self._held(key, "note")

    def on_upload(self, key, digest):
        self.objects[key] = ("copy", digest)

    def on_download(self, key):
        return self._held(key, "copy")

    def on_delete(self, key):
        self.objects.pop(key, None)

    def on_list(self, prefix):
        return tuple(sorted([key for key in self.objects if key.startswith(prefix)]))

    def critical(self, call):
        return call.point.request[0] in ("put", "upload", "delete")

    def returned(self, call):
        if call.name == "load" and call.result:
            downloaded = {reply for _, reply in call.made("download")}
            assert set(call.result) <= downloaded, f"{call} did not download its chunks"


def backups(state, name, args):
    if name == "collect":
        return state, None
    place = NAMES.index(args[1])
    if name == "load":
        return state, state[place]
    chunks = args[2] if name == "save" else None
    return (*state[:place], chunks, *state[place + 1 :]), None


class History(Run):
    """Its words are `0=ab` (save a and b as backup 0), `0-` (remove), `0` (load) and `C`."""

    def __init__(self, programs, rng):
        super().__init__(programs, Bucket(), rng, 400)
        self.tokens, self.dead = iter(TOKENS), ()

    def interpret(self, word):
        if word == "K":
            self.dead = tuple(call.args[0] for call in self.unfinished())
            return None
        if word == "V":
            return self.verify()
        token = next(self.tokens)
        if word == "C":
            return ("collect", token, self.dead)
        name = NAMES[int(word[0])]
        if word[1:2] == "=":
            return ("save", token, name, tuple(DIGESTS[letter] for letter in word[2:]))
        return ("remove" if word[1:] else "load", token, name)

    def verify(self):
        """Collect and load alone, and check what was left in the store."""
        self.alone("collect", f"v{len(self.calls)}", self.dead)
        objects = list(self.world.objects.values())
        used = {call.args[1] for call in self.calls if call.name == "save"}
        found = [self.alone("load", f"l{len(self.calls)}", name).result for name in sorted(used)]
        found = [chunks for chunks in found if chunks is not None]
        stalled = [call for call in self.unfinished() if call.args[0] not in self.dead]
        exempt = {digest for call in stalled if call.name == "save" for digest in call.args[2]}
        copies = Counter(data for kind, data in objects if kind == "copy" and data not in exempt)
        assert copies == Counter(set().union(*found) - exempt), (objects, self.calls)
        if not stalled:
            notes = sum(kind == "note" for kind, _ in objects)
            assert notes <= sum(3 + 3 * len(chunks) for chunks in found), (objects, self.calls)

    def turn(self, call, pause=0.0):
        whole = call.name == "save" and not call.log and call is self.calls[-1]
        super().turn(call, pause)
        if whole and call.done:
            uploads = [request[2] for request, _ in call.made("upload")]
            assert len(uploads) == len(set(uploads)), call.log
            assert not self._settled(call) & set(uploads), (call.log, self.calls)
        return call

    def _settled(self, newcomer):
        changes = [c for c in self.calls if c.name in ("save", "remove") and c is not newcomer]
        chunks = set()
        for call in changes:
            rivals = [c for c in changes if c is not call and c.args[1] == call.args[1]]
            if call.name == "save" and call.done and all(c.ended < call.began for c in rivals):
                chunks.update(call.args[2])
        return chunks

    def check(self):
        self.check_linearizable(backups, (None,) * len(NAMES))


def follow(programs, choices, script):
    """Play a script, in which `K` declares the unfinished calls dead and `V` checks the space."""
    history = History(programs, None)
    history.follow(script, history.interpret, choices)
    history.check()


def play(programs, rng, before, racing):
    history = History(programs, rng)
    history.follow(before, history.interpret, None)
    history.mix([history.interpret(word) for word in racing.split()])
    if rng.random() < 0.5:
        history.verify()
    for call in history.unfinished():
        if rng.random() < 0.8:
            history.turn(call)
    history.follow("K V", history.interpret, None)
    history.check()
