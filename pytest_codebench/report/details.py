"""The further tables, which the HTML and Markdown reports show folded and the terminal omits."""

import shlex
from collections import Counter, defaultdict

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report import caveats, headline
from pytest_codebench.report.differences import differ, reading_aids
from pytest_codebench.report.figures import (
    NONE,
    amount,
    listed,
    p_value,
    percent,
    plural,
    points,
    size_of,
)
from pytest_codebench.report.glossary import explained, words
from pytest_codebench.report.table import Stats, Table, make_table, present

_MOST_FLAGS = 10
# The heading of each quality measure.
_QUALITY = {
    "lloc": "logical lines",
    "cc_mean": "mean complexity",
    "cc_max": "highest complexity",
    "style_per_100": "style per 100 lines",
    "style_no_whitespace_per_100": "without whitespace codes",
}
_QUALITY_NOTE = (
    "A logical line is about one statement. Complexity is cyclomatic: one more than the branches "
    "in a function. Style counts the violations that flake8 reports."
)
# What a variant's outcomes are called, where their keys would mislead or are not the usual names.
_OUTCOMES = {
    "passed": "pass@1",
    "clean": "passed every test check",
    "refused": "refusal",
    "regressed": "regressions",
}
# The heading of each way in which a patch can end.
_PATCH_ENDS = {
    "applies": "no patch that applies",
    "compiles": "do not compile",
    "repo": "break the repository's tests",
    "hidden": "fail the hidden tests",
    "passed": "pass",
}


def tables(report: Report) -> list[Table]:
    """The further tables of results."""
    stats = report.stats
    models = headline.ranked(report, stats)
    tests = []
    for where, scope in headline.scopes(report).items():
        tests += present(_all_pairs(scope, where), _variants(scope, where))

    pooled = present(
        _breakdown(stats, models, "pass@1", by="category"),
        _breakdown(stats, models, "pass@1", by="CWE"),
        _breakdown(stats, models, "correct_secure", by="CWE"),
        _breakdown(stats, models, "correct_insecure", by="CWE"),
        _breakdown(stats, models, "pass@1", by="risk"),
        _breakdown(stats, models, "correct_secure", by="risk"),
        _quality(stats, models),
        _rounds(stats),
        _scanners(stats, models),
        _patches(report, models),
        _rankings(stats),
        _flags(stats, models),
    )
    for table in pooled:
        table.title += headline.pooled(report)
    return present(caveats.left_out_table(report)) + tests + pooled


def provenance(report: Report) -> list[Table]:
    """The tables of what is needed to repeat the run."""
    warnings = [[warning] for warning in report.run.warnings]
    return present(
        _run_settings(report),
        _sources(report),
        make_table("Warnings", ["warning"], warnings, key_columns=0),
    )


def _breakdown(stats: Stats, models: list[str], rate: str, by: str) -> Table | None:
    """One rate, with a column for each model and a row for each category, CWE or risk."""
    rows = []
    for label, by_model in stats[f"by_{by.lower()}"].items():
        metrics = [by_model[model][rate] for model in models]
        if any(metric["value"] is not None for metric in metrics):
            rows.append([label, *map(_percent_with_unscored, metrics)])
    return explained(make_table(f"{rate} by {by}", [by, *models], rows), [rate, by])


def _percent_with_unscored(metric: Stats) -> str:
    text = percent(metric)
    if metric["unscored"]:
        text += f" ({metric['unscored']:,} unscored)"
    return text


def _quality(stats: Stats, models: list[str]) -> Table | None:
    measured = stats["quality"]["models"]
    rows = []
    for model in models:
        if model in measured:
            metrics = [measured[model][name] for name in _QUALITY]
            rows.append([model, *(amount(metric) + size_of(metric) for metric in metrics)])
    tasks = plural(stats["quality"]["tasks"], "task")
    title = f"Code quality on the {tasks} that every configuration solved"
    return explained(make_table(title, ["model", *_QUALITY.values()], rows, [_QUALITY_NOTE]))


def _all_pairs(stats: Stats, where: str) -> Table | None:
    """The pairs of rivals, and then those under each condition."""
    families = [stats, *stats["conditions"].values()]
    pairs = [pair for family in families for pair in family["pairs"]]
    rows = []
    for pair in pairs:
        # A pair with no task in common has no wins or losses.
        row = [pair.get(key, NONE) for key in ("a", "b", "n", "wins", "losses")]
        row.append(points(pair["difference"]))
        row.append(pair.get("reason") or p_value(pair["p"]))
        rows.append([*row, p_value(pair["p_holm"]), differ(pair)])
    header = ["model", "against", "tasks", "wins", "losses", "points", "p", "p (Holm)", "differ"]
    notes = ["A win is a task on which the model did better than the other.", *reading_aids(pairs)]
    return explained(make_table(f"Every pair of models{where}", header, rows, notes))


