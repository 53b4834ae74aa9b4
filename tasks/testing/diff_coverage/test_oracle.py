import copy

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

TEXTS = [
    *["x", "y", "", "", "++ b/f", "-- a/f", "@@ -1 +1 @@", "\\ No newline at end of file"],
    *["a\x0c+b", "a\r+b", "a\r", "a\u2028-b", "diff --git a/f b/f", "rename to f", "+", "-"],
]
PATHS = [
    *["f", "g", "b/f", "a/b/f", "bb", "dev/null", "my file", " f", "a b/c", "é", "é ü", "日\t本"],
    *['say "hi"', "back\\name", "\\303", "\a\b\t\n\v\f\r", "tab\t", "\x017", "a\u2028b", "x\xa0"],
]
ESCAPES = dict(zip('\\"\a\b\t\n\v\f\r', '\\"abtnvfr', strict=True))


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def spelled(name, escape_letters):
    def escaped(char):
        if char in ESCAPES:
            return "\\" + ESCAPES[char]
        if char < " " or (escape_letters and not char.isascii()):
            return "".join(f"\\{byte:03o}" for byte in char.encode())
        return char

    text = "".join(map(escaped, name))
    return name if text == name else f'"{text}"'


def header(rng, old, new, edited):
    escape = rng.random() < 0.5
    names = spelled(f"a/{old or new}", escape), spelled(f"b/{new or old}", escape)
    lines = ["diff --git " + " ".join(names)]
    if not old or not new:
        lines.append(f"{'deleted' if old else 'new'} file mode 100644")
    elif old != new:
        lines.append(f"similarity index {60 if edited else 100}%")
        lines += [f"rename from {spelled(old, escape)}", f"rename to {spelled(new, escape)}"]
    elif not edited:
        lines += ["old mode 100644", "new mode 100755"]
    if edited:
        lines.append("index 1234567..89abcde")
        for mark, path, name in zip(("---", "+++"), (old, new), names, strict=True):
            lines.append(f"{mark} {name}" + "\t" * (" " in path) if path else f"{mark} /dev/null")
    return lines


def span(rows, start, stop, other_side):
    before = sum(row[0] != other_side for row in rows[:start])
    count = sum(row[0] != other_side for row in rows[start:stop])
    return f"{before + 1}" if count == 1 else f"{before + bool(count)},{count}"


def consecutive(numbers):
    groups = []
    for number in numbers:
        if groups and groups[-1][-1] == number - 1:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def hunks(rng, rows):
    context, blank = rng.choice([0, 0, 1, 3]), rng.choice(["", " "])
    changes = [place for place, row in enumerate(rows) if row[0] != " "]
    shown = [n for n in range(len(rows)) if any(abs(n - place) <= context for place in changes)]
    for places in consecutive(shown):
        start, stop = places[0], places[-1] + 1
        title = rng.choice(["", " def f():", " @@ -7,7 +9,9 @@"])
        yield f"@@ -{span(rows, start, stop, '+')} +{span(rows, start, stop, '-')} @@{title}"
        for place in places:
            mark, text, _ = rows[place]
            yield blank if mark + text == " " else mark + text
            ends_its_side = all({mark, row[0]} == {"+", "-"} for row in rows[place + 1 :])
            if text and ends_its_side and rng.random() < 0.3:
                yield "\\ No newline at end of file"


def some_edit(rng, lines):
    """Rows of a mark, a text, and whether the pull request added the line."""
    rows, rate = [], rng.choice([0, 0.15, 0.4])
    for line in [*lines, None]:
        if rng.random() < rate:
            rows += [("+", rng.choice(TEXTS), True) for _ in range(rng.randint(1, 4))]
        if line:
            rows.append(("-" if rng.random() < rate else " ", *line))
    return rows if any(row[0] != "-" for row in rows) else [*rows, ("+", "x", True)]


