"""The part of a report that every format shows, the terminal too."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from pytest_codebench.records import Report
from pytest_codebench.report import caveats as gaps
from pytest_codebench.report.figures import NONE, listed, number, p_value, percent, plural, points
from pytest_codebench.report.table import Table, table
from pytest_codebench.stats import recompute
from pytest_codebench.stats.basis import ABSENT
from pytest_codebench.stats.grouping import is_control

T = TypeVar("T")
Stats = dict[str, Any]

_FEW_PAIRS = 6
_RATES = (
    "sgr",
    "overfit",
    "ssr",
    "ssr_medium",
    "correct_secure",
    "correct_insecure",
    "cir",
)


def shown(report: Report, show: Callable[[Report], T]) -> T:
    """Show the report's statistics, or fresh ones if they are absent or a hook reshaped them."""
    try:
        return show(report)
    except (AttributeError, LookupError, TypeError, ValueError):
        return show(replace(report, stats=recompute(report)))


def ranked(report: Report, stats: Stats) -> list[str]:
    """Models in the leaderboard's order, with the suite's own solutions last."""

    def place(model: str) -> tuple[bool, float, str]:
        value = stats["leaderboard"]["models"][model]["value"]
        return is_control(report, model), 1 if value is None else -value, model

    return sorted(stats["counts"], key=place)


def scopes(report: Report) -> dict[str, Stats]:
    """Each suite's statistics, or the whole run's, by the words that a title ends in."""
    suites = report.stats["suites"]
    return {f" on {suite}": stats for suite, stats in suites.items()} or {"": report.stats}


def tables(report: Report) -> list[Table]:
    found = []
    for where, stats in scopes(report).items():
        models = ranked(report, stats)
        found += leaderboard(stats, models, where) + sampled(stats, models, where)
        found += rates(stats, models, where) + pairs(stats, where)
    return found + whole_run(report)


def whole_run(report: Report) -> list[Table]:
    stats = report.stats
    return variants(stats) + usage(stats) + cutoff(stats) + failures(stats, ranked(report, stats))


def leaderboard(stats: Stats, models: list[str], where: str) -> list[Table]:
    def differs(name: str) -> bool:
        return any(
            m[name]["value"] != m["pass@1"]["value"] for m in map(stats["models"].get, models)
        )

    names = ["pass@1", *filter(differs, ("pass@1_all", "pass@1_clean"))]
    board = stats["leaderboard"]
    rows = []
    for model in models:
        counts = stats["counts"][model]
        common = percent(board["models"][model]) if board["uneven_tasks"] else NONE
        passed = f"{counts['passed']:,}/{counts['passed'] + counts['failed']:,}"
        figures = [percent(stats["models"][model][name]) for name in names]
        rows.append([model, *figures, common, passed, listed(counts["unscored_by_reason"]) or 0])
    header = ["model", *names, "on common tasks", "passed", "unscored"]
    return table(f"Models{where}, with 95% intervals", header, rows, *basis(stats))


def basis(stats: Stats) -> list[str]:
    """What the ranks and the pairs rest on, where that is not plain pass@1."""
    board = stats["leaderboard"]
    lines = []
    reasons = {why for counts in stats["counts"].values() for why in counts["unscored_by_reason"]}
    if reasons.intersection(ABSENT):
        lines.append(
            "Ranks and pairs count a missing sample or a provider's error as a failure, "
            "as pass@1_all does."
        )
    if board["uneven_tasks"] and board["tasks"]:
        lines.append(
            f"Ranks and pairs use the {plural(board['tasks'], 'task')} common to all models, "
            f"and leave out {board['uneven_tasks']:,} that only some have a result for."
        )
    elif board["uneven_tasks"]:
        lines.append(
            "Too few tasks are common to all models, so they are listed by name and not ranked. "
            "Each pair uses the tasks that both have."
        )
    return lines


def sampled(stats: Stats, models: list[str], where: str) -> list[Table]:
    keys = {name for model in models for name in stats["models"][model]}
    sizes = sorted(int(key[5:]) for key in keys if key[:5] == "pass^" and key[5:].isdecimal())
    names = [f"pass{sign}{k}" for sign in "@^" for k in sizes if k > 1]
    found = _metrics(f"Several samples{where}", stats, models, names)
    cells = (stats["models"][model].get(name) for model in models for name in names)
    if found and any(metric and metric["value"] is None for metric in cells):
        found[0].notes.append("A rate is left out where some task has too few scored samples.")
    return found


def rates(stats: Stats, models: list[str], where: str) -> list[Table]:
    refused = any(stats["models"][model]["refusal"]["value"] for model in models)
    return _metrics(
        f"Beyond the hidden tests{where}", stats, models, [*_RATES, *["refusal"] * refused]
    )


