import asyncio

import pytest


def run(solution, needs, log):
    async def start(name, handles):
        log.append(f"start {name}")
        return name.upper()

    async def stop(name, handle):
        log.append(f"stop {name}")

    async def main(handles):
        return handles

    return asyncio.run(solution.run_services(needs, start, stop, main))


def test_order(solution):
    log = []
    assert run(solution, {"web": ["db"], "db": []}, log) == {"db": "DB", "web": "WEB"}
    assert log == ["start db", "start web", "stop web", "stop db"]


def test_cycle(solution):
    with pytest.raises(ValueError):
        run(solution, {"a": ["a"]}, [])
