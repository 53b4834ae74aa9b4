"""What a check's tests need, read from their source. No candidate has a say in it."""

import ast
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

# Across a process boundary these see nothing, so a test that uses one would pass any program.
_SEES_ONE_PROCESS = {
    "replaces code with `patch`": "unittest.mock.patch mock.patch mocker freezegun time_machine",
    "replaces code with `monkeypatch`": "monkeypatch.setattr monkeypatch.delattr "
    "monkeypatch.setitem monkeypatch.delitem monkeypatch.context monkeypatch.syspath_prepend "
    "pytest.MonkeyPatch",
    "captures output": "capsys capfd capsysbinary capfdbinary contextlib.redirect_stdout "
    "contextlib.redirect_stderr sys.stdout sys.stderr sys.stdin",
    "captures logs or warnings": "caplog recwarn pytest.warns pytest.deprecated_call "
    "pytest.mark.filterwarnings self.assertLogs "
    "self.assertNoLogs self.assertWarns self.assertWarnsRegex logging.getLogger",
    "looks at the process": "os.environ os.getenv os.getcwd os.umask os.getpid pathlib.Path.cwd "
    "threading.active_count threading.enumerate asyncio.all_tasks sys.setswitchinterval "
    "sys.setrecursionlimit sys.settrace sys.addaudithook sys.modules sys.getrefcount sys.getsizeof "
    "gc weakref tracemalloc resource psutil signal.signal signal.alarm time.process_time "
    "decimal.getcontext decimal.localcontext random.getstate numpy.random.seed "
    "matplotlib.pyplot multiprocessing time.tzset decimal.setcontext locale.setlocale",
    "reads or reloads the solution": "inspect.getsource inspect.getsourcelines importlib.reload "
    "solution.__file__ runpy doctest",
}
_WHY = {name: why for why, names in _SEES_ONE_PROCESS.items() for name in names.split()}
_FIXTURES = ("monkeypatch", "self", "solution", "pytest_plugins")
# The plugins that give these are not in a warm judge.
_COLD = {
    *("capsys", "capfd", "capsysbinary", "capfdbinary", "caplog", "cache", "doctest_namespace"),
    *("record_property", "pytest.mark.filterwarnings", "pytest_plugins"),
}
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
    seeds_random: bool


def needs(sources: Mapping[str, bytes], local: set[str], *, repository: bool) -> Needs:
    """`local` names the helper modules among `sources`."""
    used: set[str] = set()
    imported: set[str] = set()
    reasons: list[str] = []
    for tree in _in_use(sources):
        nodes = list(ast.walk(tree))
        aliases = _aliases(nodes)
        imported |= {name.partition(".")[0] for name in aliases.values()}
        used |= _names(nodes, aliases)
        reasons += _assignments(nodes, aliases) + _warning_traps(nodes, aliases)
    reasons += [_WHY[name] for name in sorted(used & _WHY.keys())]
    if repository and "subprocess" in imported:
        reasons.append("starts programs from the repository")
    stateless = imported <= {*_STATELESS.split(), *local}
    why = f"a test {reasons[0]}" if reasons else None
    cold, seeds = not _COLD.isdisjoint(used), "random.seed" in used
    return Needs(why, cold, stateless, "hypothesis" in imported, seeds)


def _in_use(sources: Mapping[str, bytes]) -> list[ast.Module]:
    """The files, without the fixtures of a `conftest.py` that nothing asks for."""
    trees, spare = [], []
    for name, source in sources.items():
        # The reference's run will say what is wrong with a file that does not parse.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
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


def _aliases(nodes: list[ast.AST]) -> dict[str, str]:
    aliases = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                aliases[alias.asname or top] = alias.name if alias.asname else top
                aliases[f"import {alias.name}"] = alias.name
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                name = f"* {node.module}" if alias.name == "*" else alias.asname or alias.name
                aliases[name] = f"{node.module}.{alias.name}"
    return aliases


def _dotted(node: ast.AST, aliases: dict[str, str]) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if isinstance(node, ast.Name) and (node.id in aliases or node.id in _FIXTURES):
        return ".".join([aliases.get(node.id, node.id), *reversed(parts)])
    return ""


def _names(nodes: list[ast.AST], aliases: dict[str, str]) -> set[str]:
    """The imported things that are used, by full name with every prefix, and the fixtures."""
    found = {_dotted(node, aliases) for node in nodes if isinstance(node, ast.Name | ast.Attribute)}
    names = {name.rsplit(".", cut)[0] for name in found for cut in range(name.count(".") + 1)}
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if "monkeypatch" in arguments:
        # A helper may know the fixture by another name.
        names |= {f"monkeypatch.{node.attr}" for node in nodes if isinstance(node, ast.Attribute)}
    return names | arguments & {*_COLD, "recwarn", "mocker"}


def _warning_traps(nodes: list[ast.AST], aliases: dict[str, str]) -> list[str]:
    """To silence warnings needs no help from the candidate's process. To record or raise does."""
    calls = [n for n in nodes if isinstance(n, ast.Call)]
    texts = [ast.unparse(c) for c in calls if _dotted(c.func, aliases).startswith("warnings.")]
    return ["captures logs or warnings" for text in texts if "record" in text or "'error" in text]


def _assignments(nodes: list[ast.AST], aliases: dict[str, str]) -> list[str]:
    """Setting the solution's own attributes crosses the bridge. Setting a library's does not."""
    targets = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    names = [_dotted(target, aliases) for target in targets]
    return [f"assigns to `{n}`" for n in names if n and not n.startswith(_FIXTURES)]
