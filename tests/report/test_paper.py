"""LaTeX tables, figures, the CSV of the statistics and `load_report`."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pytest import approx

from pytest_codebench import CodebenchError, Report, load_report
from pytest_codebench import records as r
from pytest_codebench import report as reports

from ..docs.pages import ROOT, blocks_of
from ..docs.transcripts import first_false_line

NAMES = [
    "a_b%c&d#e$f",
    r"{x}~^\<y>|",
    "[first]",
    "*star",
    " [spaced",
    r"\input{secret}",
    "$x^2$ and $\\oops$",
    "a--b!`''\"",
    "modèle Łódź ą β",
    "модель",
    "模型 🙂",
    "two\n\nlines\x1b\x00",
    "W" * 300,
    "=1+1",
]
OUTPUTS = ["t.tex", "f.svg", "f.pdf", "s.stats.csv"]


def measured_run(models, tasks=4):
    """A made-up run with two samples a task, on which every usual metric has a value."""
    report = r.Report()
    for rank, model in enumerate(models):
        for task in range(tasks):
            report.tasks[f"t{task}"] = r.TaskInfo(models[task % len(models)])
            for sample in range(2):
                passed = (rank + task * (sample + 1)) % 3 > 0
                held = task % 2 == 0 if passed else None
                checks = {"public": True, "hidden": passed, "oracle": held, "security": held}
                outcome = "passed" if passed else "failed"
                attempt = r.Attempt(model, f"t{task}", sample, outcome, checks=checks, findings=[])
                report.attempts.append(attempt)
    report.attempts[0] = r.Attempt(models[0], "t0", 0, "unscored", "missing")
    return report


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def texts_of(path):
    return [element.text for element in ElementTree.parse(path).findall(".//{*}text")]


def test_load_report(run, tmp_path):
    reports.write(run, tmp_path / "run.json")
    loaded = load_report(str(tmp_path / "run.json"))
    assert isinstance(loaded, Report)
    assert loaded == load_report(tmp_path / "run.json") == run

    (tmp_path / "samples.json").write_text('{"task_id": 1}')
    for name, cause in ("absent.json", "No such file"), ("samples.json", "not a codebench report"):
        with pytest.raises(CodebenchError, match=f"{name}: {cause}"):
            load_report(tmp_path / name)


def test_the_table_says_what_its_numbers_are(codebench, run, pdflatex):
    run.attempts.append(r.Attempt("down", "task0", 0, "unscored", "provider"))
    assert codebench("report run.json t.tex", run=run).exit_code == 0
    text = pdflatex("t")
    assert re.search(r"alpha +100\.0 +\[75\.8, 100\.0\]", text)
    assert re.search(r"beta +18\.2 +\[5\.1, 47\.7\] n=11", text)
    assert re.search(r"down +\N{EN DASH}", text)
    assert re.search(r"alpha +beta +\+83\.3 .* 0\.0020", text)
    caption = " ".join(text.split())
    for words in "95% intervals", "1 missing, 1 provider", "not measured", "McNemar", "Holm":
        assert words in caption


@pytest.mark.parametrize("options", ["10pt", "11pt", "12pt", "twocolumn"])
def test_fourteen_models_with_every_usual_metric_fit_the_page(codebench, pdflatex, options):
    models = [f"Vendor/Model-{size}B-Instruct{end}" for size in range(7) for end in ("", "+secure")]
    codebench("report run.json t.tex", run=measured_run(models, tasks=3))
    codebench("report run.json groups.tex --by category")
    assert "by category" in pdflatex("groups", options)
    text = pdflatex("t", options)
    for metric in "pass@1", "pass@2", "sgr", "overfit", "ssr", "secure":
        assert f"{metric} (%)" in text.replace("\N{LATIN SMALL LIGATURE FI}", "fi")


def test_any_name_compiles_and_stays_text(codebench, pdflatex):
    Path("secret.tex").write_text("LEAKED")
    run = measured_run(NAMES, tasks=3)
    run.stats = {name: name for name in NAMES} | {"mine": {name: name for name in NAMES}}
    for options in "", "--by category":
        assert codebench(f"report run.json t.tex {options}", run=run).exit_code == 0
        text = pdflatex("t")
        assert "LEAKED" not in text
        for name in r"\input{secret}", "%c&d#e$f", "*star", "[spaced", "<y>|", "a--b!", "<U+6A21>":
            assert name in text


def test_every_character_compiles_and_fits(codebench, pdflatex):
    codes = [*range(0x250), *range(0x370, 0x400), *range(0x1E00, 0x1F00), *range(0x2010, 0x2030)]
    characters = "".join(map(chr, codes)) + "\u2212\u2192\u2264\u2265\u2126\u212a"
    names = [characters[start : start + 16] for start in range(0, len(characters), 16)]
    run = measured_run(["m"])
    run.tasks["t0"].metadata = {"key": names}
    assert codebench("report run.json t.tex --by key", run=run).exit_code == 0
    assert "ABCDEFGH" in pdflatex("t")


def test_more_tables_than_latex_holds_back(codebench, pdflatex):
    models = [f"m{number}" for number in range(60)]
    attempts = [r.Attempt(model, task, 0, "passed") for model in models for task in "xy"]
    codebench("report run.json t.tex", run=r.Report(attempts=attempts))
    assert len(re.findall(r"m\d+ +m\d+", pdflatex("t"))) == 60 * 59 / 2


def test_several_files_in_one_paper_repeat_no_label_and_a_grouping_no_table(codebench, run):
    codebench("report run.json main.tex", run=run)
    codebench("report run.json narrow.tex --metric pass@1")
    codebench("report run.json kinds.tex --by category")
    labels = {
        name: re.findall(r"\\label\{(.*)\}", Path(f"{name}.tex").read_text())
        for name in ("main", "narrow", "kinds")
    }
    assert labels["narrow"] == ["tab:narrow-models", "tab:narrow-pair-pass-1"]
    assert labels["kinds"] == ["tab:kinds-pass-1"]
    assert set(labels["main"]).isdisjoint(labels["narrow"])


def test_a_report_with_no_attempt(codebench, pdflatex):
    assert codebench(f"report run.json {' '.join(OUTPUTS)}", run=r.Report()).exit_code == 0
    assert "%" not in pdflatex("t")
    assert texts_of("f.svg") == ["The report has no attempt."]
    assert rows_of("s.stats.csv") == []


def test_a_figure_puts_each_dot_and_interval_at_its_value(codebench, run):
    run.attempts.append(r.Attempt("down", "task0", 0, "unscored", "provider"))
    codebench("report run.json f.svg", run=run)
    texts = texts_of("f.svg")
    assert {"alpha", "beta", "pass@1 (%)", "95% interval"} <= set(texts)
    assert (texts.count("not measured"), texts.count("1 unscored")) == (1, 2)

    axes = ElementTree.parse("f.svg").find(".//*[@id='axes_1']")
    ticks = {text.text: text.get("x") for text in axes.findall(".//{*}text")}
    left, right = float(ticks["0"]), float(ticks["100"])

    def percent(x):
        return 100 * (float(x) - left) / (right - left)

    lines = [group for group in axes if group.get("id").startswith("line2d")]
    dots = [percent(dot.get("x")) for line in lines for dot in line.findall(".//{*}use")]
    assert dots == approx([100, 18.2], abs=0.1)
    black = [line[0].get("d") for line in lines if "#000000" in line[0].get("style", "")]
    ends = [percent(x) for path in black for x in re.findall(r"[ML] ([\d.]+)", path)]
    assert ends == approx([75.8, 100, 5.1, 47.7], abs=0.1)


@pytest.mark.parametrize(("passes", "first"), [(8, "0"), (20, "20"), (32, "60"), (40, "90")])
def test_the_axis_of_a_rate_starts_at_a_labelled_tick(codebench, passes, first):
    run = r.Report()
    for task in range(40):
        run.tasks[f"t{task}"] = r.TaskInfo("text")
        run.attempts.append(r.Attempt("m", f"t{task}", 0, "passed" if task < passes else "failed"))
    assert "Wrote f.svg" in codebench("report run.json f.svg", run=run).stdout

    axes = ElementTree.parse("f.svg").find(".//*[@id='axes_1']")
    tick = axes.find(".//{*}text")
    left_edge = re.search(r"M ([\d.]+)", axes.find(".//{*}path").get("d"))[1]
    assert (tick.text, float(tick.get("x"))) == (first, approx(float(left_edge)))


@pytest.mark.filterwarnings("error")
def test_any_name_stays_text_in_a_figure_and_a_spreadsheet(codebench):
    assert (
        codebench("report run.json f.svg f.pdf s.stats.csv", run=measured_run(NAMES)).exit_code == 0
    )
    assert {r"{x}~^\<y>|", "$x^2$ and $\\oops$", "模型 🙂"} <= set(texts_of("f.svg"))
    rows = rows_of("s.stats.csv")
    assert "'=1+1" in {row["model"] for row in rows} & {row["against"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_outputs_are_the_same_each_time_and_need_no_pyplot(codebench, run, tmp_path):
    codebench(f"report run.json {' '.join(OUTPUTS)}", run=run)
    first = [Path(name).read_bytes() for name in OUTPUTS]
    assert b"/FontFile2" in first[2] and b"/Type3" not in first[2]

    # matplotlib reads this file from the working folder.
    Path("matplotlibrc").write_text("text.usetex: True\nfont.size: 30\nsavefig.bbox: tight\n")
    script = f"""
