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
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus

import msgspec

from pytest_codebench.analysis import parsing as source
from pytest_codebench.models.agents.command import PLACEHOLDERS
from pytest_codebench.models.agents.variables import STARS, Variable
from pytest_codebench.records import Attempt

# The flag of an attempt whose `code` or `patch` is shown with a value taken out.
MASKED = "masked"

_SECRET_NAME = re.compile(
    r"KEY|TOKEN(?!S|IZ)|SECRET|PASS|PWD|CREDENTIAL|AUTH(?!OR(?!I))|(?<![A-Z])(?:PIN|PW)(?![A-Z])",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(rf"\{{(?:{'|'.join(PLACEHOLDERS)})\}}")
_SEAL = re.compile(r"\[sealed [0-9a-f]{4}-\d+\]")
_MARKERS = ("[key]", "[value]", STARS)
_SWITCHES = ("true", "false", "none", "null")
# A value shorter than this is too common to be masked on its own.
_SHORTEST = 4
# A value this long is masked even inside a longer word.
_DISTINCT = 6
# A name this long is no coincidence.
_LONGEST_NAME = 20
# A short word or number, such as `strict` or `4096`.
_PLAIN = re.compile(r"[A-Za-z_]{1,11}|[\d.]{1,11}")
_CODE_FIELDS = ("code", "patch")
# The fields of an attempt whose text is ours or the task's, and which readers of a report rely on.
_FIXED_FIELDS = frozenset(
    "model task outcome reason role name tool rule severity kind isolation flags".split()
)


class _Value(NamedTuple):
    """One spelling of a variable's value."""

    text: str
    name: str
    is_secret: bool


class Mask:
    """The values of some variables, in each spelling that a program might print them in."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        found = {
            _Value(text, name, bool(_SECRET_NAME.search(name)))
            for name, value in variables
            for text in _spellings(value)
        }
        # Longest first, since one value may be the start of another.
        self._values = sorted(found, key=lambda value: (-len(value.text), value))
        self._sealed = {_seal(value.text): value.text for value in found}

    def hide(self, text: str, spec: str = "", code: str = "") -> str:
        """Mask a text that is not code. The words of `spec` and the names in `code` stay."""
        return self._replacer(_marker, self._by_chance(spec, [code]))(text)

    def hide_in_attempt(self, attempt: Attempt, spec: str) -> Attempt:
        """A copy with the same labels, and no value in its texts."""
        if not self._values:
            return attempt
        programs = [attempt.code, attempt.patch, *(each.code for each in attempt.rounds)]
        by_chance = self._by_chance(spec, filter(None, programs))
        in_text = self._replacer(_marker, by_chance)
        in_code = self._replacer(_marker, by_chance, is_code=True)
        shown = msgspec.convert(_mapped(msgspec.to_builtins(attempt), in_text, in_code), Attempt)
        if (shown.code, shown.patch) != (attempt.code, attempt.patch):
            shown.flags = list(dict.fromkeys([*shown.flags, MASKED]))
        return shown

    def is_in(self, record: object) -> bool:
        """Whether any text in a record holds a value."""
        if not self._values:
            return False
        plain, hide = msgspec.to_builtins(record), self._replacer(_marker, set())
        return bool(_mapped(plain, hide, hide) != plain)

    def seal(self, answer: str) -> str:
        return self._replacer(lambda value: _seal(value.text), set())(answer)

    def unseal(self, answer: str) -> str | None:
        """The answer as it was written, or None if it held a value that has changed since."""
        try:
            return _SEAL.sub(lambda seal: self._sealed[seal[0]], answer)
        except KeyError:
            return None

    def _by_chance(self, spec: str, programs: Iterable[str]) -> set[str]:
        """The values that are also a word of the task's spec or a name in one of the programs."""
        texts = {value.text for value in self._values if len(value.text) < _LONGEST_NAME}
        words = set(re.findall(r"\w+", spec))
        for program in programs:
            if any(text in program for text in texts):
                words.update(_names(program))
        return texts & words

    def _replacer(
        self, marker: Callable[[_Value], str], by_chance: set[str], is_code: bool = False
    ) -> Callable[[str], str]:
        places = [
            (pattern, value)
            for value in self._values
            for pattern in _patterns(value, value.text in by_chance, is_code)
        ]
        patterns = [*(pattern for pattern, _ in places), *map(re.escape, _MARKERS)]

        def replace(found: re.Match[str]) -> str:
            if found.lastindex is None:
                # A marker from an earlier pass.
                return found[0]
            before = found.string[found.start() : found.start(found.lastindex)]
            return before + marker(places[found.lastindex - 1][1])

        compiled = re.compile("|".join(patterns), re.MULTILINE)
        return lambda text: compiled.sub(replace, text)


def _patterns(value: _Value, is_by_chance: bool, is_code: bool) -> Iterator[str]:
    """Where to mask a value. Each pattern ends in its one group, which is the value."""
    text, group = value.text, f"({re.escape(value.text)})"
    is_plain = bool(_PLAIN.fullmatch(text))
    is_common = is_by_chance or len(text) < _SHORTEST or _is_python(text, value.is_secret)
    if is_code and not value.is_secret and (is_common or is_plain or len(text) < _DISTINCT):
        # A setting such as `DEBUG=True`, which a program may well have of its own.
        return
    if is_common:
        yield rf"""\b{re.escape(value.name)}\\?["']? ?[=:] ?\\?["']?{group}(?!\w)"""
        if value.is_secret and not is_code:
            yield rf"^{group}(?=\r?$)"
    elif len(text) < _DISTINCT or (is_code and is_plain):
        yield rf"(?<!\w){group}(?!\w)"
    else:
        yield group


def _is_python(text: str, is_secret: bool) -> bool:
    if text.lower() in _SWITCHES or keyword.iskeyword(text):
        return True
    return not is_secret and hasattr(builtins, text)


def _names(code: str) -> Iterator[str]:
    """The names that a program or a patch defines or calls. A name that is only read is not one."""
    with suppress(source.Unreadable):
        for node in ast.walk(source.read(code)[1]):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                yield node.func.id
            is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if not is_read and not isinstance(node, ast.Constant):
                for _, field in ast.iter_fields(node):
                    yield from field.split(".") if isinstance(field, str) else ()
        return
    yield from re.findall(r"\b\w+(?=\(| ?=)", code)
    if code.startswith("diff --git "):
        # What the repository held before the agent began.
        for line in re.findall(r"(?m)^[ -].*", code):
            yield from re.findall(r"\w+", line)


def _mapped(value: Any, in_text: Callable[[str], str], in_code: Callable[[str], str]) -> Any:
    """A record in plain types, with one function applied to its code and another to its texts."""
    if isinstance(value, dict):
        mapped = dict(value)
        for key in value.keys() - _FIXED_FIELDS:
            mapped[key] = _mapped(value[key], in_code if key in _CODE_FIELDS else in_text, in_code)
        return mapped
    if isinstance(value, list):
        return [_mapped(item, in_text, in_code) for item in value]
    return in_text(value) if isinstance(value, str) else value


def _spellings(value: str) -> set[str]:
    """A value's own text, whole and by line, as it is and as JSON, Python and URLs escape it."""
    found = set()
    for part in _PLACEHOLDER.split(value):
        for text in (part, *(line.strip() for line in part.splitlines())):
            escaped = json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text)
            found |= {text, *(each[1:-1] for each in escaped)}
            found |= {encode(text, safe="", errors="replace") for encode in (quote, quote_plus)}
    return found - {"", *_MARKERS}


def _marker(value: _Value) -> str:
    return "[key]" if value.is_secret else "[value]"


def _seal(text: str) -> str:
    """Sixteen bits and a length notice a changed value, and are too few to give a key away."""
    check = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:4]
    return f"[sealed {check}-{len(text)}]"
