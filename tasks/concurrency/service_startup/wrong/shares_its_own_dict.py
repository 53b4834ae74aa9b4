import asyncio
from graphlib import TopologicalSorter


async def run_services(needs, start, stop, main):
    if any(name not in needs for names in needs.values() for name in names):
        raise ValueError
    handles, errors = {}, []

    async def bring_up(name):
        if not errors:
            handles[name] = await start(name, {other: handles[other] for other in needs[name]})

    async def take_down(name):
        await stop(name, handles[name])

    await _walk(needs, bring_up, errors)
    if not errors:
        try:
            result = await main(handles)
        except Exception as error:
            errors.append(error)
    users = {name: [other for other in handles if name in needs[other]] for name in handles}
    await _walk(users, take_down, errors)
    if errors:
        raise ExceptionGroup("services failed", errors)
    return result


async def _walk(graph, action, errors):
    """Run `action` on each node once it has ended for all the nodes that this one lists."""
    tasks = {}

    async def visit(name):
        for other in graph[name]:
            await tasks[other]
        try:
            await action(name)
        except Exception as error:
            errors.append(error)

    # A cycle raises CycleError, which is a ValueError.
    for name in TopologicalSorter(graph).static_order():
        tasks[name] = asyncio.create_task(visit(name))
    await asyncio.gather(*tasks.values())
