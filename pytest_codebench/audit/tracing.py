"""Run one check on the reference, and see what it calls and which branches it reaches."""

import json
import logging
import pickle
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from pytest_codebench.audit.calls import Case, shipped
from pytest_codebench.audit.grades import first_failure, with_files
from pytest_codebench.audit.records import Coverage
from pytest_codebench.audit.references import Reference
from pytest_codebench.audit.statements import statement_coverage
from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# Recording and coverage slow the tests down.
_TIME_FACTOR = 10
# Added as the file's last test, to send out what the spy has seen.
_REPORTING_TEST = """

def test_zzz_codebench_report(record_property):
    import codebench_spy

    codebench_spy.report(record_property, {paths!r})
"""
# Stands in place of a case file. Its data is a pickle, since arguments may be more than JSON.
_TEST_OF_ROWS = """\
import pathlib
import pickle

import codebench_rows
import codebench_spy


def test_rows():
    text = pathlib.Path(__file__).with_name("codebench_rows.hex").read_text()
    called, argument_lists, program, prelude, inputs = pickle.loads(bytes.fromhex(text))
    if argument_lists:
        codebench_rows.call_each(called, argument_lists)
    if inputs:
        codebench_rows.run_each(codebench_spy, program, prelude, inputs)
"""
# Each case has the task's time to itself. A trace of them all gets that of at most so many.
_MOST_CASES_TIMED = 20

# One file's part of coverage.py's JSON report. Under keys such as `executed_lines` and
# `missing_branches` it lists lines as numbers, and branches as pairs of lines.
_FileReport = dict[str, list[Any]]


@dataclass
class Trace:
    """What one check did to the reference."""

    cases: list[Case]
    coverage: Coverage | None


def trace(reference: Reference, check: str, engine: Engine, with_coverage: bool = False) -> Trace:
    """Run the tests of `check` under the spy. Raises `Unscored` if nothing comes back."""
    task, test_file = reference.task, reference.task.file_of(check)
    if task.config.environment:
        return Trace([], statement_coverage(reference, engine) if with_coverage else None)
    is_of_rows = check in task.case_files
    if is_of_rows:
        job = _job_of_rows(reference, check, with_coverage)
    else:
        answer, tests = reference.instrumented(task.text(test_file) or "", with_coverage)
        job = Job(_spied_task(reference, tests, _TIME_FACTOR), answer, calibrate=False)
    graded = engine.submit(job).result()

    # Rows are one test, so its failure leaves the rest of them untraced.
    is_partial = is_of_rows and graded.attempt.outcome != "passed"
    if is_partial or "codebench_cases" not in graded.notes:
        why = first_failure(graded.attempt, "hidden")
        raise Unscored(f"{test_file} could not be traced: {why}")
    cases = msgspec.json.decode(graded.notes["codebench_cases"], type=list[Case])
    logger.debug("%r: recorded %d cases from %s", task.id, len(cases), test_file)

    reports = graded.notes.get("codebench_coverage")
    if not reports:
        return Trace(cases, None)
    return Trace(cases, _coverage(json.loads(reports), reference))


def _spied_task(reference: Reference, tests: str, time_factor: int) -> Task:
    """The task with `tests` in place of its hidden check, which is the one that every job runs."""
    tests += _REPORTING_TEST.format(paths=list(reference.files))
    files = {"codebench_spy.py": shipped("spy"), "test_hidden.py": tests}
    task = with_files(reference.task, files, time_factor)
    # Only the reference runs here, and coverage.py needs `sqlite3` in its process.
    return replace(task, config=replace(task.config, withheld=[]))


def _job_of_rows(reference: Reference, check: str, with_coverage: bool) -> Job:
    """The job that gives the reference the inputs of a check's cases."""
    task = reference.task
    rows = [case.row for case in task.case_files[check].cases()]
    argument_lists = [row["args"] for row in rows if "args" in row]
    # A script's run has no calls to record, so it serves only the coverage.
    inputs = [row["stdin"] for row in rows if "stdin" in row and with_coverage]
    data = task.called, argument_lists, task.reference, task.config.prelude, inputs

    answer, tests = reference.instrumented(_TEST_OF_ROWS, with_coverage)
    if not argument_lists:
        # To import a script would be to run it, with no input.
        answer = "pass\n"
    spied = _spied_task(reference, tests, _TIME_FACTOR * min(len(rows), _MOST_CASES_TIMED))
    files = {"codebench_rows.py": shipped("rows"), "codebench_rows.hex": pickle.dumps(data).hex()}
    return Job(with_files(spied, files), answer, calibrate=False)


def _coverage(reports: dict[str, _FileReport], reference: Reference) -> Coverage:
    coverage = Coverage()
    for path in reference.files:
        own_lines = reference.own_lines(path)
        # A file that no test imported has no report.
        report = reports.get(path, {"missing_lines": sorted(own_lines or ())})
        _add_file(coverage, path, report, own_lines)
    return coverage


def _add_file(
    coverage: Coverage, path: str, report: _FileReport, own_lines: set[int] | None
) -> None:
    """Count the statements and branches of one file that start on `own_lines`."""
    for key, places in report.items():
        state, _, unit = key.partition("_")
        if state == "excluded":
            continue
        is_branch = unit == "branches"
        for place in places:
            lines = place if is_branch else [place]
            if own_lines is not None and lines[0] not in own_lines:
                continue

            coverage.total += 1
            if is_branch:
                coverage.branches += 1

            if state == "executed":
                coverage.covered += 1
                if is_branch:
                    coverage.branches_covered += 1
            elif state == "missing":
                # coverage.py writes a jump out of the function as a negative line.
                way = "->".join(str(line) if line > 0 else "exit" for line in lines)
                coverage.missing.append(f"{path}:{way}")
