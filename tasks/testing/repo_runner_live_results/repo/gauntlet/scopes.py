"""Makes fixtures when they are first needed, and keeps them until their scope closes."""


class Context:
    """What a fixture's function gets as its first argument."""

    def __init__(self):
        self.cleanups = []

    def defer(self, cleanup):
        """Have `cleanup()` called when the fixture's scope closes. The latest is called first."""
        self.cleanups.append(cleanup)


class Scope:
    def __init__(self, fixtures, parent=None):
        self._fixtures = fixtures
        self._parent = parent
        self._values = {}
        self._cleanups = []

    def get(self, name):
        fixture = self._fixtures[name]
        owner = self._parent if fixture.scope == "run" and self._parent else self
        if name not in owner._values:
            arguments = [self._argument(used) for used in fixture.uses]
            owner._values[name] = owner._make(fixture, arguments)
        return owner._values[name]

    def _argument(self, name):
        if self._parent and name in self._parent._values:
            return self._parent._values[name]
        if name not in self._values:
            fixture = self._fixtures[name]
            self._values[name] = self._make(fixture, [self.get(used) for used in fixture.uses])
        return self._values[name]

    def _make(self, fixture, arguments):
        context = Context()
        value = fixture.function(context, *arguments)
        self._cleanups += context.cleanups
        return value

    def close(self):
        while self._cleanups:
            self._cleanups.pop()()
