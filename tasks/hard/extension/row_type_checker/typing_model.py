"""Random sessions, and a slow checker that works by substitution and by searching the scope.

A term is a variable's number or a tuple. A record's is (kind, pairs of label and term, rest).
"""

import copy

LABELLED = ("record", "variant")


class Untypable(Exception):
    pass


def require(condition):
    if not condition:
        raise Untypable


class Model:
    def __init__(self, recursive):
        self.recursive, self.scope = recursive, {}
        self.known, self.lacks, self.comparable, self.count = {}, {}, set(), 0

    def clone(self):
        twin = copy.copy(self)
        vars(twin).update({key: copy.copy(value) for key, value in vars(self).items()})
        return twin

    def fresh(self, lacks=None, comparable=False):
        self.count += 1
        if lacks is not None:
            self.lacks[self.count] = set(lacks)
        if comparable:
            self.comparable.add(self.count)
        return self.count

    def head(self, term):
        while isinstance(term, int) and term in self.known:
            term = self.known[term]
        if isinstance(term, int) or term[0] not in LABELLED:
            return term
        kind, fields, rest = term
        while rest in self.known:
            _, more, rest = self.known[rest]
            fields += more
        return kind, tuple(sorted(fields, key=lambda pair: pair[0])), rest

    def below(self, term):
        if isinstance(term, int):
            return []
        if term[0] in LABELLED:
            return [self.head(part) for _, part in term[1]] + ([term[2]] if term[2] else [])
        return [self.head(part) for part in term[1:]]

    def reach(self, terms, stop=()):
        found = [self.head(term) for term in terms]
        for term in found:
            if isinstance(term, tuple) and term[0] not in stop:
                found += [part for part in self.below(term) if part not in found]
        return found

    def variables(self, terms):
        return {term for term in self.reach(terms) if isinstance(term, int)}

    def compare(self, term):
        for part in self.reach([term], stop=["ref"]):
            if isinstance(part, int):
                self.comparable.add(part)
            else:
                require(part[0] != "fun")

    def bind(self, variable, term):
        self.known[variable] = term
        if variable in self.comparable:
            self.compare(term)
        guards = LABELLED if self.recursive else ()
        whole = self.head(term)
        if isinstance(whole, tuple) and whole[0] not in guards:
            require(whole not in self.reach(self.below(whole), stop=guards))

    def unify(self, first, second, assumed=()):
        one, other = self.head(first), self.head(second)
        if one == other or (first, second) in assumed or (one, other) in assumed:
            return
        if isinstance(one, int) or isinstance(other, int):
            self.bind(*((one, other) if isinstance(one, int) else (other, one)))
            return
        require(one[0] == other[0])
        pairs = zip(one[1:], other[1:], strict=True)
        if one[0] in LABELLED:
            left, right = dict(one[1]), dict(other[1])
            pairs = [(left[label], right[label]) for label in left if label in right]
            rest = one[2] and other[2] and self.fresh(self.lacks[one[2]] | self.lacks[other[2]])
            for mine, theirs in ((one, other), (other, one)):
                extra = tuple(pair for pair in theirs[1] if pair[0] not in dict(mine[1]))
                require(not extra or (mine[2] and self.lacks[mine[2]].isdisjoint(dict(extra))))
                if mine[2] and mine[2] != theirs[2]:
                    self.bind(mine[2], (one[0], extra, rest))
        for pair in pairs:
            self.unify(*pair, (*assumed, (one, other)))

    def same(self, one, other):
        pairs = [(one, other)]
        for a, b in pairs:
            if isinstance(a, int) or isinstance(b, int):
                if a != b:
                    return False
            elif a[0] != b[0] or (a[0] in LABELLED and self.shape(a) != self.shape(b)):
                return False
            pairs += [p for p in zip(self.below(a), self.below(b), strict=True) if p not in pairs]
        return True

    def shape(self, term):
        return [label for label, _ in term[1]], term[2]

    def show(self, term, weak=()):
        terms, nodes = [], {}

        def visit(term):
            for index, old in enumerate(terms):
                if self.same(old, term):
                    return index
            index = len(terms)
            terms.append(term)
            parts = [visit(part) for part in self.below(term)]
            if isinstance(term, int):
                node = ("rest", sorted(self.lacks[term])) if term in self.lacks else ("var",)
                nodes[index] = node + ("eq",) * (term in self.comparable)
                nodes[index] += ("weak",) * (term in weak)
            elif term[0] in LABELLED:
                fields = dict(zip(dict(term[1]), parts, strict=False))
                nodes[index] = (term[0], fields, parts[-1] if term[2] else None)
            else:
                nodes[index] = (term[0], *parts)
            return index

        visit(self.head(term))
        return [nodes[index] for index in sorted(nodes)]

    def build(self, nodes):
        names = [self.fresh(n[1] if n[0] == "rest" else None, "eq" in n) for n in nodes]
        for name, (kind, *parts) in zip(names, nodes, strict=True):
            if kind in LABELLED:
                fields = tuple((label, names[part]) for label, part in parts[0].items())
                self.known[name] = (kind, fields, parts[1] and names[parts[1]])
            elif kind not in ("var", "rest"):
                self.known[name] = (kind, *(names[part] for part in parts))
        return names[0]

    def instantiate(self, scheme):
        generic, term = scheme
        copies = {v: self.fresh(self.lacks.get(v), v in self.comparable) for v in generic}

        def duplicate(term):
            if term is None or isinstance(term, str):
                return term
            if isinstance(term, tuple):
                return tuple(map(duplicate, term))
            if term in self.known and term not in copies:
                copies[term] = self.fresh()
                self.known[copies[term]] = duplicate(self.known[term])
            return copies.get(term, term)

        return duplicate(term) if generic else term

    def fixed(self, scope):
        return {v for generic, term in scope.values() for v in self.variables([term]) - generic}

    def generalise(self, expression, scope):
        term = self.check(expression, scope)
        generic = self.variables([term]) - self.fixed(scope)
        states = [] if is_value(expression) else [(self.head(term), 1)]
        for part, sign in states:
            if isinstance(part, int):
                generic -= {part} if sign < 1 else set()
                continue
            for position, child in enumerate(self.below(part)):
                factor = {("ref", 0): 0, ("fun", 0): -1}.get((part[0], position), 1)
                if (child, sign * factor) not in states:
                    states.append((child, sign * factor))
        return generic, term

    def check(self, expression, scope):
        def of(part, **names):
            return self.check(part, scope | {x: (set(), term) for x, term in names.items()})

        def common(first, *others):
            for other in others:
                self.unify(first, other)
            return first

        a, b = self.fresh(), self.fresh()
        match expression:
            case bool():
                return ("bool",)
            case int():
                return ("int",)
            case str():
                require(expression in scope)
                return self.instantiate(scope[expression])
            case ("fun", x, body):
                return "fun", a, of(body, **{x: a})
            case ("rec", f, x, body):
                return "fun", a, common(b, of(body, **{f: ("fun", a, b), x: a}))
            case ("call", f, argument):
                common(of(f), ("fun", of(argument), a))
            case ("if", condition, first, second):
                common(of(condition), ("bool",))
                common(a, of(first), of(second))
            case ("add", first, second):
                common(a, ("int",), of(first), of(second))
            case ("let", x, bound, body):
                return self.check(body, scope | {x: self.generalise(bound, scope)})
            case ("ref", content):
                return "ref", of(content)
            case ("read" | "write", cell, *content):
                common(of(cell), ("ref", common(a, *map(of, content))))
            case ("record", fields):
                return "record", tuple((label, of(fields[label])) for label in fields), None
            case ("get" | "remove" as kind, record, label):
                rest = self.fresh([label])
                common(of(record), ("record", ((label, a),), rest))
                return a if kind == "get" else ("record", (), rest)
            case ("extend", record, label, content):
                rest = self.fresh([label])
                common(of(record), ("record", (), rest))
                return "record", ((label, of(content)),), rest
            case ("tag", label, content):
                return "variant", ((label, of(content)),), self.fresh([label])
            case ("match", subject, arms, other):
                fields, rest = {label: self.fresh() for label in arms}, other and self.fresh(arms)
                common(of(subject), ("variant", tuple(fields.items()), rest))
                common(a, *(of(body, **{x: fields[label]}) for label, (x, body) in arms.items()))
                if other:
                    common(a, of(other[1], **{other[0]: ("variant", (), rest)}))
            case ("equal", first, second):
                self.compare(common(of(first), of(second)))
                return ("bool",)
            case ("has", inner, nodes):
                scheme, claim = self.generalise(inner, scope), self.build(nodes)
                before = self.show(claim)
                common(claim, self.instantiate(scheme))
                require(self.show(claim, self.fixed(scope | {"": scheme})) == before)
                return self.build(nodes)
        return a

    def type_of(self, name):
        return self.show(self.scope[name][1], self.fixed(self.scope))

    def run(self, name, expression):
        """Defines the name, or infers if it is None. Returns the type and the next state."""
        twin = self.clone()
        try:
            if name is None:
                return twin.show(twin.check(expression, twin.scope)), self
            twin.scope[name] = twin.generalise(expression, twin.scope)
        except Untypable:
            return "rejected", self
        return twin.type_of(name), twin


