"""SWE-bench, with its Verified and Lite subsets: issues of real repositories, and their fixes.

A row names a commit, and holds the fix and a patch of the tests. It does not say how the repository
is built: `swe_bench_environments.py` does. Nothing is fetched until a task is prepared or run.
"""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import Draft, Options
from pytest_codebench.importers.formats import swe_bench_environments
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.suite.config import Environment, Limits, RepositorySource, TaskConfig, Tests
from pytest_codebench.suite.names import TEST_PATCH
from pytest_codebench.suite.patches import files_of

# The official harness has one limit, of half an hour for all tests. These are for each test.
_LIMITS = Limits(cpu_seconds=30, idle_seconds=30, memory_mb=8192, disk_mb=2048, processes=128)
# How unittest prints a test: `test_add (shop.tests.CartTests)`.
_PRINTED_UNITTEST = re.compile(r"(?P<method>\w+) \((?P<owner>\w+(\.\w+)+)\)")


class Row(msgspec.Struct):
    instance_id: str
    repo: str
    base_commit: str
    patch: str
    test_patch: str
    problem_statement: str
    # The published files hold these as JSON within a string.
    FAIL_TO_PASS: str | list[str]
    PASS_TO_PASS: str | list[str]
    # A tool that guesses the types of columns makes a number of `3.0`, and a date of the time.
    version: str | float | None = None
    created_at: object = None
    difficulty: str | None = None


def read(source: Path, options: Options) -> Iterator[Draft]:
    if options.split_tests:
        raise CodebenchError("--split-tests is not for swe-bench, whose tests are all hidden")
    return from_rows(source, Row, _draft)


def _draft(row: Row) -> Draft:
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", row.repo):
        raise ValueError(f"`repo` is {row.repo!r}, and must be OWNER/NAME")
    if not re.fullmatch(r"[0-9a-f]{40}", row.base_commit):
        raise ValueError(f"`base_commit` is {row.base_commit!r}, and must be a commit's full id")
    if not row.instance_id.strip():
        raise ValueError("`instance_id` is empty")
    created = _day(row.created_at)
    fail_to_pass, pass_to_pass = _names(row.FAIL_TO_PASS), _names(row.PASS_TO_PASS)
    environment = swe_bench_environments.of(row.repo, str(row.version), created, fail_to_pass)
    files = _test_files(row, environment, [*fail_to_pass, *pass_to_pass])
    config = TaskConfig(
        id=row.instance_id,
        category=row.repo,
        tags=[row.difficulty] if row.difficulty else [],
        created=created,
        limits=_LIMITS,
        repository=RepositorySource(f"https://github.com/{row.repo}", row.base_commit),
        environment=environment,
        tests=Tests(files, fail_to_pass, pass_to_pass),
        # The benchmark's "oracle" setting: a chat model is shown the files that the fix changes.
        context=[change.old for change in files_of(row.patch) if change.old],
        excused=swe_bench_environments.excused(pass_to_pass),
        broken=None if fail_to_pass else "its row lists no test in FAIL_TO_PASS",
    )
    spec = row.problem_statement.replace("\r\n", "\n").strip() + "\n"
    own = {"spec.md": spec, "reference.patch": row.patch, TEST_PATCH: row.test_patch}
    return Draft(config, own | swe_bench_environments.overlay(environment))


def _day(moment: object) -> datetime.date | None:
    if moment is None or moment == "":
        return None
    if isinstance(moment, int):
        # pandas writes a time as milliseconds.
        return datetime.datetime.fromtimestamp(moment / 1000, datetime.UTC).date()
    return datetime.date.fromisoformat(str(moment)[: len("YYYY-MM-DD")])


def _names(listed: str | list[str]) -> list[str]:
    """The tests' names, with unittest's printed form turned into its id."""
    if isinstance(listed, str):
        try:
            listed = msgspec.json.decode(listed, type=list[str])
        except msgspec.DecodeError as error:
            raise ValueError(f"a list of tests is not a JSON list of strings: {error}") from None
    names = []
    for name in listed:
        if printed := _PRINTED_UNITTEST.fullmatch(name):
            # From Python 3.11 on, the method's name stands within the brackets too.
            ending = f".{printed['method']}"
            name = printed["owner"].removesuffix(ending) + ending
        names.append(name)
    return list(dict.fromkeys(names))


def _test_files(row: Row, environment: Environment, names: list[str]) -> list[str]:
    """The files to run. pytest's names say which they are, and otherwise the tests' patch does."""
    if "pytest" in environment.test_words:
        files = [name.partition("::")[0] for name in names if "::" in name]
    else:
        changed = [change.new or "" for change in files_of(row.test_patch)]
        files = [name for name in changed if name.endswith(".py")]
    if not files:
        # Django's patch may change only data. Its tests are named `app.module.Class.method`.
        modules = [name.split(".")[:-2] for name in names if re.fullmatch(r"[\w.]+", name)]
        files = [f"tests/{'/'.join(module)}.py" for module in modules if module]
    return sorted(set(files))
