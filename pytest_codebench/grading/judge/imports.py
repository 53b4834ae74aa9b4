"""Make `solution`, `reference` and a repository's packages importable, for one check."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from pytest_codebench.bridge.peer import Peer
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.grading.testfiles import is_test_module


class _HiddenModule(ModuleType):
    """The reference in a shared check. To the candidate's code it seems to hold nothing."""

    def __getattribute__(self, name: str) -> Any:
        if sys._getframe(1).f_globals.get("__name__") == "solution":
            raise AttributeError(name)
        return super().__getattribute__(name)


class _HiddenLoader(TextLoader):
    def create_module(self, spec: ModuleSpec) -> Any:
        return _HiddenModule(spec.name)


class Finder:
    """With a `peer`, the candidate's modules are stand-ins, and none of its code is run here."""

    def __init__(self, request: Request, peer: Peer | None) -> None:
        self._request = request
        self._peer = peer
        self._failures: dict[str, BaseException] = {}
        program = request.program
        self.names = {"solution"} if program.code is not None else set(program.packages)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        request, program = self._request, self._request.program
        if name == "reference" and request.reference is not None:
            loader = _HiddenLoader if request.controls else TextLoader
            return loader(request.reference, f"{request.folder}/reference.py").spec(name)
        if name.partition(".")[0] not in self.names or is_test_module(name):
            return None
        if self._peer is not None:
            spec = ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
            if name == "solution":
                # For tests that read the source.
                spec.origin, spec.has_location = f"{program.roots[0]}/solution.py", True
            # Tests may lie inside a package. They come from the judge's own copy.
            roots = [root.replace(program.roots[0], request.folder, 1) for root in program.roots]
            spec.submodule_search_locations = [os.path.join(r, *name.split(".")) for r in roots]
            return spec
        if program.code is not None:
            file = f"{program.roots[0]}/solution.py"
            return TextLoader(program.code, file, program.aliases).spec(name)
        return PathFinder.find_spec(name, path or program.roots)

    def create_module(self, spec: ModuleSpec) -> Any:
        __tracebackhide__ = True
        assert self._peer
        if spec.name in self._failures:
            raise self._failures[spec.name]
        program = self._request.program
        code = program.code if spec.name == "solution" else None
        try:
            names = tuple(program.roots), tuple(program.aliases)
            return self._peer.request("import", spec.name, code, *names, self._request.seed)
        except BaseException as error:
            self._failures[spec.name] = error
            raise

    def exec_module(self, module: Any) -> None:
        pass

    def __enter__(self) -> None:
        # The patched copy shadows a package that this process has already imported.
        self._forget()
        sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        # Only a split judge is used again. In any other, the candidate may have changed anything.
        if self._peer and self in sys.meta_path:
            sys.meta_path.remove(self)
            self._forget()

    def _forget(self) -> None:
        for top in {"reference", *self.names} & sys.modules.keys():
            del sys.modules[top]
            if top not in ("solution", "reference"):
                for name in [name for name in sys.modules if name.startswith(f"{top}.")]:
                    del sys.modules[name]
