"""Random rules and updates, and a model that derives everything again after each change."""

import pytest

ARITY = {"e": 2, "f": 1, "p": 2, "q": 1, "r": 2, "s": 1, "t": 0}
ORDER = list(ARITY)
AGGREGATES = ("not", "count", "sum", "min", "cheapest")


def atoms_of(body):
    return [part for part in body if part[0] not in ("<", "!=", *AGGREGATES)]


def fits(atom, prices, binding):
    for fact in prices.get(atom[0], ()):
        new = dict(binding)
        for term, number in zip(atom[1:], fact[1:], strict=True):
            if number != (term if isinstance(term, int) else new.setdefault(term, number)):
                break
        else:
            yield fact, new


def passes(body, prices, binding):
    for kind, *variables, atom in (part for part in body if part[0] in AGGREGATES):
        found = list(fits(atom, prices, binding))
        if (kind == "not" and found) or (kind in ("min", "cheapest") and not found):
            return False
        if kind == "count":
            binding[variables[0]] = len(found)
        elif kind == "cheapest":
            binding[variables[0]] = min(prices[atom[0]][fact] for fact, _ in found)
        elif kind != "not":
            values = [local[variables[1]] for _, local in found]
            binding[variables[0]] = sum(values) if kind == "sum" else min(values)
    for sign, *terms in (part for part in body if part[0] in ("<", "!=")):
        left, right = (binding.get(term, term) for term in terms)
        if left == right or (sign == "<" and left > right):
            return False
    return True


def instances(head, body, prices):
    ways = [((), {})]
    for atom in atoms_of(body):
        ways = [((*fs, f), new) for fs, old in ways for f, new in fits(atom, prices, old)]
    for facts, binding in ways:
        if passes(body, prices, binding):
            yield (head[0], *(binding.get(term, term) for term in head[1:])), facts


def layers(rules):
    """The rules in groups, from the bottom up, or None if they must be refused."""
    below = {head[0]: {head[0]} for head, _ in rules.values()}
    for _ in list(below):
        for head, body in rules.values():
            for atom in atoms_of(body) + [part[-1] for part in body if part[0] in AGGREGATES]:
                below[head[0]] |= below.get(atom[0], {atom[0]})
    groups = {}
    for name, (head, body) in rules.items():
        if any(head[0] in below.get(part[-1][0], ()) for part in body if part[0] in AGGREGATES):
            return None
        groups.setdefault(len(below[head[0]]), []).append(name)
    return [groups[size] for size in sorted(groups)]


def derive(rules, given):
    """Maps each fact that holds to its price and its reason."""
    best = {fact: (price, "", ()) for fact, price in given.items()}
    prices = {}
    for fact, price in given.items():
        prices.setdefault(fact[0], {})[fact] = price
    for names in layers(rules):
        before = None
        while before != best:
            before = dict(best)
            for name in names:
                for head, facts in list(instances(*rules[name], prices)):
                    offer = (1 + sum(best[fact][0] for fact in facts), name, facts)
                    best[head] = min(offer, best.get(head, offer))
                    prices.setdefault(head[0], {})[head] = best[head][0]
    return {fact: (offer[0], offer[1:] if offer[1] else "given") for fact, offer in best.items()}


def random_rule(rng, turn):
    def atom(predicate, variables):
        terms = rng.sample(variables, min(len(variables), ARITY[predicate]))
        terms += [0] * (ARITY[predicate] - len(terms))
        odd = [*variables, rng.randrange(3)]
        return predicate, *(rng.choice(odd) if rng.random() < 0.2 else term for term in terms)

    def variables_of(atoms):
        return sorted({term for part in atoms for term in part[1:] if isinstance(term, str)})

    level = rng.randrange(2, len(ORDER))
    sources = [*ORDER[: level + 1 + (rng.random() < 0.2)], "e"]
    body = [atom(rng.choice(sources), "xyz") for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 2, 3]))]
    outer, outs = variables_of(body), []
    for out in "mn":
        if turn >= 2 and rng.random() < 0.3:
            inner = atom(rng.choice(ORDER[: level + (rng.random() < 0.2)]), [*outer, "v", "w"])
            kind = rng.choice(["not", *AGGREGATES[: 4 if turn == 2 else 5]])
            if kind in ("sum", "min") and variables_of([inner]):
                body.append((kind, out, rng.choice(variables_of([inner])), inner))
            elif kind in ("count", "cheapest"):
                body.append((kind, out, inner))
            else:
                body.append(("not", inner))
                continue
            outs.append(out)
    if rng.random() < 0.25:
        body.append((rng.choice(["<", "!="]), *rng.sample([*outer, *outs, 1, 2], 2)))
    rng.shuffle(body)
    return atom(ORDER[level], outer + outs), body


