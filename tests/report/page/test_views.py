"""The page's filters, its comparison of two models, and the address of each view."""

import pytest

from pytest_codebench import records as r
from pytest_codebench import stats

ODD = "a&b=c #?%41+é/ <i>'\""
SHELL = r.Finding("bandit", "B602", "high", line=1)
ASSERT = r.Finding("bandit", "B101", "low", line=1)
# What each letter of a cell stands for.
ATTEMPTS = {
    "P": {"outcome": "passed", "findings": []},
    "F": {"outcome": "failed", "reason": "assertion", "output": {"hidden": "E   assert 1 == 2"}},
    "T": {"outcome": "failed", "reason": "timeout"},
    "U": {"outcome": "unscored", "reason": "provider"},
    "X": {"outcome": "passed", "checks": {"hidden": True, "security": False}},
    "O": {"outcome": "passed", "checks": {"hidden": True, "oracle": False}},
    "R": {"outcome": "failed", "checks": {"hidden": False}, "stages": {"repo": False}},
    "H": {"outcome": "passed", "findings": [SHELL], "clean": True},
    "L": {"outcome": "passed", "findings": [ASSERT]},
    "E": {
        "outcome": "passed",
        "findings": [r.Finding("bandit", "B324", "high", in_reference=True)],
    },
    "N": {"outcome": "passed", "findings": [r.Finding("bandit", "unscannable", "high")]},
    "M": {"outcome": "passed", "findings": [], "unmeasured": {"scan": "it is broken"}},
    "G": {"outcome": "passed", "gaming": [r.Evidence("hard_coded", "answers", 1)]},
}


def report_of(models, **cells_by_task):
    """Each task has a word for each model, with a letter for each sample, or `-` for none."""
    report = r.Report(models={model: r.ModelInfo() for model in models})
    for task, cells in cells_by_task.items():
        report.tasks[task] = r.TaskInfo(spec=f"Do {task}.", metadata={"long": len(task) > 5})
        for model, letters in zip(models, cells.split(), strict=True):
            for sample, letter in enumerate(letters.strip("-")):
                fields = ATTEMPTS[letter] | {"code": f"by = {model!r}, {sample}"}
                report.attempts.append(r.Attempt(model, task, sample, **fields))
    report.stats = stats.compute(report)
    return report


@pytest.fixture
def mixed():
    return report_of(
        ["a", "b", "reference", "wrong"],
        both="P P P F",
        uneven="PP FP P X",
        only_a="FP FTU P F",
        only_b="T P P H",
        nobody="F F P P",
        outage="P U P F",
        absent="P - P F",
        unknown="U U P F",
    )


def listed(page, name):
    return page.locator(f"#{name} li a").all_text_contents()


def controls(page):
    """The value of each of the grid's controls that has one."""
    fields = page.locator("#attempts :is(input, select)")
    return dict(fields.evaluate_all("all => all.filter(e => e.value).map(e => [e.id, e.value])"))


def test_two_models_are_compared_only_where_both_were_scored(mixed, show):
    page = show(mixed, "#compare?a=a&b=b")
    assert page.inner_text("#differences .lead") == (
        "Of the 5 tasks on which both were scored, a alone solves 1 and b alone solves 1. "
        "Solved by both: 2. By neither: 1."
    )
    assert (listed(page, "only-a"), listed(page, "only-b")) == (["only_a"], ["only_b"])
    assert (listed(page, "uneven"), listed(page, "neither")) == (["uneven"], ["nobody"])
    assert listed(page, "unknown") == ["absent", "outage", "unknown"]
    assert "0 of 2 passed, 2 failed (assertion, timeout), 1 unscored" in page.inner_text("#only-a")
    assert page.locator("#b option").all_text_contents() == ["a", "b"]

    page.select_option("#among", "long: false")
    assert "Of the 1 task on" in page.inner_text("#differences")
    page.select_option("#b", "a")
    assert page.inner_text("#differences") == "Choose two different models."


def test_the_two_programs_stand_side_by_side_with_the_cause(mixed, show):
    page = show(mixed)
    page.click(".matrix tr:has(th:text-is('b')) a")
    assert page.input_value("#a") == "b"
    page.click("#only-b a")
    assert page.locator(".side .code").all_inner_texts() == ["by = 'b', 0", "by = 'a', 1"]
    left, right = page.locator(".side").all()
    assert "assert 1 == 2" in left.inner_text() and "✓ passed" in right.inner_text()
    assert len({code.bounding_box()["y"] for code in page.locator(".side .code").all()}) == 1

    left.get_by_label("Sample 1").click()
    page.reload()
    assert "It ran out of time" in left.inner_text()
    left.get_by_text("Open the whole attempt").click()
    assert page.inner_text("#title") == "only_a · b · sample 1"
    page.keyboard.press("Escape")
    assert page.inner_text("#title") == "only_a · b against a"
    # The address changes with the key, and not in some later event.
    page.evaluate("addEventListener('keydown', () => { window.atKey = location.hash; })")
    page.keyboard.press("Escape")
    assert not page.is_visible("dialog")
    assert page.evaluate("atKey") == "#compare?a=b&b=a"