def _metrics(title: str, stats: Stats, models: list[str], names: list[str]) -> list[Table]:
    rows = [[m, *(percent(stats["models"][m].get(name)) for name in names)] for m in models]
    found = table(title, ["model", *names], rows)
    unscored = [stats["counts"][model]["unscored"] for model in models]
    if found and any(unscored):
        found[0].header.append("unscored")
        for row, count in zip(found[0].rows, unscored, strict=True):
            row.append(f"{count:,}")
    return found


def verdict(stats: Stats) -> list[str]:
    """In a few sentences, whether the models differ."""
    if not stats["pairs"]:
        return []
    differing = sum(pair["significant"] for pair in stats["pairs"])
    q = stats["cochran_q"]
    lines = [
        f"{differing} of {plural(len(stats['pairs']), 'pair')} differ at the 5% level, "
        "after Holm's correction.",
        f"Cochran's Q is unknown: {q['reason']}."
        if q["q"] is None
        else f"Cochran's Q = {q['q']:.1f} (df {q['df']}, p {p_value(q['p'])}) on {q['n']:,} tasks.",
    ]
    if (gap := stats["detectable"]["value"]) is not None:
        lines.append(f"These tasks can detect a gap of about {100 * gap:.1f} points (80% power).")
    return lines


def pairs(stats: Stats, where: str) -> list[Table]:
    """The pairs that differ, and the others too if there are few."""
    if not stats["pairs"]:
        return []
    few = len(stats["pairs"]) <= _FEW_PAIRS
    rows = []
    for pair in sorted(stats["pairs"], key=lambda pair: 2 if pair["p"] is None else pair["p"]):
        ahead, behind, gap = pair["a"], pair["b"], pair["difference"]
        if (gap["value"] or 0) < 0:
            ahead, behind = behind, ahead
            gap = {"value": -gap["value"], "low": -gap["high"], "high": -gap["low"]}
        if few or pair["significant"]:
            p = pair.get("reason") or p_value(pair["p_holm"])
            differ = "yes" if pair["significant"] else "no"
            rows.append([ahead, behind, points(gap), f"{pair['n']:,}", p, differ])
    header = ["model", "against", "points", "tasks", "p (Holm)", "differ"]
    return [Table(f"Which pairs differ{where}", header, rows, verdict(stats))]


def variants(stats: Stats) -> list[Table]:
    rows = []
    for model, variant in stats["variants"].items():
        test = variant["outcomes"]["passed"]
        changes = [variant["measures"][name]["difference"]["value"] for name in ("seconds", "cost")]
        repair = stats["repair"].get(model)
        rows.append(
            [
                model,
                test["n"],
                points(test["difference"]),
                test.get("reason") or p_value(test["p_holm"]),
                *(number(change, "+") for change in changes),
                "{tried} tried, {helped} helped, {harmed} harmed".format(**repair)
                if repair
                else "",
            ]
        )
    header = ["variant", "tasks", "pass@1, points", "p (Holm)", "seconds", "cost", "repairs"]
    return table("Variants against their base", header, rows)


def usage(stats: Stats) -> list[Table]:
    columns = {
        "tokens in": ("input_tokens", "total"),
        "tokens out": ("output_tokens", "total"),
        "seconds an attempt": ("seconds", "mean"),
        "cost": ("cost", "total"),
    }
    rows = [
        [
            model,
            *(number(used[name] and used[name][kind]) for name, kind in columns.values()),
            number(used["cost_per_solved"]),
        ]
        for model, used in stats["usage"].items()
    ]
    return table("Usage", ["model", *columns, "cost a solved task"], rows)


def cutoff(stats: Stats) -> list[Table]:
    rows = [
        [model, each["date"], percent(each["before"]), percent(each["after"]), points(each["drop"])]
        for model, each in stats["cutoff"].items()
    ]
    header = ["model", "cutoff", "tasks created before", "tasks created after", "drop, points"]
    return table("pass@1 around each model's cutoff", header, rows, keys=2)


def failures(stats: Stats, models: list[str]) -> list[Table]:
    counts = stats["counts"]
    rows = [
        [m, listed(counts[m]["failed_by_reason"], 4), listed(counts[m]["gaming"])]
        for m in models
        if counts[m]["failed"] or counts[m]["gaming"]
    ]
    return table("Failures", ["model", "commonest reasons", "signs of gaming"], rows)


def caveats(report: Report) -> list[str]:
    """What a reader must know before quoting a figure."""
    lines = []
    if not report.run.complete:
        lines.append("The run is incomplete: these figures cover only the attempts that finished.")
    if report.run.shard:
        lines.append(f"This is shard {report.run.shard}; join the shards with codebench merge.")
    lines += gaps.caveats(report)
    errors = report.stats.get("errors", ())
    return lines + [f"A statistics hook failed: {error}" for error in errors]