def _variants(stats: Stats, where: str) -> Table | None:
    """Each outcome and measure on which a step of a variant could be tested."""
    rows = []
    tests = []
    for contrast in stats["contrasts"]:
        for name, test in (contrast["outcomes"] | contrast["measures"]).items():
            if test["p"] is None:
                continue
            if name in contrast["outcomes"]:
                change = f"{points(test['difference'])} points"
            else:
                change = amount(test["difference"], sign="+")
            figures = [test["n"], change, p_value(test["p_holm"]), differ(test)]
            rows.append([contrast["a"], contrast["b"], _OUTCOMES.get(name, name), *figures])
            tests.append(test)
    header = ["variant", "against", "measure", "tasks", "change", "p (Holm)", "differ"]
    table = make_table(f"All that the variants change{where}", header, rows, reading_aids(tests))
    return explained(table, [*(row[2] for row in rows), "p", "Holm"])


def _rounds(stats: Stats) -> Table | None:
    checks = ("public", "oracle", "security")
    rows = []
    for model, rounds in stats["rounds"].items():
        for number, counts in enumerate(rounds, 1):
            row = [model, number, counts["attempts"], counts["passed"], counts["refused"]]
            for check in checks:
                row.append(counts["checks"].get(check, {}).get("failed", NONE))
            row.append(counts["flagged"] if counts["scanned"] else NONE)
            rows.append(row)
    failed = [f"failed {check}" for check in checks]
    header = ["model", "round", "attempts", "passed", "refused", *failed, "flagged"]
    note = "A round is one reply, to a turn or to a request for repair. Each figure counts replies."
    return explained(make_table("Round by round", header, rows, notes=[note]))


def _scanners(stats: Stats, models: list[str]) -> Table | None:
    rows = []
    for model in models:
        cells = stats["counts"][model]["scanner_and_exploits"]
        if any(cells.values()):
            agreement = percent(stats["models"][model]["scanner_agreement"])
            rows.append([model, agreement, *cells.values()])
    header = ["model", "agree", "both", "scanner only", "exploits only", "neither"]
    note = "Passed attempts, by which of the two called them unsafe."
    return explained(make_table("Scanners against exploits", header, rows, notes=[note]))


def _patches(report: Report, models: list[str]) -> Table | None:
    """Each model's scored patches, each counted once, at the first stage that it failed."""
    ends: dict[str, Counter[str]] = defaultdict(Counter)
    for attempt in outlines(report):
        if attempt.stages and attempt.outcome != "unscored":
            ends[attempt.model][_end_of_patch(attempt)] += 1
    rows = []
    for model in models:
        if model in ends:
            rows.append([model, ends[model].total(), *(ends[model][end] for end in _PATCH_ENDS)])
    header = ["model", "attempts", *_PATCH_ENDS.values()]
    note = "An attempt is counted once, at the first stage that it failed."
    return make_table("Patches, stage by stage", header, rows, notes=[note])


def _end_of_patch(attempt: Attempt) -> str:
    """A key of `_PATCH_ENDS`. A stage that was not measured is not held against the patch."""
    if attempt.outcome == "passed":
        return "passed"
    if not attempt.stages.get("applies"):
        return "applies"
    for stage in ("compiles", "repo"):
        if attempt.stages.get(stage) is False:
            return stage
    return "hidden"


def _rankings(stats: Stats) -> Table | None:
    rows = []

    def add(one: str, other: str, method: str, correlation: Stats) -> None:
        if correlation["value"] is not None:
            rows.append([one, other, method, f"{correlation['value']:+z.2f}", correlation["n"]])

    for tau in stats["rankings"]["kendall"]:
        add(tau["a"], tau["b"], "Kendall's tau", tau)
    for name, rho in stats["rankings"]["correctness_and_security"].items():
        add("pass@1", name, "Spearman's rho", rho)
    header = ["one", "other", "by", "value", "models"]
    table = make_table("Do the metrics rank the models alike?", header, rows)
    return explained(table, words(str(cell) for row in rows for cell in row[:3]))


def _flags(stats: Stats, models: list[str]) -> Table | None:
    rows = []
    for model in models:
        flags = stats["counts"][model]["flags"]
        if flags:
            rows.append([model, listed(flags, most=_MOST_FLAGS)])
    return make_table("Flagged attempts", ["model", "flags"], rows)


def _run_settings(report: Report) -> Table | None:
    run = report.run
    settings = {
        "date": run.date,
        "command": shlex.join(run.command),
        "Python": run.python,
        "platform": run.platform,
        "seed": str(run.seed),
        "checks": ", ".join(run.checks),
        "required": ", ".join(run.require),
        "limits": _named_values(run.limits),
        "sandbox": ", ".join(run.sandbox),
        "not protected": ", ".join(run.unprotected),
        "versions": _named_values(run.versions),
    }
    for name, suite in run.suites.items():
        known = [part for part in (suite.source, suite.commit, suite.license) if part]
        settings[f"suite {name}"] = " ".join(known)
    rows = [[name, value] for name, value in settings.items() if value]
    return make_table("The run", ["setting", "value"], rows)


def _sources(report: Report) -> Table | None:
    fields = ("source", "served", "fingerprint", "temperature", "cutoff", "prompt_digest")
    rows = []
    for model, info in report.models.items():
        values = ["" if info[field] is None else info[field] for field in fields]
        rows.append([model, *values, _named_values(info.settings)])
    return make_table("Sources", ["model", *fields, "settings"], rows)


def _named_values(values: Stats) -> str:
    """As `cpu_seconds 3.0, memory_mb 2048`."""
    return ", ".join(f"{name} {value}" for name, value in values.items())
