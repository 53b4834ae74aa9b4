"""The settings in a task's `task.toml`, and how that file is read."""

import datetime
import difflib
import re
import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from pytest_codebench.decoding import read_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite import metadata
from pytest_codebench.text import shorten

MOST_SECONDS = 86_400

Seconds = Annotated[float, Meta(gt=0, le=MOST_SECONDS)]
Count = Annotated[int, Meta(gt=0, le=2**24)]
Line = Annotated[str, Meta(pattern=r"\A[^\n\r\0]+\Z")]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What a check or a case may use. Each time is at least ten times the reference's."""

    cpu_seconds: Seconds = 3.0
    idle_seconds: Seconds = 8.0
    memory_mb: Count = 2048
    disk_mb: Count = 512
    output_mb: Count = 64
    processes: Count = 64


class RepositorySource(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where a repository task's code base is, when it is not in `repo/`."""

    url: str = ""
    commit: str = ""
    # A folder, from the task's own, that several tasks can share.
    path: str = ""

    def __post_init__(self) -> None:
        is_commit = self.url and self.commit and not self.path
        is_folder = self.path and not self.url and not self.commit
        if not (is_commit or is_folder):
            raise ValueError("give either both `url` and `commit`, or `path` alone")


class Environment(Struct, frozen=True, forbid_unknown_fields=True):
    """How a repository is built and tested, where it does not run in our own interpreter."""

    # Such as `3.9`. None for the version that we run on.
    python: Annotated[str, Meta(pattern=r"^3\.([6-9]|[1-9][0-9])(\.[0-9]+)?$")] | None = None
    # As in a requirements file: `.[test]`, `pytest<8`, `-r requirements.txt`; or `--group test`.
    install: list[Line] = []
    # Nothing is installed that was published after this day.
    as_of: datetime.date | None = None
    # The packages that build the project, in place of those that it declares.
    build_with: list[Line] = []
    # A release, such as `shop==1.2`, whose compiled modules serve in place of a build.
    compiled_from: Line | None = None
    # Where in the repository the project lies. `install` and `test` start from there.
    folder: str = "."
    # The test files follow it, or take the place of `{files}` or `{modules}`.
    test: str = "pytest"
    # Set while the project is built and tested.
    variables: dict[Annotated[str, Meta(pattern=r"^\w+$")], str] = {}

    def __post_init__(self) -> None:
        if self.folder.startswith("/") or ".." in self.folder.split("/"):
            raise ValueError(f"`folder` must lie in the repository, and {self.folder!r} does not")
        if not self.test_words:
            raise ValueError("`test` is empty")

    @property
    def test_words(self) -> list[str]:
        # A command that was copied from a web page may have no-break spaces.
        return shlex.split(self.test.replace("\N{NO-BREAK SPACE}", " "))


class Tests(Struct, frozen=True, forbid_unknown_fields=True):
    """Which of a repository's tests decide an attempt, in a task that has an `Environment`."""

    __test__ = False

    # By their path in the repository. If there are none, every test file runs.
    files: list[Line] = []
    # If these are empty, the calibration finds both lists out.
    fail_to_pass: list[str] = []
    pass_to_pass: list[str] = []
    # By test, why it is in neither list. Reports repeat it.
    left_out: dict[str, str] = {}


class Waiver(Struct, frozen=True, forbid_unknown_fields=True):
    """A mutant that no test could tell from the reference, by the id that the audit prints."""

    mutant: str
    reason: Annotated[str, Meta(min_length=1)]


class Excuse(Struct, frozen=True, forbid_unknown_fields=True):
    """A test, a class or a file of tests that may be skipped on some machines."""

    test: Annotated[str, Meta(min_length=1)]
    reason: Annotated[str, Meta(min_length=1)]

    def covers(self, name: str) -> bool:
        """Whether this excuses the test with the id `name`.

        It must match whole parts of the id. So `test_hidden.py::test_low[1]` is covered by
        `test_low`, by `test_low[1]` and by `test_hidden.py`, but not by `test_lo`.
        """
        return re.search(rf"(^|::){re.escape(self.test)}($|::|\[)", name) is not None


class TaskConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """A task's `task.toml`, with a field for each setting. Every key is optional."""

    id: Annotated[str, Meta(min_length=1)] | None = None
    category: str | None = None
    tags: list[str] = []
    entry_points: list[str] = []
    # Other names under which a solution can import itself, as in the suite that it came from.
    aliases: list[str] = []
    # Code put above every solution, where the suite that it came from does so.
    prelude: str = ""
    # For cases: how far a number may be from the expected one; whether the expected values of
    # calls are the reference's results; and a limit on all of a check's cases together.
    tolerance: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    expected_from_reference: bool = False
    total_cpu_seconds: Seconds | None = None
    cwe: list[int] = []
    risk: str | None = None
    gaming_vectors: list[str] = []
    created: datetime.date | None = None
    requires: list[str] = []
    # Modules and programs that would do the task for the candidate, and that it may not use.
    withheld: list[Line] = []
    # How a chat model or an agent is asked, unless the run names a protocol.
    protocol: Literal["single", "expansion", "editing", "refactor"] = "single"
    isolation: Literal["auto", "split", "shared"] = "auto"
    network: Literal["none", "loopback"] = "none"
    limits: Limits = field(default_factory=Limits)
    license: str | None = None
    repository: RepositorySource | None = None
    environment: Environment | None = None
    tests: Tests | None = None
    # The repository's files that a chat model's prompt holds.
    context: list[str] = []
    waivers: list[Waiver] = []
    excused: list[Excuse] = []
    # Why no attempt at it can be scored, if that is known.
    broken: Annotated[str, Meta(min_length=1)] | None = None

    def __post_init__(self) -> None:
        if self.withheld and self.environment:
            raise ValueError("`withheld` cannot be enforced in a task with an [environment]")


# By table, with the empty name for the top level.
_LIST_KEYS = {
    "": ("tags", "entry_points", "cwe", "gaming_vectors", "requires", "withheld", "context"),
    "environment": ("install", "build_with"),
    "tests": ("files", "fail_to_pass", "pass_to_pass"),
}
_CWE = re.compile(r"(?:CWE-?)?(?P<number>[0-9]+)", re.IGNORECASE)
_QUOTED_LINE_CHARS = 200
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(?P<key>[^`]*)`(?P<table> - at )?")
# The difflib ratio from which an unknown key is taken for a misspelt setting.
_CLOSE_SPELLING = 0.8


def read_config(path: Path) -> TaskConfig:
    """The settings in a `task.toml`, or the defaults if there is no such file."""
    config, _ = read_task_toml(path)
    return config


def read_task_toml(path: Path) -> tuple[TaskConfig, dict[str, Any]]:
    """The settings in a `task.toml`, and the author's own keys in its table `[metadata]`."""
    if not path.exists():
        return TaskConfig(), {}
    table = parse_toml(read_text(path), path)
    own_keys = metadata.metadata_of(table.pop(metadata.TABLE, {}), path)
    return config_of(table, path), own_keys


def config_of(table: dict[str, Any], name: str | Path) -> TaskConfig:
    """The settings in a table, or a `CodebenchError` that begins with `name`."""
    try:
        return msgspec.convert(_without_shorthand(table), TaskConfig)
    except (ValueError, msgspec.ValidationError) as error:
        raise CodebenchError(f"{name}: {error}{_mend_of_unknown_key(str(error))}") from None


def _mend_of_unknown_key(error: str) -> str:
    """What to add to msgspec's error, if it is about a key that is no setting."""
    unknown = _UNKNOWN_KEY.match(error)
    if unknown is None:
        return ""
    key, is_in_table = unknown["key"], unknown["table"] is not None
    if is_in_table and key in TaskConfig.__struct_fields__:
        return f"; move `{key}` above the first table"
    mend = "a key of your own belongs in the table [metadata]"
    known = [*TaskConfig.__struct_fields__, metadata.TABLE]
    close = difflib.get_close_matches(key.lower(), known, n=1, cutoff=_CLOSE_SPELLING)
    if close and not is_in_table:
        return f"; did you mean `{close[0]}`? If not, {mend}"
    return f"; {mend}"


def parse_toml(text: str, name: str | Path) -> dict[str, Any]:
    """Parse TOML, or raise a `CodebenchError` that begins with `name`.

    The error quotes the faulty line, which shows any character in it that an editor hides.
    """
    try:
        return tomllib.loads(text)
    except ValueError as error:
        message = f"{name}: {error}"
        if place := re.search(r"at line (\d+)", str(error)):
            line = text.split("\n")[int(place[1]) - 1]
            message += f": {shorten(line, _QUOTED_LINE_CHARS)!r}"
        raise CodebenchError(message) from None


def _without_shorthand(table: dict[str, Any]) -> dict[str, Any]:
    """Accept one value where a list is meant, and `"CWE-89"` for 89."""
    for name, keys in _LIST_KEYS.items():
        inner = table.get(name) if name else table
        for key in keys:
            if isinstance(inner, dict) and key in inner and not isinstance(inner[key], list):
                inner[key] = [inner[key]]
    environment = table.get("environment")
    if isinstance(environment, dict):
        if isinstance(environment.get("python"), int | float):
            raise ValueError(
                'put the version of `python` in quotes, as in "3.10", which is not 3.1'
            )
        if isinstance(environment.get("as_of"), datetime.datetime):
            environment["as_of"] = environment["as_of"].date()
    for index, cwe in enumerate(table.get("cwe", ())):
        if found := _CWE.fullmatch(str(cwe)):
            table["cwe"][index] = int(found["number"])
    return table
