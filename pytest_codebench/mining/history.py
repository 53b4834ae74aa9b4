"""List a repository's commits, and tell what each one does to the tests and to the code."""

import datetime
import os
import re
from dataclasses import dataclass
from functools import cached_property

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.patch.protection import belongs_to_the_tests
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.commits import CommitFiles
from pytest_codebench.suite.git import git, locate, without_credentials
from pytest_codebench.suite.layouts import packages


class NoTask(CodebenchError):
    """A commit cannot be a task. The message says why, as the rest of a sentence about it."""


@dataclass
class Change:
    """One commit, beside its first parent."""

    url: str
    sha: str
    parents: list[str]
    date: datetime.date
    message: str

    @cached_property
    def before(self) -> CommitFiles:
        if not self.parents:
            raise NoTask("has no parent here, so no code to start from")
        return CommitFiles(self.url, self.parents[0])

    @cached_property
    def after(self) -> CommitFiles:
        return CommitFiles(self.url, self.sha)

    @cached_property
    def _changed(self) -> dict[str, bool]:
        """By each file that it adds, changes or deletes, whether that belongs to the tests."""
        old, new = self.before.hashes, self.after.hashes
        names = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
        own_modules = [*packages(self.before), *packages(self.after)]
        return {name: self._is_of_the_tests(name, own_modules) for name in names}

    def _is_of_the_tests(self, name: str, own_modules: list[str]) -> bool:
        """So is every file that a candidate may not change, such as pytest's settings."""
        try:
            return belongs_to_the_tests(name, self.after.get(name), self.before, own_modules)
        except PatchFailed:
            return True

    @property
    def tests(self) -> list[str]:
        """The tests, fixtures and data that it adds or changes."""
        return [name for name, is_test in self._changed.items() if is_test and name in self.after]

    @property
    def code(self) -> list[str]:
        """The other files that it adds, changes or deletes."""
        return [name for name, is_test in self._changed.items() if not is_test]

    def patch(self, names: list[str]) -> bytes:
        """What it does to these files."""
        # The plumbing command, since `git diff` obeys the user's settings for prefixes and colour.
        command = ("--git-dir", self.after.clone, "--literal-pathspecs", "diff-tree", "--patch")
        return git(*command, self.parents[0], self.sha, "--", *names)

    def added_lines(self, name: str) -> list[str]:
        lines = self.patch([name]).decode(errors="replace").splitlines()
        hunks = next((i for i, line in enumerate(lines) if line.startswith("@@ ")), len(lines))
        return [line[1:] for line in lines[hunks:] if line.startswith("+")]


class History:
    """A repository that the user has named, by a folder or a URL."""

    def __init__(self, repository: str) -> None:
        self.is_local = os.path.exists(repository)
        self.url = self._top_of(repository) if self.is_local else repository
        # A folder knows names that its clone does not, such as `origin/main` and `@{upstream}`.
        self._place = ("-C", self.url) if self.is_local else ("--git-dir", str(locate(self.url)[0]))

    @staticmethod
    def _top_of(folder: str) -> str:
        try:
            up = git("-C", folder, "rev-parse", "--show-cdup").decode().strip()
        except CodebenchError as error:
            raise CodebenchError(f"{folder}: {error}") from None
        return os.path.abspath(os.path.join(folder, up))

    @property
    def name(self) -> str:
        """The last part of the path or URL, as a word: `my_shop` for `git@host:my-shop.git`."""
        address = self.url.rstrip("/").removesuffix(".git").rstrip("/")
        return re.sub(r"\W", "_", re.split("[/:]", address)[-1])

    def commits(self, revisions: str, last: int | None = None, *options: str) -> list[str]:
        """The ids of the commits in a range such as `v1.0..main`, the newest first."""
        limit = [] if last is None else [f"--max-count={last}"]
        try:
            listing = git(
                *self._place, "rev-list", *limit, *options, "--end-of-options", revisions, "--"
            )
        except CodebenchError as error:
            raise CodebenchError(f"{without_credentials(self.url)}: {error}") from None
        return listing.decode().split()

    def change(self, revision: str) -> Change:
        if self.is_local:
            (revision,) = self.commits(f"{revision}^{{commit}}", 1) or [revision]
        clone, sha = locate(self.url, revision)
        show = ("--git-dir", clone, "show", "--no-patch", "--no-show-signature", "--encoding=UTF-8")
        facts = git(*show, "--format=%P%n%cs%n%B", sha).decode(errors="replace")
        parents, date, message = facts.split("\n", 2)
        return Change(self.url, sha, parents.split(), datetime.date.fromisoformat(date), message)
