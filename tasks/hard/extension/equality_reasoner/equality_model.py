"""Random facts, and a slow reasoner that starts from nothing for each question.

It compares products by trying rewrites up to a bound, so it can miss an equality. The tests use
only seeds for which it does not.
"""

import itertools
from collections import Counter

LONGEST = 7


def operation(term):
    if isinstance(term, str):
        return None
    head = "+" if term == 0 or term[0] == "-" or isinstance(term[0], int) else term[0]
    return head if head in ("+", "*", "|") else None


def operands(term, name):
    """Pairs of an operand and how often it counts."""
    if operation(term) != name:
        return [(term, 1)]
    if term == 0:
        return []
    factor = term[0] if isinstance(term[0], int) else -1 if term[0] == "-" else 1
    return [(inner, factor * times) for part in term[1:] for inner, times in operands(part, name)]


def parts(term):
    if operation(term):
        return [inner for inner, _ in operands(term, operation(term))]
    return [] if isinstance(term, str) else list(term[1:])


def head(term):
    return term if isinstance(term, str) else operation(term) or term[0]


def product_key(form, equations):
    seen = {tuple(sorted(form.elements()))}
    queue = list(seen)
    for factors in queue:
        whole = Counter(factors)
        for old, new in equations:
            if all(whole[factor] >= old[factor] for factor in old):
                other = tuple(sorted((whole - old + new).elements()))
                if len(other) <= LONGEST and other not in seen:
                    seen.add(other)
                    queue.append(other)
    return min(seen)


def union_key(form, equations):
    found = set(form)
    for _ in equations:
        found.update(operand for old, new in equations if found.issuperset(old) for operand in new)
    return frozenset(found)


