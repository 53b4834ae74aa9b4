"""Three sides, the people who edit them, and what each side knows."""

import hashlib

from step_scheduler import Run, World


def name_of(path):
    return path.partition("~")[0]


class Sides(World):
    def __init__(self):
        self.files = [{}, {}, {}]
        self.names, self.retired = {}, set()
        self.knows_saved = [set(), set(), set()]
        self.knows_retired = [set(), set(), set()]
        self.edits = self.visible_changes = 0

    def visible(self, side):
        return {path: content for path, content in self.files[side].items() if path[:1] != "."}

    def serve(self, call, request):
        assert request[1] in call.args, f"{call} made {request}"
        return super().serve(call, request)

    def on_scan(self, side):
        return tuple(sorted(self.files[side].items()))

    def on_write(self, side, path, content):
        assert path.startswith("."), path
        self.files[side][path] = content

    def on_rename(self, side, source, target, replace):
        files = self.files[side]
        if source not in files or (target in files and not replace):
            return False
        content = files[target] = files.pop(source)
        if target[:1] != ".":
            assert self.names.get(content) == name_of(target), (target, content)
            assert content not in self.knows_retired[side], f"{target} came back on side {side}"
        self.visible_changes += source != target and (source[:1] != "." or target[:1] != ".")
        return True

    def on_remove(self, side, path):
        self.visible_changes += path in self.visible(side)
        self.files[side].pop(path, None)

    def critical(self, call):
        return call.log[-1][0][0] != "scan" or call.point.request[0] != "scan"

    def delete(self, side, path):
        self.edits += 1
        if path in self.files[side]:
            version = self.files[side].pop(path)
            self.retired.add(version)
            self.knows_retired[side].add(version)

    def save(self, side, path, salt):
        self.delete(side, path)
        version = hashlib.sha256(f"{salt} {len(self.names)}".encode()).hexdigest()[:16]
        self.files[side][path], self.names[version] = version, name_of(path)
        self.knows_saved[side].add(version)

    def check_agreement(self, a, b):
        for knowledge in (self.knows_saved, self.knows_retired):
            knowledge[a] |= knowledge[b]
            knowledge[b] |= knowledge[a]
        shown = self.visible(a)
        versions = set(shown.values())
        assert shown == self.visible(b)
        assert len(versions) == len(shown), shown
        assert self.knows_saved[a] - self.retired <= versions, "a version was lost"
        assert not versions & self.knows_retired[a], "a retired version is visible"
        assert all(name_of(path) in shown for path in shown), shown
        for side in (a, b):
            hidden = [item for item in self.files[side].items() if item[0] not in shown]
            size = sum(len(path) + len(repr(content)) for path, content in hidden)
            assert size <= 300 + 150 * len(shown), hidden


class History(Run):
    """Its words are `s01` (sync), `0a` (save a on side 0), `0-a` (delete), and `=01` (sync twice).

    `a~` stands for the first visible file whose path begins so, if there is one.
    """

    def __init__(self, programs, rng, salt=0):
        super().__init__(programs, Sides(), rng, 1000)
        self.salt, self.edits_before = salt, 0

    def begin(self, name, *args):
        self.edits_before = self.world.edits
        return super().begin(name, *args)

    def step(self, call):
        super().step(call)
        if call.done and self.edits_before == self.world.edits:
            self.world.check_agreement(*call.args)

    def sync(self, a, b):
        call = self.alone("sync", a, b)
        assert call.log, "the sync did nothing"

    def interpret(self, word):
        if word[0] == "s":
            return ("sync", int(word[1]), int(word[2]))
        if word[0] == "=":
            self.sync(int(word[1]), int(word[2]))
            changes = self.world.visible_changes
            self.sync(int(word[2]), int(word[1]))
            assert changes == self.world.visible_changes, "a sync with nothing to do moved a file"
            return None
        side, path = int(word[0]), word[1:].lstrip("-")
        if path[-1] == "~":
            path = min(
                (p for p in self.world.visible(side) if p.startswith(path)), default=path[:-1]
            )
        if word[1] == "-":
            self.world.delete(side, path)
        else:
            self.world.save(side, path, self.salt)
        return None

    def play(self, script, choices=None):
        self.follow(script, self.interpret, choices)

    def edit_at_random(self, names):
        rng = self.rng
        path = rng.choice(names) + rng.choice(("", "", "~"))
        self.play(f"{rng.randrange(3)}{rng.choice(('', '', '-'))}{path}")

    def wander(self, syncs, names):
        """Run syncs of which most are killed or meet edits, and then let all the sides agree."""
        rng = self.rng
        for _ in range(syncs):
            for _ in range(rng.randrange(3)):
                self.edit_at_random(names)
            call = self.begin("sync", *rng.sample(range(3), 2))
            for _ in range(rng.randint(1, 3)):
                if not self.turn(call, 0.15).done:
                    self.edit_at_random(names)
            if rng.random() < 0.5:
                self.turn(call)
        self.play("s01 s12 =20")
