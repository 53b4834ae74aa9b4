from hypothesis import given, settings
from hypothesis import strategies as st

IDS = ["", "a", "A", "0", *(f"n{n}" for n in range(25))]
SIDES = ["buy", "sell"]


def submit(book, order, options):
    try:
        return book.submit(*order, **options)
    except ValueError as error:
        return error.args


def some_order(rng, owners, base, maker, scale):
    """The maker's side gets many small orders, so that queues build up for the other to sweep."""
    side = maker if rng.random() < 0.7 else SIDES[1 - SIDES.index(maker)]
    quantity = scale * rng.randint(1, 12 if side == maker else 30) + rng.choice([0, 0, 0, -1])
    options = {}
    if rng.random() < 0.7:
        options["display"] = rng.choice([None, 1, 1, 2, 3, 5, 40, scale, rng.randint(-1, 5)])
    if rng.random() < 0.3:
        options["fill_or_kill"] = rng.random() < 0.8
    if scale > 1 or rng.random() < 0.4:
        options["summary"] = True
    # Joined here, so that equal names are not the same object.
    owner = "".join(rng.choice(owners))
    price = base + rng.choice([-1, 0, 0, 0, 1])
    return (rng.choice(IDS), owner, side, price, quantity), options


def play(solution, reference, rng, scale, steps):
    ours, theirs, bystander = reference.OrderBook(), solution.OrderBook(), solution.OrderBook()
    owners = ["", "ann", "Ann", "bo", "cy", "di"][: rng.choice([2, 4, 6])]
    base, maker, history = rng.choice([0, -1, 10, 2**62]), rng.choice(SIDES), []
    for _ in range(steps):
        if rng.random() < 0.15:
            name = rng.choice(IDS)
            history.append(("cancel", name))
            assert theirs.cancel(name) == ours.cancel(name), history
        else:
            history.append(some_order(rng, owners, base, maker, scale))
            assert submit(theirs, *history[-1]) == submit(ours, *history[-1]), history
        if rng.random() < 0.4:
            side = rng.choice(SIDES)
            depth = theirs.depth(side)
            assert depth == ours.depth(side), history
            depth.clear()
    for side in SIDES:
        assert (theirs.depth(side), bystander.depth(side)) == (ours.depth(side), []), history


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_after_every_call(solution, reference, rng):
    play(solution, reference, rng, scale=1, steps=60)


@settings(max_examples=6)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_on_huge_summaries(solution, reference, rng):
    play(solution, reference, rng, scale=10**15, steps=30)


def test_many_orders_and_many_slices(solution, reference):
    def sweep(book):
        for n in range(120):
            book.submit(n, n % 40, "sell", n // 3, 3, display=2)
        seen = [book.depth("sell"), book.submit("x", 0, "buy", 99, 999, summary=True)]
        seen += [book.cancel("x"), book.submit(0, 1, "sell", 5, 1200, display=1)]
        return [*seen, book.submit("y", 2, "buy", 5, 1100, fill_or_kill=True), book.cancel(0)]

    assert sweep(solution.OrderBook()) == sweep(reference.OrderBook())


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_ids_and_owners_are_compared_exactly(solution):
    book = solution.OrderBook()
    for name in TWINS:
        assert book.submit(name, name, "sell", 5, 1) == []
    trades = book.submit("buyer", TWINS[-1], "buy", 5, 99)
    assert trades == [(name, 5, 1) for name in TWINS[:-1]]
    assert book.depth("sell") == []


def test_numbers_of_hundreds_of_digits(solution, reference):
    def trade(book):
        big = 10**400
        for n in range(3):
            book.submit(n, n, "sell", big + n % 2, 3 * big + n, display=big + 1)
        trades = book.submit("x", "x", "buy", big, 5 * big + 7, summary=True, fill_or_kill=True)
        return trades, book.depth("sell"), [book.cancel(n) for n in range(3)]

    assert trade(solution.OrderBook()) == trade(reference.OrderBook())


def test_equal_values_need_not_be_one_object(solution, reference):
    def trade(book, summary):
        for n in range(4):
            side = "SELL".lower()
            book.submit(f"id{n}", f"owner{n}", side, int("1000"), 10, display=1 + n % 2)
        options = {"summary": summary, "fill_or_kill": True}
        trades = book.submit("x", "OWNER3".lower(), "BUY".lower(), int("1000"), 17, **options)
        return trades, book.depth("SELL".lower()), [book.cancel(f"id{n}") for n in range(4)]

    for summary in False, True:
        assert trade(solution.OrderBook(), summary) == trade(reference.OrderBook(), summary)
