import ast
import warnings
from collections import defaultdict


def _folder(path):
    return tuple(path.split("/")[:-1])


def _module(path):
    parts = tuple(path[:-3].split("/"))
    return parts[:-1] if parts[-1] == "__init__" else parts


def _is_test(path):
    name = path.rpartition("/")[2]
    return name.startswith("test_") and name.endswith(".py")


def _type_checking(test):
    if isinstance(test, ast.Name):
        return test.id == "TYPE_CHECKING"
    return (
        isinstance(test, ast.Attribute)
        and test.attr == "TYPE_CHECKING"
        and isinstance(test.value, ast.Name)
        and test.value.id == "typing"
    )


def _imports(tree, folder):
    stack = [tree]
    while stack:
        node = stack.pop()
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield tuple(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            base = ()
            if node.level:
                keep = len(folder) - (node.level - 1)
                if keep < 0:
                    continue
                base = folder[:keep]
            if node.module:
                base += tuple(node.module.split("."))
            yield base
            for alias in node.names:
                if alias.name != "*":
                    yield base + (alias.name,)
        elif isinstance(node, ast.If) and _type_checking(node.test):
            stack.extend(node.orelse)
        elif not isinstance(node, ast.expr):
            stack.extend(ast.iter_child_nodes(node))


def affected_tests(files, changed):
    changed = set(changed)
    affected = {p for p in changed if p.endswith(".py")}
    data_folders = {_folder(p) for p in changed - affected}
    users = defaultdict(set)  # module name or conftest path -> dependent files

    if affected:
        for path, text in files.items():
            if not path.endswith(".py"):
                continue
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    tree = ast.parse(text.removeprefix("\ufeff"))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                affected.add(path)
                continue
            folder = _folder(path)
            for name in _imports(tree, folder):
                users[name].add(path)
                for i in range(1, len(name)):
                    users[name[:i]].add(path)
            own = _module(path)
            for i in range(1, len(own)):
                users[own[:i]].add(path)
            if _is_test(path):
                for i in range(len(folder) + 1):
                    users["/".join(folder[:i] + ("conftest.py",))].add(path)

    stack = list(affected)
    while stack:
        path = stack.pop()
        for key in (path, _module(path)):
            for user in users.pop(key, ()):
                if user not in affected:
                    affected.add(user)
                    stack.append(user)

    def under_data(path):
        folder = _folder(path)
        return any(folder[:i] in data_folders for i in range(len(folder) + 1))

    return sorted(p for p in files if _is_test(p) and (p in affected or under_data(p)))
