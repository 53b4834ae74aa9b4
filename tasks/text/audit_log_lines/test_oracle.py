import re
import string

from hypothesis import given, settings
from hypothesis import strategies as st

PRINTABLE = [*'aAntu07_.-\\"= \n\t{}é…٣😀\u0301\ufffd', r"\u{41}", r"\n", "None"]
UNPRINTABLE = "\0\r\x1b\x7f\x85\xa0\xad\u2028\u200d\ufeff\ue000\U0010ffff"
ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\t": r"\t"}
QUOTED = [*"a= \n\t\r\0é{}", *ESCAPES.values(), r"\u{0}", r"\u{5c}", "n", "u{41}", r"\u{22}"]
QUOTED += [r"\u{00006a}", r"\u{10FfFf}", r"\u{d83d}", r"\u{DE00}"]
FAULTS = [*' \t\n\r="\\é٣+,\xa0', r"\U{41}", r"\u41", r"\u{41", r"\x41", r"\'", r"\N", r"\0"]
FAULTS += [r"\u{٤١}", r"\u{+41}", r"\u{ 41}", r"\u{0x41}", r"\u{g}", "\\u{41\n}", "\\\n"]


def text(rng, extra=""):
    alphabet = rng.choice(["ab", "aZ9_./:@-", [*PRINTABLE, *extra], [*PRINTABLE, *extra]])
    return "".join(rng.choices(alphabet, k=rng.choice([0, 1, 2, 4, 7, 12])))


def some_fields(rng, extra):
    count = rng.randint(0, 5)
    return {
        text(rng, extra): text(rng, extra) if rng.random() < 0.8 else None for _ in range(count)
    }


def tokens(line):
    """The line with each optional escape replaced by its character."""

    def resolve(escape):
        char = chr(int(escape[1], 16)) if escape[1] else "a"
        return escape[0] if char.isprintable() or char in ESCAPES else char

    return re.sub(r"\\u\{([0-9a-fA-F]{1,6})\}|\\.", resolve, line)


def check_line(solution, reference, fields):
    items = list(fields.items())
    line = solution.format_line(fields)
    assert tokens(line) == tokens(reference.format_line(dict(items)))
    assert list(solution.parse_line(line).items()) == list(fields.items()) == items


def outcome(function, *args, **options):
    try:
        return repr(function(*args, **options))
    except ValueError as error:
        return error.args


@settings(max_examples=8)
@given(rng=st.randoms(use_true_random=True))
def test_written_and_read_back(solution, reference, rng):
    for _ in range(20):
        anywhere = [chr(rng.randrange(0x110000)), chr(rng.randrange(0x3000))]
        check_line(solution, reference, some_fields(rng, [*UNPRINTABLE, *anywhere]))


def test_each_ascii_character(solution, reference):
    check_line(solution, reference, {chr(code): f"a{chr(code)}" for code in range(256)})
    for char in string.punctuation + "\u212a\u017f":
        assert outcome(solution.parse_line, char) == outcome(reference.parse_line, char)


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_on_lines_with_one_fault(solution, reference, rng):
    def word():
        quoted = '"' + "".join(rng.choices(QUOTED, k=rng.randint(0, 3))) + '"'
        return rng.choice(["a", "A", '"a"', "0/b", quoted, quoted, quoted])

    for _ in range(60):
        line = " ".join(word() + rng.choice(["", "=" + word()]) for _ in range(rng.randint(1, 3)))
        at = rng.randint(0, len(line))
        if rng.random() < 0.6:
            line = line[:at] + rng.choice(["", *FAULTS]) + line[at + rng.randint(0, 1) :]
        assert outcome(solution.parse_line, line) == outcome(reference.parse_line, line), line


def test_each_fault_in_each_place(solution, reference):
    for fault in FAULTS:
        for line in fault, f"a{fault}", f'"a"{fault}b', f'a="{fault}"', f"a=b{fault}":
            assert outcome(solution.parse_line, line) == outcome(reference.parse_line, line), line


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_a_limit_keeps_as_much_as_fits(solution, rng):
    for _ in range(4):
        fields = some_fields(rng, UNPRINTABLE)
        before = dict(fields)
        # How unprintable characters are spelled is the solution's choice, so it writes these.
        lines = [
            solution.format_line(
                {key: v[:n] + "…" if len(v or "") > n else v for key, v in fields.items()}
            )
            for n in range(1 + max((len(v or "") for v in fields.values()), default=0))
        ]
        sizes = [len(line.encode()) for line in lines]
        near = [*rng.choices(sizes, k=3), min(sizes), sizes[-1]]
        for limit in sorted({max(size - less, 0) for size in [0, *near] for less in (0, 1)}):
            fitting = [line for line, size in zip(lines, sizes, strict=True) if size <= limit]
            expected = repr(fitting[-1]) if fitting else (limit,)
            assert outcome(solution.format_line, fields, limit=limit) == expected, (before, limit)
        assert fields == before


def test_a_large_request_and_a_fresh_result(solution):
    fields = {f"k{n}": None for n in range(1500)} | {"q": "é\n" * 300 + "x" * 70_000}
    line = solution.format_line(fields, limit=None)
    same = solution.parse_line(line) == fields
    assert same
    for line in "", "a=b":
        solution.parse_line(line)["added"] = None
        assert "added" not in solution.parse_line(line)


def test_surrogates_and_twins_come_back_as_they_were(solution):
    texts = ["\ud83d\ude00", "😀", "\ud800", "\udc80", "\udcc3\udca9", "é", "e\u0301", "a", "a\n"]
    fields = {text: text for text in texts}
    assert list(solution.parse_line(solution.format_line(fields)).items()) == list(fields.items())
    assert solution.parse_line(r'a="\u{d83d}\u{de00}"') == {"a": "\ud83d\ude00"}


def test_a_long_key_is_never_cut(solution):
    key = "k" * 100_000
    line = solution.format_line({key: "é" * 9}, limit=100_010)
    assert line.removeprefix(key) == '="éé…"'
    assert [len(name) for name in solution.parse_line(line)] == [100_000]


def test_a_cut_after_any_character_gets_its_own_ellipsis(solution, reference):
    fields = {"k": "a… ……b..." + "c" * 30}
    for limit in range(7, 32):
        assert solution.format_line(fields, limit=limit) == reference.format_line(
            fields, limit=limit
        )