import sys
from pytest_codebench.cli import main
main(["report", "run.json", "t.tex", "s.stats.csv"], standalone_mode=False)
assert "matplotlib" not in sys.modules
main(["report", "run.json", *{OUTPUTS}], standalone_mode=False)
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert [Path(name).read_bytes() for name in OUTPUTS] == first


def test_the_csv_of_the_statistics(codebench, run):
    codebench("report run.json s.stats.csv attempts.csv", run=run)
    assert len(rows_of("attempts.csv")) == 24
    rows = rows_of("s.stats.csv")
    by_key = {(row["kind"], row["model"], row["metric"]): row for row in rows}
    assert len(by_key) == len(rows)

    beta = by_key["model", "beta", "pass@1"]
    figures = [float(beta[key]) for key in ("value", "low", "high", "n", "passed", "unscored")]
    assert figures == approx([2 / 11, 0.0514, 0.4770, 11, 2, 1], abs=1e-4)
    unmeasured = by_key["model", "beta", "sgr"]
    assert (unmeasured["value"], unmeasured["reason"]) == ("", "no passed attempt met an oracle")
    pair = by_key["pair", "alpha", "pass@1"]
    assert (pair["against"], pair["wins"], pair["significant"]) == ("beta", "10", "true")
    assert (float(pair["value"]), float(pair["p_holm"])) == approx((10 / 12, 2 / 2**10))