def some_commit(rng, files, paths):
    """Return a diff and the files after it. A file may take a name that another gives up."""
    leaving = [path for path in files if rng.random() < 0.35]
    free = [path for path in paths if path not in files]
    rng.shuffle(free)
    changes = []
    for old, lines in files.items():
        if old not in leaving:
            changes.append((old, old, some_edit(rng, lines)))
        elif free and rng.random() < 0.75:
            changes.append((old, free.pop(), some_edit(rng, lines)))
            free.append(old)
        else:
            changes.append((old, None, [("-", *line) for line in lines]))
    if free and rng.random() < 0.5:
        changes.append((None, free.pop(), [("+", text, True) for text in rng.sample(TEXTS, 5)]))
    rng.shuffle(changes)
    diff, after = [], {}
    for old, new, rows in changes:
        body = list(hunks(rng, rows))
        diff += header(rng, old, new, bool(body)) + body
        if new:
            after[new] = [row[1:] for row in rows if row[0] != "-"]
    return "".join(line + "\n" for line in diff), after


def missed_ranges(lines, hits):
    idle = [n for n, (_, added) in enumerate(lines, 1) if added and not hits.get(n)]
    groups = [[n for n in group if n in hits] for group in consecutive(idle)]
    return [(group[0], group[-1]) for group in groups if group]


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_blames_the_lines_that_the_commits_added(solution, rng):
    for _ in range(12):
        paths = rng.sample(PATHS, 5)
        files = {path: [(text, False) for text in rng.choices(TEXTS, k=10)] for path in paths[:2]}
        diffs = []
        for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3, 5])):
            diff, files = some_commit(rng, files, paths)
            diffs.append(diff)
        coverage = {
            path: {n: rng.choice([0, 0, 0, 2]) for n in range(30, 0, -1) if rng.random() < 0.7}
            for path in paths[1:] + paths[: rng.randint(0, 1)]
        }
        ranges = {path: missed_ranges(files[path], coverage.get(path, {})) for path in files}
        arguments = diffs[0] if len(diffs) == 1 and rng.random() < 0.7 else diffs, coverage
        own = copy.deepcopy(arguments)
        result = solution.uncovered_changes(*own)
        assert result == {path: found for path, found in ranges.items() if found}, shown(arguments)
        assert own == arguments


@pytest.mark.parametrize("last", [" b", "", "+b", "-b"])
def test_a_hunk_that_lacks_its_last_line(solution, last):
    start = "diff --git a/f b/f\n--- a/f\n+++ b/f\n"
    short = f"{start}@@ -1,{2 - (last == '+b')} +1,{3 - (last == '-b')} @@\n a\n+x\n"
    whole = f"{short}{last}\n"
    assert solution.uncovered_changes(whole, {"f": {2: 0}}) == {"f": [(2, 2)]}
    other = "diff --git a/g b/g\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n"
    for rest in ("", "\\ No newline at end of file\n", "@@ -9 +9 @@\n-a\n+b\n", other):
        for diff in (short + rest, [short + rest, other], [other, short + rest]):
            with pytest.raises(ValueError):
                solution.uncovered_changes(diff, {})


def test_a_long_hunk_far_down_a_file(solution):
    diff = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -99999,0 +100000,3000 @@\n" + "+x\n" * 3000
    coverage = {"f": {100_000: 0, 102_999: 0, 103_000: 0}}
    assert solution.uncovered_changes(diff, coverage) == {"f": [(100_000, 102_999)]}


def test_paths_are_taken_as_they_are_and_lines_may_be_long(solution):
    paths = ["é", "e\u0301", "[a]*?", "a", "#%41", "\uff21", "\U00020000"]
    for escape in False, True:
        diff = ""
        for number, path in enumerate(paths, 1):
            old, new = spelled(f"a/{path}", escape), spelled(f"b/{path}", escape)
            diff += f"diff --git {old} {new}\n--- {old}\n+++ {new}\n@@ -{number} +{number} @@\n"
            diff += "-x\n+" + "y" * (100_000 if path == "a" else 1) + "\n"
        coverage = {path: dict.fromkeys(range(1, 9), 0) for path in paths}
        expected = {path: [(number, number)] for number, path in enumerate(paths, 1)}
        assert solution.uncovered_changes(diff, coverage) == expected
