"""Tell a failure that the machine caused from one that the candidate did. Every runner must."""

import logging
import math
import resource
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from pytest_codebench.sandbox import resources
from pytest_codebench.sandbox.host.endings import Kill
from pytest_codebench.sandbox.host.sandbox import SandboxFault
from pytest_codebench.sandbox.host.watch import Budget, Exceeded
from pytest_codebench.suite.config import Limits

logger = logging.getLogger(__name__)

# How long a file system may take to free what a candidate wrote.
_FREEING_SECONDS = 2


@dataclass
class Execution:
    """How the processes of one run of a check ended. A runner adds what its tests reported."""

    # Whether every test that was reported has passed.
    all_passed: bool = True
    # What ended it early.
    stopped: Exceeded | None = None
    cpu_seconds: float = 0.0
    idle_seconds: float = 0.0
    # Its processes that SIGKILL or SIGTERM ended, each with who sent the signal.
    kills: list[Kill] = field(default_factory=list)
    disk_ran_short: bool = False
    # It failed twice, and it is still not known whose fault that was.
    is_in_doubt: bool = False
    # See `CheckResult`.
    printed: str | None = None
    printed_by_tests: str | None = None

    @property
    def is_repeatable(self) -> bool:
        """Whether another run would end the same way, however busy the machine."""
        was_stopped_by_chance = self.stopped is not None and self.stopped.may_be_chance
        return not was_stopped_by_chance and not self.is_in_doubt


E = TypeVar("E", bound=Execution)


def require_resources(limits: Limits) -> None:
    """Raise `Shortage` unless the machine can keep a task's promises now."""
    resources.require_limits(limits.cpu_seconds, limits.memory_mb, limits.disk_mb, limits.processes)
    resources.require_room(tempfile.gettempdir(), limits.disk_mb)


def run_fairly(run: Callable[[], E], budget: Budget) -> E:
    """Run a check, and once more if it is not known whose fault its failure was.

    Raises `SandboxFault` or `Shortage` if it is known to be the machine's.
    """
    execution = run()
    if _is_in_doubt(execution, budget):
        logger.debug("the failure may be the machine's, so the check runs again")
        execution = run()
        execution.is_in_doubt = _is_in_doubt(execution, budget)
    return execution


def _is_in_doubt(execution: Execution, budget: Budget) -> bool:
    stopped = execution.stopped
    if execution.all_passed and not stopped:
        return False
    # Scratch is empty again, so none of the room that is missing is the candidate's doing.
    resources.require_room(tempfile.gettempdir(), budget.disk_mb, _FREEING_SECONDS)

    from_outside = [kill for kill in execution.kills if kill.sender == "outside"]
    if from_outside:
        has_cpu_limit = resources.exceeds_hard_limit(resource.RLIMIT_CPU, math.inf)
        if has_cpu_limit and execution.cpu_seconds > budget.cpu_seconds:
            # The kernel ended it by an inherited limit, when the task's own had run out.
            execution.stopped = Exceeded("timeout", "ran out of CPU time", may_be_chance=True)
            return False
        raise SandboxFault(
            f"a process was ended by {from_outside[0].signal.name} from outside the sandbox, "
            "as when the machine runs out of memory"
        )

    if stopped and stopped.reason == "crash" and stopped.may_be_chance:
        return True
    return execution.disk_ran_short or any(kill.sender == "unknown" for kill in execution.kills)
