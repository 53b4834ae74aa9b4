"""`codebench report` on a part of a run, by groups, and with a user's statistics hook."""

import csv
import sys
from pathlib import Path

import pytest

from pytest_codebench import load_report
from pytest_codebench import records as r

HOOK = """
from neighbour import FACTOR

def pytest_codebench_stats(report):
    timeouts = dict.fromkeys(report.models, 0)
    for attempt in report.attempts:
        timeouts[attempt.model] += FACTOR * (attempt.reason == "timeout")
    share = {"value": len(report.tasks) / 32, "low": 0.0, "high": 0.9}
    return {
        "timeouts": timeouts,
        "models": {model: {"share": share, "pass@3": 0.1234} for model in report.models},
        "size": {"attempts": 1000 + len(report.attempts), "word": "quokka"},
    }
"""
TEXT_FORMATS = ["o.md", "o.html", "o.tex", "o.stats.csv"]


@pytest.fixture
def hook(codebench, monkeypatch):
    """Writes a conftest.py in another folder. Whatever imports it leaves no trace."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("project").mkdir()
    Path("project/conftest.py").write_text(HOOK)
    Path("project/neighbour.py").write_text("FACTOR = 101")
    yield "--plugin project/conftest.py"
    for name, module in list(sys.modules.items()):
        if str(Path.cwd()) in str(vars(module).get("__file__")):
            del sys.modules[name]


def values(kind, metric, key="model"):
    with open("o.stats.csv", newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if (row["kind"], row["metric"]) == (kind, metric)
        ]
    return {row[key]: row["value"] and float(row["value"]) for row in rows}


def test_filters_recompute_the_statistics_and_say_so(codebench, run):
    line = "report run.json part.json o.tex --model b* --task task[0-2] --task task3,task11"
    result = codebench(line, run=run)
    part = load_report("part.json")
    assert list(part.models) == ["beta"]
    assert [attempt.task for attempt in part.attempts] == list(part.tasks)
    assert list(part.tasks) == ["task0", "task1", "task2", "task3", "task11"]
    assert part.stats["models"]["beta"]["pass@1"]["value"] == 0.5
    assert part.stats["pairs"] == []
    for text in result.output, Path("o.tex").read_text(), codebench("report part.json").output:
        assert "a part of a run" in text and "alpha" not in text


def test_a_name_that_looks_like_a_pattern_stands_for_itself(codebench):
    attempts = [r.Attempt(model, "t", 0, "passed") for model in ("m[1]", "m1", "a,b", "a")]
    codebench("report run.json o.json --model m[1] --model a,b", run=r.Report(attempts=attempts))
    assert set(load_report("o.json").models) == {"m[1]", "a,b"}


def test_leaving_a_model_out_changes_no_rate_of_another(codebench):
    secure = r.Attempt("a", "t", 0, "passed", checks={"hidden": True, "security": True})
    run = r.Report(attempts=[secure, r.Attempt("b", "t", 0, "failed")])
    codebench("report run.json o.stats.csv --model b", run=run)
    assert values("model", "correct_secure") == {"b": 0}


@pytest.mark.parametrize(
    ("option", "listed"),
    [
        ("--model alpha --model gamma", "gamma matches no model; the report has alpha, beta"),
        ("--task x*", "task0, task1, task2"),
        ("--metric pass@9", "pass@1, pass^1"),
        ("--by colour", "the report has category"),
        ("--model late --task task1", "no attempt on those tasks"),
    ],
)
def test_a_choice_of_nothing_is_an_error_that_lists_what_there_is(codebench, run, option, listed):
    run.attempts.append(r.Attempt("late", "task0", 0, "passed"))
    result = codebench(f"report run.json o.md {option}", run=run)
    assert result.exit_code == 2 and listed in result.output
    assert not Path("o.md").exists()


def test_a_part_never_replaces_the_whole(codebench, run):
    codebench("report run.json part.json --model alpha", run=run)
    whole = Path("run.json").read_bytes()
    Path("link.json").symlink_to("run.json")
    for line in "run.json link.json --model alpha --force", "part.json run.json":
        assert codebench(f"report {line}").exit_code == 2
    assert Path("run.json").read_bytes() == whole

    assert codebench("report run.json part.json --model beta").exit_code == 0
    assert list(load_report("part.json").models) == ["beta"]


def test_metrics_come_alone_and_in_the_order_given(codebench, run):
    line = "report run.json o.md o.tex o.stats.csv --metric cost_total --metric sgr"
    printed = codebench(line, run=run).output
    for text in printed, *(Path(name).read_text() for name in ("o.md", "o.tex", "o.stats.csv")):
        text = text.replace("\\_", "_")
        assert 0 < text.index("cost_total") < text.rindex("sgr")
        assert "pass@1_clean" not in text.partition("<details>")[0]
    assert values("model", "cost_total") == {"alpha": 0.002, "beta": ""}
    assert values("model", "pass@1") == {}


def test_groups_by_metadata_that_is_a_list_or_absent(codebench, run):
    run.tasks["task0"].metadata = {"level": [10, "warmup"]}
    run.tasks["task1"].metadata = {"level": 9}
    run.tasks["task2"].metadata = {"level": 9}
    run.tasks["task3"].metadata = {"level": False}
    line = f"report run.json {' '.join(TEXT_FORMATS)} o.svg o.csv --by level --model beta"
    printed = codebench(line, run=run).output
    by_group = values("group", "pass@1", key="group")
    assert list(by_group.items()) == [
        ("9", 0.5),
        ("10", 1),
        ("false", 0),
        ("warmup", 1),
        ("(none)", 0),
    ]
    for text in printed, *(Path(name).read_text() for name in (*TEXT_FORMATS, "o.svg", "o.csv")):
        assert "warmup" in text and "(none)" in text
    assert "50.0% [9.5, 90.5] n=2" in printed
    assert "(1 unscored)" in printed and "counts under each" in printed


def test_groups_by_tags_in_the_order_given(codebench, run):
    for index, tag in enumerate(["easy", "hard", "medium"]):
        run.tasks[f"task{index}"].tags = [tag]
    codebench("report run.json o.stats.csv --by tags=easy,medium --model alpha", run=run)
    assert list(values("group", "pass@1", key="group")) == ["easy", "medium", "hard", "(none)"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--by category --by suite", "give --by once"),
        ("--by category=txet", "--by category=txet matches no group; the report has files, text"),
        ("--by organism", "run pytest again"),
    ],
)
def test_a_grouping_that_cannot_be_made_says_what_to_do(codebench, run, options, words):
    result = codebench(f"report run.json o.tex {options}", run=run)
    assert result.exit_code == 2 and words in result.output
    assert not Path("o.tex").exists()


def test_suites_are_not_pooled(codebench, run):
    run.tasks["task0"].suite = run.tasks["task1"].suite = "core"
    codebench("report run.json o.tex o.svg o.stats.csv --model beta", run=run)
    assert values("suite", "pass@1", key="suite") == {"core": 1, "own tasks": 0}
    assert "Results on core" in Path("o.tex").read_text()
    assert "own tasks" in Path("o.svg").read_text()
    codebench("report run.json o.stats.csv --model beta --by suite")
    assert values("group", "pass@1", key="group") == {"core": 1, "own tasks": 0}


def test_a_hook_runs_on_a_saved_report_and_shows_in_every_format(codebench, run, hook):
    codebench(f"report run.json run.json {hook}", run=run)
    assert load_report("run.json").stats["timeouts"] == {"alpha": 0, "beta": 909}

    # The saved figures need no hook to be shown again.
    printed = codebench(f"report run.json {' '.join(TEXT_FORMATS)}").output
    for text in printed, *(Path(name).read_text() for name in TEXT_FORMATS):
        for shown in "timeouts", "909", "share", "0.375", "0.1234", "1024", "quokka":
            assert shown in text.replace("1,024", "1024")
    codebench("report run.json o.svg --metric timeouts --metric size")
    assert ">timeouts<" in Path("o.svg").read_text()
    assert "size.attempts: 1,024" in Path("o.svg").read_text()


def test_no_stale_figure_of_a_hook_survives_a_filter(codebench, run, hook):
    codebench(f"report run.json run.json {hook}", run=run)
    result = codebench("report run.json part.json --task task[0-3]")
    assert "timeouts, size, share, pass@3" in result.stderr and "--plugin" in result.stderr
    for text in result.stdout, Path("part.json").read_text():
        assert "timeouts" not in text and '"share"' not in text and "quokka" not in text
    assert "--plugin" in codebench("report run.json --metric timeouts --by category").stderr

    result = codebench(f"report run.json o.stats.csv --task task[0-4] --by category {hook}")
    assert result.stderr == ""
    assert values("model", "timeouts")["beta"] == 303
    assert values("group", "timeouts", key="group") == {"files": 101, "text": 202}


def test_a_merge_runs_the_hook_too(codebench, run, hook):
    codebench(f"report run.json a.json --model alpha {hook}", run=run)
    codebench("report run.json b.json --model beta")
    assert "share" in codebench("merge all.json a.json b.json").stderr
    assert codebench(f"merge all.json a.json b.json {hook}").stderr == ""
    assert load_report("all.json").stats["timeouts"] == {"alpha": 0, "beta": 909}


def test_installed_plugins_are_asked_and_no_conftest_that_was_not_named(
    codebench, run, hook, monkeypatch
):
    Path("conftest.py").write_text("open('ran', 'w').close()")
    Path("project/theirs.py").write_text(HOOK)
    installed = Path("project/theirs-1.dist-info")
    installed.mkdir()
    (installed / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[pytest11]\nbroken = absent\nlab = theirs\n")
    monkeypatch.syspath_prepend(Path("project").absolute())

    result = codebench("report run.json", run=run)
    assert "909" in result.stdout and "the plugin broken is left out" in result.stderr
    assert "909" not in codebench("report run.json -p no:lab").stdout
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert "909" not in codebench("report run.json").stdout
    assert "909" in codebench("report run.json -p theirs").stdout
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("absent.py", "", "no such file"),
        ("mine", HOOK, "write mine.py"),
        (
            "mine.py",
            "def pytest_codebench_stat(report): pass",
            "no function pytest_codebench_stats",
        ),
        ("mine.py", "def (", "SyntaxError"),
        ("mine.py", "def pytest_codebench_stats(run): pass", "{'run'}"),
        ("mine.py --metric x", "def pytest_codebench_stats(report): 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_plugin_that_cannot_be_used(codebench, run, hook, name, source, message):
    Path("mine.py").write_text(source)
    result = codebench(f"report run.json o.md --plugin {name}", run=run)
    assert result.exit_code == 2 and message in result.stderr
    assert not Path("o.md").exists()


def test_a_figure_of_text_is_refused_before_anything_is_written(codebench, run):
    run.stats["grade"] = {"alpha": "good", "beta": "poor"}
    result = codebench("report run.json o.md o.svg --metric grade", run=run)
    assert result.exit_code == 2 and "only numbers" in result.output
    assert not Path("o.md").exists()
