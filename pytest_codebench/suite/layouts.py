"""How Python projects lay out their files: which are tests, and which are importable source."""

from collections.abc import Collection

# Where a project may keep its packages: at its root, or in one of these folders.
SOURCE_PREFIXES = ("", "src/", "lib/")
_TEST_FOLDERS = {"tests", "test"}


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
