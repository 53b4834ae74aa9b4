"""NOR flash whose interrupted operations leave weak bits. Sets of bits are held as integers."""

import copy
import itertools

SIZE, SECTOR = 1024, 512
ALL = (1 << 8 * SIZE) - 1
VALUES = (None, b"", b"\0", b"\xff", b"\xff" * 8, b"\0" * 8, b"on ")


def span(address, length):
    return ((1 << 8 * length) - 1) << 8 * address


def some(rng, bits):
    """All of the bits, none, those below some point, all but one, or a random half."""
    roll = rng.random()
    if roll < 0.42 or not bits:
        return bits
    if roll < 0.84:
        return 0
    low, high = (bits & -bits).bit_length() - 1, bits.bit_length()
    if roll < 0.9:
        return bits & ((1 << rng.randint(low, high)) - 1)
    if roll < 0.94:
        return bits & (bits - 1)
    return bits & (rng.getrandbits(high - low) << low)


class Flash:
    empty = (None,) * 8

    def __init__(self):
        self.zeros = 0
        self.weak = ()  # one set of bits for each interrupted operation
        self.erases = self.updates = self.cuts = self.unlucky = 0

    def copy(self):
        return copy.copy(self)

    def view(self, rng):
        zeros = self.zeros
        for bits in self.weak:
            zeros |= some(rng, bits)
        return (ALL ^ zeros).to_bytes(SIZE, "little")

    def accept(self, call, plan, args):
        assert len(plan) <= 100
        self.updates += call == "update"
        for kind, place, *data in plan:
            if kind == "erase":
                assert place in (0, 1)
            else:
                assert kind == "program"
                assert 0 <= place <= SIZE - len(data[0])

    def _bits(self, operation):
        """The bits that an operation changes."""
        if operation[0] == "erase":
            return span(operation[1] * SECTOR, SECTOR) & (self.zeros | sum(self.weak))
        _, address, data = operation
        ones = int.from_bytes(data, "little") << 8 * address
        return (span(address, len(data)) ^ ones) & ~self.zeros

    def _set(self, bits, zero):
        self.zeros = self.zeros | bits if zero else self.zeros & ~bits
        self.weak = tuple(rest for group in self.weak if (rest := group & ~bits))

    def apply(self, operation):
        self._set(self._bits(operation), operation[0] == "program")
        if operation[0] == "erase":
            self.erases += 1
            allowed = 2 + (self.updates + 2 * self.cuts) // 10 + self.unlucky
            assert self.erases <= allowed, "too many erases"

    def finished(self, call):
        pass

    def after(self, plan):
        other = self.copy()
        for operation in plan:
            other.apply(operation)
        return other

    def _cut_before(self, plan, index):
        """Carry out a plan up to an operation, and return the bits that this one would change."""
        self.cuts += 1
        self.unlucky += any(operation[0] == "erase" for operation in plan)
        for operation in plan[:index]:
            self.apply(operation)
        return self._bits(plan[index])

    def weaken(self, plan, index):
        bits = self._cut_before(plan, index)
        self._set(bits, zero=False)
        self.weak += (bits,)
        return bits

    def interrupt(self, plan, rng):
        index = rng.choice((len(plan) - 1, rng.randrange(len(plan)), rng.randrange(len(plan))))
        bits = self._cut_before(plan, index)
        weak = bits if rng.random() < 0.6 else some(rng, bits)
        self._set(some(rng, bits & ~weak), plan[index][0] == "program")
        self._set(weak, zero=False)
        self.weak += (weak,)
        return f"cut in {plan[index][:2]}"

    def restart(self, rng):
        return "power cycle"

    def draw(self, rng, settings):
        number = rng.randrange(8)
        value = (
            rng.choice(VALUES) if rng.random() < 0.3 else rng.randbytes(rng.choice((1, 5, 8, 8)))
        )
        return (number, value), (*settings[:number], value, *settings[number + 1 :])


class Extremes:
    """Tries every cut that leaves all of an operation's bits weak, and every way to read such
    operations as either done or never begun."""

    def __init__(self, solution):
        self._mount, self._update = solution.mount, solution.update
        self._answers = {}
        self._budget = 1500  # recoveries, so that long plans stay affordable

    def _mounts(self, flash):
        for reading in itertools.product(*[(0, bits) for bits in flash.weak]):
            image = (ALL ^ (flash.zeros | sum(reading))).to_bytes(SIZE, "little")
            if image not in self._answers:
                plan, settings, _ = self._mount(image)
                self._answers[image] = [tuple(operation) for operation in plan], tuple(settings)
            yield image, *self._answers[image]

    def _expect(self, flash, settings):
        assert all(found == settings for _, _, found in self._mounts(flash))

    def cut(self, flash, plan, allowed, depth):
        for index in range(len(plan)):
            if self._budget <= 0:
                return
            damaged = flash.copy()
            if damaged.weaken(plan, index):
                self._recover(damaged, allowed, depth - 1)

    def _recover(self, flash, allowed, depth):
        for image, plan, settings in self._mounts(flash):
            assert settings in allowed
            self._budget -= 1
            if depth:
                self.cut(flash, plan, allowed, depth)
            after = flash.after(plan)
            self._expect(after, settings)
            more, _ = self._update(self._mount(image)[2], 7, b"probe")
            after.updates += 1
            self._expect(after.after(more), (*settings[:7], b"probe"))
