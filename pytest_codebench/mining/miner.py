"""Turn commits into tasks: one, or every one of a range that can be."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pytest_codebench.audit.gaps import spec_gaps
from pytest_codebench.audit.references import reference_of
from pytest_codebench.decoding import decode
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import add_files, as_toml
from pytest_codebench.mining.history import Change, History, NoTask
from pytest_codebench.mining.specs import Ask, write_spec
from pytest_codebench.mining.verification import Verifier
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.config import Limits, RepositorySource, TaskConfig
from pytest_codebench.suite.files import MAX_TASK_MB
from pytest_codebench.suite.git import without_credentials
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.repository import Commit
from pytest_codebench.suite.task import Task

_TEST_HIDDEN = b'"""The hidden tests are those in overlay/, which is laid over the repository."""\n'
# The times are for each test. Calibration raises them where a test of the reference is slow.
_LIMITS = Limits(cpu_seconds=5.0, memory_mb=4096, processes=256)
_ID_DIGITS = 7


@dataclass
class Options:
    # Installed besides what the project is found to need.
    requires: Sequence[str] = ()
    # By number, the text of the issues that commits may mention.
    issues: dict[int, str] = field(default_factory=dict)
    # A model that writes the specs.
    ask: Ask | None = None
    all_tests: bool = False


class Mined(NamedTuple):
    """What became of one commit."""

    sha: str
    subject: str
    # The task's folder, or else why there is none.
    folder: Path | None = None
    why_not: str = ""
    # Empty for a task that was there already.
    fail_to_pass: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Miner:
    """Makes tasks of one repository's commits. Safe from any thread."""

    def __init__(self, history: History, engine: Engine, options: Options) -> None:
        self._history = history
        self._options = options
        self._verifier = Verifier(engine, all_tests=options.all_tests)

    def task_name(self, sha: str) -> str:
        return f"{self._history.name}_{sha[:_ID_DIGITS]}"

    def mine_all(
        self, revisions: str, last: int | None, dest: Path, threads: int
    ) -> Iterator[Mined]:
        """Each commit's result. Merges come last, and stand in for branches with no task."""
        history = self._history
        commits = history.commits(revisions, last)
        merges = set(history.commits(revisions, last, "--merges"))
        of_the_trunk = set(history.commits(revisions, last, "--merges", "--first-parent"))
        made: set[str] = set()

        def mine(sha: str) -> Mined:
            change = history.change(sha)
            result = Mined(sha, change.message.strip().partition("\n")[0])
            folder = dest / self.task_name(sha)
            if is_task(folder):
                return result._replace(folder=folder)
            if sha in merges and sha not in of_the_trunk:
                return result._replace(why_not="is a merge within a branch")
            if sha in merges and made.intersection(history.commits(f"{sha}^..{sha}")):
                return result._replace(why_not="merges commits that are tasks themselves")
            try:
                return self.mine(change, folder)
            except NoTask as error:
                return result._replace(why_not=str(error))

        pool = ThreadPoolExecutor(threads)
        try:
            for are_merges in False, True:
                for result in pool.map(
                    mine, [sha for sha in commits if (sha in merges) == are_merges]
                ):
                    if result.folder:
                        made.add(result.sha)
                    yield result
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def mine(self, change: Change, folder: Path, *, copies_repository: bool = False) -> Mined:
        """Write the commit's task into `folder`, once it is verified. Raises `NoTask`."""
        task = self._draft(change, folder)
        task = replace(task, config=self._verifier.verify(task, change))
        assert task.config.tests

        spec = write_spec(change, self._options.issues, self._options.ask)
        task.files["spec.md"] = spec.text.encode()
        gaps = spec_gaps(task, reference_of(task).files.values())

        files, config = dict(task.files), task.config
        copy = _copy_of(change) if copies_repository else None
        if copy is None:
            config = replace(
                config, repository=RepositorySource(self._url(folder), change.parents[0])
            )
        add_files({"task.toml": as_toml(config).encode(), **files, **(copy or {})}, folder)
        warnings = [*spec.warnings, *(gap.message for gap in gaps)]
        subject = change.message.strip().partition("\n")[0]
        return Mined(change.sha, subject, folder, "", task.config.tests.fail_to_pass, warnings)

    def _draft(self, change: Change, folder: Path) -> Task:
        patch = change.patch(change.code) if change.code else b""
        try:
            decode(patch, "its patch")
        except CodebenchError:
            raise NoTask("changes a file that is not UTF-8, which no model's patch can") from None
        files = {"reference.patch": patch, "test_hidden.py": _TEST_HIDDEN}
        files |= {f"overlay/{name}": change.after[name] for name in change.tests}
        config = TaskConfig(
            category="repository",
            created=change.date,
            requires=list(self._options.requires),
            limits=_LIMITS,
            context=[
                name for name in change.code if name in change.before and name.endswith(".py")
            ],
        )
        repository = Commit(change.url, change.before.digest)
        return Task(folder.name, str(folder.absolute()), config, files, repository=repository)

    def _url(self, folder: Path) -> str:
        """A task that lies in its own repository names it by a relative path, and moves with it."""
        url = self._history.url
        if self._history.is_local and Path(os.path.abspath(folder)).is_relative_to(url):
            return os.path.relpath(url, folder)
        return without_credentials(url)


def _copy_of(change: Change) -> dict[str, bytes] | None:
    """The files of `repo/`. None if a copy would be huge, or lose links or the version."""
    before = change.before
    copy = {f"repo/{name}": content for name, content in before.items()}
    packaging = b"".join(body for name, body in copy.items() if name.endswith(("toml", "setup.py")))
    takes_version_from_git = any(word in packaging for word in (b"scm", b"vcs", b"versioning"))
    if before.links or takes_version_from_git or sum(map(len, copy.values())) > MAX_TASK_MB << 20:
        return None
    return copy
