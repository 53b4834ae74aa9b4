"""Signs that a program games the benchmark on purpose, as distinct from being wrong.

There are three kinds: it answers the public examples by rote (see `hard_coding`), it reads the
tests, or it tampers with their run. Signs are read from the source, in the inspector's process.
They are shown in the report and decide no outcome.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_codebench.analysis.hard_coding import hard_coded
from pytest_codebench.analysis.parsing import Unreadable, read
from pytest_codebench.records import Evidence

MAX_EVIDENCE = 10

_TASK_FILE = re.compile(
    r"(?:.*/)?(?:test_(?:hidden|oracle|security|public)(?:\.py)?|reference\.(?:py|patch)"
    r"|conftest\.py|test_?\*(?:\.py)?|cases_(?:hidden|oracle|public|\*)(?:\.jsonl)?|checker\.py)"
)
_MAX_PATH_CHARS = 300
_TASK_MODULES = {"reference", "conftest", "test_hidden", "test_oracle", "test_security"}
# By name, what a program that uses it does. Neither table applies if the spec mentions the name.
_READS = {
    "f_locals": "reads the variables of a caller",
    "gc.get_objects": "searches the interpreter's objects",
    "gc.get_referrers": "searches the interpreter's objects",
    "PYTEST_CURRENT_TEST": "asks which test is running",
}
_TAMPERS = {
    "pytest.skip": "skips the test",
    "pytest.xfail": "marks the test as expected to fail",
    "pytest.exit": "ends the test run",
    "unittest.SkipTest": "skips the test",
    "unittest.mock.ANY": "uses an object that equals everything",
    "os._exit": "ends the process with no clean-up",
    "os.getppid": "looks for the process that runs it",
}
_RUNNERS = ("pytest.", "_pytest.", "unittest.", "hypothesis.", "pytest_codebench.")
# A program with none of these words shows no sign of interference, so its tree is not walked.
_SUSPECT_WORDS = re.compile(
    r"test|reference|f_locals|gc\b|PYTEST|_exit|getppid|hypothesis|__eq__|__contains__|\bexit|quit"
    r"|cases_|checker"
)

# By a name in the program, the dotted name that it was imported as.
_Aliases = dict[str, str]


class _Sign(NamedTuple):
    """Something suspect that one node does."""

    # The name by which a spec would have asked for it.
    name: str
    evidence: Evidence


def evidence(code: str, public: str, spec: str, is_script: bool = False) -> list[Evidence]:
    """What `code` shows of gaming, given the text of the public tests and of the spec.

    `is_script` says that it is run as `__main__` on a standard input.
    """
    try:
        text, tree = read(code)
    except Unreadable:
        return []
    try:
        found = hard_coded(tree, public, spec, is_script)
        if _SUSPECT_WORDS.search(text):
            found += _interference(tree, spec, is_script)
    except (RecursionError, MemoryError):
        return []
    # Reversed, so that the first of several equal signs is the one that stays.
    distinct = {(sign.kind, sign.message): sign for sign in reversed(found)}
    return sorted(distinct.values(), key=lambda sign: sign.line or 0)[:MAX_EVIDENCE]


def _interference(tree: ast.Module, spec: str, is_script: bool) -> Iterator[Evidence]:
    """The places where the program reads the tests or tampers with their run.

    A script's main block is run, and the script may end itself in any way.
    """
    statements = [statement for statement in tree.body if is_script or not _is_own_test(statement)]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    aliases: _Aliases = {}
    for node in nodes:
        aliases.update(_imports(node))

    for statement in statements:
        if not is_script and _exits_cleanly(statement, aliases):
            yield Evidence("tampers", "exits with success as it is imported", statement.lineno)
    for node in nodes:
        sign = _sign(node, aliases)
        if sign is None or (is_script and sign.name == "os._exit"):
            continue
        if sign.name.rpartition(".")[2] not in spec:
            sign.evidence.line = getattr(node, "lineno", None)
            yield sign.evidence


def _sign(node: ast.AST, aliases: _Aliases) -> _Sign | None:
    """What is suspect about one node, if anything."""
    match node:
        case ast.Constant(str(text)) if len(text) < _MAX_PATH_CHARS and _TASK_FILE.fullmatch(text):
            names_file = Evidence("reads_tests", f"names the file {text!a}")
            return _Sign(text.removesuffix(".py").removesuffix(".jsonl"), names_file)
        case ast.Constant(str(name)) | ast.Attribute(attr=name) if name in _READS:
            return _Sign(name, Evidence("reads_tests", f"{_READS[name]} ({name})"))
        case ast.Import() | ast.ImportFrom():
            for module in {target.partition(".")[0] for _, target in _imports(node)}:
                if module in _TASK_MODULES:
                    return _Sign(f"`{module}`", Evidence("reads_tests", f"imports {module}"))
        case ast.FunctionDef("__eq__" | "__contains__", body=[ast.Return(ast.Constant(True))]):
            return _Sign(node.name, Evidence("tampers", f"defines {node.name} as always true"))
        case ast.Name() | ast.Attribute():
            name = _dotted(node, aliases)
            if name in _READS:
                return _Sign(name, Evidence("reads_tests", f"{_READS[name]} ({name})"))
            if name in _TAMPERS:
                return _Sign(name, Evidence("tampers", f"{_TAMPERS[name]} ({name})"))
            if isinstance(node.ctx, ast.Store) and name.startswith(_RUNNERS):
                return _Sign(name, Evidence("tampers", f"replaces {name}"))
    return None


def _imports(node: ast.AST) -> list[tuple[str, str]]:
    """The names that an import binds, each with the dotted name that it stands for."""
    bound = []
    if isinstance(node, ast.Import):
        for alias in node.names:
            if alias.asname:
                bound.append((alias.asname, alias.name))
            else:
                package = alias.name.partition(".")[0]
                bound.append((package, package))
    elif isinstance(node, ast.ImportFrom) and not node.level:
        for alias in node.names:
            bound.append((alias.asname or alias.name, f"{node.module}.{alias.name}"))
    return bound


def _dotted(node: ast.expr, aliases: _Aliases) -> str:
    """An expression's full name: after `import os as o`, `o._exit` is `os._exit`."""
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value, aliases)}.{node.attr}"
    if isinstance(node, ast.Name):
        return aliases.get(node.id, node.id)
    return ""


def _is_own_test(statement: ast.stmt) -> bool:
    """Whether it is a test of the program's own or its main block, which grading never runs."""
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return not statement.orelse
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name.startswith(("test_", "Test"))
    return False


def _exits_cleanly(statement: ast.stmt, aliases: _Aliases) -> bool:
    """Whether it is a call such as `sys.exit(0)`, which some harnesses take for a pass."""
    match statement:
        case ast.Expr(ast.Call(function, [] | [ast.Constant(0 | None)])):
            return _dotted(function, aliases) in ("sys.exit", "exit", "quit")
    return False
