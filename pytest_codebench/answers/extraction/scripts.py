"""Find the program in a reply to a task that runs it on a standard input.

Such a task asks for no name, and the top-level code that would elsewhere be an example is the
answer itself. So the unit is the script: a passage that reads, prints and has a main part. The
last whole one is taken, and nothing in it is dropped.
"""

import ast
import re
from dataclasses import replace

from pytest_codebench.answers.extraction import effects
from pytest_codebench.answers.extraction.edits import apply_edits, has_edits
from pytest_codebench.answers.extraction.outline import BUILTINS, top_level
from pytest_codebench.answers.extraction.passages import (
    Passage,
    as_passage,
    disguised_passages,
    read_passages,
)
from pytest_codebench.answers.extraction.starter import joined, read_starter, with_context
from pytest_codebench.answers.extraction.statements import Statement
from pytest_codebench.answers.extraction.versions import Version, last_whole
from pytest_codebench.answers.interface import Answer
from pytest_codebench.answers.program import SOLUTION
from pytest_codebench.suite.task import Task

# These are patterns, since a script that does not parse is still the answer.
_READS = re.compile(
    r"\b(?:input *+[(,)]|stdin\b|fileinput\b|(?:open|read|FileIO)\( *+0\b)|= *+input\b"
)
_PRINTS = re.compile(r"\b(?:print *+[(,]|stdout\b|(?:open|write|FileIO)\( *+1\b)|= *+print\b")
# Code that tries the answer out: it gives it an input, or runs it as another process.
_FEEDS_INPUT = re.compile(
    r"\bstdin *+= *+(?:io\.)?StringIO\((?!(?:sys\.)?stdin|open|os\.)"
    r"""|\bsubprocess\.|\bpatch\(['"]"""
)


def script_from_reply(task: Task, text: str, previous: str | None) -> Answer | None:
    """The script in a reply, or None. `previous` is the one that it may lean on or edit."""
    base = previous or task.starter or ""
    passages = _python(read_passages(text))
    if not any(map(_is_script, passages)) and has_edits(text):
        return Answer(apply_edits({SOLUTION: base}, text, only=SOLUTION).get(SOLUTION, ""))
    if not any(passage.block or _is_script(passage) for passage in passages):
        passages = list(filter(_is_script, disguised_passages(text))) or passages
    if not passages:
        return None

    starter = read_starter(base)
    given = as_passage(starter.code)
    if _only_corrects(passages, given):
        passages = [given, *passages]
    scripts = _scripts(passages)
    if scripts:
        versions = list(map(_as_version, scripts))
        chosen = versions.index(last_whole(versions))
        script = scripts[chosen]
        parts = _completed(script, passages, set(task.entry_points))
        passed_over = scripts[chosen + 1 :]
        used = [script]
    else:
        used = _steps(passages)
        parts = [passage.code for passage in used]
        passed_over = []

    flags = []
    if any(passage.lost_prose for passage in used):
        flags.append("dropped: lines that are not Python")
    if passed_over:
        flags.append("dropped: a later version that is partial or an aside")
    return Answer(with_context(joined(parts), starter, task.entry_points), flags=tuple(flags))


def _python(passages: list[Passage]) -> list[Passage]:
    """The passages that are meant as Python, and not as sample data or a formula in the prose."""
    code = list(filter(_is_code, passages))
    fenced = [passage for passage in code if passage.block is not None]
    if any(map(_prints, fenced)):
        return fenced
    if any(_prints(passage) or passage.definitions for passage in code):
        return code
    return fenced


def _is_code(passage: Passage) -> bool:
    is_broken = any(statement.is_broken for statement in passage.statements)
    if passage.is_other_language:
        # A fence may have the wrong label.
        return not is_broken and _is_script(passage)
    if is_broken:
        is_labelled = passage.block is not None and bool(passage.block.language)
        return is_labelled or bool(passage.definitions) or _reads(passage) or _prints(passage)
    # An output such as `YES` or `-1` is Python too.
    nodes = (node for statement in passage.statements for node in statement.nodes)
    return not all(map(effects.is_inert, nodes))


def _reads(passage: Passage) -> bool:
    return bool(_READS.search(passage.code))


def _prints(passage: Passage) -> bool:
    return bool(_PRINTS.search(passage.code))


def _has_main_part(passage: Passage) -> bool:
    """Whether it calls something outside its definitions, or may do so where it is broken."""
    for statement in passage.statements:
        if statement.is_broken:
            return True
        if any(isinstance(node, ast.Call) for node in top_level(statement.nodes)):
            return True
    return False


