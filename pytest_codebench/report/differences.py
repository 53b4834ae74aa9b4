"""The tables of paired tests: model against model, variant against base, and agent against agent.

`stats`, `models` and `where` are as in `headline`.
"""

from pytest_codebench.report import glossary
from pytest_codebench.report.figures import NONE, number, p_value, percent, plural, points
from pytest_codebench.report.glossary import explained
from pytest_codebench.report.table import Stats, Table, make_table, present
from pytest_codebench.stats.intervals import negated
from pytest_codebench.stats.paired import ALPHA

# Up to this many pairs, which four models make, are listed even if they do not differ.
_FEW_PAIRS = 6
# If more pairs than this differ, only the leader's are listed.
_MOST_PAIRS = 15
# The rate that the table of variants shows for each outcome.
_VARIANT_RATES = {"passed": "pass@1", "correct_secure": "correct_secure"}

_WHERE_ALL_ARE = "The HTML report has every pair, under More tables."
_UNCLEAR = "Unclear means that chance could explain the gap, and not that the two are equally good."
_UNCLEAR_PAIRS = "Finding no difference does not show that the models are equally good."
_ALL_TIED = "Two that have the same result on every task are all tied, and have no p."
_CORRECTED_AWAY = (
    "An interval can exclude 0 beside an unclear result, because it is for one comparison alone, "
    "while p (Holm) allows for them all. Go by p (Holm)."
)
_STRICTER_TEST = (
    "An interval can exclude 0 beside an unclear result, because it is approximate, while the "
    "exact test asks for more where few tasks differ. Go by p (Holm)."
)
_WIDER_INTERVAL = (
    "An interval can include 0 beside a real difference, because it is approximate, while the "
    "test is exact. Go by p (Holm)."
)
# The notes that read the same under every table of tests.
READING_AIDS = frozenset({_UNCLEAR, _ALL_TIED, _CORRECTED_AWAY, _STRICTER_TEST, _WIDER_INTERVAL})


def between_models(stats: Stats, models: list[str], where: str) -> Table | None:
    """The pairs of one family: `stats` is a scope's, or one of its `conditions`.

    The best model's pairs come first. Of many pairs, only those that differ are shown.
    """
    pairs = stats["pairs"]
    if not pairs:
        return None
    shown = _by_rank(pairs, models)
    notes = []
    if len(pairs) > _FEW_PAIRS:
        leader = min(shown[0]["a"], shown[0]["b"], key=models.index)
        differing = [pair for pair in shown if pair["significant"]]
        if len(differing) > _MOST_PAIRS:
            shown = [pair for pair in shown if leader in (pair["a"], pair["b"])]
            notes.append(f"Only the first model's pairs are listed. {_WHERE_ALL_ARE}")
        elif differing:
            shown = differing
            notes.append(f"Only the pairs that differ are listed. {_WHERE_ALL_ARE}")
        else:
            shown = []

    # Even with no row the table is shown, for the verdict under it.
    notes += [*_overall(stats), *reading_aids(shown)]
    if not shown:
        notes += [_UNCLEAR_PAIRS, *glossary.sentences(["p"])]
    return _table_of_pairs(f"Which pairs differ{where}", shown, notes)


def under_conditions(stats: Stats, models: list[str], where: str) -> list[Table]:
    """The pairs under each condition, such as `repair`, that several models share.

    Each condition has its own table, unless there are several and all have few pairs.
    """
    families = stats["conditions"]
    if len(families) < 2 or any(len(each["pairs"]) > _FEW_PAIRS for each in families.values()):
        tables = []
        for condition, family in families.items():
            tables += present(between_models(family, models, f" under +{condition}{where}"))
        return tables

    pairs = [pair for family in families.values() for pair in _by_rank(family["pairs"], models)]
    notes = ["Each condition's pairs are corrected apart from the others.", *reading_aids(pairs)]
    return present(_table_of_pairs(f"Which pairs differ under each condition{where}", pairs, notes))


def _by_rank(pairs: list[Stats], models: list[str]) -> list[Stats]:
    """The pairs in the order of `models`: first those of the best model, and so on."""
    rank = {model: position for position, model in enumerate(models)}
    return sorted(pairs, key=lambda pair: sorted((rank[pair["a"]], rank[pair["b"]])))


def _table_of_pairs(title: str, pairs: list[Stats], notes: list[str]) -> Table | None:
    header = ["model", "against", "points", "tasks", "p (Holm)", "differ"]
    return explained(Table(title, header, [*map(_pair_row, pairs)], notes, key_columns=2))


def verdict(stats: Stats) -> list[str]:
    """In a few sentences, whether the models differ, to stand beside a view of all their pairs."""
    if not stats["pairs"]:
        return []
    return [*_overall(stats), *reading_aids(stats["pairs"]), *glossary.sentences(["p", "Holm"])]


def _overall(stats: Stats) -> list[str]:
    """How many pairs differ, whether any model does, and how large a gap could have been missed."""
    pairs = stats["pairs"]
    differing = sum(pair["significant"] for pair in pairs)
    lines = []
    if len(pairs) > 1:
        verb = "differs" if differing == 1 else "differ"
        lines.append(f"{differing} of {plural(len(pairs), 'pair')} {verb} by more than chance.")

    # For two models it would only repeat their pair's test, and less exactly.
    cochran = stats["cochran_q"]
    if cochran["q"] is not None and cochran["df"] > 1:
        lines.append(
            f"Cochran's Q = {cochran['q']:.1f} (df {cochran['df']}, p {p_value(cochran['p'])}) "
            "tests whether any model differs; df, its degrees of freedom, is the models less one."
        )

    # The figure says what an unclear result may hide, so it has no use where there is none.
    gap = stats["detectable"]["value"]
    if gap is not None and differing < len(pairs):
        lines.append(
            f"Testing one pair, these tasks would find a true gap of about {100 * gap:.1f} "
            "points four times in five. They find smaller gaps too, but less often."
        )
    return lines


