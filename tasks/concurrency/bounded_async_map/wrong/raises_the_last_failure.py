import asyncio


async def bounded_map(function, items, limit):
    if limit < 1:
        raise ValueError
    results, running, failures = [], set(), []

    async def call(index, item):
        try:
            results[index] = await function(item)
        except Exception as error:
            failures.append(error)

    async def wait_for_one():
        done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        running.difference_update(done)
        if failures:
            raise failures[-1]

    try:
        for index, item in enumerate(items):
            results.append(item)
            running.add(asyncio.create_task(call(index, item)))
            if len(running) == limit:
                await wait_for_one()
        while running:
            await wait_for_one()
        return results
    finally:
        for task in running:
            task.cancel()
        if running:
            await asyncio.wait(running)
