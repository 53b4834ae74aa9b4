"""Runs at both ends: special methods by what they may do, and classes by their names."""

import sys
import types
from contextlib import suppress
from importlib import import_module
from typing import Any


def _dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


def _operator_kinds() -> dict[str, str]:
    kinds = {}
    for (
        name
    ) in "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split():
        # The plain, the reflected and the in-place form.
        for prefix in "", "r", "i":
            kinds[f"__{prefix}{name}__"] = name
    kinds |= dict.fromkeys(_dunders("lt gt le ge"), "order")
    kinds |= dict.fromkeys(_dunders("eq ne"), "eq")
    kinds["__contains__"] = "contains"
    return kinds


# The special methods that show an object the value that a test holds against it, each with its
# kind: "eq", "order", "contains", or the name of an arithmetic operator.
OPERATORS = _operator_kinds()
# The methods of strings, lists and sets that do the same.
COMPARING = frozenset(
    "startswith endswith count index find rfind rindex issubset issuperset isdisjoint difference "
    "symmetric_difference intersection".split()
)
# The special methods that a stand-in simply passes on.
PROTOCOLS = _dunders(
    "call iter next reversed len length_hint getitem setitem delitem missing enter exit aiter "
    "anext aenter aexit await bool str repr format bytes fspath int float complex index round "
    "trunc floor ceil neg pos abs invert get set delete set_name"
)
# The only special attributes that a stand-in fetches. pytest and NumPy act on what some others say.
READABLE = _dunders(
    "name qualname doc module signature annotations wrapped members version slots cause "
    "globals closure match_args origin args abstractmethods isabstractmethod"
)
# The libraries that run tests. Their exceptions steer a run, and their objects lead to all else.
RUNNERS = {"_pytest", "pytest", "pluggy", "hypothesis", "unittest", "bdb", "pytest_codebench"}
# The modules whose enum members, such as `HTTPStatus.OK`, cross by name.
ENUM_MODULES = ("http", "re", "signal", "socket")

# Classes such as `function` and `generator`, which `builtins` does not hold though they name it.
_UNNAMED_BUILTINS = {
    kind.__name__: kind
    for kind in vars(types).values()
    if isinstance(kind, type) and kind.__module__ == "builtins"
}


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_standard(module: object) -> bool:
    """Whether a module's name is that of a part of the standard library."""
    return str(module).partition(".")[0] in sys.stdlib_module_names


def library_of(cls: type) -> str:
    """The top-level package that defines a class."""
    return str(cls.__module__).partition(".")[0]


def is_mock(target: Any) -> bool:
    """Whether this is a mock, or a class of mocks. It does not import `unittest.mock`."""
    cls = target if isinstance(target, type) else type(target)
    return any(
        base.__name__ == "NonCallableMock" and library_of(base) in ("unittest", "mock")
        for base in cls.__mro__
    )


def look_up(module: str, qualname: str, *, may_import: bool = False) -> Any:
    """What has this name in this process, or None. An empty `qualname` gives the module.

    It reads only the dicts of modules and classes, so a name from the other end runs no property.
    """
    if module == "builtins" and qualname in _UNNAMED_BUILTINS:
        return _UNNAMED_BUILTINS[qualname]
    if may_import and module not in sys.modules:
        with suppress(Exception):
            import_module(module)
    found: Any = sys.modules.get(module)
    for part in filter(None, qualname.split(".")):
        # By real type: a stand-in would answer `isinstance` over the bridge.
        if type(found) is not types.ModuleType and not issubclass(type(found), type):
            return None
        found = vars(found).get(part)
    return found
