"""ClassEval: FudanSELab/ClassEval, `data/ClassEval_data.json` or the clone."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, completion_spec, published_id
from pytest_codebench.importers.pasted import detach
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.importers.sources import find, from_rows
from pytest_codebench.importers.splitting import files_of_tests
from pytest_codebench.suite.config import Limits, TaskConfig

# ClassEval allows each of a task's test classes this long.
_SECONDS_A_CLASS = 5.0
# A few skeletons open or close a docstring with typographic quotes.
_DOCSTRING_QUOTES = re.compile('^([ \t]*)[\u201c\u201d"]{3}[ \t]*$', re.MULTILINE)


class Row(Struct):
    task_id: str | int
    skeleton: str
    test: str
    solution_code: str
    class_name: str
    test_classes: list[str]
    import_statement: list[str] = []


def read(source: Path, options: Options) -> Iterator[Draft]:
    if source.is_dir():
        source = find(source, "data", "ClassEval_data.json")[0]
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    name = namespace.identifier(row.class_name)
    tests = detach(row.test, row.solution_code, name)
    seconds = _SECONDS_A_CLASS * max(len(row.test_classes), 1)
    # ClassEval puts these above each sample, and a few skeletons do not show them.
    prelude = "".join(f"{statement}\n" for statement in row.import_statement)
    config = TaskConfig(
        id=published_id(row.task_id, "ClassEval"),
        entry_points=[name],
        prelude=prelude,
        requires=requirements(prelude, row.solution_code, tests),
        limits=Limits(cpu_seconds=seconds, idle_seconds=seconds),
        license="CC-BY-NC-4.0 (FudanSELab)",
    )
    starter = _DOCSTRING_QUOTES.sub(r'\1"""', row.skeleton) + "\n"
    files = {
        "spec.md": completion_spec(starter, f"class `{name}`"),
        "starter.py": starter,
        "reference.py": row.solution_code,
    }
    return Draft(config, files | files_of_tests(tests, options))
