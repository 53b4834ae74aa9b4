"""A file behind a page cache, whose failed syncs leave sectors clean but not durable."""

from crash_storms import torn

SECTORS, SIZE = 20, 64
COMMON = (bytes(SIZE), b"\xff" * SIZE, b"a" * SIZE)


class File:
    empty = (bytes(SIZE),) * 6

    def __init__(self, retries=0.3):
        self.disk, self.cache = [bytes(SIZE)] * SECTORS, [bytes(SIZE)] * SECTORS
        self.dirty = {}  # every content that a dirty sector has had, beginning with the disk's
        self.last, self.retries = (), retries

    def copy(self):
        other = File(self.retries)
        other.disk, other.cache, other.dirty = list(self.disk), list(self.cache), dict(self.dirty)
        other.last = self.last
        return other

    def view(self, rng):
        return b"".join(self.cache)

    def accept(self, call, plan, args):
        writes = [operation for operation in plan if operation != ("sync",)]
        for kind, sector, data in writes:
            assert kind == "write"
            assert 0 <= sector < SECTORS
            assert len(data) == SIZE
        assert len(plan) <= 100
        if call == "update":
            assert len(writes) <= len(args[0]) + 2, "too many writes"
            assert len(plan) - len(writes) <= 1, "too many syncs"

    def apply(self, operation):
        if operation[0] == "sync":
            for sector in self.dirty:
                self.disk[sector] = self.cache[sector]
            self.dirty = {}
        else:
            sector, data = operation[1], bytes(operation[2])
            self.dirty[sector] = (*self.dirty.get(sector, (self.disk[sector],)), data)
            self.cache[sector] = data

    def finished(self, call):
        pass

    def _spoil(self, rng):
        spared = rng.choice((0, 0, 0.7))
        for sector, versions in self.dirty.items():
            self.disk[sector] = versions[-1] if rng.random() < spared else torn(rng, versions)
        self.dirty = {}

    def interrupt(self, plan, rng):
        syncs = [index for index, operation in enumerate(plan) if operation == ("sync",)]
        at_sync = syncs and rng.random() < 0.75
        index = rng.choice(syncs) if at_sync else rng.randint(0, len(plan))
        for operation in plan[:index]:
            self.apply(operation)
        if at_sync and rng.random() < 0.65:
            self._spoil(rng)
            return f"operation {index} fails"
        return f"{self.restart(rng)} after {index} operations"

    def restart(self, rng):
        if rng.random() < 0.3:
            return "kill"
        self._spoil(rng)
        self.cache = list(self.disk)
        return "power cut"

    def _block(self, rng, blocks):
        """New bytes, common ones, or ones that the file already holds."""
        roll = rng.random()
        if roll < 0.6:
            return rng.randbytes(SIZE)
        return rng.choice(COMMON if roll < 0.8 else blocks if roll < 0.9 else self.cache)

    def draw(self, rng, blocks):
        changes = {n: self._block(rng, blocks) for n in rng.sample(range(6), rng.choice((1, 2, 2)))}
        if self.last and rng.random() < self.retries:
            # A client tries a part of its last update again.
            changes = dict([self.last[0], *changes.items()][: rng.choice((1, 2))])
        self.last = tuple(changes.items())
        return (self.last,), tuple(changes.get(n, data) for n, data in enumerate(blocks))
