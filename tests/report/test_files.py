import csv
import json
import os
from importlib.resources import files

import jsonschema
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pytest_codebench import CodebenchError, stats
from pytest_codebench import report as reports
from pytest_codebench.records import Attempt, ModelInfo, Report
from pytest_codebench.report import json_file, terminal

FORMATS = ["json", "html", "md", "csv"]


def test_json_comes_back_as_it_was_written(run, tmp_path):
    reports.write(run, tmp_path / "new" / "folder" / "R.JSON")
    assert reports.read(tmp_path / "new" / "folder" / "R.JSON") == run


def test_the_shipped_schema_is_the_records_own_and_fits_a_report(run, tmp_path):
    shipped = json.loads((files(reports) / "schema.json").read_text())

    def fields(schema):
        return {name: list(record["properties"]) for name, record in schema["$defs"].items()}

    assert fields(shipped) == fields(json.loads(json_file.schema())), "save json_file.schema()"
    reports.write(run, tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_text())
    jsonschema.validate(saved, shipped)
    saved["attempts"][0]["outcome"] = "skipped"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(saved, shipped)


def test_a_report_saved_by_a_windows_editor_reads_the_same(run, tmp_path):
    path = tmp_path / "r.json"
    reports.write(run, path)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert reports.read(path) == run


ATTEMPT = '{"model": "m", "task": "t", "sample": 0, "outcome": "passed"}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 2, "attempts": {"new": "shape"}}', "format 2.*upgrade"),
        (b'{"format": 1, "attempts": [{"mod', "truncated"),
        (b"", "truncated"),
        (b'{"task_id": "t", "completion": ""}', "not a codebench report"),
        (b'{"format": 1, "tasks": {}}', "no `attempts`"),
        (b'{"format": 1, "attempts": [{"model": 3}]}', r"attempts\[0\].model"),
        (f'{{"format": 1, "attempts": [{ATTEMPT}, {ATTEMPT}]}}'.encode(), r"t::m\[0\].* twice"),
        ('{"format": 1}'.encode("utf-16"), "UTF-8"),
        pytest.param(b'{"stats": ' + b"[" * 100_000, "not a codebench report", id="deep"),
    ],
)
def test_what_is_not_a_report_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(CodebenchError, match=rf"r\.json: .*{cause}"):
        reports.read(tmp_path / "r.json")


