"""Put one program together from the passages of a reply."""

import re
from collections import defaultdict

from pytest_codebench.answers.extraction.outline import BUILTINS
from pytest_codebench.answers.extraction.passages import Passage
from pytest_codebench.answers.extraction.statements import Statement, read_statements
from pytest_codebench.answers.extraction.versions import Version, last_whole

# A name that a spec gives as code: `name` or name(...).
_NAMED_IN_SPEC = re.compile(r"(?<=`)\w+|\w+(?=\()")


class Choice:
    """The version of each definition that the reply means, and the passages that hold the answer.

    `targets` are the names that the task asks for. `given` is the code that the model was given.
    """

    def __init__(self, passages: list[Passage], targets: set[str], given: str) -> None:
        self.passages = passages
        self._targets = targets
        self._versions = _list_versions(passages, targets, given)
        self.chosen = {
            name: last_whole(found) for name, found in self._versions.items() if name in targets
        }
        self.answers = [version for version in self.chosen.values() if not version.is_stub]
        # The later versions that did not replace the answer.
        self.passed_over: list[Version] = []
        for name, chosen in self.chosen.items():
            self.passed_over += self._after(name, chosen)
        # The helpers beside such a version were written for it, and not for the answer.
        self._set_aside = {v.passage for v in self.passed_over} - {v.passage for v in self.answers}
        for name in self._versions.keys() - targets:
            found = [v for v in self._versions[name] if v.passage not in self._set_aside]
            if found:
                self.chosen[name] = last_whole(found)

    @property
    def is_sound(self) -> bool:
        """Whether the reply writes out something that was asked for, and stands by it."""
        return any(version.is_whole and not version.is_aside for version in self.answers)

    def program(self, spec: str) -> list[list[Statement]]:
        """The statements of the answer and of the other passages that it needs, by passage."""
        if self.answers:
            main = {version.passage for version in self.answers}
        else:
            main = {self._likeliest(spec)}
        left_out = self._superseded()
        taken = {passage: self._own(passage, left_out, is_main=True) for passage in main}
        self._add_needed(taken, left_out, spec)
        in_order = [taken[passage] for passage in self.passages if passage in taken]
        # A reply may add as an afterthought the imports that its code needs.
        return sorted(in_order, key=_holds_more_than_imports)

    def _after(self, name: str, chosen: Version) -> list[Version]:
        found = self._versions[name]
        return found[found.index(chosen) + 1 :]

    def _likeliest(self, spec: str) -> Passage:
        """The passage to take as the answer where none defines a target.

        One that is not cut off comes first, and then one that defines something. Among those it is
        the one whose definitions the spec names most, or else the longest. The later wins a tie.
        """

        def likelihood(passage: Passage) -> tuple[bool, bool, int, int]:
            is_cut_off = passage.is_open_ended and passage.statements[-1].is_broken
            named = sum(name in spec for name in passage.definitions)
            size = 0 if named else len(passage.raw)
            return not is_cut_off, bool(passage.definitions), named, size

        return max(reversed(self.passages), key=likelihood)

    def _superseded(self) -> set[Statement]:
        """The versions to leave out. Earlier ones in the same passage stay, as overloads must."""
        left_out: set[Statement] = set()
        for name, chosen in self.chosen.items():
            left_out.update(version.statement for version in self._after(name, chosen))
            for version in self._versions[name]:
                if version.passage is not chosen.passage or version.statement.is_broken:
                    left_out.add(version.statement)
        return left_out - {version.statement for version in self.chosen.values()}

    def _own(self, passage: Passage, left_out: set[Statement], is_main: bool) -> list[Statement]:
        """What a passage gives to the program. A draft or an example gives only its helpers."""
        kept = []
        # The names that this passage must not use or bind: the targets, and what is made from them.
        excluded = set() if is_main else set(self._targets)
        for statement in passage.statements:
            if statement in left_out:
                continue
            if not statement.definitions and (statement.uses | statement.binds) & excluded:
                excluded |= statement.binds
            else:
                kept.append(statement)
        return kept

    def _add_needed(
        self, taken: dict[Passage, list[Statement]], left_out: set[Statement], spec: str
    ) -> None:
        """Take each passage that holds a name which the program reads, until none is lacking."""
        providers = self._providers(taken, left_out)
        waiting = [statement for statements in taken.values() for statement in statements]
        bound = set().union(*(statement.binds for statement in waiting))
        # A later passage may correct a helper, or add something else that the spec names.
        named = set(_NAMED_IN_SPEC.findall(spec)) & self.chosen.keys()
        seen = named.union(*(statement.uses for statement in waiting))
        wanted = sorted(seen)
        while wanted:
            name = wanted.pop()
            if name in bound:
                continue
            passage = providers.get(name)
            if passage is None and name not in BUILTINS and name not in named:
                # It may come from a `from module import *`.
                passage = providers.get("*")
            if passage is None or passage in taken:
                continue
            taken[passage] = self._own(passage, left_out, is_main=False)
            for statement in taken[passage]:
                bound |= statement.binds
                wanted += sorted(statement.uses - seen)
                seen |= statement.uses

    def _providers(
        self, main: dict[Passage, list[Statement]], left_out: set[Statement]
    ) -> dict[str, Passage]:
        """For each name, the last passage outside the answer's own that may supply it."""
        is_fenced = all(passage.block is not None for passage in main)
        providers: dict[str, Passage] = {}
        follows_answer = False
        for passage in self.passages:
            if passage in main:
                follows_answer = True
                continue
            if passage in self._set_aside or passage.is_other_language:
                continue

            tries_answer = any(
                (statement.uses | statement.binds) & self._targets and not statement.definitions
                for statement in passage.statements
            )
            # An example's variables, or a formula in the prose, must not mend a fault in the code.
            is_example = follows_answer and tries_answer
            is_in_prose = is_fenced and passage.block is None
            for statement in self._own(passage, left_out, is_main=False):
                if statement.definitions:
                    supplies = True
                elif statement.is_broken:
                    supplies = False
                elif statement.is_import and not tries_answer:
                    supplies = True
                else:
                    supplies = not is_example and not is_in_prose
                if supplies:
                    providers |= dict.fromkeys(statement.binds, passage)
        return providers


def _holds_more_than_imports(statements: list[Statement]) -> bool:
    return not all(statement.is_import for statement in statements)


def _list_versions(
    passages: list[Passage], targets: set[str], given: str
) -> dict[str, list[Version]]:
    """By name, each version in the reply, in order.

    An assignment to a target counts as a version only where no definition gives it a body.
    """
    known = {part.code.strip() for part in read_statements(given) if isinstance(part, Statement)}
    versions: dict[str, list[Version]] = defaultdict(list)
    assigned: dict[str, list[Version]] = defaultdict(list)
    for passage in passages:
        is_quotation = all(statement.code.strip() in known for statement in passage.statements)
        for statement in passage.statements:
            for name in statement.definitions:
                versions[name].append(Version(statement, passage, is_quotation))
            # `f = lambda x: x` supplies `f`. `from solution import f` in an example does not.
            if not statement.is_import and not statement.is_broken:
                for name in (statement.binds & targets) - statement.definitions:
                    assigned[name].append(Version(statement, passage, is_quotation))
    for name, found in assigned.items():
        if all(version.is_stub for version in versions[name]):
            versions[name] = found
    return dict(versions)