def reading_aids(tests: list[Stats]) -> list[str]:
    """Notes on whatever in these tests' rows could be misread, or seems to contradict itself."""
    notes = []
    for test in tests:
        gap = test["difference"]
        if gap["value"] is None:
            continue
        has_interval = gap["low"] is not None
        excludes_zero = has_interval and (gap["low"] > 0 or gap["high"] < 0)
        if test["significant"]:
            if not excludes_zero:
                notes.append(_WIDER_INTERVAL)
            continue
        notes.append(_UNCLEAR)
        if test["p"] is None and test["n"] > 1:
            notes.append(_ALL_TIED)
        if excludes_zero and test["p"] is not None and test["p"] < ALPHA:
            notes.append(_CORRECTED_AWAY)
        elif excludes_zero:
            notes.append(_STRICTER_TEST)
    return list(dict.fromkeys(notes))


def _pair_row(pair: Stats) -> list[str]:
    """A pair of models, with the one that is ahead named first."""
    ahead, behind = pair["a"], pair["b"]
    gap = pair["difference"]
    if gap["value"] is not None and gap["value"] < 0:
        ahead, behind = behind, ahead
        gap = negated(gap)
    return [ahead, behind, points(gap), f"{pair['n']:,}", _p_or_reason(pair), differ(pair)]


def differ(test: Stats) -> str:
    """A test's answer. It is never "no", since no test can show that two are equal."""
    return "yes" if test["significant"] else "unclear"


def _p_or_reason(test: Stats) -> str:
    """A test's corrected p-value, or in a word or two why it has none."""
    if test["p"] is not None:
        return p_value(test["p_holm"])
    return "all tied" if test["n"] > 1 else "no test"


def variants(stats: Stats, where: str) -> Table | None:
    """What each step of each variant changes in pass@1 and, if measured, in correct_secure."""
    rows = []
    tests = []
    for outcome, name in _VARIANT_RATES.items():
        for contrast in stats["contrasts"]:
            test = contrast["outcomes"][outcome]
            if test["n"] == 0 and outcome != "passed":
                continue
            tests.append(test)
            rate = percent({"value": test["rate_a"]["value"]})
            figures = [rate, points(test["difference"]), f"{test['n']:,}", _p_or_reason(test)]
            rows.append([contrast["a"], contrast["b"], name, *figures, differ(test)])
    if not rows:
        return None

    table = Table(
        title=f"Variants against their base{where}",
        header=["variant", "against", "metric", "rate", "points", "tasks", "p (Holm)", "differ"],
        rows=rows,
        notes=reading_aids(tests),
        key_columns=2,
        section_column=2,
    )
    return explained(table, [*(row[2] for row in rows), "points", "p", "Holm"])


def cost_of_variants(stats: Stats, where: str) -> Table | None:
    """The time and the money that each step adds to an attempt."""
    rows = []
    for contrast in stats["contrasts"]:
        changes = [contrast["measures"][name]["difference"] for name in ("seconds", "cost")]
        if any(change["value"] for change in changes):
            cells = [number(change["value"], sign="+") for change in changes]
            rows.append([contrast["a"], contrast["b"], *cells])
    header = ["variant", "against", "seconds", "cost"]
    return make_table(f"What a variant adds to an attempt{where}", header, rows, key_columns=2)


def agents(stats: Stats, where: str) -> Table | None:
    columns = {
        "passed": "pass@1, points",
        "steps_solved": "steps, where both solved",
        "cost_solved": "cost, where both solved",
    }
    return _of_agents(f"Agents against each other{where}", stats["agents"], columns)


def history(stats: Stats, where: str) -> Table | None:
    columns = {"passed": "pass@1, points", "steps": "steps", "regressed": "regressions, points"}
    title = f"What history changes, on the tasks that have some{where}"
    return _of_agents(title, stats["history"], columns)


def _of_agents(title: str, comparisons: list[Stats], columns: dict[str, str]) -> Table | None:
    """A row for each pair. `columns` has the heading of each test to show, by its name."""
    rows = []
    tests = []
    for pair in comparisons:
        cells = [_change_with_p(name, pair[name]) for name in columns]
        rows.append([pair["a"], pair["b"], pair["passed"]["n"], *cells])
        tests += [pair[name] for name in columns if pair[name]["p"] is not None]
    header = ["agent", "against", "tasks", *columns.values()]
    table = make_table(title, header, rows, key_columns=2)
    if table is None or not tests:
        return explained(table)
    table.notes.append("Each p here is p (Holm), and goes before the interval if they disagree.")
    return explained(table, [*glossary.words(table.header), "p", "Holm"])


def _change_with_p(name: str, test: Stats) -> str:
    if test["difference"]["value"] is None:
        return NONE
    if name in ("passed", "regressed"):
        change = points(test["difference"])
    else:
        change = number(test["difference"]["value"], sign="+")
    return change if test["p"] is None else f"{change}, p {p_value(test['p_holm'])}"
