from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = ["a", "A", "B", "b", "ab", "", " b", "10", "9", "é", "z", "😀"]


def outcome(module, total, *tables):
    given = [table and dict(table) for table in tables]
    try:
        result = list(module.apportion(total, *given).items())
    except ValueError as error:
        result = error.args
    assert given == list(tables)
    # A float that equals the right amount is still not an amount in cents.
    return repr(result)


def some_case(rng):
    heavy, rich = rng.choices([1, 1, 1, 2**60, 10**320], k=2)
    names = rng.sample(NAMES, rng.choice([0, 1, 2, 3, 4, 6, 12]))
    top = rng.choice([1, 3, 12])
    weights = {name: heavy * rng.randint(0, top) + rng.choice([0, 0, 0, 1]) for name in names}
    capped = rng.sample(names, rng.randint(0, len(names))) + rng.sample(NAMES, 1)
    caps = {name: rich * rng.randint(0, 8) + rng.choice([0, 0, 1]) for name in capped}
    full = sum(caps.get(name, 0) for name in names if weights[name])
    total = rng.choice([rich * rng.randint(0, 5 * len(names)), full]) + rng.randint(-2, 2)
    optional = rng.choice([(), (None,), ({},), *[(caps,)] * 7])
    return rng.choice([total, total, -total]), weights, *optional


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(70):
        case = some_case(rng)
        assert outcome(solution, *case) == outcome(reference, *case), case


def test_caps_that_are_reached_one_after_another(solution, reference):
    weights = {f"n{n}": 1000**n for n in range(40)}
    caps = {name: 10**6 for name in weights if name != "n0"}
    for total in 25 * 10**6 + 7, -41 * 10**6:
        assert outcome(solution, total, weights, caps) == outcome(reference, total, weights, caps)


def test_many_recipients(solution, reference):
    weights = {str(n): n % 7 for n in range(1200)}
    case = 10_007, weights, {str(n): n % 11 for n in range(0, 1200, 3)}
    assert outcome(solution, *case) == outcome(reference, *case)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_ties_follow_the_order_of_strings(solution):
    for total in range(1, len(TWINS)):
        shares = solution.apportion(total, dict.fromkeys(TWINS, 1))
        assert [shares[name] for name in sorted(TWINS)] == [1] * total + [0] * (len(TWINS) - total)
    assert solution.apportion(4, {"é": 1, "a": 1}, {"e\u0301": 0}) == {"é": 2, "a": 2}


def test_numbers_of_thousands_of_digits(solution, reference):
    big = 10**5000
    case = 7 * big + 2, {"a": big, "b": big + 1, "c": 3 * big}, {"c": big - 1}
    is_right = solution.apportion(*case) == reference.apportion(*case)
    assert is_right


def test_hundreds_of_caps_that_are_each_reached_through_the_one_before(solution):
    count = 300
    weights = {f"n{n}": 2 ** (count - 1 - n) for n in range(count)}
    caps = {name: n * weight for n, (name, weight) in enumerate(weights.items())}
    shares = solution.apportion(2**count, weights | {"rest": 1}, caps)
    assert shares == caps | {"rest": 2**count - sum(caps.values())}
