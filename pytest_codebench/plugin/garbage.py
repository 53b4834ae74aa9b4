"""Keep Python's garbage collector from going through a run's objects, which have few cycles."""

import gc

import pytest

# How many new objects start the collector. At Python's 700 to 2,000, those of every import and of
# every attempt under way are searched several times.
_THRESHOLD = 100_000


class SeldomCollecting:
    """A plugin that holds from when it is made until pytest has cleaned up."""

    def __init__(self, config: pytest.Config) -> None:
        youngest, *older = gc.get_threshold()
        config.add_cleanup(lambda: gc.set_threshold(youngest, *older))
        config.add_cleanup(gc.unfreeze)
        gc.set_threshold(_THRESHOLD, *older)

    def pytest_unconfigure(self) -> None:
        # pytest's own clean-up comes next, and searches everything that is not frozen.
        gc.freeze()
