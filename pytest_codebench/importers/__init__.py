"""Turn published benchmarks into task folders. No importer runs any of the code that it reads.

Each format is a module with `read(source, options)`, which yields a `Draft` for each task.
"""

from importlib import import_module
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import Draft, Options, write_drafts

FORMATS = (
    "humaneval",
    "humaneval-plus",
    "mbpp",
    "mbpp-plus",
    "codeassay",
    "bigcodebench",
    "classeval",
    "exercism",
    "cweval",
)


def import_suite(format: str, source: Path, dest: Path, options: Options = Options()) -> list[Path]:  # noqa: B008
    """Write the tasks of `source` under `dest`, and return their folders."""
    if not source.exists():
        raise CodebenchError(f"{source}: no such file or folder")
    importer = import_module(f"{__name__}.formats.{format.replace('-', '_')}")
    drafts: list[Draft] = list(importer.read(source, options))
    if not drafts:
        raise CodebenchError(f"{source} holds no task in the format {format}")
    return write_drafts(drafts, dest)
