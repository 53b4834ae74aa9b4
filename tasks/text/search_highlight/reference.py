import unicodedata


def find_spans(text, terms):
    table = {ord(char): _fold(char) for char in set(text).union(*terms)}
    edges, fallback, lengths = _automaton([term.translate(table) for term in terms])
    window = (1 << max(lengths).bit_length()) - 1
    # Bit n of `whole` is set if a character starts n places back in the folded text.
    spans, index_at, node, offset, whole = [], {}, 0, 0, 0
    for index, char in enumerate(text):
        index_at[offset] = index
        folded = table[ord(char)]
        for part in folded:
            node = _step(edges, fallback, node, part)
        offset += len(folded)
        whole = (whole | 1) << len(folded) & window
        # A character that folds to nothing finds the same match again, and so extends it.
        if found := whole & lengths[node] & ~1:
            start = index_at[offset - found.bit_length() + 1]
            while spans and spans[-1][1] >= start:
                start = min(start, spans.pop()[0])
            spans.append((start, index + 1))
    return spans


def _automaton(terms):
    """Aho-Corasick, with the lengths of all the terms that end at a node as a set of bits."""
    edges, lengths = [{}], [0]
    for term in terms:
        node = 0
        for char in term:
            if char not in edges[node]:
                edges[node][char] = len(edges)
                edges.append({})
                lengths.append(0)
            node = edges[node][char]
        lengths[node] = 1 << len(term)
    fallback = [0] * len(edges)
    queue = list(edges[0].values())
    for node in queue:
        inherited = lengths[fallback[node]]
        lengths[node] = lengths[node] | inherited if lengths[node] else inherited
        for char, child in edges[node].items():
            fallback[child] = _step(edges, fallback, fallback[node], char)
            queue.append(child)
    return edges, fallback, lengths


def _step(edges, fallback, node, char):
    while node and char not in edges[node]:
        node = fallback[node]
    return edges[node].get(char, 0)


def _fold(text):
    folded = unicodedata.normalize("NFKD", text).casefold()
    return "".join(char for char in folded if unicodedata.category(char) != "Mn")
