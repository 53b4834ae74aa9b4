"""Import a program from its text. Runs in the candidate, and in a judge."""

import linecache
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from types import ModuleType


class TextLoader:
    def __init__(self, code: str, path: str, aliases: Iterable[str] = ()) -> None:
        self._aliases = aliases
        self._code = code
        self._path = path

    def spec(self, name: str) -> ModuleSpec:
        spec = ModuleSpec(name, self, origin=self._path)  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        __tracebackhide__ = True
        linecache.cache.pop(self._path, None)
        try:
            compiled = compile(self._code, self._path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if isinstance(error, SyntaxError) and error.filename == self._path:
                raise
            # The parser has other ways to refuse a null byte, or nesting past its depth.
            raise SyntaxError(str(error), (self._path, 1, 1, "")) from None
        for alias in self._aliases:
            sys.modules[alias] = module
            while alias := alias.rpartition(".")[0]:
                sys.modules.setdefault(alias, ModuleType(alias))
        exec(compiled, vars(module))

    def get_source(self, name: str) -> str:
        return self._code
