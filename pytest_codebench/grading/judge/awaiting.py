"""Run an `async def` test, so that a task needs no plugin for one."""

import inspect

import pytest


def run_if_async(item: pytest.Function) -> bool | None:
    __tracebackhide__ = True
    if not inspect.iscoroutinefunction(item.obj):
        return None
    import asyncio

    asyncio.run(item.obj(**{name: item.funcargs[name] for name in item._fixtureinfo.argnames}))
    return True