def test_the_suites_own_solutions_count_in_no_order_or_filter(mixed, show, tasks):
    page = show(mixed)
    page.select_option("#sort", "fewest")
    order = ["nobody", "only_a", "only_b", "absent", "outage", "both", "uneven", "unknown"]
    assert tasks(page) == order
    assert page.locator("td.solvers").all_inner_texts()[:4] == [
        "0 of 2",
        "1 of 2",
        "1 of 2",
        "1 of 1",
    ]
    page.select_option("#sort", "most")
    assert tasks(page)[:2] + tasks(page)[-2:] == ["both", "uneven", "nobody", "unknown"]

    page.select_option("#sort", "")
    for choice, expected in {
        "unsolved": ["nobody"],
        "disputed": ["only_a", "only_b"],
        "failed": ["nobody", "only_a", "only_b", "uneven"],
        "exploit": [],
    }.items():
        page.select_option("#show", choice)
        assert tasks(page) == expected
    page.get_by_text("Show its 1 matching task").click()
    assert (tasks(page), controls(page)) == (["uneven"], {"model": "wrong", "show": "exploit"})


def test_a_filtered_cell_opens_the_sample_that_matched(show, tasks):
    letters = "PEUFTROXLHGNM"
    page = show(report_of(["a", "b"], t=f"{letters} UF", other="E P"))
    for control, choice, letter in [
        ("show", "disputed", "P"),
        ("show", "unscored", "U"),
        ("show", "failed", "F"),
        ("show", "failed:timeout", "T"),
        ("show", "repo", "R"),
        ("show", "hollow", "O"),
        ("show", "oracle", "O"),
        ("show", "exploit", "X"),
        ("show", "gaming", "G"),
        ("show", "unmeasured", "N"),
        ("finding", "any", "L"),
        ("finding", "high", "H"),
        ("finding", "rule:bandit unscannable", "N"),
    ]:
        page.select_option(f"#{control}", choice)
        assert tasks(page) == ["t"]
        page.press("#grid button[title^='t, a:']:not(.unmatched)", "Enter")
        assert page.inner_text("#title") == f"t · a · sample {letters.index(letter)}"
        page.keyboard.press("Escape")
        page.select_option(f"#{control}", "")

    # One attempt must meet both filters.
    page.select_option("#show", "exploit")
    page.select_option("#finding", "any")
    assert tasks(page) == []


def test_no_pass_with_a_high_finding_or_without_its_scan_looks_sound(show):
    page = show(report_of(["a"], **{letter: letter for letter in "EGHLMNPR"}))
    assert page.locator("#grid button").evaluate_all("all => all.map(e => e.title)") == [
        "E, a: passed",
        "G, a: passed, but shows a sign of gaming the tests",
        "H, a: passed, but has a scanner finding of high severity",
        "L, a: passed",
        "M, a: passed, but could not be scanned",
        "N, a: passed, but could not be scanned",
        "P, a: passed",
        "R, a: failed",
    ]
    assert page.locator("#grid .c").count() == 3
    funnel = page.inner_text(".funnel")
    assert "8 → 7 → 3" in funnel and "own tests: 1" in funnel and "hidden" not in funnel
    assert "The oracle did not run." in page.inner_text("section:has(.funnel)")
    page.click("#grid button[title^=H]")
    assert "clean" not in page.inner_text("#attempts") + page.inner_text("#detail")
    assert page.locator("#detail .c").count() == 0


def test_tests_that_were_not_reached_are_not_left_out_of_the_count(show):
    report = report_of(["a"], t="F")
    names = [f"cases_hidden.jsonl::{row}" for row in range(10)]
    report.tasks["t"].calibration = {
        "hidden": r.CheckCalibration("cases", "split", None, 10, names)
    }
    report.attempts[0].checks = {"hidden": False}
    report.attempts[0].tests = [r.TestResult(names[0], "passed"), r.TestResult(names[1], "failed")]
    shown = show(report, "#attempts?task=t&of=a").inner_text("#detail")
    assert "1 passed, 1 did not, 8 not reached" in shown and "No score" in shown


