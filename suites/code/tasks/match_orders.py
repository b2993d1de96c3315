from dataclasses import dataclass, replace

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Run an order book and return its trades. Orders arrive in list order, and are identified by index.
An order is (trader, side, price, quantity, peak, kind): side is "buy" or "sell", the numbers are
from 1 to 100, and kind is "limit", "ioc" or "fok".

An arriving order repeatedly meets the best resting order of the other side whose price it accepts
(a buy accepts prices up to its own, a sell prices down to its own), until it is filled or there is
none. The best has the lowest price among sells or the highest among buys, and is the first in the
queue at that price.
- If both have the same trader, the whole resting order is cancelled, and nothing is traded.
- Otherwise they trade, at the resting order's price, the smaller of the arriving order's remaining
  quantity and the resting order's visible quantity. The arriving order's own peak plays no part in
  this.

Whenever an order joins the back of the queue at its price, its visible quantity is set to the
smaller of its peak and its remaining quantity. Trades lower both its visible and its remaining
quantity. When the visible quantity reaches 0, the order leaves the queue, and at once joins the
back again if any quantity remains, so the same arriving order may meet it again.

What is left of an arriving "limit" order then joins its queue. What is left of an "ioc" order is
dropped. A "fok" order that this process would not fill completely has no effect at all: no trade,
no cancellation and no change to any queue.

Return one (arriving index, resting index, price, total quantity) for each pair of orders that
traded, in the order of the pairs' first trades.
"""


@dataclass
class _Resting:
    index: int
    remaining: int
    visible: int


def match_orders(
    orders: list[tuple[str, str, int, int, int, str]],
) -> list[tuple[int, int, int, int]]:
    book: list[_Resting] = []
    trades = []
    for index, (trader, side, price, left, peak, kind) in enumerate(orders):
        sign = 1 if side == "buy" else -1
        trial = [replace(resting) for resting in book]
        fills: dict[int, int] = {}
        while left:
            offers = [
                (sign * orders[resting.index][2], place)
                for place, resting in enumerate(trial)
                if orders[resting.index][1] != side
            ]
            if not offers or min(offers)[0] > sign * price:
                break
            place = min(offers)[1]
            best = trial[place]
            if orders[best.index][0] == trader:
                del trial[place]
                continue
            amount = min(left, best.visible)
            fills[best.index] = fills.get(best.index, 0) + amount
            left -= amount
            best.remaining -= amount
            best.visible -= amount
            if not best.visible:
                del trial[place]
                best.visible = min(orders[best.index][4], best.remaining)
                trial += [best] if best.remaining else []
        if kind == "fok" and left:
            continue
        book = trial
        trades += [(index, other, orders[other][2], amount) for other, amount in fills.items()]
        if kind == "limit" and left:
            book.append(_Resting(index, left, min(peak, left)))
    return trades


_ORDERS = st.tuples(
    st.sampled_from("abcd"),
    st.sampled_from(["buy", "sell"]),
    st.integers(9, 11),
    st.integers(1, 12),
    st.sampled_from([1, 2, 3, 20]),
    st.sampled_from(["limit"] * 4 + ["ioc", "fok"]),
)


def _sell(trader: str, quantity: int, peak: int = 99, price: int = 5) -> tuple[object, ...]:
    return trader, "sell", price, quantity, peak, "limit"


def _buy(trader: str, quantity: int, kind: str = "limit", price: int = 5) -> tuple[object, ...]:
    return trader, "buy", price, quantity, 1, kind


TASK = Task(
    reference=match_orders,
    topic="simulation",
    tier="hard",
    spec=SPEC,
    written=[
        call(
            [_sell("a", 5, 2), _sell("b", 1), _buy("c", 4, price=6)],
            gives=[(2, 0, 5, 3), (2, 1, 5, 1)],
        ),
        call([], gives=[]),
        call([_sell("a", 1), _buy("b", 1, price=4)], gives=[]),
        call(
            [_buy("a", 1), _buy("b", 1, price=7), _sell("c", 2)], gives=[(2, 1, 7, 1), (2, 0, 5, 1)]
        ),
        call([_sell("a", 1), _buy("b", 3, "ioc"), _sell("c", 1)], gives=[(1, 0, 5, 1)]),
        call([_sell("a", 6, 2), _buy("b", 6, "fok")], gives=[(1, 0, 5, 6)]),
        call([_sell("a", 2), _buy("a", 1, "ioc"), _buy("b", 1)], gives=[]),
        call(
            [_sell("a", 2), _sell("b", 1), _buy("a", 2, "fok"), _buy("c", 1)], gives=[(3, 0, 5, 1)]
        ),
        call(
            [_sell("a", 9, 3), _sell("b", 5), _buy("c", 2), _buy("c", 2)],
            gives=[(2, 0, 5, 2), (3, 0, 5, 1), (3, 1, 5, 1)],
        ),
        call(
            [_sell("a", 4, 2), _sell("b", 1), _buy("c", 2), _buy("c", 1)],
            gives=[(2, 0, 5, 2), (3, 1, 5, 1)],
        ),
    ],
    inputs=st.tuples(st.lists(_ORDERS, min_size=8, max_size=20)),
    slips=(
        Slip("lets a failed fok change the book", "[replace(resting) for resting in book]", "book"),
        Slip(
            "keeps a refilled order's place", "trial += [best] if", "trial[place:place] = [best] if"
        ),
    ),
)
