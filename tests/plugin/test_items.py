"""Attempts' items and reports are kept small, and must still serve pytest and its plugins."""

import json
import os

SELECTS_AND_MARKS = """
import pytest

@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    by_id = {item.nodeid: item for item in items}
    by_id["one::samples[1]"].add_marker("web")
    by_id["one::samples[1]"].extra_keyword_matches.add("chosen")
    by_id["two::samples[0]"].extra_keyword_matches.add("chosen")
    by_id["one::samples[0]"].extra_keyword_matches.add("chosen")
    assert "web" in by_id["two::samples[1]"].keywords

    # Whatever pytest gives an item of its own, an attempt's has too.
    class Plain(pytest.Item):
        def runtest(self): pass

    plain = Plain.from_parent(items[0].parent, name="plain")
    for name in [*vars(plain), *(name for name in dir(plain) if hasattr(plain, name))]:
        fresh = type(items[0]).from_parent(items[0].parent, planned=items[0].planned)
        getattr(fresh, name)
"""
MEASURES_MEMORY = """
import gc, tracemalloc

def pytest_sessionstart():
    tracemalloc.start()

def pytest_terminal_summary(terminalreporter):
    gc.collect()
    snapshot = tracemalloc.take_snapshot()
    tracemalloc.stop()
    many = [each for each in snapshot.statistics("lineno") if each.count >= 2000]
    held = sum(each.size for each in many if "importlib" not in each.traceback[0].filename)
    terminalreporter.line(f"bytes each: {held // 2000}")
"""


def test_plugins_can_mark_and_select_items(run, project):
    project.makeconftest(SELECTS_AND_MARKS)
    listed = run("--collect-only", "-q", "-m", "web", "-k", "chosen")
    assert listed.outlines[:3] == ["one::samples[1]", "two::samples[0]", ""]


def test_the_terminal_shows_progress_and_each_result(run):
    result = run("-n0", "-rA", "-o", "console_output_style=count", "--durations=1")
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(
        [
            "*[[]6/6[]]",
            "*_ three::samples[[]1[]] _*",
            "failed: assertion",
            "PASSED one::samples[[]0[]]",
            "FAILED three::samples[[]1[]]*",
        ]
    )


def test_an_attempt_takes_little_memory(run, project):
    project.makeconftest(MEASURES_MEMORY)
    rows = [{"task_id": "one", "solution": "def f(): return 'one'  " + "#" * 1000}] * 2000
    (project.path / "samples.jsonl").write_text(json.dumps(rows))
    result = run("-n0", "-q", "tasks/one")
    result.assert_outcomes(passed=2000)
    (line,) = [line for line in result.outlines if line.startswith("bytes each")]
    assert int(line.split()[-1]) < 600


def test_a_name_that_is_not_utf8_is_one_model_in_the_report(run):
    name = os.fsdecode(b"caf\xe9")
    report = run("-n0", "tasks/one", model=f"{name}=samples.jsonl").report
    assert list(report["models"]) == list(report["stats"]["counts"]) == ["caf\\udce9"]
    assert report["stats"]["counts"]["caf\\udce9"]["passed"] == 2
