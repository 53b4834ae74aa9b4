"""Keep the values of an agent's variables out of what it printed and what it answered.

A transcript loses them for good. An answer is graded as the agent wrote it, and masked only where
it is shown. In the store it is *sealed*: each value gives way to a marker, which only a run that
has the same value can turn back.

A value such as `1`, `sorted` or `result` stands in many a program by chance. Masking it there would
garble the program and hide nothing, so such a value is masked only after its variable's name.
"""

import ast
import builtins
import hashlib
import json
import keyword
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus

import msgspec

from pytest_codebench.analysis import parsing
from pytest_codebench.models.agents.command import PLACEHOLDERS
from pytest_codebench.models.agents.variables import STARS, Variable
from pytest_codebench.records import Attempt

# The flag of an attempt whose `code` or `patch` is shown with a value taken out.
MASKED = "masked"

# The name of a variable that holds a secret. `MAX_TOKENS`, `TOKENIZER` and `AUTHOR` do not.
_SECRET_NAME = re.compile(
    r"KEY|TOKEN(?!S|IZ)|SECRET|PASS|PWD|CREDENTIAL|AUTH(?!OR(?!I))|(?<![A-Z])(?:PIN|PW)(?![A-Z])",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(rf"\{{(?:{'|'.join(PLACEHOLDERS)})\}}")
_SEAL = re.compile(r"\[sealed [0-9a-f]{4}-\d+\]")
_MARKERS = ("[key]", "[value]", STARS)
_SWITCHES = ("true", "false", "none", "null")
# A value shorter than this is too common to be masked on its own.
_SHORTEST_UNCOMMON = 4
# A value this long is masked even inside a longer word.
_SHORTEST_DISTINCT = 6
# A value this long is not in a spec or a program by chance.
_SHORTEST_UNIQUE = 20
# A short word or number, such as `strict` or `4096`.
_PLAIN = re.compile(r"[A-Za-z_]{1,11}|[\d.]{1,11}")
_CODE_FIELDS = ("code", "patch")
# The fields of an attempt whose text is ours or the task's, and which readers of a report rely on.
_FIXED_FIELDS = frozenset(
    "model task outcome reason role name tool rule severity kind isolation flags history".split()
)


class _Value(NamedTuple):
    """One spelling of a variable's value."""

    text: str
    name: str
    is_secret: bool


class Mask:
    """Finds the values of some variables, in each spelling that a program might print them in.

    An agent's provider uses one on each turn, and the run on each attempt that it shows or saves.
    """

    def __init__(self, variables: Iterable[Variable]) -> None:
        values = set()
        for variable in variables:
            is_secret = bool(_SECRET_NAME.search(variable.name))
            for text in _spellings(variable.value):
                values.add(_Value(text, variable.name, is_secret))
        # Longest first, since one value may be the start of another.
        self._values = sorted(values, key=lambda value: (-len(value.text), value))
        self._text_by_seal = {_seal(value): value.text for value in values}

    def hide(self, text: str, spec: str = "", code: str = "") -> str:
        """Mask a text that is not code. The words of `spec` and the names in `code` stay."""
        hide_in_text = self._replacer(_marker, self._there_by_chance(spec, [code]))
        return hide_in_text(text)

    def hider(self, spec: str) -> Callable[[str], str]:
        """As `hide`, for many texts."""
        return self._replacer(_marker, self._there_by_chance(spec, []))

    def hide_in_attempt(self, attempt: Attempt, spec: str) -> Attempt:
        """The attempt with the same labels, and no value in its texts. The original is kept."""
        if not self._values:
            return attempt
        answers = [attempt.code, attempt.patch, *(each.code for each in attempt.rounds)]
        by_chance = self._there_by_chance(spec, [answer for answer in answers if answer])
        hide_in_text = self._replacer(_marker, by_chance)
        hide_in_code = self._replacer(_marker, by_chance, is_code=True)

        fields = _map_texts(msgspec.to_builtins(attempt), hide_in_text, hide_in_code)
        shown = msgspec.convert(fields, Attempt)
        if shown.code != attempt.code or shown.patch != attempt.patch:
            shown.flags = list(dict.fromkeys([*shown.flags, MASKED]))
        return shown

    def is_in(self, record: object) -> bool:
        """Whether any text in a record holds a value."""
        if not self._values:
            return False
        fields = msgspec.to_builtins(record)
        hide = self._replacer(_marker)
        return bool(_map_texts(fields, hide, hide) != fields)

    def seal(self, answer: str) -> str:
        """The answer as the store keeps it."""
        seal_values = self._replacer(_seal)
        return seal_values(answer)

    def unseal(self, answer: str) -> str | None:
        """The answer as it was written, or None if it held a value that has changed since."""
        try:
            return _SEAL.sub(lambda seal: self._text_by_seal[seal[0]], answer)
        except KeyError:
            return None

    def _there_by_chance(self, spec: str, programs: Iterable[str]) -> set[str]:
        """The values that are also a word of the task's spec or a name in one of the programs."""
        texts = {value.text for value in self._values if len(value.text) < _SHORTEST_UNIQUE}
        words = set(re.findall(r"\w+", spec))
        for program in programs:
            # Most programs hold no value, and need not be parsed.
            if any(text in program for text in texts):
                words.update(_names(program))
        return texts & words

    def _replacer(
        self,
        marker: Callable[[_Value], str],
        by_chance: Collection[str] = (),
        *,
        is_code: bool = False,
    ) -> Callable[[str], str]:
        """A function that puts `marker(value)` in the place of each value in a text.

        All patterns are joined into one, so that a marker is never taken for a value in its turn.
        """
        patterns = []
        value_by_group: dict[int, _Value] = {}
        for value in self._values:
            for pattern in _patterns(value, is_by_chance=value.text in by_chance, is_code=is_code):
                patterns.append(pattern)
                value_by_group[len(patterns)] = value
        # The markers of an earlier pass match too, with no group, and are kept whole.
        patterns += [re.escape(earlier) for earlier in _MARKERS]
        any_value = re.compile("|".join(patterns), re.MULTILINE)

        def replace(found: re.Match[str]) -> str:
            group = found.lastindex
            if group is None:
                return found[0]
            before_value = found.string[found.start() : found.start(group)]
            return before_value + marker(value_by_group[group])

        return partial(any_value.sub, replace)


def _patterns(value: _Value, *, is_by_chance: bool, is_code: bool) -> list[str]:
    """Where to mask a value. Each pattern ends in its one group, which is the value."""
    group = f"({re.escape(value.text)})"
    is_common = is_by_chance or len(value.text) < _SHORTEST_UNCOMMON or _is_python_word(value)
    is_short = len(value.text) < _SHORTEST_DISTINCT
    is_plain = bool(_PLAIN.fullmatch(value.text))

    if is_code and not value.is_secret and (is_common or is_short or is_plain):
        # A setting such as `DEBUG=True`, which a program may well have of its own.
        return []

    if is_common:
        # As in `NAME=value` and `{"NAME": "value"}`, whose quotes may be escaped.
        after_its_name = rf"""\b{re.escape(value.name)}\\?["']? ?[=:] ?\\?["']?{group}(?!\w)"""
        alone_on_a_line = rf"^{group}(?=\r?$)"
        if value.is_secret and not is_code:
            return [after_its_name, alone_on_a_line]
        return [after_its_name]

    if is_short or (is_code and is_plain):
        as_a_whole_word = rf"(?<!\w){group}(?!\w)"
        return [as_a_whole_word]
    return [group]


def _is_python_word(value: _Value) -> bool:
    """Whether the value is a keyword, a word such as `true` or, unless it is secret, a builtin."""
    if value.text.lower() in _SWITCHES or keyword.iskeyword(value.text):
        return True
    return not value.is_secret and hasattr(builtins, value.text)


def _names(code: str) -> Iterator[str]:
    """The names that a program or a patch defines or calls.

    A name that is only read does not count: a file that holds nothing but a password parses as one.
    """
    try:
        _, tree = parsing.read(code)
    except parsing.Unreadable:
        yield from _names_in_text(code)
        return

    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            yield node.func.id
        is_only_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        if is_only_read or isinstance(node, ast.Constant):
            continue
        # In any other node, a field that is text names a function, an argument, a module or such.
        for _, field in ast.iter_fields(node):
            if isinstance(field, str):
                yield from field.split(".")


def _names_in_text(code: str) -> Iterator[str]:
    """A guess at `_names` for what does not parse, such as a patch."""
    yield from re.findall(r"\b\w+(?=\(| ?=)", code)
    if code.startswith("diff --git "):
        # The lines that the repository held before the agent began.
        for line in re.findall(r"(?m)^[ -].*", code):
            yield from re.findall(r"\w+", line)


def _map_texts(value: Any, in_text: Callable[[str], str], in_code: Callable[[str], str]) -> Any:
    """A record in plain types, with one function applied to its code and another to its texts."""
    if isinstance(value, str):
        return in_text(value)
    if isinstance(value, list):
        return [_map_texts(item, in_text, in_code) for item in value]
    if not isinstance(value, dict):
        return value

    mapped = {}
    for name, field in value.items():
        if name in _FIXED_FIELDS:
            mapped[name] = field
        elif name in _CODE_FIELDS:
            mapped[name] = _map_texts(field, in_code, in_code)
        else:
            mapped[name] = _map_texts(field, in_text, in_code)
    return mapped


def _spellings(value: str) -> set[str]:
    """The texts that give a value away: all of it and each line, plain and escaped.

    A placeholder in a value is filled in anew for each turn, so the parts around it count singly.
    """
    spellings = set()
    for part in _PLACEHOLDER.split(value):
        spellings.update(_escapings(part))
        for line in part.splitlines():
            spellings.update(_escapings(line.strip()))
    return spellings - {"", *_MARKERS}


def _escapings(text: str) -> list[str]:
    """A text as it is, and as JSON, Python and URLs escape it."""
    in_quotes = [json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text)]
    return [
        text,
        *(quoted[1:-1] for quoted in in_quotes),
        quote(text, safe="", errors="replace"),
        quote_plus(text, safe="", errors="replace"),
    ]


def _marker(value: _Value) -> str:
    return "[key]" if value.is_secret else "[value]"


def _seal(value: _Value) -> str:
    """What stands for a value in the store.

    Sixteen bits of its hash and its length tell a changed value, and are too few to give it away.
    """
    check = hashlib.sha256(value.text.encode(errors="replace")).hexdigest()[:4]
    return f"[sealed {check}-{len(value.text)}]"
