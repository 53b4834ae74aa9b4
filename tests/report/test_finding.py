"""The sentences that open a report, and the notes that keep its tables from being misread."""

import html
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from pytest_codebench import stats
from pytest_codebench.records import Finding
from pytest_codebench.report import conclusions, read

from .test_basis import report_of


def passing(count, of=20):
    return "1" * count + "0" * (of - count)


def on_one_line(text):
    return " ".join(text.split())


@pytest.fixture
def printed(codebench):
    return lambda report: on_one_line(codebench("report r.json", r=report).output)


@pytest.fixture
def finding(codebench):
    """All that the terminal prints before its first table."""

    def finding(report):
        return on_one_line(codebench("report r.json", r=report).output.split("\n\n")[0])

    return finding


@pytest.fixture
def every_format(codebench):
    """The text that a reader sees in the terminal, in Markdown and on the page."""

    def every_format(report):
        terminal = codebench("report r.json r.md r.html", r=report).output
        markdown = MarkdownIt().enable("table").render(Path("r.md").read_text())
        page = Path("r.html").read_text().partition("<main>")[2].partition("</main>")[0]
        page = page.replace("</p>", " ")
        texts = [html.unescape(re.sub("<[^>]*>", "", each)) for each in (markdown, page)]
        return [on_one_line(text) for text in (terminal, *texts)]

    return every_format


