from hypothesis import given, settings
from hypothesis import strategies as st

orders = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from(["buy", "sell"]),
    st.integers(9, 11),
    st.integers(1, 9),
    st.none() | st.integers(1, 3),
    st.booleans(),
)


def play(module, flow):
    book = module.OrderBook()
    trades = [
        book.submit(number, *order, display=display, fill_or_kill=kill)
        for number, (*order, display, kill) in enumerate(flow)
    ]
    return trades, book.depth("buy"), book.depth("sell")


@settings(max_examples=50)
@given(flow=st.lists(orders, min_size=4, max_size=10))
def test_agrees(solution, reference, flow):
    trades, bids, asks = play(solution, flow)
    assert not (bids and asks) or bids[0][0] < asks[0][0]
    assert (trades, bids, asks) == play(reference, flow)
