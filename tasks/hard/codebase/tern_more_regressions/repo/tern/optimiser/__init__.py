from ..nodes import Function
from ..resolver import analyse
from .hoist import hoist
from .inline import inline
from .propagate import propagate
from .specialise import specialise
from .sweep import sweep


def optimise_tree(tree: Function) -> None:
    for step in inline, specialise, propagate, hoist, sweep, sweep:
        step(tree)
        analyse(tree)
