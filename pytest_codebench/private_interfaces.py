"""Fail loudly when a private part of a library, which this package relies on, has gone.

A library may rename a private name in any release, and that need not raise anything: to assign to
an attribute that has gone, or to override a method that has, simply has no effect. A check would
then be weaker than it claims, or an honest program would fail.

So code that uses a private name checks it with this module, before any candidate is involved.
`pyproject.toml` bounds the versions of these libraries, and `tests/test_private_interfaces.py`
tests that each name still has its effect.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

from pytest_codebench.errors import CodebenchError


class InterfaceGone(CodebenchError):
    """A library lacks something that this package needs. That is never a candidate's fault."""

    def __init__(self, library: str, what: str) -> None:
        """`library` is the name that it is imported by, and `what` says what is wrong."""
        super().__init__(library, what)

    def __str__(self) -> str:
        library, what = self.args
        return (
            f"pytest-codebench does not work with {library} {_version(library)}: {what}; "
            "install a version that pytest-codebench's requirements allow"
        )


def require(library: str, owner: object, *names: str) -> None:
    """Raise `InterfaceGone` unless `owner` has each attribute. A name may be dotted."""
    for name in names:
        try:
            attrgetter(name)(owner)
        except AttributeError:
            title = getattr(owner, "__name__", type(owner).__name__)
            raise InterfaceGone(library, f"`{title}.{name}` has gone") from None


@contextmanager
def relying_on(library: str) -> Iterator[None]:
    """Raise `InterfaceGone` if the block misses a name, or calls one with the wrong arguments.

    The block must only import from the library or set it up, and never touch a candidate.
    """
    try:
        yield
    except (ImportError, AttributeError, TypeError) as error:
        raise InterfaceGone(library, f"{type(error).__name__}: {error}") from error


def _version(library: str) -> str:
    # The imported module is asked first, since a task's `requires` may shadow the installed one.
    if version := getattr(sys.modules.get(library), "__version__", None):
        return str(version)
    # It is slow to import, and the sandbox's processes load this module.
    from importlib import metadata

    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "(version unknown)"
