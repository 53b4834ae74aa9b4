"""Tests and fixtures are registered by name, in any order."""

from dataclasses import dataclass

from .results import SuiteError


@dataclass(frozen=True)
class Fixture:
    function: object
    uses: tuple
    scope: str


@dataclass(frozen=True)
class Case:
    name: str
    function: object
    uses: tuple


class Suite:
    def __init__(self):
        self.fixtures = {}
        self.cases = {}

    def fixture(self, name, function, uses=(), scope="test"):
        """`function(context, *values_of_uses)` makes the value, once a "test" or once a "run"."""
        if name in self.fixtures or scope not in ("test", "run"):
            raise SuiteError(name)
        self.fixtures[name] = Fixture(function, tuple(uses), scope)

    def test(self, name, function, uses=()):
        """`function(*values_of_uses)` passes by returning."""
        if name in self.cases:
            raise SuiteError(name)
        self.cases[name] = Case(name, function, tuple(uses))

    def check(self):
        for case in self.cases.values():
            self._check(case.uses, "test", ())

    def _check(self, names, scope, trail):
        for name in names:
            fixture = self.fixtures.get(name)
            if fixture is None or name in trail or (scope, fixture.scope) == ("run", "test"):
                raise SuiteError(name)
            self._check(fixture.uses, fixture.scope, (*trail, name))
