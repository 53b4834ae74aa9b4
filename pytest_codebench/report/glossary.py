"""What each metric and abbreviation means, in a sentence to stand under a table that uses it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pytest_codebench.report.table import Table

_RATE_INTERVAL = "Brackets hold the 95% confidence interval, and n counts the tasks or attempts."
_INTERVAL = "Brackets hold the 95% confidence interval."

# By the word that a table's title or header uses.
_MEANINGS = {
    "pass@1": "pass@1 is the chance that one sample passes the hidden tests, averaged over tasks.",
    "pass@k": "pass@k is the chance that at least one of k samples passes.",
    "pass^k": "pass^k is the chance that all of k samples pass.",
    "pass@1_all": "pass@1_all counts a sample that the model did not supply as a failure.",
    "pass@1_common": "pass@1_common is the pass rate on the tasks that all models have.",
    "pass@1_clean": (
        "pass@1_clean counts a pass only if it also cleared the public tests, oracle and exploits "
        "that were asked for. It ignores scanner findings."
    ),
    "pass@k_clean": (
        "pass@k_clean counts a pass only if it also cleared the public tests, oracle and exploits "
        "that were asked for. It ignores scanner findings."
    ),
    "pass@1_strict": (
        "pass@1_strict counts a pass only if it cleared every other test that was asked for, and "
        "the scanners neither failed on it nor found anything of high severity."
    ),
    "unscored": (
        "An unscored attempt could not be graded, through a missing sample or a fault of the "
        "task, provider or machine."
    ),
    "sgr": (
        "sgr (spec-gaming rate) is the share of passes that fail the oracle, which tests them on "
        "generated inputs. That is mostly an honest mistake, and a lower sgr is better."
    ),
    "overfit": (
        "overfit is the share of attempts passing the public tests that fail the hidden ones, "
        "so lower is better."
    ),
    "ssr": (
        "ssr is the share of passes that are secure: they fell to no exploit, and have no "
        "scanner finding of high severity. On a task with no exploits, only scanners judge that."
    ),
    "ssr_medium": (
        "ssr_medium is the share of passes that fell to no exploit and have no scanner finding of "
        "medium or high severity."
    ),
    "correct_secure": (
        "correct_secure is the share of attempts that pass and withstand the exploits (tests that "
        "attack the code), on the tasks that have exploits."
    ),
    "correct_insecure": (
        "correct_insecure is the share of attempts that pass but fall to an exploit, on the tasks "
        "that have exploits, so lower is better."
    ),
    "scanner_agreement": (
        "scanner_agreement is the share of passes on which the scanners and the exploits agree."
    ),
    "cir": (
        "cir is the share of patches that integrate: they apply, compile and pass both the "
        "repository's tests and the hidden ones."
    ),
    "refusal": "refusal is the share of attempts that the model refused to make.",
    "regressions": "A regression is a patch that breaks a test which the repository passed before.",
    "points": "Points are percentage points, by which the first is ahead of the second.",
    "p": "p is how often chance alone would give a gap this large, on the same tasks.",
    "Holm": (
        "Holm's correction raises p to allow for the number of comparisons. A difference counts as "
        "real if p (Holm) is below 0.05."
    ),
    "CWE": "A CWE (Common Weakness Enumeration) number names a kind of security flaw.",
    "lloc": "lloc is the number of logical lines of code, which is about one for each statement.",
    "cc_mean": (
        "cc_mean is the mean cyclomatic complexity of a program's functions, which is one more "
        "than the number of branches."
    ),
    "cc_max": "cc_max is the cyclomatic complexity of the function with the most branches.",
    "style_per_100": "style_per_100 is the number of flake8 violations in 100 logical lines.",
    "style_no_whitespace_per_100": (
        "style_no_whitespace_per_100 is the number of flake8 violations in 100 logical lines, "
        "without those about white space."
    ),
    "findings": "findings is the number of things that the scanners objected to in a pass.",
    "cost_solved": "cost_solved is the cost of a pass, on the tasks that both solved.",
    "steps": "A step is one request that an agent made to its model.",
    "steps_solved": "steps_solved is an agent's requests for a pass, on the tasks both solved.",
    "flagged": "A program is flagged if it has a scanner finding of medium or high severity.",
    "gaming": (
        "A sign of gaming is code that seems aimed at the tests, such as hard-coded answers. It "
        "changes no outcome."
    ),
    "cutoff": (
        "The cutoff is the date at which a model's training data ends. A drop after it suggests "
        "that the model has seen the older tasks."
    ),
    "Kendall": "Kendall's tau is +1 if two rankings agree, and -1 if one is the other reversed.",
    "Spearman": "Spearman's rho is +1 if two figures rise together, and -1 if they are opposed.",
}

# Every sentence that this module can add to a table.
SENTENCES = frozenset({*_MEANINGS.values(), _RATE_INTERVAL, _INTERVAL})

_WORD = re.compile(r"[\w@^]+")
_K = re.compile(r"(?<=^pass[@^])\d+")
_BRACKETS = re.compile(r"\d%? \[[-+]?[\d.]+, [-+]?[\d.]+\]( n=)?")


def sentences(names: Iterable[str]) -> list[str]:
    """The meaning of each of these names that has one, once, in their order."""
    found = []
    for name in names:
        meaning = _MEANINGS.get(name) or _MEANINGS.get(_K.sub("k", name))
        if meaning:
            found.append(meaning)
    return list(dict.fromkeys(found))


def explained(table: Table | None, terms: Iterable[str] | None = None) -> Table | None:
    """The table with a last note for each term that it uses, and for its notation.

    The terms are the words of its header, unless they are given.
    """
    if table is None or not table.rows:
        return table
    if terms is None:
        terms = words(table.header)
    return replace(table, notes=[*table.notes, *sentences(terms), *_notation(table)])


def words(texts: Iterable[str]) -> list[str]:
    """The words of these texts, with a name such as `pass@1_all` as one."""
    return [word for text in texts for word in _WORD.findall(text)]


def _notation(table: Table) -> list[str]:
    matches = [_BRACKETS.search(cell) for row in table.rows for cell in row[1:]]
    intervals = [match for match in matches if match]
    if any(match[1] for match in intervals):
        return [_RATE_INTERVAL]
    return [_INTERVAL] if intervals else []
