"""The finding of a run in plain sentences, with which every format opens.

Three rules keep them true. Each claim rests on the test of that very pair, since "cannot be told
apart" is not transitive. A test that finds nothing never makes two models equal. And each suite is
judged by itself, since a pooled figure would depend on the suites' sizes.
"""

from collections import Counter
from typing import NamedTuple

from pytest_codebench.records import Report
from pytest_codebench.report import headline
from pytest_codebench.report.figures import joined, p_value, plural
from pytest_codebench.report.table import Stats
from pytest_codebench.stats import grouping
from pytest_codebench.stats.basis import ABSENT
from pytest_codebench.stats.paired import FEWEST_TASKS_FOR_SIGNIFICANCE

# A longer list of names ends in "and 3 others".
_MOST_NAMES = 4
# Up to this many conditions get a sentence each. More are grouped by their leader.
_FEW_CONDITIONS = 2
_MOST_EFFECTS = 4
# Rates that agree to this many places are tied, whatever rounding did to them.
_PLACES = 12
_OUTCOMES = {"passed": "the pass rate", "correct_secure": "the share of correct and secure code"}


class _Standing(NamedTuple):
    """How the best of some models stands against the rest. Each list has its best model first."""

    # Several if they are tied.
    leaders: list[str]
    # Those that every leader beats by more than chance, those that none does, and the rest.
    beaten: list[str]
    unclear: list[str]
    beaten_by_some: list[str]

    @property
    def has_real_lead(self) -> bool:
        return len(self.leaders) == 1 and not self.unclear


def sentences(report: Report) -> list[str]:
    """Who leads, and whether the lead is real. Each item is plain text, not yet escaped."""
    return headline.with_usable_stats(_sentences, report)


def _sentences(report: Report) -> list[str]:
    lines = []
    if not report.run.complete or report.run.shard not in (None, "1/1"):
        lines.append("Only a part of the run is here, so the finding may still change.")

    suites = report.stats["suites"]
    if not suites:
        return lines + _Finding(report, report.stats).sentences()
    lines.append(f"The run has {len(suites)} sets of tasks, and each is judged by itself.")
    for suite, stats in suites.items():
        lines.append(" ".join([f"On {suite}:", *_Finding(report, stats).sentences()]))
    return lines


