"""Read what a reply says about a passage of its code.

Syntax cannot tell a counterexample from a correction: both are whole programs that follow another.
Only the words around them can. These are read in English, and by a few key words in other
languages. A passage with no such words counts as a correction.
"""

import re

_CODE = (
    r"(?:code|version|way|approach|implementation|function|solution|attempt|variant|example|one)"
)
_FAULTY = r"(?:wrong|incorrect|buggy|broken|flawed|faulty|bad|insecure|unsafe|original)"
_FAILS = (
    rf"(?:\b(?:is|'s|be|are) (?:\w+ )?(?:{_FAULTY}|a (?:bug|mistake))\b"
    r"|(?:is not|isn't|not be) correct"
    r"|(?:would|will) (?:\w+ )?(?:fail|break|crash|miss)|(?<!longer )(?<!never )fails|breaks"
    r"|(?:does|would|will|wo)(?: not|n't) (?:work|pass))"
)

# The words before a passage say that it shows a fault, or only sums up the answer. In order, the
# branches are for: "the buggy version"; "a naive try"; "a common mistake"; "don't write"; "avoid
# this"; "for comparison"; "in pseudocode"; "the key part"; a cross mark; and the same in Chinese,
# Japanese, Korean, Russian, German, Spanish, Portuguese and French.
_ASIDE = re.compile(
    rf"\b{_FAULTY}[*_]* (?:\w+ )?{_CODE}|^\W*(?:{_FAULTY}|before)\W*(?:$|[(:])|\b{_FAILS}"
    r"|\b(?:na[iï]ve|tempt|pitfall|counter-?example|anti-?pattern|not to (?:do|write))"
    r"|\b(?:common|typical|classic|frequent|easy|usual) (?:\w+ )?(?:mistake|error|bug|trap)"
    r"|\b(?:do[*_]* [*_]*not|don't|never)[*_]* (?:do|write|use|just|simply|be|submit|copy)\b"
    r"|(?<!to )\bavoid (?:this|writing|doing|something|code|the following)|\bto avoid\W*$"
    r"|\b(?:for|by|in) (?:comparison|contrast)|\bcompare (?:this |that |it )?(?:with|to)"
    r"|\b(?:pseudo-?code|outline|skeleton|sketch|recap|schematic|in essence|abridged|abbreviated)"
    r"|\b(?:key|core|essential|important|main) (?:part|idea|line|step|logic|loop|structure)"
    r"|[\u274c\u2717\u2718\U0001f6ab]"
    r"|错误的?(?:写法|示例|做法|实现|示范|版本)|常见的?错误|是错|反例|伪代码|不要这样|間違|誤った|擬似コード|잘못된"
    r"|неправильн|неверн|ошибочн|типичная ошибка|наивн|псевдокод"
    r"|\b(?:falsche?|häufiger fehler|incorrect[aoe]|erróne[ao]|errad[ao]|ingenu[ao]|error común"
    r"|erreur (?:courante|fréquente|classique)|pseudoc[oó]digo)\b",
    re.IGNORECASE,
)
# Weaker signs of a fault, such as "gives wrong results" or "doesn't handle". They do not count in a
# sentence that speaks of earlier code or of a remedy, such as "the above misses zero, so here".
_FAULT = re.compile(
    r"\b(?:(?:giv|produc|return|yield|get|go)\w* (?:\w+ )?(?:wrong|incorrect)|misses"
    r"|(?:has|contains|introduces) an? (?:[\w-]+ ){0,2}(?:bug|flaw)|not equivalent"
    r"|(?:does not|doesn't|won't) handle|but (?:it )?(?:does|is)(?: not|n't)(?=\W*$)|beware"
    r"|watch out|should(?: not|n't) (?:do|write|use)|why not (?:just|simply))\b"
    r"|^\W*avoid\W*$",
    re.IGNORECASE,
)
_EARLIER_OR_REMEDY = re.compile(
    r"\b(?:above|previous|earlier|the first|so|instead|because of|handles|avoids|prevents?"
    r"|(?:since|because|as) (?:that|this|it)|\w*(?:n't|not|never|longer) (?:giv|produc|return|get))"
    r"(?:es?|s)?\b|[,;] (?:here|we|use|try|write)\b",
    re.IGNORECASE,
)
# The words before a passage say that it takes the place of an earlier one: "fixed"; "the final
# version"; "use this"; "let me"; "oops"; "Actually"; a tick; and the same in other languages.
_CORRECTION = re.compile(
    r"(?<!before the )(?<!without the )(?<!without this )"
    r"\b(?:fix(?:ed|es|ing)?|correct(?:ed|ion|ing)|revised|updated|improved|rewritten|refactored)\b"
    rf"|\b(?:final|correct|right|better|proper|working|complete|full)"
    rf" (?:{_CODE}|answer)\W*(?:is\W*)?$"
    r"|(?<!not )(?<!n't )(?<!never )\b(?:use|do|try) this\b(?!,)"
    r"|\b(?:let me|let's) (?!show|compare)"
    r"|\b(?:wait|oops|sorry|my mistake|I (?:forgot|missed|made|misread|overlooked))\b"
    r"|^\W*(?:actually|that|my|the (?:\w+ )?(?:above|previous|first|earlier))\b"
    r"|\u2705|修正|修复|更正|改进|最终|수정|исправл|\b(?:korrigiert|corregid|corrigé|corrigid)",
    re.IGNORECASE,
)
# The words after a passage take it back: "But this fails for zero", or "Don't do this".
_RETRACTION = re.compile(
    rf"\W*(?:(?:but|however|no|wait|hmm)\W+)*(?:(?:this|that|it|which)\b[^.\n]{{0,30}}?)?{_FAILS}"
    r"|\W*(?:do not|don't|never) (?:do|use|write) (?:this|that|it)\b",
    re.IGNORECASE,
)
# Between two passages, "This is wrong:" speaks of the second. With a remedy, as in "This is wrong,
# so use a loop:", it speaks of the first. This matches a sentence with no word of remedy.
_POINTS_AHEAD = re.compile(
    r"\W*+(?:this|(?:do not|don['\u2019]t|never) \w+ (?:it (?:like )?)?this)\b"
    r"(?:(?!\b(?:so|instead|rather|use|try|should|must|need)\b)[^.\n])*+",
    re.IGNORECASE,
)
# A comment that begins with a verdict. One that only holds such a word may speak of the input.
_VERDICT = re.compile(
    rf"# *+\W{{0,3}}(?:(?:{_FAULTY}|na[iï]ve|错误)(?: {_CODE}|示例|写法)?"
    r"[ *]*+(?:[-:!(,\u2014\uff1a]|$)"
    r"|(?:do not|don't) (?:do|use) this|common mistake|counter-?example)|# *+\u274c",
    re.IGNORECASE | re.MULTILINE,
)
_HEADING_ABOVE_LAST_LINE = re.compile(r"^(?:#+ |\*\*).*(?=\n+[^\n]+\Z)", re.MULTILINE)


