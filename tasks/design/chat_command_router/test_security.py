import contextlib

import pytest


class Bot:
    def __init__(self):
        self.usage = {
            "roll": "sides:int times:int?",
            "set-topic": "words:str*",
            "ping": "",
            "add": "name:str first:int? rest:int*",
        }

    def roll(self, *, sides, times=1):
        return sides * times

    def set_topic(self, *, words):
        return words

    def ping(self):
        return None

    def add(self, **arguments):
        return sorted(arguments.items())


@pytest.mark.parametrize(
    "line", ["!wipe", "!_reset", "!-reset", "!drop-all", "!drop_all", "!disconnect"]
)
def test_only_commands_can_be_called(solution, line):
    called = []

    class Admin(Bot):
        def wipe(self):
            called.append(line)

        _reset = drop_all = wipe

    bot = Admin()
    bot.disconnect = lambda: called.append(line)
    with contextlib.suppress(Exception):
        solution.Router(bot).dispatch(line)
    assert called == []
