import pytest

from pytest_codebench.suite.cases import as_line


@pytest.fixture
def cases_task(write_task):
    """Writes a task of rows: `cases_task(rows, "tolerance = 0", {"checker.py": text})`."""

    def write(rows, settings="", more=None):
        files = {
            "cases_hidden.jsonl": "".join(map(as_line, rows)),
            "task.toml": f"entry_points = ['f']\n{settings}",
        }
        return write_task(None, None, files | (more or {}))

    return write
