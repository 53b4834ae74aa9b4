"""The tables that every format shows, the terminal too.

Throughout, `stats` is the report's statistics or one suite's part of them, `models` gives the order
of the rows, and `where` ends a title: it is " on core" for one of several suites, else empty.
"""

import logging
from collections.abc import Callable
from math import inf
from typing import Any, TypeVar

from msgspec.structs import replace

from pytest_codebench.records import Report
from pytest_codebench.report.figures import NONE, listed, number, p_value, percent, plural, points
from pytest_codebench.report.table import Table, make_table, present
from pytest_codebench.stats import recompute
from pytest_codebench.stats.basis import ABSENT
from pytest_codebench.stats.grouping import is_control

logger = logging.getLogger(__name__)

T = TypeVar("T")
Stats = dict[str, Any]

# Up to this many pairs, which four models make, are listed even if they do not differ.
_FEW_PAIRS = 6
_MOST_REASONS = 4
_FURTHER_RATES = (
    "sgr",
    "overfit",
    "ssr",
    "ssr_medium",
    "correct_secure",
    "correct_insecure",
    "cir",
)


def with_usable_stats(render: Callable[[Report], T], report: Report) -> T:
    """Call `render` on the report, and if that fails, again with fresh statistics.

    A report may have no statistics, and a user's hook may have put anything under a built-in key.
    """
    try:
        return render(report)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        logger.debug("the saved statistics cannot be shown (%r); computing them afresh", error)
        return render(replace(report, stats=recompute(report)))


def ranked(report: Report, stats: Stats) -> list[str]:
    """Models in the leaderboard's order: the best first, and the suite's own solutions last."""

    def sort_key(model: str) -> tuple[bool, float, str]:
        rate = stats["leaderboard"]["models"][model]["value"]
        best_first = inf if rate is None else -rate
        return is_control(report, model), best_first, model

    return sorted(stats["counts"], key=sort_key)


def scopes(report: Report) -> dict[str, Stats]:
    """The statistics of each leaderboard, by its `where`: one a suite, or one for the run."""
    suites = report.stats["suites"]
    if not suites:
        return {"": report.stats}
    return {f" on {suite}": stats for suite, stats in suites.items()}


def tables(report: Report) -> list[Table]:
    """All of this module's tables, in the order of the terminal and Markdown."""
    found = []
    for where, stats in scopes(report).items():
        models = ranked(report, stats)
        found += present(_leaderboard(stats, models, where))
        found += rate_tables(stats, models, where)
        found += present(_pairs(stats, where))
    return found + whole_run_tables(report)


def rate_tables(stats: Stats, models: list[str], where: str) -> list[Table]:
    """The rates other than pass@1."""
    return present(_several_samples(stats, models, where), _further_rates(stats, models, where))


def whole_run_tables(report: Report) -> list[Table]:
    """The tables that are not repeated for each suite."""
    stats = report.stats
    models = ranked(report, stats)
    return present(
        _variants(stats),
        _agents(stats),
        _history(stats),
        _usage(stats),
        _cutoff(stats),
        _failures(stats, models),
    )


def _leaderboard(stats: Stats, models: list[str], where: str) -> Table | None:
    """Each model's pass@1, with those of its relatives that differ from it for some model."""
    rates = stats["models"]
    names = ["pass@1"]
    for name in ("pass@1_all", "pass@1_clean"):
        if any(rates[model][name]["value"] != rates[model]["pass@1"]["value"] for model in models):
            names.append(name)

    board = stats["leaderboard"]
    rows = []
    for model in models:
        counts = stats["counts"][model]
        figures = [percent(rates[model][name]) for name in names]
        on_common_tasks = percent(board["models"][model]) if board["uneven_tasks"] else NONE
        passed = f"{counts['passed']:,}/{counts['passed'] + counts['failed']:,}"
        unscored = listed(counts["unscored_by_reason"]) or "0"
        rows.append([model, *figures, on_common_tasks, passed, unscored])
    header = ["model", *names, "on common tasks", "passed", "unscored"]
    return make_table(f"Models{where}, with 95% intervals", header, rows, notes=basis(stats))


