"""Import a program from its text. Runs in the candidate, and in a judge."""

import linecache
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType


class TextLoader:
    """The import system's loader for one module whose source is `code`, and is never cached.

    `path` is its file in tracebacks. `aliases` are further names for it, which may be dotted.
    """

    def __init__(self, code: str, path: str, aliases: Iterable[str] = ()) -> None:
        self.aliases = aliases
        self.code = code
        self._path = path

    def spec(self, name: str) -> ModuleSpec:
        spec = ModuleSpec(name, self, origin=self._path)  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        __tracebackhide__ = True
        # Another program may have had the same path.
        linecache.cache.pop(self._path, None)
        compiled = compile_program(self.code, self._path)
        for alias in self.aliases:
            _register(alias, module)
        exec(compiled, vars(module))

    def get_source(self, name: str) -> str:
        return self.code


def compile_program(code: str, path: str) -> CodeType:
    """A program that does not compile is known by a `SyntaxError` with its path."""
    __tracebackhide__ = True
    try:
        return compile(code, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if isinstance(error, SyntaxError) and error.filename == path:
            raise
        # The parser has other ways to refuse a null byte, or nesting past its depth.
        raise SyntaxError(str(error), (path, 1, 1, "")) from None


def _register(name: str, module: ModuleType) -> None:
    """Make `module` importable as `name`, with empty modules for any packages above that."""
    sys.modules[name] = module
    package = name.rpartition(".")[0]
    while package:
        sys.modules.setdefault(package, ModuleType(package))
        package = package.rpartition(".")[0]
