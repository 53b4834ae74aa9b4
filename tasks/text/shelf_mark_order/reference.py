import re
import unicodedata
from bisect import bisect_right

TILDE, END, GAP, NUMBER, LONG_NUMBER, OTHER = 0, 1, 2, 3, 6, 7
# The few foldings that are longer than a character; each gets a code between the single ones.
LONG_FOLDS = sorted({fold for code in range(0x10000) if len(fold := chr(code).casefold()) > 1})


def sort_key(mark: str) -> bytes:
    key, paddings = bytearray(), bytearray()
    for digits, char in re.findall(r"(\d+)|(\D)", mark):
        if digits:
            value = bytes(map(unicodedata.decimal, digits)).lstrip(b"\0")
            key.append(min(NUMBER + len(value), LONG_NUMBER))
            if key[-1] == LONG_NUMBER:
                key += len(value).to_bytes(2)
            key += value
            zeros = len(digits) - len(value)
            paddings += bytes([255 - zeros % 255]).rjust(zeros // 255 + 1, b"\0")
        elif char == "~":
            key.append(TILDE)
        elif char in " -_":
            key.append(GAP)
        else:
            fold = char.casefold()
            key += ((OTHER << 16) + ord(fold[0]) + bisect_right(LONG_FOLDS, fold)).to_bytes(3)
    return bytes([*key, END, *paddings])