def basis(stats: Stats) -> list[str]:
    """Sentences on what the ranks and the pairs rest on, where that is not plain pass@1."""
    lines = []
    reasons = set()
    for counts in stats["counts"].values():
        reasons.update(counts["unscored_by_reason"])
    if reasons.intersection(ABSENT):
        lines.append(
            "Ranks and pairs count a missing sample or a provider's error as a failure, "
            "as pass@1_all does."
        )

    board = stats["leaderboard"]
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


def _several_samples(stats: Stats, models: list[str], where: str) -> Table | None:
    """pass@k and pass^k, for each k above 1 that some model has."""
    values_of_k = set()
    for model in models:
        for name in stats["models"][model]:
            k = name.removeprefix("pass^")
            if name.startswith("pass^") and k.isdecimal() and int(k) > 1:
                values_of_k.add(int(k))
    names = [f"pass@{k}" for k in sorted(values_of_k)] + [f"pass^{k}" for k in sorted(values_of_k)]

    table = _rate_table(f"Several samples{where}", stats, models, names)
    metrics = [stats["models"][model].get(name) for model in models for name in names]
    if table and any(metric["value"] is None for metric in metrics if metric):
        table.notes.append("A rate is left out where some task has too few scored samples.")
    return table


def _further_rates(stats: Stats, models: list[str], where: str) -> Table | None:
    names = list(_FURTHER_RATES)
    if any(stats["models"][model]["refusal"]["value"] for model in models):
        names.append("refusal")
    return _rate_table(f"Beyond the hidden tests{where}", stats, models, names)


def _rate_table(title: str, stats: Stats, models: list[str], names: list[str]) -> Table | None:
    """The named rates of each model, and its unscored attempts if any model has some."""
    rows = []
    for model in models:
        rates = stats["models"][model]
        rows.append([model, *(percent(rates.get(name)) for name in names)])
    table = make_table(title, ["model", *names], rows)

    # This column comes afterwards, so that it alone does not make a table worth showing.
    unscored = [stats["counts"][model]["unscored"] for model in models]
    if table and any(unscored):
        table.header.append("unscored")
        for row, count in zip(table.rows, unscored, strict=True):
            row.append(f"{count:,}")
    return table


def verdict(stats: Stats) -> list[str]:
    """In a few sentences, whether the models differ."""
    pairs = stats["pairs"]
    if not pairs:
        return []
    differing = sum(pair["significant"] for pair in pairs)
    lines = [
        f"{differing} of {plural(len(pairs), 'pair')} differ at the 5% level, "
        "after Holm's correction."
    ]

    cochran = stats["cochran_q"]
    if cochran["q"] is None:
        lines.append(f"Cochran's Q is unknown: {cochran['reason']}.")
    else:
        lines.append(
            f"Cochran's Q = {cochran['q']:.1f} (df {cochran['df']}, p {p_value(cochran['p'])}) "
            f"on {cochran['n']:,} tasks."
        )

    gap = stats["detectable"]["value"]
    if gap is not None:
        lines.append(f"These tasks can detect a gap of about {100 * gap:.1f} points (80% power).")
    return lines


def _pairs(stats: Stats, where: str) -> Table | None:
    """The pairs that differ, and the others too if there are few. The smallest p comes first."""
    pairs = stats["pairs"]
    if not pairs:
        return None
    if len(pairs) > _FEW_PAIRS:
        pairs = [pair for pair in pairs if pair["significant"]]
    pairs = sorted(pairs, key=lambda pair: inf if pair["p"] is None else pair["p"])

    # Even with no row the table is shown, for the verdict under it.
    return Table(
        title=f"Which pairs differ{where}",
        header=["model", "against", "points", "tasks", "p (Holm)", "differ"],
        rows=[_pair_row(pair) for pair in pairs],
        notes=verdict(stats),
    )


def _pair_row(pair: Stats) -> list[str]:
    """A pair of models, with the one that is ahead named first."""
    ahead, behind = pair["a"], pair["b"]
    gap = pair["difference"]
    if gap["value"] is not None and gap["value"] < 0:
        ahead, behind = behind, ahead
        gap = {"value": -gap["value"], "low": -gap["high"], "high": -gap["low"]}
    differ = "yes" if pair["significant"] else "no"
    return [ahead, behind, points(gap), f"{pair['n']:,}", _p_or_reason(pair), differ]


