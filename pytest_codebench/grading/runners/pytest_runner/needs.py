"""What a check's tests need, read from their source. No candidate has a say in it."""

import ast
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from pytest_codebench import syntax
from pytest_codebench.grading.runners.pytest_runner import crossing
from pytest_codebench.grading.runners.pytest_runner.usage import Usage

# The plugins that give these are not in a warm judge.
_COLD = {
    *("capsys", "capfd", "capsysbinary", "capfdbinary", "caplog", "cache", "doctest_namespace"),
    *("record_property", "recwarn", "pytest.mark.filterwarnings"),
}
_STARTS_PROGRAMS = ("subprocess", "os.popen")
_READS_SOURCE = ("inspect.getsource", "inspect.getsourcelines")
# These facets leave nothing behind in a judge.
_PASSING_FACETS = {"folder", "given_environment", "random", "replacements"}
# The tests use these for their own running, or only for annotations.
_NOT_WATCHED = {"__future__", "builtins", "sys", "typing", "unittest", "warnings"}
# A test that imports only these leaves nothing behind in its judge.
_STATELESS = """
    __future__ abc array ast base64 bisect cmath collections contextlib copy dataclasses datetime
    enum fractions functools gzip hashlib heapq hmac io itertools json math numbers numpy operator
    os pathlib pickle pytest pytest_codebench random re reference solution statistics string struct
    sys textwrap time types typing unicodedata unittest uuid zlib
"""


class Needs(NamedTuple):
    # Why the tests must share a process with the candidate, if they must.
    shared: str | None
    cold: bool
    stateless: bool
    hypothesis: bool
    # The process-wide state that both ends of the bridge must follow.
    facets: list[str]
    # The standard modules in which the candidate must not replace what the tests call.
    libraries: list[str]
    usage: Usage


def needs(sources: Mapping[str, bytes], local: Collection[str], *, repository: bool) -> Needs:
    """`local` names the modules that are no library's: helpers, and a repository's packages."""
    usage = Usage()
    for tree in _in_use(sources):
        usage.add(tree)
    own = {"solution", "reference", *local}
    for names in usage.names, usage.assigned, usage.rechecked, usage.whole_modules:
        names -= {name for name in names if name.partition(".")[0] in own}
    facets, libraries = _facets(usage), sorted(filter(_is_watched_library, usage.modules))
    if libraries:
        facets.add("replacements")
    obstacle = next(_obstacles(usage, facets, repository), None)
    has_plugins = any(b"pytest_plugins" in source for source in sources.values())
    return Needs(
        shared=obstacle and f"a test {obstacle}",
        cold=has_plugins or not _COLD.isdisjoint(usage.parameters | usage.names),
        stateless=usage.imported <= {*_STATELESS.split(), *local} and facets <= _PASSING_FACETS,
        hypothesis="hypothesis" in usage.imported,
        # The candidate imports the libraries, and looks at them, before any is patched.
        facets=sorted(facets, key=lambda facet: (facet != "replacements", facet)),
        libraries=libraries,
        usage=usage,
    )


def _is_watched_library(module: str) -> bool:
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names and top not in _NOT_WATCHED


def _facets(usage: Usage) -> set[str]:
    facets = {"folder"}
    facets.update(filter(None, map(crossing.facet_of, usage.names | usage.assigned)))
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
    """What the tests do that is not known to work across the bridge."""
    for name in sorted(usage.names):
        if crossing.facet_of(name) is None and not _is_plain_builtin(name):
            yield f"uses `{name}`, which is not known to work from another process"
    # `random` is passed where a generator is wanted.
    for module in sorted(usage.whole_modules - {"random"}):
        yield f"handles the module `{module}` as a whole"
    for name in sorted(usage.rechecked):
        if crossing.facet_of(name) != "patches":
            yield f"checks that `{name}` is what it was"
    for name in sorted(usage.builtins & {*crossing.OPAQUE_BUILTINS, "__builtins__"}):
        yield f"uses `{name}`"
    for name in sorted(usage.attributes & crossing.OPAQUE_ATTRIBUTES):
        yield f"reads `{name}`"
    starts_programs = _runs_programs(usage)
    reads_source = "__file__" in usage.attributes or not usage.names.isdisjoint(_READS_SOURCE)
    if repository and (starts_programs or reads_source):
        yield "starts programs from the repository, or reads its source"
    if starts_programs and (reads_source or "environment" in facets):
        yield "starts a program that the solution has a say in"


def _runs_programs(usage: Usage) -> bool:
    """To name one of `subprocess`'s exceptions or constants starts nothing."""
    called = {name for name in usage.names if name.startswith(_STARTS_PROGRAMS)}
    return any(not name.endswith(("Error", "Expired", "PIPE", "DEVNULL")) for name in called)


def _is_plain_builtin(name: str) -> bool:
    module, _, attribute = name.partition(".")
    return module == "builtins" and attribute not in {*crossing.OPAQUE_BUILTINS, "__dict__"}


def _in_use(sources: Mapping[str, bytes]) -> list[ast.Module]:
    """The files, without the fixtures of a `conftest.py` that nothing asks for."""
    trees, spare = [], []
    for name, source in sources.items():
        # The reference's run will say what is wrong with a file that does not parse.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                tree = syntax.parse(source)
            trees.append(tree)
            if name.endswith("conftest.py"):
                fixtures = list(filter(_is_optional_fixture, tree.body))
                tree.body = [node for node in tree.body if node not in fixtures]
                spare += [(tree, fixture) for fixture in fixtures]
    while spare:
        words = set(re.findall(r"\w+", "".join(map(ast.dump, trees))))
        if not (asked := [entry for entry in spare if vars(entry[1])["name"] in words]):
            break
        for tree, fixture in asked:
            tree.body.append(fixture)
            spare.remove((tree, fixture))
    return trees


def _is_optional_fixture(node: ast.stmt) -> bool:
    marks = " ".join(map(ast.unparse, getattr(node, "decorator_list", ())))
    return "fixture" in marks and "autouse" not in marks and "name=" not in marks
