"""Runs generators that yield requests to a simulated world, under schedules that the judge picks.

A generator is a function of its arguments and of the replies that it got. So each answer is kept in
a tree, and the program is asked only about a sequence of replies that it has not yet met.
"""

import math


def plain(value):
    """Return `value` with tuples for lists, and fail if it holds anything but plain data."""
    if value is None or type(value) in (bool, int, str):
        return value
    assert isinstance(value, tuple | list), f"not plain data: {value!r}"
    return tuple([plain(item) for item in value])


class Point:
    """A place in a generator, at which it has made `request` or has returned `result`."""

    __slots__ = ("after", "done", "generator", "replies", "request", "result")

    def __init__(self, generator, replies):
        self.after, self.replies = {}, replies
        self.generator = self.request = self.result = None
        try:
            request = generator.send(replies[-1])
        except StopIteration as stop:
            self.done, self.result = True, plain(stop.value)
        else:
            self.done, self.request, self.generator = False, plain(request), generator


class Programs:
    """The solution's generators, with a memory of what they answered."""

    def __init__(self, solution):
        self._solution, self._functions, self._starts = solution, {}, {}

    def _generator(self, name, args):
        if name not in self._functions:
            self._functions[name] = getattr(self._solution, name)
        return self._functions[name](*args)

    def start(self, name, args):
        if (name, args) not in self._starts:
            self._starts[name, args] = Point(self._generator(name, args), (None,))
        return self._starts[name, args]

    def advance(self, call, reply):
        point = call.point
        following = point.after.get(reply)
        if following is None:
            generator, point.generator = point.generator, None
            if generator is None:
                generator = self._generator(call.name, call.args)
                for earlier in point.replies:
                    request = generator.send(earlier)
                assert plain(request) == point.request, f"{call.name} is not deterministic"
            following = point.after[reply] = Point(generator, (*point.replies, reply))
        return following


class Call:
    """One call of a generator function. `ended` is infinite until it returns."""

    def __init__(self, name, args, point, began):
        self.name, self.args, self.point = name, args, point
        self.began, self.ended = began, math.inf
        self.log = []

    @property
    def done(self):
        return self.point.done

    @property
    def result(self):
        return self.point.result

    def made(self, kind):
        """The requests of one kind that the call has made, each with its reply."""
        return [(request, reply) for request, reply in self.log if request[0] == kind]

    def __repr__(self):
        outcome = repr(self.result) if self.done else "unfinished"
        return f"{self.name}{self.args} during [{self.began}, {self.ended}]: {outcome}"


class World:
    """Serves the request `(kind, *arguments)` with its method `on_kind`."""

    # How likely a call is to be held up before a request of each kind. The default is 1.
    pauses = ()

    def serve(self, call, request):
        handler = getattr(self, f"on_{request[0]}", None)
        assert handler, f"unknown request {request!r}"
        return handler(*request[1:])

    def disturb(self, run):
        """Do whatever may happen between two turns of a schedule."""

    def critical(self, call):
        """Whether an unfinished call is at a point where a script's `!` may hold it up."""
        return True

    def returned(self, call):
        """Check a call that has just returned."""


class Choices:
    """A source of chance for repeated runs, which never makes the same series of choices twice."""

    def __init__(self, rng):
        self._rng, self._root, self._path = rng, {}, []
        self._node = self._root

    def runs(self, most):
        """Yield once for each series of choices, or `most` times if there are more."""
        for _ in range(most):
            self._node, self._path = self._root, []
            yield self
            for node, choice in reversed(self._path):
                node[choice] = None
                if node.get(not choice, {}) is not None:
                    break
            else:
                return

    def chance(self, probability):
        choice = self._rng.random() < probability
        if self._node.get(choice, {}) is None:
            choice = not choice
        self._path.append((self._node, choice))
        self._node = self._node.setdefault(choice, {})
        return choice


