from xml.etree import ElementTree

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = ["a", "b", "B", "", " a", "a  b", "a.b", "é", "e\u0301", "10", "9", "\"'", "𠀀", "%s{0}"]
STATUSES = ["passed", "failed", "error", "skipped"]
PIECES = [*"ab \"'\n\té語𠀀<>&\\%", "&amp;", "&#10;", "]]", "{}"]
HOSTILE = [*map(chr, range(32)), *"\x7f\x85\ud800\udbff\udc00\udfff\ufffe\uffff", "]]>", "]]\x00>"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_text(rng):
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 5])))


def some_call(rng, names):
    millis = rng.choice([0, 1, 5, 999, 1000, rng.randrange(10**4), rng.randrange(10**10)])
    call = rng.choice(names[:2]), rng.choice(names), rng.choice(STATUSES), millis
    return call, {key: some_text(rng) for key in ("message", "output") if rng.random() < 0.7}


def shape(node):
    """White space between elements is part of the spelling."""
    text = node.text or ""
    return node.tag, node.attrib, text.strip() if len(node) else text, [shape(n) for n in node]


def parsed(report):
    return ElementTree.fromstring(report.to_xml().encode())


def expected(reference, calls):
    report = reference.Report()
    for arguments, options in calls:
        report.record(*arguments, **options)
    return shape(parsed(report))


@settings(max_examples=20, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_reports_and_their_sums_hold_their_own_calls(solution, reference, rng):
    names = rng.sample(NAMES, 3)
    reports = [(solution.Report(), []), (solution.Report(), [])]
    for _ in range(50):
        report, calls = rng.choice(reports)
        action = rng.random()
        if action < 0.1:
            other, more = rng.choice(reports)
            reports.append((report + other, calls + more))
        elif action < 0.2:
            status, millis = rng.choice([("passed", -1), ("skipped", -1), ("", 1), ("Failed", 0)])
            with pytest.raises(ValueError):
                report.record(rng.choice(names), rng.choice(names), status, millis)
        elif action < 0.3:
            assert shape(parsed(report)) == expected(reference, calls), shown(calls)
        else:
            arguments, options = call = some_call(rng, names)
            report.record(*arguments, **options)
            calls.append(call)
    for report, calls in reports:
        assert shape(parsed(report)) == expected(reference, calls), shown(calls)


@pytest.mark.parametrize("piece", ["a", "é", "𠀀", "&", "\n"])
def test_only_output_is_cut_and_by_characters(solution, reference, piece):
    report, calls = solution.Report(), []
    for length in (1999, 2000, 2001, 5000):
        text = "<" + piece * (length - 2) + ">"
        calls.append((("s" * length, "t" * length, "error", 1, text, text), {}))
        report.record(*calls[-1][0])
    right = shape(parsed(report)) == expected(reference, calls)
    assert right


def test_many_runs_of_many_tests(solution, reference):
    calls = [(("s", "again", "passed" if n else "error", 1), {}) for n in range(150)]
    calls += [((f"s{n % 12}", f"t{n}", STATUSES[n % 4], 1), {}) for n in range(150)]
    report = solution.Report()
    for arguments, _ in calls:
        report.record(*arguments)
    assert shape(parsed(report)) == expected(reference, calls)


def test_any_text_leaves_the_marks_readable(solution):
    report = solution.Report()
    for text in HOSTILE:
        report.record("s", f"t{text}", "failed", 1, text * 40, text * 40)
        report.record(f"s{text}", "t", "skipped", 1, text, text)
    root = parsed(report)
    assert root.get("failures") == root.get("skipped") == str(len(HOSTILE))
    assert len(root) == len(HOSTILE) + 1
    assert len(list(root.iter("testcase"))) == 2 * len(HOSTILE)


def test_every_letter_reaches_the_parser_in_a_long_text(solution):
    codes = [*range(0x80, 0x10000), *range(0x10000, 0x20000, 17)]
    letters = "".join(filter(str.isalpha, map(chr, codes)))
    message = letters + "x" * 60_000
    report = solution.Report()
    report.record("s", letters, "failed", 1, message)
    root = parsed(report)
    same = root.find(".//testcase").get("name") == letters
    assert same
    same = root.find(".//failure").get("message") == message
    assert same


def test_names_that_look_alike_keep_their_places(solution, reference):
    names = ["\U00020000", "\uff21", "é", "e\u0301"]
    calls = [((suite, name, "passed", 1), {}) for suite in names for name in names]
    report = solution.Report()
    for arguments, _ in calls:
        report.record(*arguments)
    assert shape(parsed(report)) == expected(reference, calls)


@pytest.mark.parametrize(("millis", "total"), [(0.25, "0.002"), (0.75, "0.006"), (1.375, "0.011")])
def test_fractions_of_a_millisecond_add_up(solution, millis, total):
    report = solution.Report()
    for number in range(8):
        report.record("many", f"t{number}", "passed", millis)
        report.record("one", "t", "passed", millis)
    many, one = parsed(report)
    assert [node.get("time") for node in (many, one, one[0])] == [total] * 3
    with pytest.raises(ValueError):
        report.record("one", "t", "passed", -millis)
