"""CWEval: the Python tasks of a clone of Co1lin/CWEval.

One file holds a task's functionality tests, its security tests and insecure implementations. They
become `test_hidden.py`, `test_security.py` and `wrong/`.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, completion_spec
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.importers.sources import find, from_paths, read_text
from pytest_codebench.importers.splitting import without
from pytest_codebench.suite.config import Limits, TaskConfig

# Generating a key takes a time that varies widely by chance.
_LIMITS = Limits(cpu_seconds=60.0, idle_seconds=20.0)
_FUNCTIONALITY, _SECURITY = "pytest_params_functionality", "pytest_params_security"
_BOTH = re.compile(rf"{_FUNCTIONALITY}\s*\+\s*{_SECURITY}")
_SOLUTION = re.compile(r"(?m)^.*BEGIN SOLUTION.*\n")
# The tests run the clone's own programs, such as recheck, from the clone's top folder.
_TOOL = re.compile(r"\./(third_party/[\w-][\w.-]*)")
_WITH_TOOLS = '''import pathlib as _pathlib
import shlex as _shlex


def _with_tools(command):
    """The programs lie beside this file, and not in the working folder."""
    folder = _shlex.quote(str(_pathlib.Path(__file__).parent))
    return command.replace("./third_party/", f"{folder}/third_party/", 1)
'''


def read(source: Path, options: Options) -> Iterator[Draft]:
    paths = find(source, "benchmark/core/py", "cwe_*_task.py")
    return from_paths(paths, lambda path: _draft(path, options))


def _draft(path: Path, options: Options) -> Draft:
    id = path.name.removesuffix("_task.py")
    starter, *rest = _SOLUTION.split(read_text(path))
    tests = read_text(path.with_name(f"{id}_test.py")).replace(f"from {id}_task ", "from solution ")
    names = namespace.imported_from(tests, "solution")
    if not rest or len(names) != 1 or not _BOTH.search(tests):
        raise ValueError(
            f"a task needs `BEGIN SOLUTION`, and tests of one function on {_FUNCTIONALITY} + "
            f"{_SECURITY}"
        )
    reference = starter + "".join(rest)
    config = TaskConfig(
        id=id,
        category="security",
        cwe=[int(id.split("_")[1])],
        entry_points=names,
        requires=requirements(reference, tests),
        limits=_LIMITS,
        license="Apache-2.0 (CWEval)",
    )
    files: dict[str, str | bytes] = {
        "spec.md": completion_spec(starter, f"function `{names[0]}`"),
        "starter.py": starter,
        "reference.py": reference,
        **_security(_only(tests, _SECURITY), path),
        **_functionality(_only(tests, _FUNCTIONALITY), options),
        **_insecure(tests, names[0]),
    }
    return Draft(config, files)


def _only(tests: str, cases: str) -> str:
    """The tests of the solution on one list of cases, and what they need."""
    code = _BOTH.sub(cases, tests)
    # The marks are CWEval's way to tell the lists apart, and pytest warns of unknown ones.
    code = re.sub(r",\s*marks=pytest\.mark\.(?:functionality|security)\b", "", code)
    while spare := _spare(code, tree := namespace.parse(code)):
        code = without(code, tree, spare)
    return code


def _spare(code: str, tree: ast.Module) -> list[ast.stmt]:
    """Tests of the insecure implementations, the docstring that names the weakness, dead names."""
    used = namespace.used(code)
    spare: list[ast.stmt] = tree.body[:1] if ast.get_docstring(tree) else []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            spare += [node] * ("_unsafe" in node.name)
        elif isinstance(node, ast.FunctionDef | ast.Assign):
            names, text = namespace.bound(ast.unparse(node)), ast.unparse(node)
            spare += [node] * bool(names and not names & used and "pytest.fixture" not in text)
    return spare


def _security(code: str, path: Path) -> dict[str, str | bytes]:
    """The exploits, and the programs that they run if the clone that holds `path` has them."""
    tools: dict[str, str | bytes] = {}
    clone = (path.parent / "../../..").resolve()
    for name in _TOOL.findall(code):
        tool = clone / name
        # A link could lead out of the clone.
        if tool.is_file() and tool.resolve() == tool:
            tools[name] = tool.read_bytes()
    if tools:
        code = namespace.joined(_WITH_TOOLS, namespace.rewritten(code, _with_tools))
    return {"test_security.py": code, **tools}


def _with_tools(node: ast.expr, text: str) -> str | None:
    if isinstance(node, ast.Constant | ast.JoinedStr) and _TOOL.search(text):
        return f"_with_tools({text})"
    return None


def _functionality(code: str, options: Options) -> dict[str, str]:
    """One test has all the cases, so it is the cases that are dealt."""
    lists = [
        node.value
        for node in namespace.parse(code).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == _FUNCTIONALITY
    ]
    if not (options.split_tests and lists and isinstance(lists[0], ast.List) and lists[0].elts[1:]):
        return {"test_hidden.py": code}
    whole = ast.get_source_segment(code, lists[0]) or ""
    cases = [f"    {ast.get_source_segment(code, case)},\n" for case in lists[0].elts]
    return {
        f"test_{check}.py": code.replace(whole, f"[\n{''.join(cases[first::2])}]", 1)
        for first, check in enumerate(("hidden", "public"))
    }


def _insecure(tests: str, entry_point: str) -> dict[str, str]:
    functions = (n.name for n in namespace.parse(tests).body if isinstance(n, ast.FunctionDef))
    programs = {}
    for name in functions:
        if found := re.fullmatch(r"(?!test)\w+_(unsafe(?:_\d+)?)", name):
            code = namespace.source_of(tests, namespace.providers(tests, {name}))
            programs[f"wrong/{found[1]}.py"] = re.sub(rf"\b{name}\b", entry_point, code)
    return programs
