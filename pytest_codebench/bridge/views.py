"""A NumPy array that is a view of one that both ends hold stays a view at the other end.

So a program that returns a slice of its argument, where a copy is wanted, is found out.
"""

from importlib import import_module
from typing import Any

from pytest_codebench.bridge.encoding.values import numpy_type


def take_apart(view: Any) -> tuple[Any, ...] | None:
    """None if the other end's copy of the base may lie otherwise in memory."""
    base = view.base
    if type(base) is not type(view) or not base.flags.c_contiguous or not view.size:
        return None
    offset = view.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    return base, view.dtype.str, view.shape, offset, view.strides


def make(base: Any, code: str, shape: Any, offset: int, strides: Any) -> Any:
    numpy = import_module("numpy")
    if type(base) is not numpy.ndarray or base.dtype.hasobject or not base.size:
        raise TypeError("a view is of an array of numbers")
    # NumPy checks that the view lies inside the buffer.
    return numpy.ndarray(shape, numpy_type(code), numpy.ascontiguousarray(base), offset, strides)
