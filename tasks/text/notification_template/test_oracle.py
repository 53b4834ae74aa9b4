from collections import Counter, OrderedDict, UserDict, defaultdict, namedtuple
from datetime import date
from decimal import Decimal
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

VALUES = [None, None, 0, 0.0, False, True, "", " ", "0", "None", "{a}", "{{}}", "<\\1&>", b"", []]
VALUES += [[0], (), {}, -1.5, Decimal("0.0"), date(2024, 5, 6)]
NAMES = ["a", "a", "a", "A", "b_1", "b_1", "year", "real", "items", "class"]
TEXT = ["{{", "}}", "{{a}}", "x", " ", "\n", "\r\n", "|", "/", "?", "\\", "%s", "é", "\0"]
FALLBACKS = ["", "", "", "|", "| ", "|x", "| a|b\n", "|a.a", "|/", "|é:!r\\1"]
FAULTS = ["{", "}", "{/}", "{?a}", "{!a}", "{}", "{?}", "{|x}", "{a }", "{a..a}", "{.a}", "{a.1}"]
FAULTS += [
    "{a٣}",
    "{\u212a}",
    "{a[0]}",
    "{a!r}",
    "{a:s}",
    "{/a}",
    "{/ }",
    "{a|{{}",
    "{a-b}",
    "{/\n}",
]
FAULTS += ["{?a|}{/}", "{!a|x}{/}", "{?!a}{/}", "{? a}{/}", "{?a\n}{/}", "{?a.}{/}", "{!1}{/}"]


def some_context(rng, depth=0):
    return {
        name: some_context(rng, depth + 1)
        if depth < 2 and rng.random() < 0.4
        else rng.choice(VALUES)
        for name in rng.sample(NAMES, 6)
    }


def template(rng, depth=0):
    parts = []
    for _ in range(rng.randint(0, 4)):
        path = ".".join(rng.choices(NAMES, k=rng.choice([1, 1, 1, 2, 3])))
        roll = rng.random()
        if roll < 0.3 and depth < 3:
            parts += ["{" + rng.choice("?!") + path + "}", *template(rng, depth + 1), "{/}"]
        elif roll < 0.7:
            parts.append("{" + path + rng.choice(FALLBACKS) + "}")
        else:
            parts.append(rng.choice(TEXT))
    return parts


def outcome(module, text, context):
    try:
        return module.fill(text, context)
    except module.TemplateError as error:
        return error.args


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(4):
        context = some_context(rng)
        before = repr(context)
        for _ in range(8):
            parts = template(rng) + template(rng)
            if rng.random() < 0.15:
                parts.insert(rng.randint(0, len(parts)), rng.choice(FAULTS))
            text = "".join(parts)
            expected = outcome(reference, text, context)
            assert outcome(solution, text, context) == expected, (text, before)
        assert repr(context) == before


def test_every_value_and_every_fault(solution, reference):
    for value in VALUES:
        case = "{a}/{a|x}/{?a}y{/}{!a}n{/}", {"a": value}
        assert outcome(solution, *case) == outcome(reference, *case), case
    for fault, form in product(FAULTS, ["%s", "{gone}x%s", "{?gone}%s.{/}"]):
        assert outcome(solution, form % fault, {}) == (form % fault,)


def test_live_objects(solution):
    class Basket:
        currency = "EUR"

        def __init__(self):
            self.reads, self.extra = [], OrderedDict(items=2)

        @property
        def total(self):
            self.reads.append("total")
            return 7

        def __len__(self):
            return 0

        def __str__(self):
            return "a basket"

        def __format__(self, spec):
            return "formatted"

    basket = Basket()
    context = {"b": basket, "row": namedtuple("Row", "x_")(3), "map": UserDict(k=1), "b.no": 1}
    skipped = "{?b}{b.total|x}{!b.total}{/}{/}{!row}{?row}{?b.total}{/}{/}{b.total}{/}"
    assert (solution.fill(skipped, context), basket.reads) == ("", [])
    text = "{b} {b.currency} {b.total} {b.extra.items} {row.x_} {map.k|-} {map.data.k} {b.no|-}"
    assert solution.fill(text, context) == "a basket EUR 7 2 3 - 1 -"
    basket.currency = "NOK"
    assert solution.fill(text, context) == "a basket NOK 7 2 3 - 1 -"


def test_long_and_deep_templates(solution):
    assert (
        solution.fill("{?a}(" * 150 + "{a}" + "){/}" * 150, {"a": 1}) == "(" * 150 + "1" + ")" * 150
    )
    assert solution.fill("{a}{{{!a}x{/}" * 1100, {"a": 1}) == "1{" * 1100
    context = "leaf"
    for _ in range(40):
        context = {"a": context}
    assert solution.fill("{" + ".".join("a" * 40) + "}", context) == "leaf"


def test_a_dict_with_defaults_lacks_keys_too(solution):
    for table in defaultdict(int), Counter():
        assert solution.fill("{d.x|no}", {"d": table}) == "no"
        assert not table


def test_a_subclass_is_inserted_as_its_own_str(solution):
    for base in str, int, float:

        class Labelled(base):
            def __str__(self):
                return "label"

        assert solution.fill("{a} {a|x}", {"a": Labelled(1)}) == "label label", base


def test_long_names_values_and_fallbacks(solution):
    name, text = "n" * 20_000, "e\u0301\ud800" * 34_000
    context = {name: text, "a": 1, "b": 1.0, "c": True, "d": 10**400}
    found = solution.fill("{" + name + "}{no|" + text[:20_000] + "}{a}{b}{c}{d}\n", context)
    same = found == f"{text}{text[:20_000]}11.0True{10**400}\n"
    assert same


def test_what_a_value_equals_does_not_matter(solution):
    class Anything:
        def __eq__(self, other):
            return True

        def __str__(self):
            return "v"

    class Money:
        cents = 5

        def __eq__(self, other):
            return self.cents == other.cents

        def __str__(self):
            return "v"

    for value in Anything(), Money():
        value.name = "n"
        assert solution.fill("{a}{a|x}{a.name}{?a}y{/}{!a}no{/}", {"a": value}) == "vvny"
