"""Find the code in a reply that only tries the answer out, and that the answer does not need.

Such code runs when the tests import the answer, so a wrong `assert`, an `input()` or a
`unittest.main()` would fail a right function. Statements that set the answer up must stay: a table
that it reads, a handler that is registered, a recursion limit that is raised. In doubt a statement
stays, and the program gets the label that it would get as it was written.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pytest_codebench.answers.extraction import effects
from pytest_codebench.answers.extraction.outline import BUILTINS, Function, bound, top_level
from pytest_codebench.answers.extraction.statements import Statement

_TEST_NAME = re.compile(r"test(_|$)|Test[A-Z_]|.*Test(s|Case)?$")
_IN_A_FUNCTION = re.compile(
    r"^[ \t]*+(?:return|yield)\b|\A(?:else|elif|except|finally)\b", re.MULTILINE
)


def unneeded(statements: list[Statement], asked: set[str], given: set[str]) -> set[Statement]:
    """The statements to leave out of a program.

    `asked` are the names that the task wants of it, and `given` those that its starter binds.
    """
    return _Program(statements, asked, given).unneeded()


def does_input_or_output(statements: list[Statement]) -> bool:
    """Whether a program reads or prints when it is run as a script."""
    program = _Program(statements, set(), set())
    return any(program.shows(statement) for statement in statements if not statement.definitions)


def variables(statements: list[Statement]) -> set[str]:
    """The public names that a program assigns at its top level."""
    assignments = (
        statement
        for statement in statements
        if any(isinstance(node, ast.Assign | ast.AnnAssign) for node in statement.nodes)
    )
    return {name for statement in assignments for name in statement.binds if name[0] != "_"}


class _Program:
    """A program's top-level statements, and how its definitions depend on each other."""

    def __init__(self, statements: list[Statement], asked: set[str], given: set[str]) -> None:
        self._statements = statements
        self._asked = asked
        self._definitions = {name: s for s in statements for name in s.definitions}
        self._imported = _union(s.binds for s in statements if s.is_import)
        self._bound = _union(s.binds for s in statements) | given
        self._full_names = effects.full_names(node for s in statements for node in s.nodes)
        uses = {name: statement.uses for name, statement in self._definitions.items()}
        users: dict[str, set[str]] = defaultdict(set)
        for user, names in uses.items():
            for name in names:
                users[name].add(user)
        # The definitions that the answer consists of, and those that call on it.
        self._answer = _reachable(asked, uses)
        self._callers = _reachable(asked, users)
        # Those that change the module's state, themselves or through others.
        changers = {name for name, s in self._definitions.items() if self._changes_module(s)}
        self._changers = _reachable(changers, users)
        # The tests and `main` functions, and those that call them.
        showing = (name for name in self._definitions if self._is_demonstration(name, changers))
        self._demonstrations = _reachable(showing, users) - self._answer

    def unneeded(self) -> set[Statement]:
        needed = self._needed()
        dropped: set[Statement] = set()
        dropped_names: set[str] = set()
        follows_answer = False
        for statement in self._statements:
            if statement.definitions & self._asked:
                follows_answer = True
            if statement in needed or _is_main_guard(statement):
                continue
            if statement.uses & dropped_names or self._is_example(statement, follows_answer):
                dropped.add(statement)
                dropped_names |= statement.binds - self._asked - BUILTINS
        return dropped | self._serving_only(dropped, needed)

    def shows(self, statement: Statement) -> bool:
        """Whether a statement asserts, prints or reads input, itself or through a `main`."""
        nodes = list(top_level(statement.nodes))
        if effects.shows(nodes, self._full_names):
            return True
        return not effects.called(nodes).isdisjoint(self._demonstrations)

    def _is_demonstration(self, name: str, changers: set[str]) -> bool:
        """Whether a definition is a test or a `main`.

        One that changes the module and does not call the answer sets it up, even if it asserts.
        """
        if _TEST_NAME.match(name):
            return True
        sets_up = name in changers and name not in self._callers
        return not sets_up and effects.shows(_walk(self._definitions[name]), self._full_names)

    def _changes_module(self, definition: Statement) -> bool:
        """Whether a function or a class may change a global, or the state of its class."""
        nodes = list(_walk(definition))
        if any(isinstance(node, ast.Global) for node in nodes):
            return True
        changed = effects.assigned_into(nodes)
        for call in effects.bare_calls(nodes):
            changed |= effects.handed_to(call)
        changed_globals = (changed & definition.uses) - self._imported - BUILTINS
        return "cls" in changed or bool(changed_globals)

    def _needed(self) -> set[Statement]:
        """The definitions and what sets them up, with all that binds or changes what those read."""
        providers: dict[str, list[Statement]] = defaultdict(list)
        for statement in self._statements:
            for name in self._provides(statement):
                providers[name].append(statement)
        waiting = [statement for statement in self._statements if self._is_needed(statement)]
        waiting += [statement for name in self._asked for statement in providers.pop(name, [])]
        needed: set[Statement] = set()
        while waiting:
            statement = waiting.pop()
            if statement not in needed:
                needed.add(statement)
                waiting += [other for name in statement.uses for other in providers.pop(name, [])]
        return needed

    def _is_needed(self, statement: Statement) -> bool:
        """Whether a statement is needed for its own sake, whatever reads it."""
        if statement.definitions:
            return not statement.is_broken and not statement.definitions <= self._demonstrations
        if _is_main_guard(statement):
            return False
        # A `return` that has lost its margin is a fault of the function above it.
        if _IN_A_FUNCTION.search(statement.code):
            return True
        # An example calls the answer for its result, even if the answer also keeps a cache.
        nodes = list(top_level(statement.nodes))
        calls = effects.called(effects.bare_calls(nodes)) | (effects.called(nodes) - self._callers)
        return bool(calls & self._changers) and not self._tries_out(statement)

    def _provides(self, statement: Statement) -> set[str]:
        """The names that a statement binds, or whose objects it may change."""
        if statement.definitions:
            return statement.binds
        if _is_main_guard(statement):
            return set()
        if statement.is_import:
            return set() if self._imports_answer(statement) else statement.binds
        # An example's `max = f(1)` is not the `max` that the answer calls.
        names = statement.binds - (BUILTINS - self._asked)
        return names if self._tries_out(statement) else names | self._changed(statement)

    def _changed(self, statement: Statement) -> set[str]:
        """The names whose objects a statement may change, apart from imported modules."""
        nodes = list(top_level(statement.nodes))
        names = effects.assigned_into(nodes)
        for call in effects.bare_calls(nodes):
            if self._may_change_things(call):
                names |= effects.handed_to(call)
        # A loop that changes its variable's object changes what it loops over.
        for loop in (node for node in nodes if isinstance(node, ast.For)):
            if not names.isdisjoint(bound([loop.target])):
                names |= {node.id for node in ast.walk(loop.iter) if isinstance(node, ast.Name)}
        return names - self._imported

    def _may_change_things(self, call: ast.Call) -> bool:
        """False for a call that only prints, and for a method of a class that keeps no state."""
        if effects.shows([call], self._full_names):
            return False
        if not (isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Name)):
            return True
        owner = call.func.value.id
        if owner not in self._definitions or owner in self._changers:
            return True
        classes = (n for n in self._definitions[owner].nodes if isinstance(n, ast.ClassDef))
        methods = (n.name for node in classes for n in node.body if isinstance(n, Function))
        return call.func.attr not in methods

    def _tries_out(self, statement: Statement) -> bool:
        """Whether a statement uses the answer, and asserts, prints or reads input."""
        names = statement.uses
        uses_answer = any(name in self._callers or name in self._demonstrations for name in names)
        return uses_answer and self.shows(statement)

    def _imports_answer(self, statement: Statement) -> bool:
        """Whether it imports what the reply itself defines, as `from solution import f` does."""
        return any(name in self._asked and name in self._definitions for name in statement.binds)

    def _is_example(self, statement: Statement, follows_answer: bool) -> bool:
        """Whether a statement that nothing needs looks like an example, and not like the answer."""
        if statement.is_broken:
            # Before the answer, only a sketch of some other definition is no part of it.
            return follows_answer or bool(statement.definitions)
        if statement.definitions:
            return all(map(_TEST_NAME.match, statement.definitions))
        if statement.is_import:
            return self._imports_answer(statement)
        if self.shows(statement) or all(map(effects.is_inert, statement.nodes)):
            return True
        if not effects.called(_walk(statement)).isdisjoint(self._callers):
            return True
        # It reads a name that nothing binds, as a sketch of the answer's use may.
        unknown = statement.uses - self._bound - BUILTINS
        return follows_answer and bool(unknown) and "*" not in self._bound

    def _serving_only(self, dropped: set[Statement], needed: set[Statement]) -> set[Statement]:
        """The imports and variables that nothing but the dropped statements reads."""
        rest = [statement for statement in self._statements if statement not in dropped]
        read_by_dropped = _union(statement.uses for statement in dropped)
        read_by_kept = _union(
            s.uses for s in rest if s.definitions or _is_main_guard(s) or s in needed
        )
        found = set()
        for statement in reversed(rest):
            if statement in needed or statement.definitions or _is_main_guard(statement):
                continue
            names = statement.binds | self._changed(statement)
            if names & read_by_dropped and (names - BUILTINS).isdisjoint(read_by_kept):
                found.add(statement)
                read_by_dropped |= statement.uses
            else:
                read_by_kept |= statement.uses
        return found


def _reachable(names: Iterable[str], edges: Mapping[str, set[str]]) -> set[str]:
    """These names, and all that `edges` lead to from them."""
    found = set(names)
    waiting = list(found)
    while waiting:
        fresh = edges.get(waiting.pop(), set()) - found
        found |= fresh
        waiting += fresh
    return found


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set().union(*sets)


def _walk(statement: Statement) -> Iterable[ast.AST]:
    return (child for node in statement.nodes for child in ast.walk(node))


def _is_main_guard(statement: Statement) -> bool:
    """Whether it is `if __name__ == "__main__":`, which does not run on import."""
    is_condition = any(isinstance(node, ast.If) for node in statement.nodes)
    return is_condition and "__main__" in statement.code.partition("\n")[0]