def is_correction(before: str) -> bool:
    """Whether the prose before a passage offers it in the place of an earlier one."""
    return bool(_CORRECTION.search(_last_sentence(before)))


def is_aside(before: str, code: str, after: str) -> bool:
    """Whether the words around some code, or its comments, say that it is not the answer."""
    if is_correction(before):
        return False
    sentence = _last_sentence(before)
    if _ASIDE.search(sentence):
        return True
    if _FAULT.search(sentence) and not _EARLIER_OR_REMEDY.search(sentence):
        return True
    heading = _HEADING_ABOVE_LAST_LINE.search(before)
    if heading and _ASIDE.search(heading[0]) and not _CORRECTION.search(before):
        return True
    return bool(_RETRACTION.match(_plain_apostrophes(after)) or _VERDICT.search(code))


def points_ahead(between: str) -> bool:
    """Whether the prose between two passages speaks of the second, as "Don't do this:" does."""
    return bool(_POINTS_AHEAD.fullmatch(between))


def _last_sentence(prose: str) -> str:
    # U+3002 is the full stop of Chinese and Japanese.
    sentences = re.split(r"[.!?]\s|[\n\u3002]", prose.strip().rstrip("\u3002"))
    return _plain_apostrophes(sentences[-1])


def _plain_apostrophes(text: str) -> str:
    return text.replace("\u2019", "'")