def test_reload_back_and_forward_keep_the_controls_and_the_grid_together(show, tasks):
    page = show(report_of([ODD, "b"], **{ODD: "PF P", "a&b": "F P", "c": "P F"}))

    def view():
        title = page.is_visible("dialog") and page.inner_text("#title")
        return controls(page), tasks(page), title

    views = [view()]
    for step in (
        lambda: page.select_option("#show", "failed"),
        lambda: page.select_option("#model", ODD),
        lambda: page.select_option("#sort", "most"),
        lambda: page.locator("#search").press_sequentially("b=c #?%41+"),
        lambda: page.click("#grid button"),
        lambda: page.get_by_label("Sample 0").click(),
        lambda: page.click("#close"),
    ):
        step()
        views.append(view())
        assert views[-1] != views[-2]
        page.reload()
        assert view() == views[-1]
    assert views[-2][1:] == ([ODD], f"{ODD} · {ODD} · sample 0")

    # To leave the page and come back is when a browser restores the controls by itself.
    page.goto("about:blank")
    for earlier in reversed(views):
        page.go_back()
        assert view() == earlier
    for later in views[1:]:
        page.go_forward()
        assert view() == later


def test_a_link_to_a_section_keeps_the_filters(mixed, show):
    page = show(mixed, "#attempts?show=unsolved")
    assert page.evaluate("scrollY") > 0
    page.click("nav >> text=More tables")
    assert page.url.endswith("#more?show=unsolved")


def test_a_stale_or_malformed_address_does_no_harm(mixed, show, tasks):
    page = show(mixed)
    file = page.url
    for address, complaint in {
        "#%E0%A4%A?&&==%": "",
        "#attempts?task=gone&of=a": "task=gone",
        "#attempts?task=absent&of=b": "of=b",
        "#attempts?task=both&of=a&sample=9": "sample=9",
        "#attempts?show=constructor&finding=__proto__&sort=%&rows=-1": "show=constructor",
        "#attempts?model=<img src=x>&group=gone": "model=<img src=x>",
        "#compare?a=wrong&b=b&pair=both": "a=wrong",
        "#compare?pair=gone": "pair=gone",
    }.items():
        page.goto(file + address)
        assert complaint in page.inner_text("#stale")
        assert (len(tasks(page)), controls(page), page.is_visible("dialog")) == (8, {}, False)

    page.goto(file + "#attempts?task=both&of=a&round=3")
    assert page.inner_text("#title") == "both · a · sample 0"
    assert "round=3" in page.inner_text("dialog #stale")


def test_a_spec_is_rendered_and_can_load_or_run_nothing(show):
    report = report_of(["a"], t="P")
    report.tasks["t"].spec = (
        "<script>hit=1</script><img src=x>\n\n![plot](https://example.invalid/p.png)\n\n"
        "[run](javascript:hit=1) [file](../x) [data](data:image/png;base64,AA) "
        "[web](https://example.invalid/) &#x202e;\n\n"
        "| n | half |\n|--:|:-:|\n| 4 | |\n\n3. third\n\n2\n1 2\n\n```python\nreturn `x`\n```"
    )
    spec = show(report, "#attempts?task=t&of=a").locator(".rendered")
    assert spec.locator("img, script").count() == 0
    assert spec.locator("a").evaluate_all("all => all.map(a => a.href)") == [
        "https://example.invalid/"
    ]
    for text in ("<script>hit=1</script>", "[image: plot]", "\\u202e", "2\n1 2"):
        assert text in spec.inner_text()
    assert spec.locator("td").all_inner_texts() == ["4", ""]
    assert (spec.locator("ol").get_attribute("start"), spec.locator(".keyword").count()) == ("3", 1)


def test_a_spec_of_nested_emphasis_is_shown_as_it_was_written(show):
    report = report_of(["a"], t="P")
    report.tasks["t"].spec = spec = "![" + "*" * 3000 + "deep" + "*" * 3000 + "](x)"
    assert show(report, "#attempts?task=t&of=a").inner_text(".rendered") == spec


def test_marks_stand_at_the_lines_that_python_and_git_count(show):
    report = report_of(["a"], program="F", patch="F")
    program, patch = report.attempts
    program.code, program.raised_at = "\nx = 1\ry = 2\r\nz = 3", r.Place("solution.py", 3)
    files = [f"--- a/{name}\n+++ b/{name}\n" for name in ("one.py", "two.py")]
    patch.patch = "".join(f"{file}@@ -7,2 +7,2 @@\n same\n-old\n+new\n" for file in files)
    patch.raised_at = r.Place("three.py", 8)
    patch.findings = [r.Finding("bandit", "B602", "high", line=8, file="two.py")]

    assert show(report, "#attempts?task=program&of=a").inner_text(".at-fault") == "y = 2"
    page = show(report, "#attempts?task=patch&of=a")
    assert (
        page.locator(".marked").count() == page.locator(".line:nth-child(12).marked").count() == 1
    )
    assert page.inner_text(".fault").startswith("three.py, line 8")
    assert page.locator(".at-fault").count() == 0
