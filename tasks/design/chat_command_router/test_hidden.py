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


ROLL = "usage: !roll <sides> [times]"


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("", None),
        ("it's fine", None),
        (" !roll 6", None),
        ("! ", None),
        ("!ping", None),
        ("!nope 'x", "bad quoting"),
        ("! ROLL -007", "-7"),
        ("!roll 0", "0"),
        ("!roll 999999999 '1'", "999999999"),
        ("!Größe", "unknown command: größe"),
        ("!''", "unknown command: "),
        *(
            (f"!Roll {words}", ROLL)
            for words in ["", "1 2 3", "+1", "1_0", "٣", "'1\n'", "1234567890", "1 ''"]
        ),
        ("!ping x", "usage: !ping"),
        ("!set-topic", "[]"),
        ("!set-topic 'A b' #c '' 1", "['A b', '#c', '', '1']"),
        ("!add ''", "[('name', ''), ('rest', [])]"),
        ("!add 5 1 2 3", "[('first', 1), ('name', '5'), ('rest', [2, 3])]"),
        ("!add n 1 2 x", "usage: !add <name> [first] [rest...]"),
    ],
)
def test_replies(solution, line, reply):
    assert solution.Router(Bot()).dispatch(line) == reply


@pytest.mark.parametrize("kind", [ValueError, TypeError, AttributeError, KeyError])
def test_errors_propagate(solution, kind):
    class Broken(Bot):
        def ping(self):
            raise kind("inside")

    with pytest.raises(kind, match="inside"):
        solution.Router(Broken()).dispatch("!ping")


def test_old_function_is_gone(solution):
    assert not hasattr(solution, "handle")