def test_conditions_variants_and_turns(codebench, pdflatex):
    """On eight tasks, `b` needs a repair for each. `a` never passes. Only `b+secure` is secure."""
    attempts = []
    for task in "stuvwxyz":
        for model in "a", "b", "a+repair":
            attempts.append(r.Attempt(model, task, 0, "failed"))
        rounds = [r.Round("failed"), r.Round("passed", repair=True)]
        attempts.append(r.Attempt("b+repair", task, 0, "passed", rounds=rounds))
        attempts.append(r.Attempt("b+secure", task, 0, "passed", checks={"security": True}))
    codebench("report run.json t.tex s.stats.csv", run=r.Report(attempts=attempts))

    text = " ".join(pdflatex("t").split())
    assert re.search(r"with repair: pass@1.*? b\+repair a\+repair \+100\.0 \S+ \S+ 0\.0078", text)
    assert re.search(r"steps: correct.secure.*? b\+secure b \+100\.0", text)
    assert re.search(r"b\+repair turn 1 0\.0 .*? b\+repair repair 1 100\.0 \S+ \S+ n=8 . 8 0", text)

    keys = "kind", "model", "metric", "against", "condition", "by", "group"
    found = {
        tuple(filter(None, map(row.get, keys))): row["value"] for row in rows_of("s.stats.csv")
    }
    assert found["pair", "b+repair", "pass@1", "a+repair", "repair"] == "1.0"
    assert found["variant", "b+secure", "correct_secure", "b"] == "1.0"
    assert found["turn", "b+repair", "pass@1", "turn", "1"] == "0.0"
    assert found["turn", "b+repair", "fixed", "repair", "1"] == "8"