def random_rules(solution, rng, turn):
    while True:
        rules = {name: random_rule(rng, turn) for name in rng.sample("abcdefg", 5)}
        rules["h"] = (("p", "x", "y"), [("e", "x", "y")])
        rules["i"] = (("p", "x", "z"), [("p", "x", "y"), (rng.choice("ep"), "y", "z")])
        if turn >= 6:
            rules["j"] = (("never", "x"), [(rng.choice("pr"), "x", 1), (rng.choice("fqs"), "x")])
        if layers(rules) is None:
            with pytest.raises(ValueError):
                solution.Database(rules)
        elif not forbidden(derive(rules, {})):
            return rules


def forbidden(state):
    return {fact for fact in state if fact[0] == "never"}


class History:
    def __init__(self, solution, rng, turn):
        self.solution, self.rng, self.turn = solution, rng, turn
        self.rules, self.given, self.repriced = random_rules(solution, rng, turn), {}, {}
        self.log = [self.rules]
        self.db = solution.Database(dict(self.rules))
        self.state = derive(self.rules, {})

    def fact(self):
        predicate = self.rng.choice("eeeeeeeffpqrs")
        return predicate, *(self.rng.randrange(-1, 3) for _ in range(ARITY[predicate]))

    def step(self):
        rng = self.rng
        if self.turn >= 5 and rng.random() < 0.3:
            names = rng.sample("abcdefghi", rng.randint(1, 2))
            new = {name: random_rule(rng, 5) if rng.random() < 0.7 else None for name in names}
            rules = {name: rule for name, rule in (self.rules | new).items() if rule}
            self.change("change_rules", [new], rules, self.given)
            return
        add = prices = {self.fact(): rng.choice([0, 1, 1, 2, 5]) for _ in range(rng.randrange(4))}
        if self.turn < 3 or rng.random() < 0.2:
            add, prices = list(add), dict.fromkeys(add, 1)
        remove = [fact for fact in self.given if rng.random() < 0.15] + [self.fact()]
        given = {fact: price for fact, price in self.given.items() if fact not in remove} | prices
        self.change("update", [add, remove], self.rules, given)

    def change(self, method, arguments, rules, given):
        old, new = self.state, None if layers(rules) is None else derive(rules, given)
        if len(new or ()) > 70:
            return
        self.log.append(arguments)
        call = getattr(self.db, method)
        if new is None:
            with pytest.raises(ValueError):
                call(*arguments)
        elif forbidden(new):
            with pytest.raises(self.solution.Violation) as caught:
                call(*arguments)
            assert caught.value.facts == forbidden(new), self.log
        else:
            assert call(*arguments) == (new.keys() - old, old.keys() - new), self.log
            self.rules, self.given, self.state = rules, given, new
            self.repriced = {f: new[f][0] for f in new if f in old and old[f][0] != new[f][0]}
        self.look()

    def look(self):
        db, state = self.db, self.state
        if self.turn < 3:
            atom = (self.rng.choice("pr"), *self.rng.choices(["x", "y", 1], k=2))
            facts = {atom[0]: [fact for fact in state if fact[0] == atom[0]]}
            assert db.query(atom) == {fact for fact, _ in fits(atom, facts, {})}, self.log
            return
        assert db.repriced() == self.repriced, self.log
        fact = self.rng.choice([*sorted(state), self.fact()])
        assert (db.price(fact), db.why(fact)) == state.get(fact, (None, None)), (fact, self.log)


def check_history(solution, rng, turn, steps):
    history = History(solution, rng, turn)
    for _ in range(steps):
        history.step()
