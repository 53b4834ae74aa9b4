"""The further tables of the HTML and Markdown reports."""

import shlex

from pytest_codebench.records import Report
from pytest_codebench.report import caveats as gaps
from pytest_codebench.report import headline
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
from pytest_codebench.report.headline import Stats
from pytest_codebench.report.table import Table, table

_QUALITY = {
    "lloc": "logical lines",
    "cc_mean": "mean complexity",
    "cc_max": "highest complexity",
    "style_per_100": "style per 100 lines",
    "style_no_whitespace_per_100": "without whitespace codes",
}


def tables(report: Report) -> list[Table]:
    stats = report.stats
    models = headline.ranked(report, stats)
    return [
        *gaps.left_out(report),
        *_breakdowns(stats, models),
        *_quality(stats, models),
        *_all_pairs(stats),
        *_variants(stats),
        *_rounds(stats),
        *_scanners(stats, models),
        *_stages(stats, models),
        *_rankings(stats),
        *_flags(stats, models),
    ]


def _breakdowns(stats: Stats, models: list[str]) -> list[Table]:
    found = []
    for key, label, names in (
        ("by_category", "category", ["pass@1"]),
        ("by_cwe", "CWE", ["pass@1", "correct_secure", "correct_insecure"]),
        ("by_risk", "risk", ["pass@1", "correct_secure"]),
    ):
        for name in names:
            rows = [
                [part, *(_with_unscored(metrics[model][name]) for model in models)]
                for part, metrics in stats[key].items()
                if any(metrics[model][name]["value"] is not None for model in models)
            ]
            found += table(f"{name} by {label}", [label, *models], rows)
    return found


def _with_unscored(metric: Stats) -> str:
    return percent(metric) + (f" ({metric['unscored']:,} unscored)" if metric["unscored"] else "")


def _quality(stats: Stats, models: list[str]) -> list[Table]:
    measured = stats["quality"]["models"]
    rows = [
        [model, *(amount(measured[model][n]) + size_of(measured[model][n]) for n in _QUALITY)]
        for model in models
        if model in measured
    ]
    tasks = plural(stats["quality"]["tasks"], "task")
    title = f"Code quality on the {tasks} that every configuration solved"
    return table(title, ["model", *_QUALITY.values()], rows)


def _all_pairs(stats: Stats) -> list[Table]:
    header = ["a", "b", "tasks", "a wins", "b wins", "a - b, points", "p", "p (Holm)"]
    rows = [
        [
            *(pair.get(key, NONE) for key in ("a", "b", "n", "wins", "losses")),
            points(pair["difference"]),
            pair.get("reason") or p_value(pair["p"]),
            p_value(pair["p_holm"]),
        ]
        for pair in stats["pairs"]
    ]
    return table("Every pair of models", header, rows)


def _variants(stats: Stats) -> list[Table]:
    rows = []
    for model, variant in stats["variants"].items():
        for name, test in (variant["outcomes"] | variant["measures"]).items():
            if test["p"] is not None:
                change = test["difference"]
                text = f"{points(change)} points" if "wins" in test else amount(change, "+")
                rows.append([model, name, test["n"], text, p_value(test["p_holm"])])
    header = ["variant", "measure", "tasks", "change from its base", "p (Holm)"]
    return table("All that the variants change", header, rows)


def _rounds(stats: Stats) -> list[Table]:
    checks = ("public", "oracle", "security")
    rows = [
        [
            model,
            number,
            *(each[name] for name in ("attempts", "passed", "refused")),
            *(each["checks"].get(check, {}).get("failed", NONE) for check in checks),
            each["flagged"] if each["scanned"] else NONE,
        ]
        for model, rounds in stats["rounds"].items()
        for number, each in enumerate(rounds, 1)
    ]
    header = ["model", "round", "attempts", "passed", "refused"]
    return table("Round by round", [*header, *(f"failed {c}" for c in checks), "flagged"], rows)


def _scanners(stats: Stats, models: list[str]) -> list[Table]:
    rows = [
        [model, percent(stats["models"][model]["scanner_agreement"]), *cells.values()]
        for model in models
        if any((cells := stats["counts"][model]["scanner_and_exploits"]).values())
    ]
    header = ["model", "agree", "both", "scanner only", "exploits only", "neither"]
    note = "Passed attempts, by which of the two called them unsafe."
    return table("Scanners against exploits", header, rows, note)


def _stages(stats: Stats, models: list[str]) -> list[Table]:
    rows = [[m, *stages.values()] for m in models if (stages := stats["counts"][m]["stages"])]
    header = ["model", "apply", "compile", "pass the repository's tests", "pass the hidden tests"]
    return table("Patches, stage by stage", header, rows)


def _rankings(stats: Stats) -> list[Table]:
    rankings = stats["rankings"]
    rows = [(tau["a"], tau["b"], "Kendall's tau", tau) for tau in rankings["kendall"]]
    for name, rho in rankings["correctness_and_security"].items():
        rows.append(("pass@1", name, "Spearman's rho", rho))
    known = [
        [one, other, method, f"{found['value']:+z.2f}", found["n"]]
        for one, other, method, found in rows
        if found["value"] is not None
    ]
    header = ["one", "other", "by", "value", "models"]
    return table("Do the metrics rank the models alike?", header, known)


def _flags(stats: Stats, models: list[str]) -> list[Table]:
    rows = [[m, listed(flags, 10)] for m in models if (flags := stats["counts"][m]["flags"])]
    return table("Flagged attempts", ["model", "flags"], rows)


def provenance(report: Report) -> list[Table]:
    """What is needed to repeat the run."""
    run = report.run
    facts = {
        "date": run.date,
        "command": shlex.join(run.command),
        "Python": run.python,
        "platform": run.platform,
        "seed": str(run.seed),
        "checks": ", ".join(run.checks),
        "required": ", ".join(run.require),
        "limits": _settings(run.limits),
        "sandbox": ", ".join(run.sandbox),
        "not protected": ", ".join(run.unprotected),
        "versions": _settings(run.versions),
        **{
            f"suite {name}": " ".join(filter(None, (suite.source, suite.commit, suite.license)))
            for name, suite in run.suites.items()
        },
    }
    fields = ("source", "served", "temperature", "cutoff", "prompt_digest")
    sources = [
        [model, *("" if info[f] is None else info[f] for f in fields), _settings(info.settings)]
        for model, info in report.models.items()
    ]
    return [
        *table("The run", ["setting", "value"], [fact for fact in facts.items() if fact[1]]),
        *table("Sources", ["model", *fields, "settings"], sources),
        *table("Warnings", ["warning"], [[warning] for warning in run.warnings], keys=0),
    ]


def _settings(values: Stats) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())
