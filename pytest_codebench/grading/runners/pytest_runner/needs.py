"""Work out from the source of a check's tests how they must be run. No candidate has a say in it.

`usage` reads which names the tests use, `crossing` lists the names that work across the bridge, and
this puts the two together. It runs in the worker.
"""

import ast
import logging
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from pytest_codebench import syntax
from pytest_codebench.grading.runners.pytest_runner import crossing
from pytest_codebench.grading.runners.pytest_runner.usage import Usage

logger = logging.getLogger(__name__)

# The fixtures and marks of the plugins that a warm judge does without.
_NEEDS_COLD = {
    "cache",
    "capfd",
    "capfdbinary",
    "caplog",
    "capsys",
    "capsysbinary",
    "doctest_namespace",
    "pytest.mark.filterwarnings",
    "record_property",
    "recwarn",
}
_STARTS_PROGRAMS = ("subprocess", "os.popen")
# How the names of `subprocess`'s exceptions and constants end. To use one starts nothing.
_STARTS_NOTHING = ("Error", "Expired", "PIPE", "DEVNULL")
_READS_SOURCE = ("inspect.getsource", "inspect.getsourcelines")
# The tests use these modules for their own running, or only for annotations.
_NOT_WATCHED = {"__future__", "builtins", "sys", "typing", "unittest", "warnings"}
# Tests that follow only these facets, and import only these modules, leave nothing in their judge.
_STATELESS_FACETS = {"folder", "given_environment", "random", "replacements"}
# `sqlite3` is not among them: a `PRAGMA` on a test's connection can set a limit for the process.
_STATELESS_MODULES = """
    __future__ abc array ast base64 binascii bisect cmath collections contextlib copy csv
    dataclasses datetime enum errno fractions functools gzip hashlib heapq hmac html io
    ipaddress itertools json math numbers numpy operator os pathlib pickle pytest pytest_codebench
    queue random re reference secrets solution stat statistics string struct sys textwrap threading
    time types typing unicodedata unittest uuid zlib
""".split()

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Needs(NamedTuple):
    """What the pytest runner must give one check's tests."""

    # Why the tests must share a process with the candidate. None if they can run split.
    shared: str | None
    # Whether they need a pytest of their own, in place of the judge's warm session.
    cold: bool
    # Whether they leave nothing behind in their judge, which may then run another check.
    stateless: bool
    # Whether they import Hypothesis, which the judges' fork server must then load first.
    hypothesis: bool
    # The kinds of process-wide state that both ends of the bridge must keep alike, in order.
    facets: list[str]
    # The standard modules in which the candidate must not replace what the tests call.
    libraries: list[str]
    # The names that all of this was worked out from.
    usage: Usage


def needs(sources: Mapping[str, bytes], local: Collection[str], *, repository: bool) -> Needs:
    """The needs of the tests in `sources`, which are by file name.

    `local` names the modules that are no library's: helpers, and a repository's packages.
    """
    usage = Usage()
    for tree in _code_in_use(sources):
        usage.add(tree)
    usage.forget({"solution", "reference", *local})

    libraries = sorted(filter(_is_watched_library, usage.modules))
    facets = _facets(usage)
    if libraries:
        facets.add("replacements")
    obstacle = next(_obstacles(usage, facets, repository), None)
    loads_plugins = any(b"pytest_plugins" in source for source in sources.values())
    imports_no_state = usage.imported <= {*_STATELESS_MODULES, *local}
    found = Needs(
        shared=f"a test {obstacle}" if obstacle else None,
        cold=loads_plugins or not _NEEDS_COLD.isdisjoint(usage.parameters | usage.names),
        stateless=imports_no_state and facets <= _STATELESS_FACETS,
        hypothesis="hypothesis" in usage.imported,
        # `replacements` comes first: the candidate must see the libraries before any is patched.
        facets=sorted(facets, key=lambda facet: (facet != "replacements", facet)),
        libraries=libraries,
        usage=usage,
    )
    logger.debug(
        "needs of %r: shared=%r, cold=%s, stateless=%s, facets=%s",
        list(sources),
        found.shared,
        found.cold,
        found.stateless,
        found.facets,
    )
    return found