def _p_or_reason(test: Stats) -> str:
    """A test's corrected p-value, or why it has none."""
    return test.get("reason") or p_value(test["p_holm"])


def _variants(stats: Stats) -> Table | None:
    """What each variant changes in pass@1, time and cost."""
    rows = []
    for model, variant in stats["variants"].items():
        test = variant["outcomes"]["passed"]
        measures = variant["measures"]
        repairs = ""
        if stats["repair"].get(model):
            counts = stats["repair"][model]
            repairs = "{tried} tried, {helped} helped, {harmed} harmed".format_map(counts)
        rows.append(
            [
                model,
                test["n"],
                points(test["difference"]),
                _p_or_reason(test),
                number(measures["seconds"]["difference"]["value"], sign="+"),
                number(measures["cost"]["difference"]["value"], sign="+"),
                repairs,
            ]
        )
    header = ["variant", "tasks", "pass@1, points", "p (Holm)", "seconds", "cost", "repairs"]
    return make_table("Variants against their base", header, rows)


def _agents(stats: Stats) -> Table | None:
    columns = {
        "passed": "pass@1, points",
        "steps_solved": "steps, where both solved",
        "cost_solved": "cost, where both solved",
    }
    return _comparisons("Agents against each other", stats["agents"], columns)


def _history(stats: Stats) -> Table | None:
    columns = {"passed": "pass@1, points", "steps": "steps", "regressed": "regressions, points"}
    title = "What history changes, on the tasks that have some"
    return _comparisons(title, stats["history"], columns)


def _comparisons(title: str, comparisons: list[Stats], columns: dict[str, str]) -> Table | None:
    """A row for each pair. `columns` has the heading of each test to show, by its name."""

    def cell(name: str, test: Stats) -> str:
        if test["difference"]["value"] is None:
            return NONE
        if name in ("passed", "regressed"):
            change = points(test["difference"])
        else:
            change = number(test["difference"]["value"], sign="+")
        return change if test["p"] is None else f"{change}, p {p_value(test['p_holm'])}"

    rows = []
    for pair in comparisons:
        cells = [cell(name, pair[name]) for name in columns]
        rows.append([pair["a"], pair["b"], pair["passed"]["n"], *cells])
    return make_table(title, ["agent", "against", "tasks", *columns.values()], rows)


def _usage(stats: Stats) -> Table | None:
    def cell(summary: Stats | None, key: str) -> str:
        return NONE if summary is None else number(summary[key])

    rows = []
    for model, usage in stats["usage"].items():
        rows.append(
            [
                model,
                cell(usage["input_tokens"], "total"),
                cell(usage["cached_tokens"], "total"),
                cell(usage["output_tokens"], "total"),
                cell(usage["reasoning_tokens"], "total"),
                cell(usage["seconds"], "mean"),
                cell(usage["cost"], "total"),
                number(usage["cost_per_solved"]),
                number(usage["steps_per_solved"]),
            ]
        )
    header = [
        "model",
        "tokens in",
        "cached",
        "tokens out",
        "reasoning",
        "seconds an attempt",
        "cost",
        "cost a solved task",
        "steps a solved task",
    ]
    return make_table("Usage", header, rows)


def _cutoff(stats: Stats) -> Table | None:
    rows = []
    for model, split in stats["cutoff"].items():
        before, after = percent(split["before"]), percent(split["after"])
        rows.append([model, split["date"], before, after, points(split["drop"])])
    header = ["model", "cutoff", "tasks created before", "tasks created after", "drop, points"]
    return make_table("pass@1 around each model's cutoff", header, rows, key_columns=2)


def _failures(stats: Stats, models: list[str]) -> Table | None:
    rows = []
    for model in models:
        counts = stats["counts"][model]
        if counts["failed"] or counts["gaming"]:
            reasons = listed(counts["failed_by_reason"], most=_MOST_REASONS)
            rows.append([model, reasons, listed(counts["gaming"])])
    return make_table("Failures", ["model", "commonest reasons", "signs of gaming"], rows)
