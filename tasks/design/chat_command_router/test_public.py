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


def test_command(solution):
    assert solution.Router(Bot()).dispatch("!roll 6 2") == "12"


def test_usage(solution):
    assert solution.Router(Bot()).dispatch("!roll six") == "usage: !roll <sides> [times]"