class _Finding:
    """Words the statistics of one suite, or of a run that has only one."""

    def __init__(self, report: Report, stats: Stats) -> None:
        self._stats = stats
        self._tasks = stats["leaderboard"]["tasks"]
        everyone = headline.ranked(report, stats)
        self._baselines = [name for name in everyone if grouping.is_baseline(report, name)]
        self._contenders = [name for name in everyone if name not in self._baselines]
        # Those with a result, the best first.
        self._scored = [name for name in self._contenders if self._scored_attempts(name)]
        rivals = grouping.rivals(report, everyone)
        self._rivals = [name for name in self._scored if name in rivals]

    def sentences(self) -> list[str]:
        if not self._contenders:
            return [self._only_baselines()]
        if not self._scored:
            return ["No model has a scored attempt, so there is nothing to compare."]
        if self._tasks:
            parts = [*self._between_rivals(), *self._under_conditions(), self._best_variant()]
        else:
            parts = self._without_ranks()
        parts += [*self._effects_of_variants(), self._uneven_tasks(), *self._what_is_unscored()]
        return [part for part in parts if part]

    def _scored_attempts(self, name: str) -> int:
        counts = self._stats["counts"][name]
        return int(counts["passed"] + counts["failed"])

    def _rate(self, name: str) -> float:
        return round(float(self._stats["leaderboard"]["models"][name]["value"]), _PLACES)

    def _only_baselines(self) -> str:
        results = []
        for name in self._baselines:
            scored = self._scored_attempts(name)
            if scored:
                passed = self._stats["counts"][name]["passed"]
                results.append(f"{name} passed {passed:,} of {plural(scored, 'scored attempt')}")
        if not results:
            return "No attempt was scored, so there is nothing to compare."
        line = f"No model was run, only the tasks' own solutions: {joined(results)}."
        wrong = self._stats["counts"].get("wrong")
        if wrong and wrong["passed"] > wrong["clean"] and not wrong["unmeasured"]:
            caught = wrong["passed"] - wrong["clean"]
            line += (
                f" Of the wrong solutions that passed, the other checks catch {caught:,} "
                f"and miss {wrong['clean']:,}."
            )
        return line

    def _between_rivals(self) -> list[str]:
        """Who leads among the models as they are, and whether that is more than chance."""
        if not self._rivals:
            return []
        best = self._rivals[0]
        score = f"{self._rate(best):.1%} on {plural(self._tasks, 'task')}"
        if len(self._rivals) == 1:
            rate = self._stats["leaderboard"]["models"][best]
            interval = f"95% confidence interval {rate['low']:.1%} to {rate['high']:.1%}"
            lines = [f"{best} has a pass rate of {score} ({interval})."]
            if len(self._scored) == 1:
                lines.append("There is no other model to compare it with.")
            return lines

        standing = self._standing(self._rivals, self._stats["pairs"])
        scope = "Without variants, " if len(self._scored) > len(self._rivals) else ""
        if len(standing.leaders) > 1:
            leaders = _names(standing.leaders)
            line = f"{scope}{leaders} tie for the lead, with a pass rate of {score}."
            return [line, self._too_few_tasks() or _after_a_tie(standing)]
        next_rate = self._rate(self._rivals[1])
        seconds = [name for name in self._rivals if self._rate(name) == next_rate]
        verb = "is" if len(seconds) == 1 else "are"
        line = (
            f"{scope}{best} leads, with a pass rate of {score}. "
            f"Next {verb} {_names(seconds)}, with {next_rate:.1%}."
        )
        return [line, self._too_few_tasks() or self._whether_real(standing)]

    def _standing(self, models: list[str], pairs: list[Stats]) -> _Standing:
        differing = {frozenset((pair["a"], pair["b"])) for pair in pairs if pair["significant"]}
        leaders = [name for name in models if self._rate(name) == self._rate(models[0])]
        standing = _Standing(leaders, beaten=[], unclear=[], beaten_by_some=[])
        for name in models:
            if name in leaders:
                continue
            is_beaten = [frozenset((leader, name)) in differing for leader in leaders]
            if all(is_beaten):
                standing.beaten.append(name)
            elif any(is_beaten):
                standing.beaten_by_some.append(name)
            else:
                standing.unclear.append(name)
        return standing

    def _too_few_tasks(self) -> str | None:
        if self._tasks >= FEWEST_TASKS_FOR_SIGNIFICANCE:
            return None
        return (
            f"With only {plural(self._tasks, 'task')}, the models cannot be told apart: "
            f"a test needs at least {FEWEST_TASKS_FOR_SIGNIFICANCE} to rule out chance."
        )

    def _whether_real(self, standing: _Standing) -> str:
        best, second = self._rivals[:2]
        pairs = self._stats["pairs"]
        test = next(pair for pair in pairs if {pair["a"], pair["b"]} == {best, second})
        gap = f"{100 * abs(test['difference']['value']):.1f} points"
        p = p_value(test["p_holm"])
        evidence = f"p {p}" if p.startswith("<") else f"p = {p}"

        if standing.has_real_lead and len(self._rivals) == 2:
            return f"The lead is real: chance is unlikely to give a gap of {gap} ({evidence})."
        if standing.has_real_lead:
            return f"The lead is real: {best} beats every other model by more than chance."

        opening = "The lead could be chance"
        if second not in standing.unclear:
            opening = "The lead is real only over some"
        line = f"{opening}: {best} cannot be told apart from {_names(standing.unclear, 'or')}"
        if len(self._rivals) == 2:
            line += f" ({gap}, {evidence})"
        line += ". That does not show that they are equally good."
        if standing.beaten:
            line += f" Its lead over {_names(standing.beaten)} is real."
        return line

    def _under_conditions(self) -> list[str]:
        """Who leads under each condition that several models share."""
        standings = {}
        for condition, family in self._stats["conditions"].items():
            models = [name for name in self._scored if name in family["models"]]
            if len(models) > 1:
                standings[f"+{condition}"] = self._standing(models, family["pairs"])
        if len(standings) <= _FEW_CONDITIONS:
            return [f"Under {name}, {self._in_short(each)}." for name, each in standings.items()]

        by_result: dict[str, list[str]] = {}
        for condition, standing in standings.items():
            leader, _ = grouping.model_and_steps(standing.leaders[0])
            if len(standing.leaders) > 1:
                result = "the lead is tied"
            elif standing.has_real_lead:
                result = f"{leader} leads, and the lead is real"
            else:
                result = f"{leader} leads, but the lead could be chance"
            by_result.setdefault(result, []).append(condition)
        return [f"Under {_names(names)}, {result}." for result, names in by_result.items()]

    def _in_short(self, standing: _Standing) -> str:
        best = standing.leaders[0]
        rate = f"{self._rate(best):.1%}"
        if len(standing.leaders) > 1:
            return f"{_names(standing.leaders)} tie for the lead, with {rate}"
        if standing.has_real_lead:
            return f"{best} leads with {rate}, and its lead over {_names(standing.beaten)} is real"
        others = _names(standing.unclear, "or")
        return f"{best} leads with {rate}, but cannot be told apart from {others}"

    def _best_variant(self) -> str | None:
        """The top of the leaderboard, if no rival stands there."""
        best = self._rate(self._scored[0])
        leaders = [name for name in self._scored if self._rate(name) == best]
        if any(name in self._rivals for name in leaders):
            return None
        return f"The highest pass rate of all is {best:.1%}, by {_names(leaders)}."

    def _without_ranks(self) -> list[str | None]:
        """What can be said where each pair has other tasks in common."""
        families = [self._stats, *self._stats["conditions"].values()]
        leads = []
        for pair in (pair for family in families for pair in family["pairs"]):
            if pair["significant"]:
                ahead, behind = pair["a"], pair["b"]
                if pair["difference"]["value"] < 0:
                    ahead, behind = behind, ahead
                leads.append(f"{ahead} over {behind}")
        line = "No leader can be named, because too few tasks are common to all the models."
        if leads:
            line += f" On the tasks that each pair shares, these leads are real: {_names(leads)}."
        return [line]

    def _effects_of_variants(self) -> list[str]:
        """The steps that change an outcome by more than chance."""
        effects: dict[str, list[str]] = {}
        tested: Counter[str] = Counter()
        unclear = 0
        for outcome, words in _OUTCOMES.items():
            for contrast in self._stats["contrasts"]:
                test = contrast["outcomes"][outcome]
                if contrast["a"] in self._baselines or not test["n"]:
                    continue
                tested[words] = max(tested[words], test["n"])
                if not test["significant"]:
                    unclear += 1
                    continue
                verb = "raises" if test["difference"]["value"] > 0 else "lowers"
                change = f"{test['rate_b']['value']:.1%} to {test['rate_a']['value']:.1%}"
                effect = f"Adding +{contrast['added']} {verb} {words}"
                effects.setdefault(effect, []).append(f"{contrast['b']} ({change})")

        if not tested:
            return []
        if max(tested.values()) < FEWEST_TASKS_FOR_SIGNIFICANCE:
            return ["The tasks are too few to show whether a variant changes anything."]
        if not effects:
            return [f"No variant is shown to change {joined(tested, 'or')} by more than chance."]

        lines = []
        for effect, bases in list(effects.items())[:_MOST_EFFECTS]:
            lines.append(f"{effect} by more than chance for {_names(bases)}.")
        if len(effects) > _MOST_EFFECTS:
            lines[-1] += " The table of variants has more such changes."
        elif unclear:
            lines[-1] += " What else the variants change in these rates could be chance."
        return lines

    def _uneven_tasks(self) -> str | None:
        uneven = self._stats["leaderboard"]["uneven_tasks"]
        if not (uneven and self._tasks):
            return None
        return f"This leaves out {plural(uneven, 'task')} that only some have a result for."

    def _what_is_unscored(self) -> list[str]:
        """How the attempts that could not be graded bear on the finding."""
        absent = []
        spoiled = 0
        for name in self._scored:
            counts = self._stats["counts"][name]
            missing = sum(counts["unscored_by_reason"].get(reason, 0) for reason in ABSENT)
            spoiled += counts["unscored"] - missing
            if missing:
                absent.append(f"{missing:,} for {name}")

        lines = []
        if absent:
            lines.append(f"Samples that never came count as failures here: {_names(absent)}.")
        if spoiled:
            lines.append(f"Left out, as they could not be graded: {plural(spoiled, 'attempt')}.")
        without_result = [name for name in self._contenders if name not in self._scored]
        if without_result:
            lines.append(f"Not compared, for want of a scored attempt: {_names(without_result)}.")
        return lines


def _after_a_tie(standing: _Standing) -> str:
    line = "A tie on these tasks does not show that they are equally good."
    if standing.unclear:
        line += f" They cannot be told apart from {_names(standing.unclear, 'or')}."
    if standing.beaten:
        line += f" Their lead over {_names(standing.beaten)} is real."
    if standing.beaten_by_some:
        line += f" Only some of them have a real lead over {_names(standing.beaten_by_some)}."
    return line


def _names(names: list[str], conjunction: str = "and") -> str:
    """As `a, b and c`. A long list ends in `and 3 others`."""
    if len(names) > _MOST_NAMES + 1:
        names = [*names[:_MOST_NAMES], f"{len(names) - _MOST_NAMES} others"]
    return joined(names, conjunction)
