"""Random grammars, and a slow parser that builds every kind of tree for every piece of a text."""

import math

WORDS = ["a", "b", "a", "b", "ab", "ba", "aa", "bb", "aba", "bab", "aab", "c"]


def child(name, **conditions):
    return {"child": name, **conditions}


def random_rules(rng, turn):
    """Conditions multiply the work of any search, so a grammar has only a few."""
    while True:
        rules = any_rules(rng, turn)
        parts = [part for _, body in rules for part in body if isinstance(part, dict)]
        members = [m for part in parts for key in part if key != "child" for m in part[key]]
        if sum(len(str(member)) for member in members) <= 11:
            return rules


def any_rules(rng, turn):
    size = rng.randint(4, 7)
    names = "SAB"[: rng.randint(2, 3)]

    def element():
        roll = rng.random()
        if roll < 0.4:
            return rng.choice("aaabbbc")
        if turn >= 3 and roll < 0.58:
            kind = rng.choice(["before", "not_before", "not_before", "not_after"])
            return {kind: rng.sample(WORDS, rng.randint(1, 2) + (kind == "before"))}
        conditions = {}
        for key in ["not_root", "not_left", "not_right"]:
            if turn >= 2 and rng.random() < 0.17:
                conditions[key] = rng.sample(range(size), rng.randint(1, 2))
        if turn >= 2 and rng.random() < 0.2:
            conditions["not_text"] = rng.sample(["", "", *WORDS], 2)
        return child(rng.choice(names), **conditions)

    return [
        (name, [element() for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3, 3]))])
        for name in [*names, *rng.choices(names, k=size - len(names))]
    ]


def rich_rules(reference, rng, turn):
    """Passes over most of the grammars that have no long sentence, or use few of their rules."""
    while True:
        rules = random_rules(rng, turn)
        grammar = reference.Grammar(rules)
        if rng.random() < 0.01:
            return rules
        if len(grammar.unused_rules()) <= 2 and (grammar.fill("ab", "") or grammar.fill("b", "a")):
            return rules


def random_text(rng, longest):
    return "".join(rng.choices("aaaabbbbc", k=rng.randint(0, longest)))


def holds(condition, text, at):
    [(kind, words)] = condition.items()
    if kind == "not_after":
        return not text[:at].endswith(tuple(words))
    return text[at:].startswith(tuple(words)) == (kind == "before")


def readings(body, text, at, kinds):
    """Yields the end and the children of each way to read a body from `at`."""
    if not body:
        yield at, ()
    elif isinstance(body[0], str):
        if text[at : at + 1] == body[0]:
            yield from readings(body[1:], text, at + 1, kinds)
    elif "child" not in body[0]:
        if holds(body[0], text, at):
            yield from readings(body[1:], text, at, kinds)
    else:
        for kind in list(kinds.get((body[0]["child"], at), ())):
            _, stop, root, left, right = kind
            facts = {"not_root": root, "not_left": left, "not_right": right}
            facts["not_text"] = {text[at:stop]}
            if all(facts[key].isdisjoint(body[0].get(key, ())) for key in facts):
                for end, rest in readings(body[1:], text, stop, kinds):
                    yield end, (kind, *rest)


def forest(rules, text):
    """Maps a name and a start to kinds of tree, and each kind to its rules and children."""
    parts = [part for _, body in rules for part in body if isinstance(part, dict)]
    lefts, rights = ({n for p in parts for n in p.get(k, ())} for k in ("not_left", "not_right"))
    kinds = {}
    for at in reversed(range(len(text) + 1)):
        grew = True
        while grew:
            grew = False
            for number, (name, body) in enumerate(rules):
                for end, children in readings(body, text, at, kinds):
                    left = right = root = frozenset([number])
                    if children and "child" in body[0]:
                        left |= children[0][3]
                    if children and "child" in body[-1]:
                        right |= children[-1][4]
                    kind = (at, end, root, left & lefts, right & rights)
                    known = kinds.setdefault((name, at), {})
                    grew = grew or kind not in known
                    known.setdefault(kind, set()).add((number, children))
    return kinds


def count_and_parse(rules, text):
    kinds = forest(rules, text)
    ways = {kind: known[kind] for known in kinds.values() for kind in known}
    tops = [kind for kind in kinds.get((rules[0][0], 0), ()) if kind[1] == len(text)]
    counts, best, before = {}, {}, None

    def count(kind):
        if kind not in counts:
            counts[kind] = math.inf
            counts[kind] = sum(math.prod(map(count, children)) for _, children in ways[kind])
        return counts[kind]

    total = sum(map(count, tops))
    while best != before:
        before = dict(best)
        for kind in counts:
            for number, children in ways[kind]:
                if all(part in best for part in children):
                    listing = [number, *(n for part in children for n in best[part][1])]
                    best[kind] = min((len(listing), listing), best.get(kind, (math.inf,)))
    return total, min((best[kind] for kind in tops), default=(0, None))[1]


def check_trees(solution, reference, rng, turn):
    rules = rich_rules(reference, rng, turn)
    grammar, text = solution.Grammar(rules), random_text(rng, 4)
    for sample in (text, (reference.Grammar(rules).fill(text[:2], text[3:]) or "ab")[:5]):
        actual = grammar.count(sample), grammar.parse(sample)
        assert actual == count_and_parse(rules, sample), (rules, sample)


def check_searches(solution, reference, rng):
    """No bounded search can show that there is no sentence, so the reference is the measure."""
    rules = rich_rules(reference, rng, 3)
    grammar, twin = solution.Grammar(rules), reference.Grammar(rules)
    for _ in range(2):
        ends = random_text(rng, 2), random_text(rng, 2)
        assert grammar.fill(*ends) == twin.fill(*ends), (rules, ends)
    text = random_text(rng, 5)
    assert grammar.repair(text) == twin.repair(text), (rules, text)


def check_editor(solution, reference, rng):
    rules = rich_rules(reference, rng, 3)
    editor, twin, text = solution.Grammar(rules).editor(), reference.Grammar(rules).editor(), ""
    for _ in range(12):
        options = twin.options()
        assert editor.options() == options, (rules, text)
        if text and (len(text) > 4 or rng.random() < (0.25 if options - {""} else 0.8)):
            text = text[:-1]
            editor.erase()
            twin.erase()
        else:
            text += rng.choice(sorted(options - {""}) * 5 + ["a", "b"])
            editor.type(text[-1])
            twin.type(text[-1])


def check_unused(solution, reference, rng):
    rules = rich_rules(reference, rng, 3) if rng.random() < 0.3 else random_rules(rng, 3)
    assert solution.Grammar(rules).unused_rules() == reference.Grammar(rules).unused_rules(), rules
