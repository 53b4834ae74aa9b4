"""How Python projects lay out their files: which are tests, and which are importable source."""

import re
from collections.abc import Collection

# Where a project may keep its packages: at its root, or in one of these folders.
SOURCE_PREFIXES = ("", "src/", "lib/")
_TEST_FOLDERS = {"tests", "test"}
_DEFINES_TEST = re.compile(rb"(?m)^\s*(async )?def test")


def is_test_module(dotted: str) -> bool:
    """Whether a module, such as `shop.tests.helpers`, is a test or serves the tests."""
    *folders, last = dotted.split(".")
    is_test_file = last == "conftest" or last.startswith("test_") or last.endswith("_test")
    return is_test_file or not _TEST_FOLDERS.isdisjoint([*folders, last])


def is_test_path(path: str) -> bool:
    """Whether a file is a test module, or lies in a folder of tests."""
    *folders, name = path.split("/")
    if not _TEST_FOLDERS.isdisjoint(folders):
        return True
    return name.endswith(".py") and is_test_module(name.removesuffix(".py"))


def is_test_file(path: str) -> bool:
    """Whether pytest or unittest would look for tests in a file of this name."""
    name = path.rpartition("/")[2]
    is_named_so = name.startswith("test_") or name.endswith("_test.py") or name == "tests.py"
    return is_named_so and name.endswith(".py")


def is_test_support(path: str, names: Collection[str], content: bytes) -> bool:
    """Whether a file for which `is_test_path` holds really belongs to the tests of this project.

    A package may offer its users a module or a folder named `test`, as `werkzeug/test.py` and
    `django/test/` are. Those are source: they lie in a package, and hold no tests themselves.
    """
    *folders, name = path.split("/")
    depth = next((i for i, folder in enumerate(folders) if folder in _TEST_FOLDERS), len(folders))
    parent = "".join(f"{folder}/" for folder in folders[:depth])
    if name == "conftest.py" or f"{parent}__init__.py" not in names:
        return True
    if depth == len(folders):
        return _DEFINES_TEST.search(content) is not None
    folder = f"{parent}{folders[depth]}/"
    return is_test_file(path) or any(
        each.startswith(folder) and is_test_file(each) for each in names
    )


def source_folders(names: Collection[str]) -> list[str]:
    """The folders that the project's modules are imported from. Its root is the empty string."""
    folders = [""]
    for prefix in SOURCE_PREFIXES[1:]:
        is_itself_a_package = f"{prefix}__init__.py" in names
        if not is_itself_a_package and any(name.startswith(prefix) for name in names):
            folders.append(prefix.rstrip("/"))
    return folders


def packages(names: Collection[str]) -> list[str]:
    """The top-level modules and packages of a project with these files, without its tests."""
    found = set()
    folders = source_folders(names)
    for name in names:
        if not name.endswith(".py"):
            continue
        for folder in folders:
            module = top_module(name.removeprefix(f"{folder}/"))
            if module not in found and module.isidentifier() and not is_test_path(name):
                found.add(module)
    return sorted(found)


def top_module(path: str) -> str:
    """`shop` for `shop/cart.py`, and `cart` for `cart.py`."""
    return path.partition("/")[0].removesuffix(".py")