def _is_watched_library(module: str) -> bool:
    package = module.partition(".")[0]
    return package in sys.stdlib_module_names and package not in _NOT_WATCHED


def _facets(usage: Usage) -> set[str]:
    """The facets that the tests' names call for, and those that every check has."""
    facets = {"folder"}
    for name in usage.names | usage.assigned:
        if facet := crossing.facet_of(name):
            facets.add(facet)
    for name in usage.parameters | usage.attributes | usage.builtins:
        facets.update(crossing.BY_BARE_NAME.get(name, ()))
    if usage.assigned:
        facets.add("patches")
    if "random" in usage.whole_modules:
        facets.add("random")
    if "environment" not in facets:
        facets.add("given_environment")
    return facets


def _obstacles(usage: Usage, facets: set[str], repository: bool) -> Iterator[str]:
    """What the tests do that is not known to work across the bridge, to follow "a test"."""
    for name in sorted(usage.names):
        if crossing.facet_of(name) is None and not _is_plain_builtin(name):
            yield f"uses `{name}`, which is not known to work from another process"
    # The module `random` is often passed where a generator is wanted, which works.
    for module in sorted(usage.whole_modules - {"random"}):
        yield f"handles the module `{module}` as a whole"
    for name in sorted(usage.rechecked):
        if crossing.facet_of(name) != "patches":
            yield f"checks that `{name}` is what it was"
    for name in sorted(usage.builtins & {*crossing.OPAQUE_BUILTINS, "__builtins__"}):
        yield f"uses `{name}`"
    for name in sorted(usage.attributes & crossing.OPAQUE_ATTRIBUTES):
        yield f"reads `{name}`"

    starts_programs = any(map(_starts_a_program, usage.names))
    reads_source = "__file__" in usage.attributes or not usage.names.isdisjoint(_READS_SOURCE)
    if repository and (starts_programs or reads_source):
        yield "starts programs from the repository, or reads its source"
    if starts_programs and (reads_source or "environment" in facets):
        yield "starts a program that the solution has a say in"


def _starts_a_program(name: str) -> bool:
    return name.startswith(_STARTS_PROGRAMS) and not name.endswith(_STARTS_NOTHING)


def _is_plain_builtin(name: str) -> bool:
    """Whether it is a name such as `builtins.sorted`, which reaches nothing that is hidden."""
    module, _, attribute = name.partition(".")
    return module == "builtins" and attribute not in {*crossing.OPAQUE_BUILTINS, "__dict__"}


def _code_in_use(sources: Mapping[str, bytes]) -> list[ast.Module]:
    """The files' trees, without the fixtures of a `conftest.py` that nothing asks for.

    A suite's `conftest.py` serves many tasks. One fixture that cannot cross the bridge must not
    make the checks of all of them shared.
    """
    trees = []
    # By each fixture that has been taken out, the tree that it came from.
    unused: dict[_Definition, ast.Module] = {}
    for name, source in sources.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = syntax.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            # The reference's run will say what is wrong with the file.
            continue
        trees.append(tree)
        if name.endswith("conftest.py"):
            fixtures = _optional_fixtures(tree)
            unused.update(dict.fromkeys(fixtures, tree))
            tree.body = [node for node in tree.body if node not in fixtures]

    # A fixture that is put back may ask for another.
    while unused:
        words = set(re.findall(r"\w+", "".join(map(ast.dump, trees))))
        asked_for = [fixture for fixture in unused if fixture.name in words]
        if not asked_for:
            break
        for fixture in asked_for:
            unused.pop(fixture).body.append(fixture)
    return trees


def _optional_fixtures(tree: ast.Module) -> list[_Definition]:
    """The file's fixtures that run only if their function's name is written somewhere."""
    fixtures = []
    for node in tree.body:
        if not isinstance(node, _Definition):
            continue
        try:
            decorators = " ".join(map(ast.unparse, node.decorator_list))
        except (ValueError, RecursionError, MemoryError):
            return []
        if "fixture" in decorators and "autouse" not in decorators and "name=" not in decorators:
            fixtures.append(node)
    return fixtures