def test_the_limit_on_size_is_only_for_another_layout(run, tmp_path, monkeypatch):
    path = tmp_path / "r.json"
    reports.write(run, path)
    monkeypatch.setattr(json_file, "MOST_BYTES", path.stat().st_size - 100)
    assert reports.read(path) == run
    path.write_bytes(b" " + path.read_bytes())
    with pytest.raises(CodebenchError, match="the limit for a report"):
        reports.read(path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda lines: lines[:-1], "truncated"),
        (lambda lines: lines[:-2], "truncated"),
        (lambda lines: lines[:-2] + lines[-1:], "trailing comma"),
        (lambda lines: lines + lines, "trailing characters"),
        (lambda lines: [*lines[:-2], lines[-3], *lines[-2:]], "twice"),
        (lambda lines: [*lines[:-2], b'{"model": 3}\n', lines[-1]], r"attempts\[\d+\].model"),
    ],
)
def test_a_report_with_lines_lost_or_added_is_refused(run, tmp_path, edit, cause):
    path = tmp_path / "r.json"
    reports.write(run, path)
    path.write_bytes(b"".join(edit(path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(CodebenchError, match=cause):
        reports.read(path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "r.json").touch()
    os.truncate(tmp_path / "r.json", json_file.MOST_BYTES + 1)
    with pytest.raises(CodebenchError, match="4 GiB"):
        reports.read(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("r.xlsx", "unknown report format"), ("file/r.json", "not a folder"), ("d.md", "plain file")],
)
def test_a_bad_path_is_refused_before_any_work(tmp_path, name, cause):
    (tmp_path / "file").touch()
    (tmp_path / "d.md").mkdir()
    with pytest.raises(CodebenchError, match=cause):
        reports.check_path(tmp_path / name)


def test_an_interrupted_write_leaves_the_old_report_and_no_litter(run, tmp_path):
    class Interrupting(list):
        def __iter__(self):
            raise KeyboardInterrupt

    reports.write(run, tmp_path / "r.json")
    with pytest.raises(KeyboardInterrupt):
        reports.write(Report(attempts=Interrupting()), tmp_path / "r.json")
    assert reports.read(tmp_path / "r.json") == run
    assert os.listdir(tmp_path) == ["r.json"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_run_and_a_lone_surrogate_can_be_written(saturated, tmp_path, suffix):
    reports.write(Report(models={"m": ModelInfo()}), tmp_path / f"empty.{suffix}")
    assert "model" in (tmp_path / f"empty.{suffix}").read_text()
    reports.write(saturated("a\ud800"), tmp_path / f"r.{suffix}")
    assert "ud800" in (tmp_path / f"r.{suffix}").read_text()


@pytest.mark.parametrize("suffix", FORMATS)
def test_hide_tests_leaves_out_the_suites_secrets_and_keeps_the_figures(run, codebench, suffix):
    run.models["gold"] = ModelInfo("reference")
    run.attempts.append(Attempt("gold", "task0", 0, "passed", code="SECRET = 1"))
    run.tasks["task0"].shared = {"hidden": "test_SECRET patches the solution"}
    run.tasks["task0"].left_out = {"test_hidden.py::test_SECRET": "marked skip: SECRET"}
    run.attempts[0].unmeasured = {"security": "the reference skips test_SECRET"}
    run.run.warnings = ["the reference fails test_SECRET"]
    full = codebench(f"report r.json full.{suffix}", r=run)
    public = codebench(f"report r.json public.{suffix} --hide-tests")
    with open(f"full.{suffix}") as before, open(f"public.{suffix}") as after:
        assert "SECRET" in before.read() and "SECRET" not in after.read()
    assert public.output == full.output.replace("Wrote full.", "Wrote public.")


def test_hide_tests_keeps_a_calibrations_figures_and_none_of_its_words(run, codebench):
    codebench("report r.json public.json --hide-tests", r=run)
    full = run.tasks["task0"].calibration
    assert reports.read("public.json").tasks["task0"].calibration == {
        "hidden": replace(full["hidden"], tests=[]),
        "oracle": replace(full["oracle"], tests=[], why_shared="withheld"),
    }


def test_hide_tests_does_not_overwrite_the_only_full_report(run, codebench):
    assert codebench("report r.json r.json --hide-tests", r=run).exit_code == 2
    assert reports.read("r.json") == run


def test_report_recomputes_from_the_attempts(run, codebench):
    run.attempts[0].outcome = "failed"
    assert "91.7% [" in codebench("report r.json new.json", r=run).output
    assert reports.read("new.json").stats == stats.compute(run)


def read_csv(report, tmp_path):
    reports.write(report, tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_csv_has_a_row_an_attempt_and_leaves_the_unmeasured_empty(run, tmp_path):
    rows = read_csv(run, tmp_path)
    assert len(rows) == 24
    names = ["model", "oracle", "security", "findings_medium", "findings_high", "cost"]
    assert [rows[0][name] for name in names] == ["alpha", "false", "", "1", "0", "0.002"]
    assert rows[1]["findings_high"] == ""


def test_csv_counts_apart_the_findings_that_the_reference_has_too(run, tmp_path):
    run.attempts[0].findings[0].in_reference = True
    row = read_csv(run, tmp_path)[0]
    assert (row["findings_medium"], row["findings_in_reference"]) == ("0", "1")


def test_csv_gives_an_attempts_own_isolation_and_unmeasured_checks(run, tmp_path):
    run.tasks["task0"].isolation = "shared"
    run.attempts[1].isolation = "split"
    run.attempts[1].unmeasured = {"security": "no such module", "oracle": "no such module"}
    rows = [(row["isolation"], row["unmeasured"]) for row in read_csv(run, tmp_path)[:2]]
    assert rows == [("shared", ""), ("split", "oracle security")]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\n=1", '=",\n"'])
def test_csv_holds_no_formula(saturated, tmp_path, text):
    row = read_csv(saturated(text), tmp_path)[0]
    assert {row[name] for name in ("model", "task", "reason", "counterexample")} == {f"'{text}"}


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x> <b>x</b> </details>",
        "![x](y) [x](y) <http://x.invalid>",
        "a | b \\| c",
        "`` ` *x* __y__ ~~z~~ &amp;",
        "x\n\n# heading\n\n[1]: y",
    ],
)
def test_markdown_renders_as_it_does_with_harmless_names(saturated, tmp_path, text):
    def rendered(name):
        reports.write(saturated(name), tmp_path / "r.md")
        blocks = (
            MarkdownIt().enable(["table", "strikethrough"]).parse((tmp_path / "r.md").read_text())
        )
        inline = [child for block in blocks for child in block.children or ()]
        assert {child.type for child in inline} == {"text", "code_inline"}
        return [block.type for block in blocks], [child.content for child in inline]

    structure, texts = rendered(text)
    assert structure == rendered("harmless")[0]
    assert text.replace("\n", "\\n") in texts


@pytest.mark.parametrize("text", ["@someone", "#12", "www.x.invalid", ":smile:", "$x$"])
def test_markdown_quotes_what_github_would_act_on(saturated, tmp_path, text):
    reports.write(saturated(text), tmp_path / "r.md")
    assert f"| `{text}` |" in (tmp_path / "r.md").read_text()


def test_the_terminal_obeys_nothing(saturated):
    lines = terminal.summary(saturated("\x1b[2J\x9b\r\n\u202e"))
    assert all(line.isprintable() for line in lines)
    assert any(line.startswith("  \\x1b[2J\\x9b\\r\\n\\u202e ") for line in lines)


def test_the_summary_says_what_a_score_rests_on(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    run.tasks["task1"].isolation = "shared"
    run.run.complete = False
    run.stats = stats.compute(run)
    lines = [" ".join(line.split()) for line in terminal.summary(run)]
    start = lines.index("Models, with 95% intervals") + 1
    assert lines[start : start + 3] == [
        "model pass@1 pass@1_all pass@1_clean passed unscored",
        "alpha 100.0% [75.8, 100.0] n=12 100.0% [75.8, 100.0] n=12 91.7% [64.6, 98.5] n=12 12/12 0",
        "beta 18.2% [5.1, 47.7] n=11 16.7% [4.7, 44.8] n=12 18.2% [5.1, 47.7] n=11 2/11 1 missing",
    ]
    for start in ("alpha beta +83.3", "beta 9 timeout", "The run is incomplete", "2 of 14 passes"):
        assert any(line.startswith(start) for line in lines), start


def test_a_model_cannot_climb_the_table_by_dropping_rows(run):
    run.attempts[0].outcome = "failed"
    for attempt in run.attempts[5::2]:
        attempt.outcome, attempt.reason = "unscored", "missing"
    run.stats = stats.compute(run)
    lines = terminal.summary(run)
    start = lines.index("Models, with 95% intervals") + 2
    first, second = lines[start : start + 2]
    assert (first.split()[:2], second.split()[:2]) == (["alpha", "91.7%"], ["beta", "100.0%"])
