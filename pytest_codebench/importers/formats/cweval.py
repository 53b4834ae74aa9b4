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
from pytest_codebench.suite.config import Limits, TaskConfig

# Generating a key takes a time that varies widely by chance.
_LIMITS = Limits(cpu_seconds=60.0, idle_seconds=20.0)
# A task has one test, which is parametrized with the sum of two lists of cases.
_FUNCTIONALITY = "pytest_params_functionality"
_SECURITY = "pytest_params_security"
_BOTH_LISTS = re.compile(rf"{_FUNCTIONALITY}\s*\+\s*{_SECURITY}")
_MARK = re.compile(r",\s*marks=pytest\.mark\.(?:functionality|security)\b")
# The line of a task's file at which its starter ends.
_BEGIN_SOLUTION = re.compile(r"(?m)^.*BEGIN SOLUTION.*\n")
# The name of an insecure implementation, such as `read_file_unsafe_0`.
_INSECURE = re.compile(r"(?!test)\w+_(?P<variant>unsafe(?:_\d+)?)")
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
    task_id = path.name.removesuffix("_task.py")
    starter, *solution = _BEGIN_SOLUTION.split(read_text(path))
    tests = read_text(path.with_name(f"{task_id}_test.py"))
    tests = tests.replace(f"from {task_id}_task ", "from solution ")
    names = namespace.imported_from(tests, "solution")
    if not solution or len(names) != 1 or not _BOTH_LISTS.search(tests):
        raise ValueError(
            f"a task needs `BEGIN SOLUTION`, and tests of one function on {_FUNCTIONALITY} + "
            f"{_SECURITY}"
        )
    [entry_point] = names
    reference = starter + "".join(solution)
    # An id is like `cwe_022_0`.
    cwe = int(task_id.split("_")[1])
    config = TaskConfig(
        id=task_id,
        category="security",
        cwe=[cwe],
        entry_points=[entry_point],
        requires=requirements(reference, tests),
        limits=_LIMITS,
        license="Apache-2.0 (CWEval)",
    )
    files: dict[str, str | bytes] = {
        "spec.md": completion_spec(starter, f"function `{entry_point}`"),
        "starter.py": starter,
        "reference.py": reference,
        **_security_files(_tests_on(tests, _SECURITY), path),
        **_functionality_files(_tests_on(tests, _FUNCTIONALITY), options),
        **_insecure_programs(tests, entry_point),
    }
    return Draft(config, files)


def _tests_on(tests: str, list_name: str) -> str:
    """The test of the solution on one list of cases, and only what it needs."""
    code = _BOTH_LISTS.sub(list_name, tests)
    # The marks are CWEval's way to tell the lists apart, and pytest warns of unknown ones.
    code = _MARK.sub("", code)
    # Removing one statement may leave another unused.
    while True:
        tree = namespace.parse(code)
        used = namespace.used_names(code)
        spare = [node for node in tree.body if _is_spare(node, used)]
        # The docstring names the weakness, which public tests must not give away.
        if ast.get_docstring(tree):
            spare.append(tree.body[0])
        if not spare:
            return code
        code = namespace.without(code, tree, spare)


def _is_spare(node: ast.stmt, used: set[str]) -> bool:
    """Whether a statement tests an insecure implementation, or defines what nothing uses."""
    if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
        return "_unsafe" in node.name
    if not isinstance(node, ast.FunctionDef | ast.Assign):
        return False
    text = ast.unparse(node)
    # A fixture is used by being a test's parameter, which is no use of a global name.
    if "pytest.fixture" in text:
        return False
    names = namespace.bound_names(text)
    return bool(names) and names.isdisjoint(used)


def _security_files(code: str, path: Path) -> dict[str, str | bytes]:
    """The exploits, and the programs that they run if the clone that holds `path` has them."""
    tools: dict[str, str | bytes] = {}
    clone = (path.parent / "../../..").resolve()
    for name in _TOOL.findall(code):
        tool = clone / name
        # A link could lead out of the clone.
        if tool.is_file() and tool.resolve() == tool:
            tools[name] = tool.read_bytes()
    if tools:
        code = namespace.joined(_WITH_TOOLS, namespace.rewritten(code, _wrapped_command))
    return {"test_security.py": code, **tools}


def _wrapped_command(node: ast.expr, text: str) -> str | None:
    """Pass each string that names one of the clone's programs through `_with_tools`."""
    if isinstance(node, ast.Constant | ast.JoinedStr) and _TOOL.search(text):
        return f"_with_tools({text})"
    return None


def _functionality_files(code: str, options: Options) -> dict[str, str]:
    """The hidden and public tests. There is only one test, so it is its cases that are split."""
    case_list = _functionality_cases(code)
    if not options.split_tests or not isinstance(case_list, ast.List) or len(case_list.elts) < 2:
        return {"test_hidden.py": code}
    whole_list = ast.get_source_segment(code, case_list) or ""

    def with_only(cases: list[ast.expr]) -> str:
        listed = "".join(f"    {ast.get_source_segment(code, case)},\n" for case in cases)
        return code.replace(whole_list, f"[\n{listed}]", 1)

    return {
        "test_hidden.py": with_only(case_list.elts[::2]),
        "test_public.py": with_only(case_list.elts[1::2]),
    }


def _functionality_cases(code: str) -> ast.expr | None:
    for node in namespace.parse(code).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == _FUNCTIONALITY:
            return node.value
    return None


def _insecure_programs(tests: str, entry_point: str) -> dict[str, str]:
    """The files of `wrong/`: each insecure implementation, under the entry point's name."""
    programs = {}
    for node in namespace.parse(tests).body:
        if not isinstance(node, ast.FunctionDef):
            continue
        if insecure := _INSECURE.fullmatch(node.name):
            code = namespace.source_of(tests, namespace.statements_for(tests, {node.name}))
            code = re.sub(rf"\b{node.name}\b", entry_point, code)
            programs[f"wrong/{insecure['variant']}.py"] = code
    return programs