def is_value(expression):
    if not isinstance(expression, tuple) or expression[0] in ("fun", "rec"):
        return True
    if expression[0] == "record":
        return all(map(is_value, expression[1].values()))
    return expression[0] == "tag" and is_value(expression[2])


def starting_at(nodes, first):
    """The list for the type of one node."""
    order, result = [first], []

    def moved(index):
        if index not in order:
            order.append(index)
        return order.index(index)

    for index in order:
        kind, *parts = nodes[index]
        if kind in LABELLED:
            parts = {k: moved(part) for k, part in parts[0].items()}, parts[1] and moved(parts[1])
        elif kind in ("fun", "ref"):
            parts = map(moved, parts)
        result.append((kind, *parts))
    return result


def outcome(module, call, *arguments):
    try:
        return call(*arguments)
    except module.Rejected:
        return "rejected"


# In a form, "e" is an expression and "l" a label. Those with neither have code of their own.
FORMS = [
    ["fun"] * 3 + ["call e e"] * 3 + ["if e e e", "if e e e", "add e e", "rec"],
    ["let"] * 4 + ["ref e", "read e", "write e e", "write e e", "same", "same"],
    ["record", "get e l", "extend e l e", "remove e l", "tag l e", "match"] * 2 + ["same"] * 3,
    ["equal e e"] * 3,
    ["same"] * 2,
    ["has"] * 5,
]


