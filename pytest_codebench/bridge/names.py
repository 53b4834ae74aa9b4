"""Special methods by what they may do, and classes by name."""

import sys
import types
from contextlib import suppress
from importlib import import_module
from typing import Any


def _dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()
# These show an object the value that a test holds against it. By each, the operator it serves.
OPERATORS = {
    **{f"__{side}{name}__": name for name in _ARITHMETIC for side in ("", "r", "i")},
    **dict.fromkeys(_dunders("lt gt le ge"), "order"),
    **dict.fromkeys(_dunders("eq ne"), "eq"),
    "__contains__": "contains",
}
# The methods of strings, lists and sets that do the same.
COMPARING = frozenset(
    "startswith endswith count index find rfind rindex issubset issuperset isdisjoint difference "
    "symmetric_difference intersection".split()
)
PROTOCOLS = _dunders(
    "call iter next reversed len length_hint getitem setitem delitem missing enter exit aiter "
    "anext aenter aexit await bool str repr format bytes fspath int float complex index round "
    "trunc floor ceil neg pos abs invert get set delete set_name"
)
# Others are never fetched: pytest and NumPy act on what some of them say.
READABLE = _dunders(
    "name qualname doc module signature annotations wrapped members version slots cause "
    "globals closure match_args origin args abstractmethods isabstractmethod"
)
# Their exceptions steer a test run, and their objects lead to everything else.
RUNNERS = {"_pytest", "pytest", "pluggy", "hypothesis", "unittest", "bdb", "pytest_codebench"}

_UNNAMED = {
    kind.__name__: kind
    for kind in vars(types).values()
    if isinstance(kind, type) and kind.__module__ == "builtins"
}


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_standard(module: object) -> bool:
    return str(module).partition(".")[0] in sys.stdlib_module_names


def library_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def is_mock(target: Any) -> bool:
    cls = target if isinstance(target, type) else type(target)
    return any(
        base.__name__ == "NonCallableMock" and library_of(base) in ("unittest", "mock")
        for base in cls.__mro__
    )


def look_up(module: str, qualname: str, *, may_import: bool = False) -> Any:
    """What has this name in this process, or None."""
    if module == "builtins" and qualname in _UNNAMED:
        return _UNNAMED[qualname]
    if may_import and module not in sys.modules:
        with suppress(Exception):
            import_module(module)
    found: Any = sys.modules.get(module)
    for part in filter(None, qualname.split(".")):
        # By real type: a stand-in would answer over the bridge.
        if type(found) is not types.ModuleType and not issubclass(type(found), type):
            return None
        found = vars(found).get(part)
    return found
