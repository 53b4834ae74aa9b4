"""`codebench new --from-commit`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from pytest_codebench.cli._suites import warn
from pytest_codebench.environments.private_paths import private_paths
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.importers.draft import add_files
from pytest_codebench.mining.from_commit import draft_from_commit
from pytest_codebench.records import Attempt
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.mistakes import link_left_out
from pytest_codebench.suite.support import Support
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten

# An empty patch fails before any test runs. This one applies and changes no behaviour.
_NO_CHANGE = """\
diff --git a/codebench-unchanged.txt b/codebench-unchanged.txt
new file mode 100644
--- /dev/null
+++ b/codebench-unchanged.txt
@@ -0,0 +1 @@
+unchanged
"""
_LISTED = 10


def new_from_commit(
    repository: str, revision: str, path: Path | None, requires: Sequence[str] = ()
) -> None:
    """Write the task, if its tests fail before the commit and pass after it."""
    draft = draft_from_commit(repository, revision, requires)
    for link in draft.links:
        warn(f"in the repository, {link_left_out(link)}")
    path = path or Path("tasks", draft.name)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise CodebenchError(f"{path} exists; name a new folder for the task")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, draft.name)
        add_files(draft.files, folder)
        before, isolation = _verify(load_task(folder, Support(Path(scratch))))
    add_files(draft.files, path)
    failed = [test.name for test in before.tests if test.outcome == "failed"]
    lines = [
        f"Made {path}, which runs {isolation}. Its tests pass after the commit and fail before:"
    ]
    lines += [f"  {name}" for name in failed[:_LISTED] or [str(before.reason)]]
    lines += [f"  and {len(failed) - _LISTED} more"] * (len(failed) > _LISTED)
    lines.append(f"{path / 'spec.md'} is the commit's message: make it say all that is wanted.")
    if draft.unspecified:
        lines.append(f"The tests need names that it lacks: {', '.join(draft.unspecified)}")
    click.echo(printable("\n".join(lines)))


def _verify(task: Task) -> tuple[Attempt, str | None]:
    with Pool.local(Settings(secrets=private_paths([task])), workers=1) as pool:
        after = pool.submit(Job(task, task.reference or "")).result()
        if after.attempt.outcome != "passed":
            why = shorten(" ".join(" ".join(after.attempt.output.values()).split()), 600)
            raise CodebenchError(
                f"the commit's tests do not pass after it, so no task was made: {why} "
                "(name any package that they lack with --requires)"
            )
        before = pool.submit(Job(task, _NO_CHANGE)).result().attempt
    if before.outcome == "passed":
        raise CodebenchError("the commit's tests pass before it too, so no task was made")
    if before.outcome == "unscored" or before.reason == "patch":
        raise CodebenchError(f"the tests could not be run before the commit: {before.output}")
    return before, after.task.isolation
