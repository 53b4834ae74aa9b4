from hypothesis import given, settings
from hypothesis import strategies as st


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


@settings(max_examples=60, deadline=None)
@given(
    name=st.sampled_from(["roll", "ADD", "set-topic", "ping", "nope"]),
    words=st.lists(
        st.sampled_from(["1", "-2", "x", "''"]) | st.text("1-+ '\\", max_size=3), max_size=4
    ),
)
def test_any_line(solution, reference, name, words):
    line = " ".join([f"!{name}", *words])
    assert solution.Router(Bot()).dispatch(line) == reference.Router(Bot()).dispatch(line)
