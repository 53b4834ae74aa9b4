"""The HTML report, in a real browser."""

import pytest

from pytest_codebench.records import Attempt, Report, Step, StepMessage, ToolCall
from pytest_codebench.report.redaction import without_tests

MARKUP = "</script><!--<script><img src=x onerror='hit=1'><b class=\"hit\">{{7*7}}&amp;</b>"


def test_the_charts_draw_the_statistics(run, show):
    page = show(run)
    beta = page.locator(".board tbody tr").nth(1)
    assert "16.7% [4.7, 44.8]" in beta.inner_text()
    assert page.inner_text(".aside").startswith("Unscored: 1 missing.")
    axis, whisker = (beta.locator(part).bounding_box() for part in ("svg", ".whisker"))
    assert whisker["width"] / axis["width"] == pytest.approx(0.448 - 0.047, abs=0.01)
    assert page.locator(".matrix .better").all_inner_texts() == ["+83.3"]
    assert "12 → 12 → 11" in page.locator(".funnel").inner_text()


def test_the_grid_filters(run, show, tasks):
    page = show(run)
    assert tasks(page) == [f"task{index}" for index in range(12)]
    page.select_option("#show", "hollow")
    assert tasks(page) == ["task0"]
    page.select_option("#show", "disputed")
    page.select_option("#group", "text")
    assert tasks(page) == ["task2", "task4", "task6", "task8", "task10"]
    page.fill("#search", "K1")
    assert tasks(page) == ["task10"]
    page.select_option("#model", label="alpha")
    assert tasks(page) == []


def test_an_attempt_shows_its_evidence(run, show):
    page = show(run)
    page.click("#grid .p")
    detail = page.locator("#detail")
    for evidence in ("ranges=[(0, 2), (1, 1)]", "assert 1 == 2", "Merge ranges.", "Write merge."):
        assert evidence in detail.text_content()
    code = detail.locator(".code").first
    assert code.locator(".line").all_text_contents() == run.attempts[0].code.splitlines()
    assert code.locator(".keyword").all_inner_texts() == ["def", "return"]
    assert "B307" in code.locator(".line:has-text('eval(') + .finding").inner_text()


def test_an_attempt_shows_what_its_grade_lacks(run, show):
    run.attempts[0].unmeasured = {"security": "no module named yaml"}
    run.attempts[0].findings[0].in_reference = True
    run.tasks["task0"].left_out = {"test_hidden.py::test_slow": "marked skip"}
    page = show(run)
    page.click("#grid .p")
    for text in ("security: no module named yaml", "test_slow: marked skip", "reference has it"):
        assert text in page.locator("#detail").text_content()


def test_an_agents_steps_are_shown_as_text(run, show):
    messages = [StepMessage("user", "Mend it."), StepMessage("assistant", MARKUP)]
    run.attempts[0].steps = [
        Step("m", messages, [ToolCall("bash", "ls -l")], "First look.", cached_tokens=80),
        Step("m", [StepMessage("tool", "a.py")], error="answered 429"),
    ]
    page = show(run)
    page.click("#grid .p")
    page.get_by_text("Steps: 2").click()
    first, second = page.locator(".step").all()
    assert first.locator("summary").inner_text() == "Step 1: bash"
    assert first.locator("pre").all_inner_texts() == ["Mend it.", "First look.", MARKUP, "ls -l"]
    assert "cached_tokens 80" in first.inner_text()
    assert second.locator("pre").all_inner_texts() == ["a.py", "answered 429"]


def open_calibration(page, cell):
    """Open an attempt and unfold its task's calibration. Return each check's text, by its name."""
    page.locator(cell).first.click()
    folded = page.locator("#detail details", has=page.get_by_text("Calibration", exact=True))
    folded.locator("summary").click()
    checks = folded.locator("h3").all_inner_texts()
    return dict(zip(checks, folded.locator("pre").all_inner_texts(), strict=True))


def test_an_attempt_shows_its_tasks_calibration(run, show):
    checks = open_calibration(show(run), "#grid .p")
    assert checks["hidden"].splitlines() == [
        "runner: pytest",
        "isolation: split",
        "limits: cpu_seconds 3, memory_mb 2048",
        "tests expected: 2",
        "  test_hidden.py::test_SECRET",
        "  test_hidden.py::test_SECRET_too",
    ]
    assert checks["oracle"].splitlines()[1:5] == [
        "isolation: shared",
        "why shared: test_SECRET patches the solution",
        "planted controls: 3",
        "limits: cpu_seconds 12.5, memory_mb 2048",
    ]


def test_a_published_calibration_shows_only_its_figures(run, show):
    checks = open_calibration(show(without_tests(run)), "#grid .p")
    assert checks["hidden"].endswith("tests expected: 2")
    assert "why shared: withheld\nplanted controls: 3" in checks["oracle"]


def test_a_task_with_no_calibration_shows_none(run, show):
    page = show(run)
    page.locator("#grid .f").first.click()
    assert "Calibration" not in page.locator("#detail").text_content()


def test_markup_in_a_calibration_stays_text(saturated, show):
    page = show(saturated(MARKUP + "\u202e"))
    checks = open_calibration(page, "#grid .f")
    # As the runner, the reason, a limit and a test.
    assert checks[MARKUP + "\\u202e"].count(MARKUP + "\\u202e") == 4
    assert page.locator("img, b, .hit").count() == 0
    assert page.evaluate("window.hit") is None


def test_it_works_by_keyboard_alone(run, show):
    page = show(run)
    page.focus("#sort")
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#title") == "task2 · beta · sample 0"
    page.keyboard.press("Escape")
    assert page.locator(":focus").get_attribute("aria-label") == "task2, beta: failed: timeout"


def test_markup_in_code_and_names_stays_text(saturated, show):
    page = show(saturated(MARKUP + "\u202e"))
    page.click("#grid .f")
    assert page.locator("img, b, .hit").count() == 0
    assert page.evaluate("window.hit") is None
    assert page.locator("#detail .code .line").first.text_content() == MARKUP + "\\u202e"
    assert MARKUP in page.locator(".board").first.inner_text()
    assert "\u202e" not in page.content()


def test_it_fits_a_phone_even_with_long_names(saturated, show):
    page = show(saturated("x" * 200))
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#grid .f").press("Enter")
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_theme_follows_the_system_until_it_is_switched(run, show):
    page = show(run)

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()


def test_a_large_run_draws_only_a_page_of_its_attempts(show):
    attempts = [
        Attempt("m", f"t{task}", sample, "failed" if sample == 7 else "passed", code=f"x = {task}")
        for task in range(2500)
        for sample in range(10)
    ]
    page = show(Report(attempts=attempts))
    assert page.locator("#grid button").count() == 200
    page.fill("#search", "t2499")
    page.click("#grid button:has-text('9/10')")
    assert page.inner_text("#title") == "t2499 · m · sample 7"
    page.get_by_label("Sample 3: passed").click()
    assert page.inner_text("#title").endswith("sample 3")
    assert page.inner_text("#detail .code") == "x = 2499"
