"""Make `solution`, `reference` and a repository's packages importable, for one check."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from pytest_codebench.bridge.peer import Peer
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.candidate.withholding import withhold
from pytest_codebench.grading.judge.placeholder import PlaceholderLoader
from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.suite.layouts import is_test_module


class _HiddenModule(ModuleType):
    """The reference in a shared check. To the candidate's code it seems to hold nothing."""

    def __getattribute__(self, name: str) -> Any:
        if sys._getframe(1).f_globals.get("__name__") == "solution":
            raise AttributeError(name)
        return super().__getattribute__(name)


class _HiddenLoader(TextLoader):
    """Loads the reference into a `_HiddenModule`."""

    def create_module(self, spec: ModuleSpec) -> Any:
        return _HiddenModule(spec.name)


class Finder:
    """The import hook of one check, which the judge installs by entering it as a context.

    In a split check `peer` is the judge's end of the bridge. The candidate's modules are then
    stand-ins for those in its own process, and none of its code runs here. With no `peer` they are
    imported into this process.
    """

    def __init__(self, request: Request, peer: Peer | None) -> None:
        self._request = request
        self._peer = peer
        # By module, why the candidate could not import it. It is not asked twice.
        self._failures: dict[str, BaseException] = {}
        program = request.program
        self._candidate_names = {"solution"} if program.code is not None else set(program.packages)

    def __enter__(self) -> None:
        # A repository's copy must shadow a package that this process has already imported.
        self._forget_modules()
        sys.meta_path.insert(0, self)
        if self._peer is None:
            withhold(self._request.program.withheld)

    def __exit__(self, *error: object) -> None:
        # Only a split judge is used again. In any other, the candidate may have changed anything.
        if self._peer and self in sys.meta_path:
            sys.meta_path.remove(self)
            self._forget_modules()

    def _forget_modules(self) -> None:
        for name in {"reference", *self._candidate_names} & sys.modules.keys():
            del sys.modules[name]
            if name in ("solution", "reference"):
                continue
            submodules = [other for other in sys.modules if other.startswith(f"{name}.")]
            for submodule in submodules:
                del sys.modules[submodule]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        request, program = self._request, self._request.program
        if name == "reference" and request.reference is not None:
            loader = _HiddenLoader if request.controls else TextLoader
            return loader(request.reference, f"{request.folder}/reference.py").spec(name)
        if name.partition(".")[0] not in self._candidate_names or is_test_module(name):
            return None
        if request.is_survey:
            return PlaceholderLoader().spec(f"{program.roots[0]}/solution.py")
        if self._peer is not None:
            return self._stand_in_spec(name)
        if program.code is not None:
            file = f"{program.roots[0]}/solution.py"
            return TextLoader(program.code, file, program.aliases).spec(name)
        return PathFinder.find_spec(name, path or program.roots)

    def _stand_in_spec(self, name: str) -> ModuleSpec:
        """The spec of a module in the candidate's process, with this object as its loader."""
        roots = self._request.program.roots
        spec = ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if name == "solution":
            # For tests that read the source.
            spec.origin = f"{roots[0]}/solution.py"
            spec.has_location = True
        # Tests may lie inside a package. They come from the judge's own copy of the repository.
        own_roots = [root.replace(roots[0], self._request.folder, 1) for root in roots]
        spec.submodule_search_locations = [os.path.join(r, *name.split(".")) for r in own_roots]
        return spec

    def create_module(self, spec: ModuleSpec) -> Any:
        """Have the candidate's process import the module, and return the stand-in for it."""
        __tracebackhide__ = True
        assert self._peer
        if spec.name in self._failures:
            raise self._failures[spec.name]
        program = self._request.program
        code = program.code if spec.name == "solution" else None
        roots, aliases = tuple(program.roots), tuple(program.aliases)
        setup = tuple(program.withheld), self._request.seed
        try:
            return self._peer.request("import", spec.name, code, roots, aliases, *setup)
        except BaseException as error:
            self._failures[spec.name] = error
            raise

    def exec_module(self, module: Any) -> None:
        """The candidate's process has run it already."""
