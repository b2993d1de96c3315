"""Runs of entries about one project, each with two questions that they settle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from benchproof.suites.agent.cases import Turn, asks, asks_dollars
from benchproof.suites.agent.logbook import TRADES


@dataclass(frozen=True)
class Thread:
    # In the order in which they happened.
    entries: Sequence[str]
    # Only one thread of a log is asked about, so the questions are built on demand.
    dialogue: Callable[[], tuple[Turn, Turn]]
    # What a careless reader would answer to each.
    slips: tuple[object, object]


# From a project, and a supply of firms that no other thread names.
Kind = Callable[[Random, str, Iterator[str]], Thread]


def gate_codes(rng: Random, project: str, _: Iterator[str]) -> Thread:
    main, service, store = rng.sample(range(1000, 10_000), 3)
    return Thread(
        (
            f"The code for the main gate at the {project} has been set to {main}.",
            f"The code for the service gate at the {project} has been set to {service}.",
            f"The code for the tool store at the {project} has been set to {store}.",
        ),
        lambda: (
            asks(f"What is the code for the main gate at the {project}?", str(main), "<code>"),
            asks("And the code for the tool store at the same site?", str(store), "<code>"),
        ),
        (service, main),
    )


def budget(rng: Random, project: str, _: Iterator[str]) -> Thread:
    first, second, third, refused = (n * 100 for n in rng.sample(range(400, 9900), 4))
    return Thread(
        (
            f"The board approved a budget of ${first:,} for the {project}.",
            f"After new estimates, the budget of the {project} was changed to ${second:,}.",
            f"The board replaced the budget of the {project} with one of ${third:,}.",
            f"A request to set the budget of the {project} at ${refused:,} was turned down.",
        ),
        lambda: (
            asks_dollars(f"What is the budget of the {project} at the end of the log?", third),
            asks_dollars("What was it just before it last changed?", second),
        ),
        (refused, first),
    )


def invoices(rng: Random, project: str, _: Iterator[str]) -> Thread:
    trades, amounts = rng.sample(TRADES, 4), rng.sample(range(1100, 9900), 4)
    returned = rng.randrange(3)
    kept = [amount for index, amount in enumerate(amounts) if index != returned]
    paid = [
        f"The office paid ${amount:,} for {trade} at the {project}."
        for trade, amount in zip(trades, amounts, strict=True)
    ]
    refund = f"The payment for {trades[returned]} at the {project} was an error, and was returned."
    return Thread(
        (*paid[:3], refund, paid[3]),
        lambda: (
            asks_dollars(
                f"How much has the office paid for work at the {project} in all, leaving out any "
                "payment that was returned?",
                sum(kept),
            ),
            asks_dollars("How large was the payment that was returned?", amounts[returned]),
        ),
        (sum(amounts), amounts[3]),
    )


def contractor(rng: Random, project: str, firms: Iterator[str]) -> Thread:
    old, new = next(firms), next(firms)
    old_number, new_number = rng.sample(range(10_000, 100_000), 2)
    return Thread(
        (
            f"{new} is registered as supplier number {new_number}.",
            f"The contract for the {project} was awarded to {old}.",
            f"{old} is registered as supplier number {old_number}.",
            f"The contract for the {project} has passed to {new}.",
        ),
        lambda: (
            asks(
                f"What is the supplier number of the firm that holds the contract for the "
                f"{project} at the end of the log?",
                str(new_number),
                "<number>",
            ),
            asks("And that of the firm that held it before?", str(old_number), "<number>"),
        ),
        (old_number, new_number),
    )


KINDS: tuple[Kind, ...] = (gate_codes, budget, invoices, contractor)
