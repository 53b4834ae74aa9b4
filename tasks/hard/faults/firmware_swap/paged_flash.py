"""A device whose interrupted writes leave weak pages, and the states that it can get into."""

from collections import Counter
from typing import NamedTuple

ERASED = b"\xff" * 32
WEAK = "weak"


class Device(NamedTuple):
    flash: tuple
    old: tuple
    new: tuple = ()
    last: str = "stable"  # the row of the spec's table
    weak: frozenset = frozenset()
    next_call: str = "boot"  # what may be called apart from a boot
    rested: bool = False  # whether a boot must write nothing

    def outcomes(self):
        keep, back, trial = ("stable", self.new), ("stable", self.old), ("trial", self.new)
        return {
            "stable": [back],
            "staged": [trial],
            "perhaps staged": [trial, back],
            "trial": [back],
            "perhaps confirmed": [keep, back],
        }[self.last]

    def written(self, writes):
        flash = list(self.flash)
        for index, page in writes:
            flash[index] = page
        return self._replace(flash=tuple(flash), weak=self.weak - {index for index, _ in writes})

    def decayed(self, index):
        noise = bytes(
            (byte * 167 + index + at * 13) % 251 for at, byte in enumerate(self.flash[index])
        )
        return self.written([(index, noise)])._replace(rested=False)


def new_device(image):
    return Device((*image, *[ERASED] * (len(image) + 3)), tuple(image))


class Loader:
    """The solution's functions, with a memory of their answers."""

    def __init__(self, solution):
        self._functions = {name: getattr(solution, name) for name in ("boot", "stage", "confirm")}
        self.answers = {}

    def plan(self, device, name, image=()):
        args = (device.flash, image) if name == "stage" else (device.flash,)
        if (name, args) not in self.answers:
            answer = self._functions[name](*args)
            plan, verdict = answer if name == "boot" else (answer, None)
            plan = [(index, bytes(page)) for index, page in plan]
            lowest = 0 if name == "boot" else len(device.old)
            assert all(lowest <= i < len(device.flash) and len(page) == 32 for i, page in plan)
            assert max(Counter(index for index, _ in plan).values(), default=0) <= 6
            self.answers[name, args] = plan, verdict
        return self.answers[name, args]

    def complete(self, device, name, image=()):
        plan, verdict = self.plan(device, name, image)
        after = device.written(plan)
        if name == "stage":
            return after._replace(new=image, last="staged", next_call="boot", rested=False)
        if name == "confirm":
            return Device(after.flash, device.new, weak=after.weak, next_call="stage", rested=True)
        running = after.flash[: len(device.old)]
        assert (verdict, running) in device.outcomes(), f"wrong boot when {device.last}: {verdict}"
        assert all(index >= len(running) for index in after.weak), "the run slot has a weak page"
        assert not (plan and device.rested), "a boot wrote with nothing to do"
        if verdict == "trial":
            return after._replace(last="trial", next_call="confirm")
        return Device(after.flash, running, weak=after.weak, next_call="stage", rested=True)

    def interrupt(self, device, name, image, done, damage):
        """Cut the power after `done` writes. `damage` is None, WEAK, or the next page's bytes."""
        plan, _ = self.plan(device, name, image)
        after = device.written(plan[:done])._replace(next_call="boot", rested=False)
        if damage == WEAK:
            after = after.written([plan[done]])._replace(weak=after.weak | {plan[done][0]})
        elif damage:
            index, page = plan[done]
            # Bytes that happen to be the old ones do not make a weak page firm.
            if damage != after.flash[index]:
                after = after.written([(index, damage)])
            if damage == page:
                after = after._replace(weak=after.weak | {index})
        if name == "stage":
            return after._replace(new=image, last="perhaps staged")
        if name == "confirm":
            return after._replace(last="perhaps confirmed")
        if after.last == "staged" and after.flash[: len(after.new)] == after.new:
            return after._replace(last="perhaps staged")
        return after


def search(loader, start, image, rng, most):
    """Visit the states that cuts and decay lead to while `image` is staged once, up to `most`."""
    noise = [rng.randbytes(32) for _ in start.flash]
    seen, frontier = {start}, [start]
    for _ in range(most):
        if not frontier:
            return
        place = rng.randrange(len(frontier))
        frontier[place], frontier[-1] = frontier[-1], frontier[place]
        device = frontier.pop()
        following = [device.decayed(index) for index in device.weak]
        for decayed in following:
            loader.complete(decayed, "boot")
        may_call = device.next_call == "confirm" or device is start
        for name in dict.fromkeys(["boot", device.next_call if may_call else "boot"]):
            following.append(loader.complete(device, name, image))
            for done, (index, _) in enumerate(loader.plan(device, name, image)[0]):
                for damage in (None, WEAK, noise[index]):
                    following.append(loader.interrupt(device, name, image, done, damage))
        for state in following:
            if state not in seen:
                seen.add(state)
                frontier.append(state)


def draw_image(rng, device):
    """An image that often repeats its own pages, the old image's, or others of the flash."""
    size, style = len(device.old), rng.randrange(5)
    pool = [rng.randbytes(32), rng.choice((ERASED, bytes(32))), rng.choice(device.flash)]
    if style == 0:
        return tuple(rng.choice((page, page, rng.choice(pool))) for page in device.old)
    if style == 1:
        return rng.choice(((pool[0], *device.old[:-1]), (*device.old[1:], pool[0])))
    return tuple(rng.randbytes(32) if style == 2 else rng.choice(pool) for _ in range(size))


def draw_cut(rng, device, plan):
    done = rng.choice((rng.randrange(len(plan)), max(0, len(plan) - rng.randint(1, 4)), 0))
    index, page = plan[done]
    half = page[:16] + rng.choice((ERASED, device.flash[index]))[16:]
    return done, rng.choice((WEAK, WEAK, WEAK, None, rng.randbytes(32), ERASED, half))


def wander(loader, device, rng, calls):
    """Make drawn calls, of which many are interrupted."""
    for _ in range(calls):
        name = device.next_call if rng.random() < 0.7 else "boot"
        image = draw_image(rng, device) if name == "stage" else ()
        plan, _ = loader.plan(device, name, image)
        completed = loader.complete(device, name, image)
        if plan and rng.random() < (0.3 if name == "stage" else 0.65):
            device = loader.interrupt(device, name, image, *draw_cut(rng, device, plan))
        else:
            device = completed
        for index in sorted(device.weak):
            if rng.random() < 0.3:
                device = device.decayed(index)
    return loader.complete(device, "boot")


def limp(loader, device, rng):
    """Boot on a weak battery until a boot is complete."""
    for _ in range(4 * len(device.old) + 20):
        if len(loader.plan(device, "boot")[0]) < 13:
            return loader.complete(device, "boot")
        damage = rng.choice((None, WEAK, rng.randbytes(32)))
        device = loader.interrupt(device, "boot", (), 12, damage)
    raise AssertionError("the boots make no progress")