class Author:
    """Writes expressions that mostly have a type. The reference only picks among the drafts."""

    def __init__(self, reference, rng, turn, recursive):
        self.reference, self.rng, self.session = reference, rng, reference.Session(recursive)
        self.forms = [form for forms in FORMS[:turn] for form in forms]

    def verdict(self, expression, context):
        return outcome(self.reference, self.session.infer, context(expression))

    def expression(self, depth, names, context):
        """`context` wraps an expression in the bindings that are around it."""
        if depth == 0 or self.rng.random() < 0.1:
            return self.rng.choice(names * 3 + names[-2:] * 3 + [0, True])
        for _ in range(3):
            draft = self.draft(depth - 1, names, context)
            if self.rng.random() < 0.04 or self.verdict(draft, context) != "rejected":
                return draft
        return self.expression(0, names, context)

    def draft(self, depth, names, context):
        rng = self.rng
        kind, *slots = rng.choice(self.forms).split()
        x = rng.choice("xyzf")

        def part():
            return self.expression(rng.choice([0, depth]), names, context)

        def under(*new):
            def wrap(body):
                for name in new:
                    body = ("fun", name, body)
                return context(body)

            return self.expression(depth, [*names, *new], wrap)

        if kind == "let":
            bound = rng.choice([part, lambda: ("fun", x, under(x))])()
            body = self.expression(depth, [*names, x], lambda e: context(("let", x, bound, e)))
            return kind, x, bound, body
        if kind == "has":
            inner = rng.choice([part, lambda: ("fun", x, under(x))])()
            nodes = self.verdict(inner, lambda e: ("fun", "u", ("fun", "v", e)))
            return kind, inner, self.claim(nodes)
        makers = {
            "fun": lambda: (kind, x, under(x)),
            "rec": lambda: (kind, "r", x, under("r", x)),
            "same": lambda: ("if", True, part(), part()),
            "record": lambda: (kind, {k: part() for k in rng.sample("abc", rng.randrange(3))}),
            "match": lambda: (
                kind,
                part(),
                {label: (x, under(x)) for label in rng.sample("abc", rng.randint(1, 2))},
                (x, under(x)) if rng.random() < 0.6 else None,
            ),
        }
        if kind in makers:
            return makers[kind]()
        return kind, *(part() if slot == "e" else rng.choice("abc") for slot in slots)

    def claim(self, nodes):
        """A slight variation of the type of a function of `u` and `v`, without these two."""
        if nodes == "rejected":
            return [("fun", 1, 1), ("var",)]
        nodes = starting_at(nodes, nodes[nodes[0][2]][2])
        for index, node in enumerate(nodes):
            if node[0] == "var" and self.rng.random() < 0.3:
                nodes[index] = self.rng.choice([("var",), ("var", "eq"), ("int",)])
            elif node[0] == "rest" and self.rng.random() < 0.3:
                nodes[index] = ("rest", sorted({*node[1], self.rng.choice("abc")}))
        return nodes


def check_session(solution, reference, rng, turn, steps):
    recursive = turn >= 5 and rng.random() < 0.85
    session = solution.Session(recursive=True) if recursive else solution.Session()
    author, models, log = Author(reference, rng, turn, recursive), [Model(recursive)], [recursive]
    for _ in range(steps):
        model, roll = models[-1], rng.random()
        if roll < 0.1 and len(models) > 1:
            log.append("undo")
            session.undo()
            author.session.undo()
            models.pop()
        else:
            names = sorted(model.scope)
            body = author.expression(3, [*names, "u", "v"], lambda e: ("fun", "u", ("fun", "v", e)))
            expression = ("fun", "u", ("fun", "v", body))
            if rng.random() < 0.4:
                expression = ("call", ("fun", "x", "x"), expression)
            name = rng.choice("fgh") if turn >= 2 and roll < 0.75 else None
            log.append((name, expression))
            expected, after = model.run(name, expression)
            call = (session.define, name) if name else (session.infer,)
            assert outcome(solution, *call, expression) == expected, log
            if after is not model:
                models.append(after)
                author.session.define(name, expression)
        if models[-1].scope:
            name = rng.choice(sorted(models[-1].scope))
            assert session.type_of(name) == models[-1].type_of(name), (name, log)
