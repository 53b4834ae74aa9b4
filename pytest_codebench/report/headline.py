"""The tables that every format shows, the terminal too.

Throughout, `stats` is the report's statistics or one suite's part of them, `models` gives the order
of the rows, and `where` ends a title: it is " on core" for one of several suites, else empty.
"""

import logging
from collections.abc import Callable
from math import inf
from typing import TypeVar

from msgspec.structs import replace

from pytest_codebench.records import Report
from pytest_codebench.report import differences
from pytest_codebench.report.figures import NONE, listed, number, percent, plural, points
from pytest_codebench.report.glossary import explained
from pytest_codebench.report.table import Stats, Table, make_table, present
from pytest_codebench.stats import recompute
from pytest_codebench.stats.basis import ABSENT
from pytest_codebench.stats.grouping import is_baseline

logger = logging.getLogger(__name__)

T = TypeVar("T")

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
        return is_baseline(report, model), best_first, model

    return sorted(stats["counts"], key=sort_key)


def scopes(report: Report) -> dict[str, Stats]:
    """The statistics of each leaderboard, by its `where`: one a suite, or one for the run."""
    suites = report.stats["suites"]
    if not suites:
        return {"": report.stats}
    return {f" on {suite}": stats for suite, stats in suites.items()}


def pooled(report: Report) -> str:
    """The `where` of a table that is not made for each suite."""
    return ", all suites together" if report.stats["suites"] else ""


def tables(report: Report) -> list[Table]:
    """The tables of the terminal and Markdown: ranks, then tests, and then the other figures."""
    found = []
    for where, stats in scopes(report).items():
        # With several suites, a model may have been run on only some.
        models = [model for model in ranked(report, stats) if stats["counts"][model]["attempts"]]
        found += present(_leaderboard(stats, models, where))
        found += present(differences.between_models(stats, ranked(report, stats), where))
        found += scope_tables(report, stats, where)
    return found + whole_run_tables(report)


def scope_tables(report: Report, stats: Stats, where: str) -> list[Table]:
    """The tables of one scope that follow its leaderboard and its pairs of rivals."""
    models = ranked(report, stats)
    # The files in `wrong/` are different programs, and not samples of one model.
    sampled = [model for model in models if not is_baseline(report, model)]
    return differences.under_conditions(stats, models, where) + present(
        differences.variants(stats, where),
        _turns(stats, where),
        _several_samples(stats, sampled, where),
        _further_rates(stats, models, where),
    )


def whole_run_tables(report: Report) -> list[Table]:
    """The tables that are not repeated for each suite."""
    stats = report.stats
    where = pooled(report)
    return present(
        differences.agents(stats, where),
        differences.history(stats, where),
        _repairs(stats, where),
        _usage(stats, where),
        differences.cost_of_variants(stats, where),
        _cutoff(stats, where),
        _failures(stats, ranked(report, stats), where),
    )


def pass_rates(rates: Stats) -> list[str]:
    """The names of pass@1 and of its relatives that differ from it, given every model's rates."""
    # `pass@1_clean` ignores the scanners, so it would call a pass with a high finding clean.
    stricter = "pass@1_clean"
    if _differ(rates, "pass@1_strict", "pass@1_clean"):
        stricter = "pass@1_strict"
    relatives = [name for name in ("pass@1_all", stricter) if _differ(rates, name, "pass@1")]
    return ["pass@1", *relatives]


def _differ(rates: Stats, one: str, other: str) -> bool:
    """Whether two rates differ for some model."""
    return any(each[one]["value"] != each[other]["value"] for each in rates.values())


def _leaderboard(stats: Stats, models: list[str], where: str) -> Table | None:
    """Each model's pass@1, with those of its relatives that differ from it for some model."""
    rates = stats["models"]
    names = pass_rates(rates)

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
    table = make_table(f"Models{where}, with 95% intervals", header, rows, notes=basis(stats))
    has_unscored = any(stats["counts"][model]["unscored"] for model in models)
    return explained(table, [*names, "unscored"] if has_unscored else names)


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
    return explained(table)


def _further_rates(stats: Stats, models: list[str], where: str) -> Table | None:
    names = list(_FURTHER_RATES)
    if not _differ(stats["models"], "ssr_medium", "ssr"):
        names.remove("ssr_medium")
    if any(stats["models"][model]["refusal"]["value"] for model in models):
        names.append("refusal")
    return explained(_rate_table(f"Beyond the hidden tests{where}", stats, models, names))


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


def _turns(stats: Stats, where: str) -> Table | None:
    """Each conversation's code after each turn and each round of repair."""
    rows = []
    has_repairs = False
    for model, points_in_time in stats["turn_by_turn"].items():
        for position, point in enumerate(points_in_time):
            has_repairs |= point["kind"] == "repair"
            changes = [f"{point[key]:,}" if position else NONE for key in ("fixed", "broken")]
            rows.append(
                [
                    model,
                    f"{point['kind']} {point['number']}",
                    percent(point["pass@1"]),
                    *changes,
                    percent(point["correct_secure"]),
                    f"{point['flagged']:,}" if point["scanned"] else NONE,
                ]
            )
    notes = [
        "Every turn is graded by the tests of the whole task. Fixed and broken count the attempts "
        "that began or ceased to pass."
    ]
    if has_repairs:
        notes.append("An attempt that gets no further repair keeps its last code in later rows.")
    header = ["model", "after", "pass@1", "fixed", "broken", "correct_secure", "flagged"]
    return explained(make_table(f"Turn by turn{where}", header, rows, notes, key_columns=2))


def _repairs(stats: Stats, where: str) -> Table | None:
    rows = []
    for model, counts in stats["repair"].items():
        rows.append([model, *(f"{counts[key]:,}" for key in ("tried", "helped", "harmed"))])
    note = "A repair helped if it turned a failure into a pass, and harmed if it did the reverse."
    return make_table(f"Repairs{where}", ["model", "tried", "helped", "harmed"], rows, [note])


def _usage(stats: Stats, where: str) -> Table | None:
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
    return explained(make_table(f"Usage{where}", header, rows))


def _cutoff(stats: Stats, where: str) -> Table | None:
    rows = []
    for model, split in stats["cutoff"].items():
        before, after = percent(split["before"]), percent(split["after"])
        rows.append([model, split["date"], before, after, points(split["drop"])])
    header = ["model", "cutoff", "tasks created before", "tasks created after", "drop, points"]
    table = make_table(f"pass@1 around each model's cutoff{where}", header, rows, key_columns=2)
    return explained(table, ["pass@1", "cutoff"])


def _failures(stats: Stats, models: list[str], where: str) -> Table | None:
    rows = []
    for model in models:
        counts = stats["counts"][model]
        if counts["failed"] or counts["gaming"]:
            reasons = listed(counts["failed_by_reason"], most=_MOST_REASONS)
            rows.append([model, reasons, listed(counts["gaming"])])
    header = ["model", "commonest reasons", "signs of gaming"]
    return explained(make_table(f"Failures{where}", header, rows))
