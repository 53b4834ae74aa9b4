"""Make tasks from real commits with `codebench new --from-commit`, and grade their references.

CLONE is a clone of tkem/cachetools, unless other commits are named.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import imported

COMMITS = ["57d2e48", "e0b98aa", "da5819a"]


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("commits", nargs="*", default=COMMITS)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    suite = Path(tempfile.mkdtemp(prefix="commits-", dir=given.work))
    for commit in given.commits:
        command = ["new", suite / commit, "--from-commit", given.clone, commit]
        subprocess.run([*imported.CODEBENCH, *command], check=True)
    report = imported.grade(given.work, "commits", [suite], ["reference"], "hidden")
    for attempt in report["attempts"]:
        isolation = report["tasks"][attempt["task"]]["isolation"]
        print(attempt["task"], attempt["outcome"], isolation, attempt["stages"])
    return 0 if all(attempt["outcome"] == "passed" for attempt in report["attempts"]) else 1


if __name__ == "__main__":
    sys.exit(main())
