"""Attempts on disk, and the outlines that statistics read in their place."""

import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.attempts import SpooledAttempts, outlines
from pytest_codebench.records import (
    Attempt,
    Evidence,
    Finding,
    ModelInfo,
    Quality,
    Report,
    Round,
    Usage,
)
from pytest_codebench.report import caveats

MODELS = ["m", "m+repair"]
NAMES = st.sampled_from(["public", "hidden", "oracle", "security", "repo", "scan", "applies"])
TEXT = st.sampled_from([None, "", "text"])
COUNT = st.none() | st.integers(0, 9)
CHECKS = st.dictionaries(NAMES, st.none() | st.booleans())
FINDING = st.builds(Finding, line=COUNT, in_reference=st.booleans())
RESULT = {
    "reason": st.sampled_from([None, "refused", "missing", "timeout"]),
    "checks": CHECKS,
    "findings": st.none() | st.lists(FINDING, max_size=2),
    "code": TEXT,
}
ATTEMPT = st.builds(
    Attempt,
    model=st.sampled_from(MODELS),
    task=st.sampled_from(["a", "b"]),
    sample=st.integers(0, 9),
    quality=st.none() | st.builds(Quality, COUNT, COUNT, COUNT, COUNT, COUNT),
    usage=st.none() | st.builds(Usage, COUNT, COUNT, COUNT, COUNT),
    gaming=st.lists(st.builds(Evidence), max_size=2),
    rounds=st.lists(st.builds(Round, repair=st.booleans(), **RESULT), max_size=3),
    patch=TEXT,
    stages=CHECKS,
    flags=st.lists(NAMES, max_size=2),
    isolation=st.sampled_from([None, "split", "shared"]),
    unmeasured=st.dictionaries(NAMES, st.just("why"), max_size=2),
    **RESULT,
)


def spooled(attempts):
    kept = SpooledAttempts()
    for attempt in attempts:
        kept.append(attempt)
    return kept


@settings(max_examples=25)
@given(st.lists(ATTEMPT, min_size=8, max_size=12))
def test_outlines_give_the_statistics_of_the_whole_attempts(attempts):
    whole = Report(models=dict.fromkeys(MODELS, ModelInfo()), attempts=attempts)
    on_disk = replace(whole, attempts=spooled(attempts))
    assert on_disk == whole
    assert stats.compute(on_disk) == stats.compute(whole)
    assert caveats.sentences(on_disk) == caveats.sentences(whole)


def test_outlines_follow_a_change():
    report = Report(attempts=spooled([Attempt("m", "t", 0, "passed")]))
    assert [each.outcome for each in outlines(report)] == ["passed"]
    report.attempts[0] = Attempt("m", "t", 0, "failed")
    assert [each.outcome for each in outlines(report)] == ["failed"]
    report.attempts.append(Attempt("m", "t", 1, "unscored"))
    assert [each.outcome for each in outlines(report)] == ["failed", "unscored"]


def test_a_report_is_read_counted_and_written_without_holding_its_text(tmp_path):
    code = "#" * 100_000
    attempts = [Attempt("m", "t", sample, "passed", code=code) for sample in range(200)]
    reports.write(Report(attempts=attempts), tmp_path / "r.json")
    tracemalloc.start()
    try:
        report = reports.read_spooled(tmp_path / "r.json")
        assert len(outlines(report)) == 200
        reports.write(report, tmp_path / "copy.json")
        reports.write(report, tmp_path / "public.json", hide_tests=True)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8 << 20
    assert reports.read(tmp_path / "copy.json").attempts == attempts