def _is_script(passage: Passage) -> bool:
    return _reads(passage) and _prints(passage) and _has_main_part(passage)


def _scripts(passages: list[Passage]) -> list[Passage]:
    """The passages that may each be the whole answer."""
    scripts = list(filter(_is_script, passages))
    if not any(map(_reads, passages)):
        # A problem may have no input.
        scripts = [passage for passage in passages if _prints(passage) and _has_main_part(passage)]
    return [passage for passage in scripts if not _is_test(passage)]


def _is_test(passage: Passage) -> bool:
    return bool(_FEEDS_INPUT.search(passage.code))


def _only_corrects(passages: list[Passage], given: Passage) -> bool:
    """Whether the reply only rewrites functions of the script that the model was given."""
    if not _is_script(given) or any(map(_has_main_part, passages)):
        return False
    return any(passage.definitions & given.definitions for passage in passages)


def _as_version(passage: Passage) -> Version:
    """A whole passage as one version of the answer, so that it is weighed as a function is."""
    nodes = [node for statement in passage.statements for node in statement.nodes]
    is_broken = any(statement.is_broken for statement in passage.statements)
    whole = Statement(passage.code, None if is_broken else nodes)
    return Version(whole, replace(passage, statements=[whole]), is_quotation=False)


def _steps(passages: list[Passage]) -> list[Passage]:
    """Where no passage is a whole script, those that make one together, each once and in order."""
    steps = {}
    for passage in passages:
        if not _as_version(passage).is_aside and not _is_test(passage):
            steps[passage.code.strip()] = passage
    return list(steps.values()) or passages[-1:]


def _completed(script: Passage, passages: list[Passage], asked: set[str]) -> list[str]:
    """The script with later corrections in place, below what it needs from other passages."""
    place = passages.index(script)
    later = [each for each in passages[place + 1 :] if not _is_script(each) and not _is_test(each)]
    statements = _corrected(script, later)

    needed = _needed(statements, script, passages, asked)
    above = ["".join(s.text for s in passage.statements if s in needed) for passage in passages]
    return [*above, "".join(statement.text for statement in statements), _start(script, later)]


def _corrected(script: Passage, later: list[Passage]) -> list[Statement]:
    """The script's statements, with each definition in the last version that the reply gives."""
    versions = {
        name: [Version(statement, script, is_quotation=False)]
        for statement in script.statements
        if statement.is_definition
        for name in statement.definitions
    }
    for passage in later:
        for statement in passage.statements:
            for name in statement.definitions & versions.keys():
                versions[name].append(Version(statement, passage, is_quotation=False))
    chosen = {found[0].statement: last_whole(found).statement for found in versions.values()}
    return [chosen.get(statement, statement) for statement in script.statements]


def _needed(
    statements: list[Statement], script: Passage, passages: list[Passage], asked: set[str]
) -> set[Statement]:
    """The statements of other passages that supply the names which these use and lack.

    An earlier step of the program comes whole. A draft or an example gives only a definition or an
    import, since its variables must not mend a fault in the script.
    """
    providers: dict[str, list[Statement]] = {}
    is_earlier = True
    for passage in passages:
        if passage is script:
            is_earlier = False
        elif _as_version(passage).is_aside:
            continue
        elif is_earlier and not _prints(passage) and not passage.lost_prose:
            if not any(statement.is_broken for statement in passage.statements):
                providers |= dict.fromkeys(passage.binds, passage.statements)
        else:
            for statement in passage.statements:
                if (statement.is_definition or statement.is_import) and not statement.is_broken:
                    providers |= {name: [statement] for name in statement.binds}

    needed: set[Statement] = set()
    settled = set(BUILTINS).union(*(statement.binds for statement in statements))
    waiting = sorted(asked.union(*(statement.uses for statement in statements)))
    while waiting:
        name = waiting.pop()
        if name in settled:
            continue
        settled.add(name)
        for statement in providers.get(name, []):
            needed.add(statement)
            settled |= statement.binds
            waiting += sorted(statement.uses)
    return needed


def _start(script: Passage, later: list[Passage]) -> str:
    """A later passage that calls the script's functions, if the script never calls them itself."""
    main_part = (statement for statement in script.statements if not statement.is_definition)
    for statement in main_part:
        if statement.uses & script.definitions or _PRINTS.search(statement.code):
            return ""
    for passage in later:
        uses = set().union(*(statement.uses for statement in passage.statements))
        if uses & script.definitions and not passage.definitions:
            return passage.code
    return ""
