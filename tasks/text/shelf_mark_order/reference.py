import re
import unicodedata

TILDE, END, GAP, NUMBER, OTHER = "01234"
LONGEST = 10_000


def sort_key(mark: str) -> bytes:
    parts, paddings = [], []
    for digits, char in re.findall(r"(\d+)|(\D)", mark):
        if digits:
            value = "".join(str(unicodedata.decimal(digit)) for digit in digits).lstrip("0")
            parts.append(f"{NUMBER}{len(value):05}{value}")
            paddings.append(f"{LONGEST - len(digits):05}")
        elif char == "~":
            parts.append(TILDE)
        elif char in " -_":
            parts.append(GAP)
        else:
            # A character can fold to several. The full stop sorts before every hex digit.
            parts += [OTHER, *(f"{ord(folded):06x}" for folded in char.casefold()), "."]
    return "".join([*parts, END, *paddings]).encode()