class Run:
    """One history of calls on one world."""

    def __init__(self, programs, world, rng, limit):
        self.programs, self.world, self.rng, self.limit = programs, world, rng, limit
        self.calls, self.clock = [], 0
        self._pauses = dict(world.pauses)

    def tick(self):
        self.clock += 1
        return self.clock

    def unfinished(self):
        return [call for call in self.calls if not call.done]

    def begin(self, name, *args):
        call = Call(name, args, self.programs.start(name, args), self.tick())
        self.calls.append(call)
        self._note_return(call)
        return call

    def step(self, call):
        request = call.point.request
        reply = self.world.serve(call, request)
        call.log.append((request, reply))
        call.point = self.programs.advance(call, reply)
        self._note_return(call)

    def _note_return(self, call):
        if call.point.done:
            call.ended = self.tick()
            self.world.returned(call)

    def turn(self, call, pause=0.0):
        """Run `call` by itself, until it returns or is held up by chance."""
        steps = 0
        while not call.point.done:
            steps += 1
            assert steps <= self.limit, f"{call} ran alone and did not return: {call.log[-12:]}"
            self.step(call)
            request = call.point.request
            if pause and request and self.rng.random() < pause * self._pauses.get(request[0], 1):
                break
        return call

    def alone(self, name, *args):
        return self.turn(self.begin(name, *args))

    def mix(self, planned):
        """Begin the planned calls in order and interleave them. Some may be left unfinished."""
        rng, planned = self.rng, list(planned)
        pause, haste = rng.choice((0.08, 0.15, 0.3)), rng.choice((0.3, 0.5, 0.7))
        waiting = []
        while planned or (waiting and rng.random() < 0.75):
            if planned and (not waiting or rng.random() < haste):
                call = self.begin(*planned.pop(0))
            else:
                call = waiting.pop(rng.choice((-1, rng.randrange(len(waiting)))))
            if not self.turn(call, pause if rng.random() < 0.75 else 0).done:
                waiting.append(call)
            self.world.disturb(self)

    def follow(self, script, interpret, choices):
        """Play the words of a script.

        `interpret(word)` gives a call to begin, or acts on the world and gives None. The call runs
        alone, but if the word ends in `?` it is held up at a chosen point. `>2` resumes the call of
        the script whose word had the third `?`, and `>2?` holds it up again. With `!` in place of
        `?`, the call is held up only where the world says that it is at a critical point.
        """
        held = []
        for word in script.split():
            stem = word.rstrip("?!")
            if stem[0] == ">":
                call = held[int(stem[1:])]
            elif planned := interpret(stem):
                call = self.begin(*planned)
                if stem != word:
                    held.append(call)
            else:
                continue
            if stem == word:
                self.turn(call)
            else:
                self._advance_to_choice(call, word[-1] == "!", choices)

    def _advance_to_choice(self, call, critical, choices):
        for _ in range(self.limit):
            if call.point.done:
                return
            self.step(call)
            if call.point.done or (critical and not self.world.critical(call)):
                continue
            if choices.chance(0.3 if critical else 0.15):
                return

    def check_linearizable(self, model, state, extra=()):
        """`model(state, name, args)` gives the next state and the result of a call.

        `extra` holds further operations, as `(began, ended, name, args, result)`.
        """
        history = [(c.began, c.ended, c.name, c.args, c.result) for c in self.calls]
        history = sorted([*history, *extra], key=lambda operation: operation[0])
        assert _can_order(tuple(range(len(history))), state, history, model, set()), (
            "no order explains these calls:\n" + "\n".join(map(repr, history))
        )


def _can_order(left, state, history, model, tried):
    deadline = min([history[index][1] for index in left], default=math.inf)
    if deadline == math.inf:
        return True
    if (left, state) in tried:
        return False
    tried.add((left, state))
    for place, index in enumerate(left):
        began, ended, name, args, result = history[index]
        if began > deadline:
            break
        following, expected = model(state, name, args)
        fits = following != state if ended == math.inf else expected == result
        if fits and _can_order(left[:place] + left[place + 1 :], following, history, model, tried):
            return True
    return False
