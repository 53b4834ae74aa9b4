"""Random patterns, and a slow matcher that tries every way in the order of the spec."""

import itertools

ITEMS = {"a": "a", "b": "b", "[ab]": "ab", "[^a]": "\0b", ".": "\0ab", "[^a-b]": "\0"}
SIGNS = {"*": (0, 99), "+": (1, 99), "?": (0, 1), "{1,2}": (1, 2), "{0,2}": (0, 2), "{2,2}": (2, 2)}


class Sample:
    """A random pattern of a size up to `limit`, for texts of NUL, `a` and `b`."""

    def __init__(self, rng, assertions, limit=9):
        self.rng, self.assertions = rng, assertions
        while True:
            self.groups = 0
            self.source, self.size, self.ways = self.grow(rng.randint(3, 6), True)
            if self.size <= limit:
                break

    def grow(self, budget, captures):
        """Returns a source, its size, and a function that yields its ways from a position."""
        rng = self.rng
        if self.assertions and rng.random() < (0.25 if budget < 4 else 0.05):
            return self.assertion(budget - 1)
        if rng.random() < 0.3:
            return self.repetition(budget, captures)
        if captures and rng.random() < 0.2:
            self.groups += 1
            number = self.groups
            source, size, inner = self.grow(budget, captures)

            def ways(text, at, spans):
                for end, found in inner(text, at, spans):
                    yield end, {**found, number: (at, end)}

            return f"({source})", size, ways
        if budget > 1:
            return self.pair(budget, captures)
        if rng.random() < 0.1:
            return "", 0, lambda text, at, spans: [(at, spans)]
        source = rng.choice(["a", "a", "b", *ITEMS])

        def item(text, at, spans):
            if at < len(text) and text[at] in ITEMS[source]:
                yield at + 1, spans

        return source, 1, item

    def pair(self, budget, captures):
        share = self.rng.randint(1, budget - 1)
        left, left_size, first = self.grow(share, captures)
        right, right_size, second = self.grow(budget - share, captures)

        def choice(text, at, spans):
            yield from first(text, at, spans)
            yield from second(text, at, spans)

        def sequence(text, at, spans):
            for middle, found in first(text, at, spans):
                yield from second(text, middle, found)

        if self.rng.random() < 0.4:
            return f"(?:{left}|{right})", left_size + right_size, choice
        return left + right, left_size + right_size, sequence

    def repetition(self, budget, captures):
        source, size, inner = self.grow(budget, captures)
        sign = self.rng.choice(["*", "*", "+", *SIGNS])
        least, most = SIGNS[sign]
        lazy = self.rng.random() < 0.35

        def ways(text, at, spans, rounds=0):
            if lazy and rounds >= least:
                yield at, spans
            if rounds < most:
                for end, found in first_to_each_end(inner(text, at, spans)):
                    if end > at or rounds < least:
                        yield from ways(text, end, found, rounds + 1)
            if not lazy and rounds >= least:
                yield at, spans

        if source not in ITEMS:
            source = f"(?:{source})"
        return source + sign + ("?" if lazy else ""), size * (2 if most == 2 else 1), ways

    def assertion(self, budget):
        kind = self.rng.choice(["=", "!", "<=", "<!"] if budget else ["^", "$", r"\b"])
        source, size, inner = kind, 0, None
        if budget:
            source, size, inner = self.grow(budget, False)
            source = f"(?{kind}{source})"

        def holds(text, at):
            if kind == r"\b":
                return (text[at - 1 : at] > "\0") != (text[at : at + 1] > "\0")
            if kind in ("^", "$"):
                return at == (0 if kind == "^" else len(text))
            if "<" in kind:
                found = any(end == at for s in range(at + 1) for end, _ in inner(text, s, {}))
            else:
                found = any(inner(text, at, {}))
            return found == ("=" in kind)

        return source, size + 1, lambda text, at, spans: [(at, spans)] if holds(text, at) else []

    def find_all(self, text):
        matches, at = [], 0
        while at < len(text):
            for end, spans in self.ways(text, at, {}):
                if end > at:
                    matches.append(((at, end), *map(spans.get, range(1, self.groups + 1))))
                    at = end
                    break
            else:
                at += 1
        return matches


def first_to_each_end(ways):
    """A later way to the same position can never be part of the best one."""
    seen = set()
    for end, spans in ways:
        if end not in seen:
            seen.add(end)
            yield end, spans


def random_text(rng, longest=7):
    return "".join(rng.choices("aaabb\0", k=rng.randint(2, longest)))


def all_texts(longest):
    for length in range(longest + 1):
        yield from map("".join, itertools.product("\0ab", repeat=length))


def check_matching(solution, rng, assertions):
    sample = Sample(rng, assertions, limit=16)
    pattern = solution.Pattern(sample.source)
    for _ in range(4):
        text = random_text(rng)
        assert pattern.find_all(text) == sample.find_all(text), (sample.source, text)


def check_streaming(solution, reference, rng, keep):
    """Trying continuations cannot show that a match is certain, so the reference says when."""
    sample = Sample(rng, True)
    pattern, expected = solution.Pattern(sample.source), reference.Pattern(sample.source)
    streams = [(pattern.stream(), expected.stream()) for _ in range(2)]
    for stream, twin in streams:
        fed, returned = "", []
        for chunk in ["", *random_text(rng, 6), random_text(rng, 3)]:
            fed += chunk
            matches = stream.feed(chunk)
            assert matches == twin.feed(chunk), (sample.source, fed)
            returned += matches
            if keep:
                assert stream.keep_from() == twin.keep_from(), (sample.source, fed)
        assert returned + stream.close() == sample.find_all(fed), (sample.source, fed)


def check_difference(solution, reference, rng):
    """Compares a pattern with a slight variation of itself."""
    source = Sample(rng, True, limit=6).source
    changes = [("*", "+"), ("*", "*?"), ("[ab]", "(?:a|b)"), ("{1,2}", "+"), ("$", r"\b")]
    changes += [("+", "{1,2}"), ("(?=", "(?<="), ("|", "||"), ("{0,2}", "*"), (".", "[ab]")]
    others = [source.replace(old, new, 1) for old, new in changes if old in source]
    others = [other for other in others if "*??" not in other]
    other = rng.choice([*others, source + "(?!aba)", "(?<!ba.)" + source, f"(?:{source})+"])
    expected = reference.difference(reference.Pattern(source), reference.Pattern(other))
    actual = solution.difference(solution.Pattern(source), solution.Pattern(other))
    assert actual == expected, (source, other)
