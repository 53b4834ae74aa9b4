"""Match the names that a task lists to the tests that ran.

SWE-bench's names were read from a runner's printed output, so they are not all ids. A name may be
an id that is cut off at a space, a bare function's name, or the first line of a docstring.
"""

from collections import defaultdict
from collections.abc import Iterable

from pytest_codebench.grading.runners.command_runner.execution import Result


class Names:
    """The tests of one run, by every name that they may be listed under."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._by_function: defaultdict[str, list[str]] = defaultdict(list)
        for result in results:
            test = result.test
            # Before version 4, pytest puts `()` between a class and its method.
            plain = test.replace("::()::", "::")
            names = {test, plain, test.partition(" ")[0], result.description}
            if "[" not in test:
                names.add(test.rpartition("::")[2])
            for name in names - {""}:
                self._by_name[name].append(test)
            if "[" in test:
                self._by_function[test.partition("[")[0]].append(test)

    def tests(self, name: str) -> list[str]:
        """The tests that go by this name. An id is never taken for anything else."""
        found = self._by_name.get(name, [])
        return [name] if name in found else found

    def others_of_its_function(self, name: str) -> list[str]:
        """For a name whose parameters are spelled otherwise here, as when they hold a path."""
        return self._by_function.get(name.partition("[")[0], []) if "[" in name else []
