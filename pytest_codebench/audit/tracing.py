"""Run one test file on the reference, and see what it calls and which branches it reaches."""

import json
import logging
from dataclasses import dataclass
from typing import Any

import msgspec

from pytest_codebench.audit.calls import Case, shipped
from pytest_codebench.audit.grades import first_failure, with_files
from pytest_codebench.audit.records import Coverage
from pytest_codebench.audit.references import Reference
from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine

logger = logging.getLogger(__name__)

# Recording and coverage slow the tests down.
_TIME_FACTOR = 10
# Added as the file's last test, to send out what the spy has seen.
_REPORTING_TEST = """

def test_zzz_codebench_report(record_property):
    import codebench_spy

    codebench_spy.report(record_property, {paths!r})
"""

# One file's part of coverage.py's JSON report. Under keys such as `executed_lines` and
# `missing_branches` it lists lines as numbers, and branches as pairs of lines.
_FileReport = dict[str, list[Any]]


@dataclass
class Trace:
    """What one test file did to the reference."""

    cases: list[Case]
    coverage: Coverage | None


def trace(reference: Reference, check: str, engine: Engine, with_coverage: bool = False) -> Trace:
    """Run the tests of `check` under the spy. Raises `Unscored` if nothing comes back."""
    task, test_file = reference.task, f"test_{check}.py"
    answer, tests = reference.instrumented(task.text(test_file) or "", with_coverage)
    tests += _REPORTING_TEST.format(paths=list(reference.files))
    # The hidden check is the one that every job runs, so the tests take its place.
    files = {"codebench_spy.py": shipped("spy"), "test_hidden.py": tests}
    job = Job(with_files(task, files, _TIME_FACTOR), answer, calibrate=False)
    graded = engine.submit(job).result()

    if "codebench_cases" not in graded.notes:
        why = first_failure(graded.attempt, "hidden")
        raise Unscored(f"{test_file} could not be traced: {why}")
    cases = msgspec.json.decode(graded.notes["codebench_cases"], type=list[Case])
    logger.debug("%r: recorded %d cases from %s", task.id, len(cases), test_file)

    reports = graded.notes.get("codebench_coverage")
    if not reports:
        return Trace(cases, None)
    return Trace(cases, _coverage(json.loads(reports), reference))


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