def sum_key(form, equations):
    form = Counter(form)
    rows = [Counter({k: old[k] - new[k] for k in [*old, *new]}) for old, new in equations[::2]]
    for column in sorted({key for row in rows for key in row}):
        pivot = Counter()
        for index, row in enumerate(rows):
            while row[column]:
                pivot.subtract({k: pivot[column] // row[column] * row[k] for k in row})
                pivot, row = row, pivot
            rows[index] = row
        if pivot[column]:
            form.subtract({k: form[column] // pivot[column] * pivot[k] for k in pivot})
    return frozenset(item for item in form.items() if item[1])


def equalities(terms, classes):
    """Yields pairs of classes that one law makes equal."""
    for one, other in itertools.combinations(terms, 2):
        if head(one) == head(other) and not operation(one):
            below = [
                (classes[a], classes[b]) for a, b in zip(parts(one), parts(other), strict=True)
            ]
            if all(a == b for a, b in below):
                yield classes[one], classes[other]
            if head(one)[0].isupper() and classes[one] == classes[other]:
                yield from below
    for name, key in (("|", union_key), ("+", sum_key), ("*", product_key)):
        forms = {}
        for term in (term for term in terms if operation(term) == name):
            form = Counter()
            for inner, times in operands(term, name):
                form[classes[inner]] += times
                forms[classes[inner], ((classes[inner], 1),)] = Counter([classes[inner]])
            forms[classes[term], tuple(sorted(form.items()))] = form
        equations = []
        for one, other in itertools.combinations(forms, 2):
            if one[0] == other[0]:
                equations += [(forms[one], forms[other]), (forms[other], forms[one])]
        firsts = {}
        for (number, _), form in forms.items():
            yield number, firsts.setdefault(key(form, equations), number)


def partition(facts, questions):
    """Returns None if the facts are not consistent."""
    terms = list(dict.fromkeys([*questions, *(term for fact in facts for term in fact[1:])]))
    for term in terms:
        terms += [part for part in dict.fromkeys(parts(term)) if part not in terms]
    classes = {term: number for number, term in enumerate(terms)}
    pairs = [(classes[a], classes[b]) for equal, a, b in facts if equal]
    while True:
        before = dict(classes)
        for one, other in pairs:
            low, high = sorted((classes[terms[one]], classes[terms[other]]))
            classes = {term: low if n == high else n for term, n in classes.items()}
        pairs = [pair for pair in equalities(terms, classes) if pair[0] != pair[1]]
        if not pairs and classes == before:
            break
    built = [term for term in terms if head(term)[0].isupper()]
    heads = {(classes[term], head(term)) for term in built}
    inside = {(classes[term], classes[part]) for term in built for part in parts(term)}
    for _ in built:
        inside |= {(a, d) for a, b in inside for c, d in inside if b == c}
    if len(heads) > len(dict(heads)) or any(a == b for a, b in inside):
        return None
    if any(classes[a] == classes[b] for equal, a, b in facts if not equal):
        return None
    numbers = [classes[term] for term in questions]
    return [numbers.index(number) for number in numbers]


class Author:
    def __init__(self, rng, turn):
        self.rng = rng
        kinds = [["f", "g"], ["Box", "Pair"], ["*", "*", "*", "|", "|"], ["+", "+", "times"]]
        self.kinds = ["f", *rng.choice(kinds[:turn]), *kinds[min(turn, 4) - 1] * 2]
        if turn > 3 and rng.random() < 0.5:
            self.kinds = [kind for group in kinds for kind in group]
        self.names = ["a", "b", "c", "d"][: rng.randint(3, 4)]
        self.names += ["Nil"] * (turn > 1 and rng.random() < 0.3)
        self.names += [0] * (turn > 3 and rng.random() < 0.3)

    def term(self, depth):
        rng = self.rng
        if not depth:
            return rng.choice(self.names)
        kind = rng.choice(self.kinds)
        if kind == "times":
            return rng.choice(["-", 2, 3, 4, -6]), self.term(depth - 1)
        count = {"f": 1, "Box": 1, "g": 2, "Pair": 2}.get(kind) or rng.choice([2, 2, 3])
        return kind, *(self.term(rng.randrange(depth)) for _ in range(count))

    def rewritten(self, term, facts):
        """A term that is likely to be equal, for a reason that may be hard to see."""
        rng = self.rng
        sides = [pair for _, a, b in facts for pair in ((a, b), (b, a))]
        options = [new for old, new in sides if old == term]
        if options and rng.random() < 0.6:
            return rng.choice(options)
        if not isinstance(term, tuple):
            return term
        below = [self.rewritten(part, facts) for part in term[1:]]
        return term[0], *(below[::-1] if operation(term) else below)


def is_small(terms):
    """Keeps within the limits of the spec."""
    found = list(terms)
    for term in found:
        found += term[1:] if isinstance(term, tuple) else []
    return sum(bool(operation(term)) for term in found) <= 50


def few_factors(facts):
    found = [term for fact in facts for term in fact[1:]]
    for term in found:
        found += parts(term)
    return len({part for term in found if operation(term) == "*" for part in parts(term)}) <= 6


def check_history(solution, reference, rng, turn):
    author, facts = Author(rng, turn), {}
    reasoner, twin = solution.Reasoner(), reference.Reasoner()

    def both(method, *arguments):
        expected = getattr(twin, method)(*arguments)
        actual = getattr(reasoner, method)(*arguments)
        if method not in ("assume_equal", "assume_different", "retract"):
            assert actual == expected, (method, arguments, facts)
        return expected

    for number in range(8 if turn >= 5 else 5):
        if turn >= 5 and len(facts) > 2 and (not twin.consistent() or rng.random() < 0.3):
            label = rng.choice(sorted(facts))
            del facts[label]
            both("retract", label)
        fact = (
            rng.random() < 0.85,
            author.term(rng.choice([1, 1, 2])),
            author.term(rng.randrange(2)),
        )
        label = f"{rng.choice('xyz')}{number}"
        present = [term for old in [*facts.values(), fact] for term in old[1:]]
        questions = author.names + [author.term(rng.choice([1, 1, 2])) for _ in range(5)]
        questions += [author.rewritten(term, facts.values()) for term in rng.sample(questions, 3)]
        if not (is_small(present + questions * 2) and few_factors([*facts.values(), fact])):
            continue
        facts[label] = fact
        both("assume_equal" if fact[0] else "assume_different", label, *fact[1:])
        groups = both("partition", questions)
        consistent = both("consistent")
        if number == 2:
            assert partition(facts.values(), questions) == (groups if consistent else None), facts
        both("different", *rng.sample(questions, 2))
        repeated = [
            index for index, first in enumerate(groups) if questions[first] != questions[index]
        ]
        index = rng.choice([*repeated, 1])
        pair = questions[index], questions[groups[index] if repeated else 0]
        both("equal", *pair)
        if turn >= 6:
            both("explain", *pair)
            both("conflict")
