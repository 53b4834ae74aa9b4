"""Tell a repository's tests, and what configures them, from its source."""

_TEST_FOLDERS = {"tests", "test"}


def is_test_module(dotted: str) -> bool:
    *folders, last = dotted.split(".")
    is_file = last == "conftest" or last.startswith("test_") or last.endswith("_test")
    return is_file or not _TEST_FOLDERS.isdisjoint([*folders, last])


def is_test_path(path: str) -> bool:
    *folders, name = path.split("/")
    is_module = name.endswith(".py") and is_test_module(name.removesuffix(".py"))
    return is_module or not _TEST_FOLDERS.isdisjoint(folders)
