"""Keep a candidate from the real implementation of what its task asks it to write.

A task names such modules and programs in `withheld`. Its candidate can then import none of them,
start no program, and load no library through `ctypes`. An import hook refuses the usual ways, and
an audit hook, which cannot be removed, refuses the ways round that. The sandbox refuses to fork.
"""

import sys
from collections.abc import Collection

# The audit events of the calls that start a program.
_STARTS = frozenset(["os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"])


def withhold(names: Collection[str]) -> None:
    """Hold this process to the task's `withheld` from here on. With no names, do nothing."""
    if not names:
        return
    # The compiled part of a module has its name, with an underscore in front.
    modules = frozenset(prefix + name for name in (*names, "ctypes") for prefix in ("", "_", "_py"))
    for name in list(sys.modules):
        if name.partition(".")[0] in modules:
            del sys.modules[name]
    sys.meta_path.insert(0, _Refusal(modules))

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        if event in _STARTS:
            raise PermissionError("this task lets a solution start no program")
        # A compiled module can be loaded from a copy of its file, as a part of any package.
        if event == "import" and arguments[1] is not None:
            _check(str(arguments[0]).rpartition(".")[2], modules)
        # A module that was loaded beforehand still announces its calls, as in `sqlite3.connect`.
        _check(event.partition(".")[0], modules)

    sys.addaudithook(audit)


class _Refusal:
    """The import hook."""

    def __init__(self, modules: frozenset[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        _check(name.partition(".")[0], self._modules)


def _check(module: str, withheld: frozenset[str]) -> None:
    if module in withheld:
        raise ModuleNotFoundError(f"this task withholds `{module}` from solutions", name=module)
