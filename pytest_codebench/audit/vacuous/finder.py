"""Decide which of a task's exploits and properties can never fail."""

import ast
import json
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pytest_codebench.audit.calls import shipped
from pytest_codebench.audit.grades import grade_all, with_files
from pytest_codebench.audit.records import Problem, Weakness
from pytest_codebench.audit.vacuous.reading import Defect, Function, Reading, SourceFile
from pytest_codebench.grading.calibration import Calibration
from pytest_codebench.grading.jobs import Job
from pytest_codebench.records import Attempt
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.cases import Case, as_line
from pytest_codebench.suite.task import Task
from pytest_codebench.syntax import last_name

logger = logging.getLogger(__name__)

# Watching every call slows the tests down.
_TIME_FACTOR = 10
_WATCHED = """\
from codebench_entered import start, watch

start()

from {module} import *


def test_zzz_codebench_report(record_property):
    __import__("codebench_entered").report(record_property)
"""
# By defect, the end of a sentence about the assertion, and the next step.
_DEFECTS: dict[Defect, tuple[str, str]] = {
    "always_true": ("is always true", "Assert something that a faulty program would make false."),
    "caught": (
        "fails only with an exception that the test itself has caught",
        "Catch exceptions around the call of the solution alone, and assert below that block.",
    ),
    "unreachable": ("is never reached", "Remove what keeps the test from reaching that line."),
}


class _Fault(NamedTuple):
    """Why one test checks nothing."""

    # Its id within the file.
    test: str
    line: int
    why: str
    next_step: str

    def message(self, file: str) -> str:
        return f"{file}:{self.line}: `{self.test}` {self.why}"


def vacuous_tests(
    task: Task, check: str, calibration: Calibration, wrong: Mapping[str, Attempt], engine: Engine
) -> list[Problem]:
    """A problem for each test of `oracle` or `security` that can never fail.

    The reference must have passed the check. `wrong` holds the grades of the wrong solutions.
    """
    name = task.file_of(check)
    if check in task.case_files:
        return _repeated_cases(task, check)

    file = SourceFile(task, name)
    running = _running_tests(file, calibration)
    readings = {test: file.read(function) for test, function in running.items()}
    hidden = SourceFile(task, "test_hidden.py")
    hidden_code = [hidden.read(function).code for _, function in hidden.tests()]
    # Not to raise an exception is a fair property, but it is no oracle by itself.
    may_only_call = check == "oracle" and any(each.can_fail for each in readings.values())
    idle = _tests_that_run_no_solution(task, name, readings, engine)

    suspects = []
    for test, reading in readings.items():
        fault = _fault_in_source(test, running[test], reading, may_only_call=may_only_call)
        if fault is None and test in idle:
            why = "never calls the solution: when it runs, none of the reference's code does"
            step = "Check the name and the arguments of the call. An error in them may be caught."
            fault = _Fault(test, running[test].lineno, why, step)
        if fault is None and reading.code in hidden_code:
            why = "repeats a hidden test, and is run only on programs that have passed that"
            step = "Make it try what the hidden tests do not, or remove one of the two."
            fault = _Fault(test, running[test].lineno, why, step)
        if fault is not None:
            suspects.append(fault)

    # A test that a wrong solution fails can fail, whatever its source looks like.
    failed = _failed_by_wrong_solutions(task, check, wrong, engine) if suspects else set()
    faults = [fault for fault in suspects if fault.test not in failed]
    if task.config.environment is None:
        faults += _tests_that_do_not_run(task, file, calibration)
    logger.debug("%r: %d tests of %s can never fail", task.id, len(faults), name)
    return [
        Problem("cannot_fail", fault.message(name), name, fault.next_step)
        for fault in sorted(faults, key=lambda fault: fault.line)
    ]


def weak_tests(task: Task, check: str, calibration: Calibration) -> list[Weakness]:
    """The tests of `hidden` or `public` whose assertions cannot fail.

    These are weaknesses, since the trivial solutions and the mutants measure such a check whole.
    """
    if check in task.case_files or task.config.environment:
        return []
    name = task.file_of(check)
    file = SourceFile(task, name)
    weaknesses = []
    for test, function in _running_tests(file, calibration).items():
        fault = _fault_in_source(test, function, file.read(function), may_only_call=True)
        if fault is not None:
            weaknesses.append(Weakness("vacuous_test", fault.message(name), fault.next_step))
    return weaknesses


def _within_file(test_id: str) -> str:
    """`TestA::test_b`, of `test_security.py::TestA::test_b[1]`."""
    return test_id.partition("::")[2].partition("[")[0]


def _running_tests(file: SourceFile, calibration: Calibration) -> dict[str, Function]:
    expected = set(map(_within_file, calibration.expected))
    return {test: function for test, function in file.tests() if test in expected}