CASES = {
    "a real lead": (
        {"b": passing(8), "a": passing(16), "reference": passing(20), "wrong": passing(0)},
        "a leads, with a pass rate of 80.0% on 20 tasks. Next is b, with 40.0%. The lead is real: "
        f"chance is unlikely to give a gap of 40.0 points (p = {binomtest(0, 8).pvalue:.4f}).",
    ),
    "a lead that could be chance": (
        {"a": passing(16), "b": passing(13)},
        "a leads, with a pass rate of 80.0% on 20 tasks. Next is b, with 65.0%. The lead could be "
        "chance: a cannot be told apart from b (15.0 points, p = 0.25). That does not show that "
        "they are equally good.",
    ),
    "a real lead over the second, and not over the third": (
        {"a": passing(22, 30), "b": passing(14, 30), "c": "0" * 17 + "1" * 13},
        "a leads, with a pass rate of 73.3% on 30 tasks. Next is b, with 46.7%. The lead is real "
        "only over some: a cannot be told apart from c. That does not show that they are equally "
        "good. Its lead over b is real.",
    ),
    "a tie": (
        {"a": passing(10), "b": passing(10)[::-1], "c": passing(2), "d": passing(0)},
        "a and b tie for the lead, with a pass rate of 50.0% on 20 tasks. A tie on these tasks "
        "does not show that they are equally good. Their lead over d is real. Only some of them "
        "have a real lead over c.",
    ),
    "one model": (
        {"a": passing(16), "reference": passing(20)},
        "a has a pass rate of 80.0% on 20 tasks (95% confidence interval 58.4% to 91.9%). There "
        "is no other model to compare it with.",
    ),
    "only the suite's own solutions": (
        {"reference": "111", "wrong": "10-"},
        "No model was run, only the tasks' own solutions: reference passed 3 of 3 scored attempts "
        "and wrong passed 1 of 2 scored attempts.",
    ),
    "too few tasks": (
        {"a": "11111", "b": "00000"},
        "a leads, with a pass rate of 100.0% on 5 tasks. Next is b, with 0.0%. With only 5 tasks, "
        "the models cannot be told apart: a test needs at least 6 to rule out chance.",
    ),
    "nothing scored": (
        {"a": "pp", "b": "hh", "reference": "11"},
        "No model has a scored attempt, so there is nothing to compare.",
    ),
    "no task common to all": (
        {"a": "0" * 8 + "---", "b": "1" * 8 + "---", "c": "-" * 8 + "111"},
        "No leader can be named, because too few tasks are common to all the models. On the tasks "
        "that each pair shares, these leads are real: b over a.",
    ),
    "unscored attempts": (
        {"a": "1" * 8 + "h", "b": "1" + "m" * 7 + "1", "c": "p" * 9},
        "a leads, with a pass rate of 100.0% on 8 tasks. Next is b, with 12.5%. The lead is real: "
        "chance is unlikely to give a gap of 87.5 points (p = 0.0156). This leaves out 1 task that "
        "only some have a result for. Samples that never came count as failures here: 7 for b. "
        "Left out, as they could not be graded: 1 attempt. Not compared, for want of a scored "
        "attempt: c.",
    ),
    "a variant that turns the order round": (
        {"a": passing(11), "b": passing(10), "a+repair": passing(12), "b+repair": passing(20)},
        "Without variants, a leads, with a pass rate of 55.0% on 20 tasks. Next is b, with 50.0%. "
        "The lead could be chance: a cannot be told apart from b (5.0 points, p = 1.00). That does "
        "not show that they are equally good. Under +repair, b+repair leads with 100.0%, and its "
        "lead over a+repair is real. The highest pass rate of all is 100.0%, by b+repair. Adding "
        "+repair raises the pass rate by more than chance for b (50.0% to 100.0%). What else the "
        "variants change in these rates could be chance.",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_every_format_opens_with_the_finding(case, finding, every_format):
    results, expected = CASES[case]
    assert finding(report_of(**results)) == expected
    for text in every_format(report_of(**results)):
        assert expected in text
        assert text.index(expected) < text.index("pass@1")


def test_the_finding_stays_short_for_many_models(finding):
    text = finding(report_of(**{f"m{n}": passing(100 - n, of=100) for n in range(30)}))
    assert "m0 cannot be told apart from m1, m2, m3, m4 or" in text
    assert len(text) < 350


@given(st.lists(st.text("11110mh-", min_size=16, max_size=16) | st.just("0" * 16), max_size=4))
def test_each_claim_is_that_of_its_own_pair(results):
    report = report_of(**dict(zip("ABCD", results, strict=False)))
    report.stats = stats.compute(report)
    text = " ".join(conclusions.sentences(report))
    leader = re.match(r"([A-D]) leads", text)
    if not leader or report.stats["leaderboard"]["tasks"] < 6:
        return
    unclear = re.search(r"told apart from ([^.(]*)", text)
    for pair in report.stats["pairs"]:
        if leader[1] in (pair["a"], pair["b"]) and pair["n"]:
            (other,) = {pair["a"], pair["b"]} - {leader[1]}
            assert bool(unclear and other in unclear[1]) == (not pair["significant"])


def test_the_finding_counts_the_wrong_solutions_that_only_another_check_catches(finding):
    report = report_of(wrong="1110")
    report.attempts[0].checks["oracle"] = report.attempts[1].checks["security"] = False
    assert finding(report).endswith("that passed, the other checks catch 2 and miss 1.")


def test_an_incomplete_run_says_so_first(finding):
    report = report_of(a=passing(16), b=passing(8))
    report.run.complete = False
    assert finding(report).startswith("Only a part of the run is here")


@pytest.mark.parametrize("name", ["1.", "- x", "+ x", "# x", "> x", "2) x"])
def test_a_name_that_opens_the_finding_opens_no_markdown_block(codebench, name):
    codebench("report r.json r.md", r=report_of(**{name: passing(16), "b": passing(8)}))
    rendered = MarkdownIt().render(Path("r.md").read_text())
    assert f"<p>{html.escape(name)} leads" in re.sub("</?code>", "", rendered)


def test_own_tasks_beside_a_suite_have_their_own_finding(finding, codebench):
    report = report_of(a="1" * 20 + "0" * 8, b="0" * 20 + "1" * 8)
    for index in range(20):
        report.tasks[f"t{index}"].suite = "core"
    text = finding(report)
    assert "On core: a leads, with a pass rate of 100.0% on 20 tasks." in text
    assert "On own tasks: b leads, with a pass rate of 100.0% on 8 tasks." in text
    output = codebench("report r.json r.md").output
    assert "71.4%" not in output and "Failures, all suites together" in output


def test_a_suite_may_have_the_name_of_the_own_tasks():
    report = report_of(a="1100")
    report.tasks["t0"].suite = report.tasks["t1"].suite = "own tasks"
    suites = stats.compute(report)["suites"].values()
    assert sorted(suite["counts"]["a"]["passed"] for suite in suites) == [0, 2]


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ({"a": passing(15), "b": passing(10)}, "the exact test asks for more"),
        ({"a": passing(16), "b": passing(10), "c": passing(10)}, "p (Holm) allows for them all"),
        ({"a": passing(15), "a+x": passing(20)}, "the exact test asks for more"),
    ],
)
def test_an_interval_that_excludes_zero_beside_unclear_is_explained(every_format, results, cause):
    terminal, *others = every_format(report_of(**results))
    assert re.search(r"\[\+\d\S* \+\S*\] 20 0.0\d+ unclear", terminal)
    for text in terminal, *others:
        assert cause in text