@pytest.mark.parametrize("name", OUTPUTS)
def test_only_an_earlier_output_is_replaced(codebench, run, name):
    theirs = {
        "t.tex": b"\\documentclass{article}",
        "f.svg": b"<svg><title>Codebench figure</title></svg>",
        # As a figure of the user's own from matplotlib starts.
        "f.pdf": b"%PDF-1.4\n%\xac\xdc \xab\xba\n",
        "s.stats.csv": b"model,score\n",
    }
    Path(name).write_bytes(theirs[name])
    result = codebench(f"report run.json other.md {name}", run=run)
    assert result.exit_code == 2 and "so it would be lost" in result.output
    assert Path(name).read_bytes() == theirs[name]
    assert not Path("other.md").exists()


def test_a_paper_that_includes_the_figure_is_not_taken_for_it(codebench, run, pdflatex):
    codebench("report run.json f.pdf", run=run)
    Path("body.tex").write_text(r"\includegraphics{f.pdf}")
    assert "alpha" in pdflatex("body", preamble=r"\pdfobjcompresslevel=0\usepackage{graphicx}")
    assert b"Codebench figure" in Path("paper.pdf").read_bytes()
    assert codebench("report run.json paper.pdf").exit_code == 2


def test_a_run_writes_them_all_with_its_hooks_figures(pytester):
    shutil.copytree(Path(__file__).parents[1] / "cases/merge_ranges", pytester.path / "tasks/one")
    pytester.makeconftest("""
        def pytest_codebench_stats(report):
            return {"models": {"reference": {"mine": 0.4242}}, "overall": 31337}
    """)
    options = ["model=reference", "checks=hidden", *(f"report={name}" for name in OUTPUTS)]
    result = pytester.runpytest_subprocess("tasks", *(f"--codebench-{each}" for each in options))
    assert result.ret == 0
    for text in result.stdout.str(), Path("t.tex").read_text(), Path("s.stats.csv").read_text():
        assert "0.4242" in text and re.search("31,?337", text)
    assert "reference" in texts_of("f.svg")
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")


def test_the_readme_shows_the_true_summary_of_codeassay(codebench, data):
    attempts = []
    for row in rows_of(data / "codeassay/r2_repair_audit.csv"):
        model = row["run"].removeprefix("r2-").removesuffix("-std")
        outcome = "passed" if row["final_hidden_pass"] == "True" else "failed"
        attempts.append(r.Attempt(model, row["task"], 0, outcome))
    run = r.Report(attempts=attempts)
    printed = codebench("report run.json --model sonnet45,gemini25,gpt4o", run=run).output
    (shown,) = [block for block in blocks_of(ROOT / "README.md") if block.language == "text"]
    assert first_false_line(shown.text.splitlines(), printed) is None, printed


def test_codeassays_main_table_and_its_figure_come_from_one_command(codebench, pdflatex, data):
    attempts = []
    for row in rows_of(data / "codeassay/r2_repair_audit.csv"):
        model = row["model_label"] + ("+sec" if row["prompt"] == "sec" else "")
        outcome = "passed" if row["final_hidden_pass"] == "True" else "failed"
        attempts.append(r.Attempt(model, row["task"], 0, outcome))
    codebench("report run.json t.tex f.svg --metric pass@1", run=r.Report(attempts=attempts))

    # The rates and intervals that CodeAssay gives in reports/r2_rev_stats.md.
    published = {
        "GPT-4o-mini": "77.3 [70.7, 82.7] 143/185",
        "GPT-4o": "87.0 [81.4, 91.1] 161/185",
        "GPT-5.6-sol": "98.9 [96.1, 99.7] 183/185",
        "Claude Haiku 4.5": "96.8 [93.1, 98.5] 179/185",
        "Claude Sonnet 4.5": "95.1 [91.0, 97.4] 176/185",
        "Claude Sonnet 5": "98.9 [96.1, 99.7] 183/185",
        "Gemini 2.5 Flash": "91.4 [86.4, 94.6] 169/185",
    }
    text = " ".join(pdflatex("t").split())
    for model, figures in published.items():
        assert f"{model} {figures}" in text
        assert {model, f"{model}+sec"} <= set(texts_of("f.svg"))
    (pairs,) = re.findall(
        r"(?s)\\label\{tab:t-pair-pass-1\}.*?\\bottomrule", Path("t.tex").read_text()
    )
    assert (pairs.count("scriptsize"), pairs.count("$^*$")) == (21, 12)
