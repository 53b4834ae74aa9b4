"""Make a task's test files of a benchmark's one module of tests."""

import ast
from collections.abc import Callable

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Options


def _test_functions(tree: ast.Module) -> list[ast.stmt]:
    """Test functions and methods. Of two with one name, Python keeps the later."""
    by_full_name: dict[str, ast.stmt] = {}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            prefix, members = f"{node.name}.", node.body
        else:
            prefix, members = "", [node]
        for member in members:
            if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                if member.name.startswith("test"):
                    by_full_name[prefix + member.name] = member
    return list(by_full_name.values())


def files_of_tests(
    code: str,
    options: Options,
    find_tests: Callable[[ast.Module], list[ast.stmt]] = _test_functions,
) -> dict[str, str]:
    """`test_hidden.py`, and with `--split-tests` also `test_public.py`.

    When split, the first test is hidden, the second public, and so on. A single test stays hidden.
    Both files keep all that is not a test. `find_tests` says which statements count as tests.
    """
    if not options.split_tests:
        return {"test_hidden.py": code}
    tree = namespace.parse(code)
    tests = find_tests(tree)
    hidden, public = tests[::2], tests[1::2]
    if not public:
        return {"test_hidden.py": code}
    return {
        "test_hidden.py": namespace.without(code, tree, public),
        "test_public.py": namespace.without(code, tree, hidden),
    }
