"""Four disks that tear their writes. One at a time may vanish, come back or be replaced."""

import copy

from crash_storms import torn

SECTORS, SIZE, BLOCKS = 12, 64, 24
ZERO = bytes(SIZE)


class Shelf:
    empty = (ZERO,) * BLOCKS

    def __init__(self, failures=0.5):
        self.disks = [[ZERO] * SECTORS for _ in range(4)]
        self.pending = {}  # every content that a sector has had since the last flush
        self.suspect = self.missing = self.last = None
        self.failures = failures

    def copy(self):
        other = copy.copy(self)
        other.disks, other.pending = [list(disk) for disk in self.disks], dict(self.pending)
        return other

    def view(self, rng):
        self.missing = None
        if self.suspect is None and rng.random() < self.failures:
            self.suspect = rng.randrange(4)
            fates = ("missing", "missing", "missing", "replaced")
        else:
            fates = ("missing", "missing", "present", "present", "present", "replaced")
        if self.suspect is not None:
            fate = rng.choice(fates)
            if fate == "missing":
                self.missing = self.suspect
            elif fate == "replaced":
                self.disks[self.suspect] = [ZERO] * SECTORS
        return tuple(None if n == self.missing else b"".join(d) for n, d in enumerate(self.disks))

    def accept(self, call, plan, args):
        writes = [operation for operation in plan if operation != ("flush",)]
        for kind, disk, sector, data in writes:
            assert kind == "write"
            assert disk in {0, 1, 2, 3} - {self.missing}
            assert 0 <= sector < SECTORS
            assert len(data) == SIZE
        assert len(plan) <= 200
        if call == "update":
            assert len(writes) <= 6, "too many writes"
            assert len(plan) - len(writes) <= 1, "too many flushes"

    def apply(self, operation):
        if operation[0] == "flush":
            self.pending = {}
        else:
            disk, sector, data = operation[1], operation[2], bytes(operation[3])
            versions = self.pending.get((disk, sector), (self.disks[disk][sector],))
            self.pending[disk, sector] = (*versions, data)
            self.disks[disk][sector] = data

    def finished(self, call):
        if call == "mount" and self.missing is None:
            self.suspect = None

    def interrupt(self, plan, rng):
        ends = [i for i, step in enumerate(plan) if i and step[0] == "flush" != plan[i - 1][0]]
        index = rng.choice(ends) if ends and rng.random() < 0.8 else rng.randint(0, len(plan))
        for operation in plan[:index]:
            self.apply(operation)
        return f"{self.restart(rng)} after {index} operations"

    def restart(self, rng):
        spared = rng.choice((0, 0.5, 0.75))
        for (disk, sector), versions in self.pending.items():
            if rng.random() >= spared:
                self.disks[disk][sector] = torn(rng, versions)
        self.pending = {}
        return "power cut" if self.missing is None else f"power cut without disk {self.missing}"

    def draw(self, rng, blocks):
        roll, number, data = rng.random(), rng.randrange(BLOCKS), rng.randbytes(SIZE)
        if roll < 0.15:
            data = rng.choice((ZERO, blocks[number], rng.choice(rng.choice(self.disks))))
        elif roll < 0.4 and self.last:
            number, data = self.last[0], rng.choice((data, self.last[1]))
        self.last = (number, data)
        return self.last, (*blocks[:number], data, *blocks[number + 1 :])
