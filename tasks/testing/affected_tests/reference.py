import ast
from collections import defaultdict


def affected_tests(files, changed):
    changed = set(changed)
    edited = {path for path in changed if path.endswith(".py")}
    users = defaultdict(set)
    pending = list(edited)
    for path, text in files.items():
        if path.endswith(".py"):
            text = text.encode()
            try:
                # The parser alone lets some errors through, such as a stray `return`.
                compile(text, path, "exec", dont_inherit=True)
                for needed in _needs(path, ast.parse(text)):
                    users[needed].add(path)
            except (SyntaxError, ValueError):  # early 3.11 raises ValueError for a NUL
                if edited:
                    pending.append(path)
    affected = set()
    while pending:
        path = pending.pop()
        affected.add(path)
        pending += users.pop(path, ())
    data = tuple(path[: path.rfind("/") + 1] for path in changed - edited)
    return sorted(
        path for path in files if _is_test(path) and (path in affected or path.startswith(data))
    )


def _is_test(path):
    return path.split("/")[-1].startswith("test_") and path.endswith(".py")


def _needs(path, tree):
    """Every path, present or not, on which the file would depend."""
    folder = path.split("/")[:-1]
    for module in [folder, *_imports(tree, folder)]:
        for end in range(len(module)):
            stem = "/".join(module[: end + 1])
            yield from (f"{stem}.py", f"{stem}/__init__.py")
    if _is_test(path):
        yield "conftest.py"
        for end in range(len(folder)):
            yield "/".join([*folder[: end + 1], "conftest.py"])


def _imports(tree, folder):
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            kept = len(folder) + 1 - node.level if node.level else 0
            if kept >= 0:
                module = folder[:kept] + (node.module.split(".") if node.module else [])
                yield from ([*module, alias.name] for alias in node.names)
        elif isinstance(node, ast.If) and _is_type_checking(node.test):
            pending += node.orelse
        else:
            pending += ast.iter_child_nodes(node)


def _is_type_checking(test):
    match test:
        case ast.Name("TYPE_CHECKING") | ast.Attribute(ast.Name("typing"), "TYPE_CHECKING"):
            return True
    return False
