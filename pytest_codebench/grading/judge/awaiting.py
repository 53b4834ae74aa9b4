"""Run an `async def` test, so that a task needs no plugin for one."""

import inspect

import pytest

from pytest_codebench.private_interfaces import require


def run_if_async(item: pytest.Function) -> bool | None:
    """An implementation of `pytest_pyfunc_call`, for the judge and for a run with no model.

    Returns True once it has run the test, and None for one that pytest should call as usual.
    """
    __tracebackhide__ = True
    if not inspect.iscoroutinefunction(item.obj):
        return None
    # It is slow to import, and few tests need it.
    import asyncio

    require("pytest", item, "_fixtureinfo.argnames")
    arguments = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}
    asyncio.run(item.obj(**arguments))
    return True
