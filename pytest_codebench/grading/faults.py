"""Tell a failure that the machine caused from one that the candidate did."""

import math
import resource
import tempfile
from collections.abc import Callable

from pytest_codebench.grading.runners.pytest_runner.execution import Trial
from pytest_codebench.sandbox import resources
from pytest_codebench.sandbox.host.sandbox import CellFault
from pytest_codebench.sandbox.host.watch import Budget, Exceeded
from pytest_codebench.suite.config import Limits

# How long a file system may take to free what a candidate wrote.
_FREEING_SECONDS = 2


def require_resources(limits: Limits) -> None:
    """Raise `Shortage` unless the machine can keep a task's promises now."""
    resources.require_limits(limits.cpu_seconds, limits.memory_mb, limits.disk_mb, limits.processes)
    resources.require_room(tempfile.gettempdir(), limits.disk_mb)


def run_fairly(run: Callable[[], Trial], budget: Budget) -> Trial:
    """Run a check, and once more if it is not known whose fault its failure was.

    Raises `CellFault` or `Shortage` if it is known to be the machine's.
    """
    trial = run()
    if _is_in_doubt(trial, budget):
        trial = run()
        trial.is_in_doubt = _is_in_doubt(trial, budget)
    return trial


def _is_in_doubt(trial: Trial, budget: Budget) -> bool:
    if not trial.stopped and all(result.outcome == "passed" for result in trial.results):
        return False
    # Scratch is empty again, so none of what is missing is the candidate's doing.
    resources.require_room(tempfile.gettempdir(), budget.disk_mb, _FREEING_SECONDS)
    for kill in trial.kills:
        if kill.sender != "outside":
            continue
        has_cpu_limit = resources.exceeds_hard_limit(resource.RLIMIT_CPU, math.inf)
        if has_cpu_limit and trial.cpu_seconds > budget.cpu_seconds:
            # The kernel ended it by an inherited limit, when the task's own had run out.
            trial.stopped = Exceeded("timeout", "ran out of CPU time", by_clock=True)
            return False
        raise CellFault(
            f"a process was ended by {kill.signal.name} from outside the sandbox, "
            "as when the machine runs out of memory"
        )
    if trial.stopped and trial.stopped.reason == "crash" and trial.stopped.by_clock:
        return True
    return trial.disk_ran_short or any(kill.sender == "unknown" for kill in trial.kills)