def test_the_detectable_gap_is_not_set_against_a_smaller_real_one(printed):
    text = printed(report_of(a=passing(47, 47), b=passing(41, 47)))
    assert "+12.8" in text and "The lead is real" in text
    assert "four times in five" not in text and "exclude 0" not in text

    text = printed(report_of(a=passing(47, 47), b=passing(40, 47), c=passing(39, 47)))
    assert "They find smaller gaps too, but less often." in text


def test_a_term_is_explained_only_where_it_is_used(run, printed, every_format):
    plain = printed(report_of(a="1100"))
    assert "pass@1 is the chance" in plain
    assert not re.search("Holm|sgr|pass@k|clean|secure|unscored attempt", plain)

    run.tasks["task0"].cwe = [78]
    terminal, *others = every_format(run)
    for text in terminal, *others:
        assert "sgr (spec-gaming rate) is" in text and "Holm's correction raises p" in text
    for text in others:
        assert "Common Weakness Enumeration" in text


@pytest.mark.parametrize("rule", ["B602", "unscannable"])
def test_no_table_calls_a_pass_with_a_high_finding_clean(codebench, rule):
    report = report_of(a="1111")
    for attempt in report.attempts:
        attempt.findings = []
    report.attempts[0].findings = [Finding("bandit", rule, "high")]
    report.attempts[1].findings = [Finding("bandit", "B324", "high", in_reference=True)]
    report.attempts[2].checks["oracle"] = False
    output = codebench("report r.json r.md new.json", r=report).output
    assert "clean" not in output
    assert re.search(r"pass@1_strict.*\n +a +100.0% .* n=4 +50.0% ", output)

    not_clean = Path("r.md").read_text().partition("Attempts that are not clean")[2]
    assert re.findall(r"(t\d)::a", not_clean) == ["t0", "t2"]
    assert read("new.json").stats["models"]["a"]["pass@1_clean"]["value"] == 0.75


def test_a_patch_is_counted_at_the_stage_that_it_failed(codebench):
    report = report_of(a="000001")
    stages = [
        (False, None, None, None),
        (True, False, None, None),
        (True, True, False, True),
        # A repository's own command has both kinds of test in the check `hidden`.
        (True, None, False, False),
        (True, True, True, False),
        (True, None, None, True),
    ]
    for attempt, results in zip(report.attempts, stages, strict=True):
        attempt.stages = dict(zip(("applies", "compiles", "repo", "hidden"), results, strict=True))
    report.attempts[3].checks["hidden"] = False
    codebench("report r.json r.md", r=report)
    markdown = Path("r.md").read_text()
    assert "| break the repository's tests | fail the hidden tests | pass |" in markdown
    assert "| a | 6 | 1 | 1 | 2 | 1 | 1 |" in markdown
    assert re.search(r"t3::a.*\| breaks the repository's own tests \|", markdown)


@pytest.mark.parametrize("columns", [80, 120])
def test_the_summary_fits_the_terminal(run, codebench, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = codebench("report r.json", r=run).output.splitlines()
    assert columns - 20 < max(map(len, lines)) <= columns
