"""Plays a store's plans on a simulated device, and interrupts them.

A store has `mount(view) -> (plan, contents, state)` and `update(state, *args) -> (plan, state)`.
A device has these members:

- `empty`, the contents that it begins with, as a tuple;
- `view(rng)`, the argument of a mount;
- `accept(call, plan, args)`, which checks a plan against the budgets;
- `apply(operation)`, and `finished(call)` after the last of a plan;
- `interrupt(plan, rng)`, which carries out a part of a plan and then has a fault;
- `restart(rng)`, a fault between two calls;
- `draw(rng, contents)`, the arguments of an update and the contents after it;
- `copy()`.
"""


class History:
    """A device, the contents that its next mount may return, and how it came to be so."""

    def __init__(self, mount, update, device, rng):
        self._mount, self._update, self.device, self.rng = mount, update, device, rng
        self.allowed, self.events = (device.empty,), []
        self.mounted, self._state = False, None

    def fork(self):
        """A history with the same past, whose store has yet to be mounted."""
        other = History(self._mount, self._update, self.device.copy(), self.rng)
        other.allowed, other.events = self.allowed, list(self.events)
        return other

    def plan(self):
        """Make the next call. Return its name, its plan, and the contents once that is complete."""
        if self.mounted:
            call, (args, after) = "update", self.device.draw(self.rng, self.allowed[0])
            plan, self._state = self._update(self._state, *args)
            self.allowed = (self.allowed[0], after)
        else:
            call, args = "mount", ()
            plan, contents, self._state = self._mount(self.device.view(self.rng))
            after = tuple(contents)
        plan = [tuple(operation) for operation in plan]
        self.device.accept(call, plan, args)
        return call, plan, after

    def complete(self, call, plan, after):
        self.events.append(call)
        assert after in self.allowed, f"a mount returned the wrong contents after {self.events}"
        for operation in plan:
            self.device.apply(operation)
        self.device.finished(call)
        self.allowed, self.mounted = (after,), True

    def interrupt(self, call, plan):
        self.events.append(f"{call} ({self.device.interrupt(plan, self.rng)})")
        self.mounted = False

    def restart(self):
        self.events.append(self.device.restart(self.rng))
        self.mounted = False

    def step(self, faults, restarts):
        if self.mounted and self.rng.random() < restarts:
            self.restart()
        call, plan, after = self.plan()
        if plan and self.rng.random() < faults:
            self.interrupt(call, plan)
        else:
            self.complete(call, plan, after)

    def storm(self, calls):
        """Make calls of which many are interrupted, and then see that the store is still right."""
        faults, restarts = self.rng.choice((0.3, 0.55, 0.8)), self.rng.choice((0.2, 0.6))
        for _ in range(calls):
            self.step(faults, restarts)
        for _ in range(2):
            self.restart()
            self.step(0, 0)

    def explore(self, calls, forks, longest):
        """Make calls with no fault, and branch off `forks(plan)` storms from within each."""
        for _ in range(calls):
            call, plan, after = self.plan()
            for _ in range(forks(plan) if plan else 0):
                other = self.fork()
                other.interrupt(call, plan)
                other.storm(self.rng.randint(1, longest))
            self.complete(call, plan, after)


def torn(rng, versions):
    """What a sector may hold if it was being written. `versions` begins with the old content."""
    roll, old, new = rng.random(), versions[0], versions[-1]
    if roll < 0.3:
        return new
    if roll < 0.6:
        return rng.choice(versions[:-1])
    if roll < 0.9:
        return rng.randbytes(len(new))
    cut = rng.randrange(1, len(new))
    return new[:cut] + old[cut:]