def _fault_in_source(
    test: str, function: Function, reading: Reading, *, may_only_call: bool
) -> _Fault | None:
    """`may_only_call` accepts a test that has no assertion, and fails if the solution raises."""
    if not reading.can_fail and reading.defects:
        line, defect = reading.defects[0]
        what, next_step = _DEFECTS[defect]
        why = f"checks nothing: the assertion on line {line} {what}"
        return _Fault(test, function.lineno, why, next_step)
    if not reading.called and not reading.has_other_use:
        why = "never calls the solution, so every program passes it"
        return _Fault(test, function.lineno, why, "Call the solution, and assert on what it does.")

    may_raise = reading.lets_errors_out or reading.has_other_use
    if reading.can_fail or reading.has_large_input or (may_only_call and may_raise):
        return None
    next_step = (
        "Assert on what the solution returns or does. If the test is meant to catch a crash or a "
        "hang, add a solution to wrong/ that it catches."
    )
    why = "has no assertion, so it passes whatever the solution returns"
    return _Fault(test, function.lineno, why, next_step)


def _tests_that_run_no_solution(
    task: Task, name: str, readings: Mapping[str, Reading], engine: Engine
) -> set[str]:
    """Of the tests that use the solution only by calls, those in which no call arrives.

    `pytest.raises(Exception)` around a misspelt name is such a test.
    """
    calling = {test: each.called for test, each in readings.items() if not each.has_other_use}
    if task.repository is not None or task.reference is None or not any(calling.values()):
        return set()
    # The watching file takes the place of the hidden tests, which the check's own may import.
    tests = task.text(name) or ""
    if "test_hidden" in tests:
        return set()
    files = {
        "codebench_entered.py": shipped("entered"),
        "test_hidden.py": _WATCHED.format(module=name.removesuffix(".py")),
    }
    job = Job(with_files(task, files, _TIME_FACTOR), task.reference, calibrate=False)
    graded = engine.submit(job).result()
    if graded.attempt.outcome != "passed" or "codebench_entered" not in graded.notes:
        # Tests that do not bear being watched are judged by their source alone.
        logger.debug("%r: %s could not be watched: %r", task.id, name, graded.attempt.output)
        return set()
    idle, unseen = json.loads(graded.notes["codebench_entered"])
    return {test for test in idle if test in calling and calling[test].isdisjoint(unseen)}


def _failed_by_wrong_solutions(
    task: Task, check: str, wrong: Mapping[str, Attempt], engine: Engine
) -> set[str]:
    """The check's tests that some wrong solution fails. Its first grade stopped at one of them."""
    answers = task.wrong
    caught = [name for name, attempt in wrong.items() if attempt.checks.get(check) is False]
    failed = set()
    for graded in grade_all([Job(task, answers[name], (check,)) for name in caught], engine):
        # The hidden tests have passed, so every failure is this check's.
        failed |= {test.name for test in graded.attempt.tests if test.outcome == "failed"}
    return set(map(_within_file, failed))


def _tests_that_do_not_run(
    task: Task, file: SourceFile, calibration: Calibration
) -> Iterator[_Fault]:
    """The tests that are switched off, overwritten or not collected. An excused one is meant so."""
    expected = set(map(_within_file, calibration.expected))
    left_out = {_within_file(test): (test, why) for test, why in calibration.left_out.items()}
    mentioned = Counter(map(last_name, ast.walk(file.tree)))
    latest = dict(file.tests())
    not_collected = "is never run: pytest does not collect it"
    rename = "Start its name with `test_`, and the name of its class, if it has one, with `Test`."

    for test, function in file.tests():
        if function is not latest[test]:
            why = f"is never run: line {latest[test].lineno} defines a test of the same name"
            yield _Fault(test, function.lineno, why, "Rename one of the two.")
        elif test in expected:
            continue
        elif test in left_out:
            test_id, reason = left_out[test]
            if not any(excuse.covers(test_id) for excuse in task.config.excused):
                step = "Remove the mark, or remove the test."
                yield _Fault(test, function.lineno, f"is never run: it is {reason}", step)
        elif not mentioned[test.partition("::")[0]] and not _is_fixture(function):
            # A class that is mentioned may be the base of one that is collected.
            yield _Fault(test, function.lineno, not_collected, rename)

    for node in file.tree.body:
        if not isinstance(node, Function) or node.name in latest or mentioned[node.name]:
            continue
        takes_solution = any(each.arg == "solution" for each in node.args.args)
        is_private = node.name.startswith("_")
        if takes_solution and not is_private and not _is_fixture(node) and file.read(node).can_fail:
            yield _Fault(node.name, node.lineno, not_collected, rename)


def _is_fixture(function: Function) -> bool:
    return any("fixture" in ast.dump(decorator) for decorator in function.decorator_list)


def _repeated_cases(task: Task, check: str) -> list[Problem]:
    """A problem if a check's rows are all among the hidden ones, which its programs have passed."""

    def fingerprint(case: Case) -> int:
        return hash(as_line({key: case.row[key] for key in sorted(case.row) if key != "note"}))

    if "hidden" not in task.case_files:
        return []
    hidden = set(map(fingerprint, task.case_files["hidden"].cases()))
    if not hidden.issuperset(map(fingerprint, task.case_files[check].cases())):
        return []
    name = task.file_of(check)
    message = (
        f"every row of {name} is also a hidden case, and it is run only on programs that have "
        "passed those"
    )
    return [Problem("cannot_fail", message, name, "Give it inputs that the hidden cases lack.")]
