import unicodedata
from bisect import bisect_right

AFTER = b"\xff"  # sorts after every byte that UTF-8 uses


def find_spans(text, terms):
    # One character can fold to eighteen, so no loop here goes over the folded characters.
    codes = _codes(set(text).union(*terms))
    needles = {b"".join(map(codes.get, term)) for term in terms} - {b""}
    keys, lengths = _prefix_index(needles)
    width = max(map(len, needles), default=0)
    pieces = [codes[char] for char in text]
    folded = b"".join(pieces)
    # Going backwards, bit n of `whole` is set if a character ends n bytes ahead.
    offset, whole, window = len(folded), 0, (2 << width) - 1
    spans, index_at = [], {offset: len(text)}
    for index in reversed(range(len(text))):
        if not pieces[index]:
            continue
        offset -= len(pieces[index])
        index_at[offset] = index
        whole = (whole | 1) << len(pieces[index]) & window
        if found := whole & lengths[bisect_right(keys, folded[offset : offset + width])]:
            end = index_at[offset + found.bit_length() - 1]
            while spans and spans[-1][0] <= end:
                end = max(end, spans.pop()[1])
            spans.append((index, end))
    return spans[::-1]


def _prefix_index(needles):
    """Sorted keys, and for each gap, as bits, the lengths of the needles that start its strings."""
    keys = sorted(needle + tail for needle in needles for tail in (b"", AFTER))
    lengths = [0]
    for key in keys:
        lengths.append(lengths[-1] ^ 1 << len(key.removesuffix(AFTER)))
    return keys, lengths


def _codes(chars):
    """Each character's folding as bytes. The letters of the longest foldings get short codes."""
    folds = {char: _fold(char) for char in chars}
    letters = dict.fromkeys("".join(sorted(folds.values(), key=len, reverse=True)))
    table = {ord(letter): code for code, letter in enumerate(letters)}
    return {
        char: fold.translate(table).encode(errors="surrogatepass") for char, fold in folds.items()
    }


def _fold(text):
    folded = unicodedata.normalize("NFKD", text)
    return "".join(char for char in folded if unicodedata.category(char) != "Mn").casefold()
