"""Open HTML reports in a real browser."""

import shutil

import pytest

from pytest_codebench import report as reports


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no chromium or google-chrome is on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a file offline. The test fails if the page logs an error or asks for another file."""
    context = browser.new_context(offline=True)
    problems = []

    def visit(path, address=""):
        def note_other_files(request):
            if request.url.partition("#")[0] != path.as_uri():
                problems.append(request)

        page = context.new_page()
        for event in ("pageerror", "console"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", note_other_files)
        page.goto(path.as_uri() + address)
        return page

    yield visit
    context.close()
    assert problems == []


@pytest.fixture
def show(visit, tmp_path):
    """Write a report's page, and open it."""

    def show(report, address=""):
        reports.write(report, tmp_path / "r.html")
        return visit(tmp_path / "r.html", address)

    return show


@pytest.fixture
def tasks():
    """The ids in the grid's rows, from the top."""

    def tasks(page):
        rows = page.locator("#grid tbody th")
        return rows.evaluate_all("all => all.map(th => th.firstChild.data)")

    return tasks
