import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

USAGE = {
    "roll": "sides:int times:int?",
    "set-topic": "words:str*",
    "ping": "",
    "add-to-list": "name:str first:int? rest:int*",
    "dispatch": "line:str? max_2:int? usage:str?",
    "straße": "int:str str:int",
    "log_in": "größe:int words:str*",
    "Loud": "",
}
OTHER_NAMES = [
    "set_topic",
    "log-in",
    "strasse",
    "rol",
    "usage",
    "helper",
    "__init__",
    "''",
    "İ",
    "!",
]
NUMBERS = ["0", "1", "-2", "007", "-0", "999999999", "-999999999", "'3'"]
WORDS = [
    *["1000000000", "0000000001", "+1", "--1", "-", "1_0", "1.0", "٣", "²", "'1\n'", "' 1'", "''"],
    *["x", "X", "'a b'", '"a\\"b"', "a\\ b", "#c", "a#c", "a\xa0b", "a\x0cb", "'", '"', "\\", "{}"],
]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


class Base:
    def helper(self):
        raise AssertionError("This method is no command.")

    def roll(self, *, sides, times="default"):
        return sides, times


class Bot(Base):
    def __init__(self):
        self.usage = dict(USAGE)

    def set_topic(self, *, words):
        words.append("the list is the command's own")
        return words

    def ping(self):
        return " Pong\n"

    def add_to_list(self, **arguments):
        return sorted(arguments.items())

    dispatch = straße = log_in = Loud = add_to_list


class OneCommand:
    def __init__(self, function, parameters=""):
        self.usage, self.go = {"go": parameters}, function


def some_line(rng):
    name = rng.choice(list(USAGE) * 3 + OTHER_NAMES)
    name = rng.choice([name, name, name, name.upper(), name.title(), f'"{name}"'])
    words = [rng.choice(rng.choice([NUMBERS, NUMBERS, WORDS])) for _ in range(rng.randint(0, 4))]
    start = rng.choice([*["!"] * 15, "! ", "!!", " !", "", "！"])
    gap, end = (
        rng.choice([" ", " ", "  ", "\t", "\n"]),
        rng.choice([*[""] * 6, " ", "\r\n", "\xa0"]),
    )
    return start + gap.join([name, *words]) + end


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_line(solution, reference, rng):
    router, model = solution.Router(Bot()), reference.Router(Bot())
    for _ in range(40):
        line = some_line(rng)
        assert router.dispatch(line) == model.dispatch(line), shown(line)


def test_every_word_in_every_place(solution, reference):
    router, model = solution.Router(Bot()), reference.Router(Bot())
    forms = ["{}", "!{}", "!roll {}", "!roll 1 {}", "!add-to-list a 1 2 {}", "!set-topic {}"]
    for word in ["", " ", *NUMBERS, *WORDS, "1 " * 1500]:
        for line in (form.format(word) for form in forms):
            assert router.dispatch(line) == model.dispatch(line), shown(line)


def test_routers_share_nothing_and_every_result_is_shown(solution):
    results = [None, 0, False, "", [], "None", b"x", 1.0, "a" * 5000]
    routers = [solution.Router(OneCommand(lambda result=result: result)) for result in results]
    other = solution.Router(OneCommand(lambda *, count: count + 1, "count:int"))
    assert [router.dispatch("!go") for router in routers] == [None, *map(str, results[1:])]
    assert other.dispatch("!go 1") == "2"


@pytest.mark.parametrize(
    "kind",
    [ValueError, TypeError, KeyError, IndexError, AttributeError, StopIteration, BaseException],
)
def test_the_method_runs_once_and_its_exception_propagates(solution, kind):
    calls = []

    def fail():
        calls.append(kind)
        raise kind

    with pytest.raises(kind) as caught:
        solution.Router(OneCommand(fail)).dispatch("!go")
    assert calls == [caught.type]


def test_a_listed_name_may_start_or_end_with_any_mark(solution):
    class Marks:
        def __init__(self):
            self.usage = dict.fromkeys(["-v", "_w", "x-", "a--b"], "")

        def _v(self):
            return "ran"

        _w = x_ = a__b = _v

    router = solution.Router(Marks())
    assert [router.dispatch(f"!{name}") for name in Marks().usage] == ["ran"] * 4


def test_a_falsy_object_of_commands_and_a_long_word(solution):
    class Empty(OneCommand):
        def __len__(self):
            return 0

    word = "e\u0301" * 5000
    router = solution.Router(Empty(lambda *, text: text, "text:str"))
    same = router.dispatch(f"!go {word}") == word
    assert same


def test_only_the_shells_white_space_parts_words(solution, reference):
    router, model = solution.Router(Bot()), reference.Router(Bot())
    forms = ["!{}", "! {} ", "{}!ping", "!{}ping", "!ping{}", "!ping {}", "!roll{}1"]
    for space in " \t\r\n\x0b\x0c\x1c\x1f\x85\xa0\u2003\u2028\u3000\u200b\ufeff\0":
        for line in (form.format(space) for form in forms):
            assert router.dispatch(line) == model.dispatch(line), shown(line)
