"""Tern, a small scripting language for running untrusted scripts."""

from . import library
from .bytecode import Code
from .compiler import compile_tree
from .errors import LimitExceeded, LoadError, SourceError
from .formatter import format_source
from .optimiser import optimise_tree
from .parser import parse
from .resolver import resolve
from .storage import load, save
from .verifier import verify
from .vm import Outcome, run

__all__ = ["Code", "LimitExceeded", "LoadError", "Outcome", "SourceError", "compile_source"]
__all__ += ["format_source", "library", "load", "run", "save"]


def compile_source(source: str, optimise: bool = True) -> Code:
    try:
        tree = resolve(parse(source))
        if optimise:
            optimise_tree(tree)
        code = compile_tree(tree, optimise)
    except RecursionError:
        raise SourceError("nested too deeply", 1) from None
    verify(code)
    return code
