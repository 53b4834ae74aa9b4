"""Runs a suite's tests in the order in which they were registered."""

from .results import Result, Skip, describe
from .scopes import Scope


def run(suite):
    """Return a Result for each test, and one named `<run>` if the last cleanups fail."""
    suite.check()
    shared = Scope(suite.fixtures)
    results = [_run_case(case, Scope(suite.fixtures, shared)) for case in suite.cases.values()]
    if problem := _close(shared):
        results.append(Result("<run>", "error", problem))
    return results


def _run_case(case, scope):
    result = _call(case, scope)
    problem = _close(scope)
    if problem and result.status in ("passed", "skipped"):
        return Result(case.name, "error", problem)
    return result


def _call(case, scope):
    """Only the test's own assertions make it fail. All other trouble is an error."""
    try:
        arguments = [scope.get(name) for name in case.uses]
        try:
            case.function(*arguments)
        except AssertionError as error:
            return Result(case.name, "failed", describe(error))
    except Skip as skip:
        return Result(case.name, "skipped", str(skip))
    except Exception as error:
        return Result(case.name, "error", describe(error))
    return Result(case.name, "passed")


def _close(scope):
    try:
        scope.close()
    except Exception as error:
        return describe(error)
    return None
