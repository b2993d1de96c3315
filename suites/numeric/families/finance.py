"""Money under exact rounding rules. Amounts are held in cents."""

from fractions import Fraction
from random import Random

from benchproof.suites.numeric.problem import DOLLARS, Problem, bullets, clock, half_up, money

_ROUNDING = "rounded to the nearest cent, with half a cent rounded up"


def loan_balance(rng: Random) -> Problem:
    principal, payment = rng.randint(900_000, 2_400_000), rng.randint(42_000, 78_000)
    tenths, months = rng.randint(41, 139), rng.randint(7, 10)
    missed, fee = rng.randint(2, months - 2), rng.randint(15, 45) * 100

    def balance(*, pays_first: bool) -> Fraction:
        owed = principal
        for month in range(1, months + 1):
            change = fee if month == missed else -payment
            charged_on = owed + change if pays_first else owed
            owed += half_up(Fraction(charged_on * tenths, 12_000)) + change
        return Fraction(owed, 100)

    return Problem(
        f"A loan of {money(principal)} has a nominal yearly rate of {tenths / 10}%. At the end of "
        f"each month, interest is added first: the balance times exactly one twelfth of the "
        f"yearly rate, {_ROUNDING}. Then a payment of {money(payment)} is subtracted. In month "
        f"{missed} alone no payment is made, and a fee of {money(fee)} is added to the balance "
        f"after that month's interest. What is the balance just after the payment of month "
        f"{months}?",
        balance(pays_first=False),
        slip=balance(pays_first=True),
        form=DOLLARS,
    )


def tiered_bill(rng: Random) -> Problem:
    first, second = rng.randint(12, 25) * 10, rng.randint(20, 35) * 10
    prices = sorted(rng.sample(range(91, 389), 3))
    standing, tax = rng.randint(700, 1900), rng.randint(45, 95)
    threshold, rebate = rng.randint(55, 80) * 100, rng.randint(6, 18)
    used = [rng.randint(60, 240), rng.randint(260, 480), rng.randint(620, 990)]
    rng.shuffle(used)

    def bill(units: int, *, exempt: int) -> int:
        tiers = (min(units, first), min(max(units - first, 0), second), units - first - second)
        energy = half_up(
            Fraction(sum(max(n, 0) * p for n, p in zip(tiers, prices, strict=True)), 10)
        )
        if energy > threshold:
            energy -= half_up(Fraction((energy - exempt) * rebate, 100))
        return half_up(Fraction((energy + standing) * (1000 + tax), 1000))

    return Problem(
        f"Electricity is billed month by month. The energy charge is {prices[0] / 10} cents a kWh "
        f"for the month's first {first} kWh, {prices[1] / 10} cents for the next {second} kWh and "
        f"{prices[2] / 10} cents for the rest. If the energy charge exceeds {money(threshold)}, a "
        f"rebate of {rebate}% of the excess is subtracted. A standing charge of {money(standing)} "
        f"is then added, and finally a tax of {tax / 10}% of the resulting amount. Each month's "
        f"energy charge, rebate and tax is {_ROUNDING}, before it is used further. A home uses "
        f"{used[0]}, {used[1]} and {used[2]} kWh in three months. What is the sum of the bills?",
        Fraction(sum(bill(units, exempt=threshold) for units in used), 100),
        slip=Fraction(sum(bill(units, exempt=0) for units in used), 100),
        form=DOLLARS,
    )


def fifo_profit(rng: Random) -> Problem | None:
    bought = [(rng.randint(40, 160), rng.randint(1100, 1900)) for _ in range(4)]
    sold = [(rng.randint(25, 120), rng.randint(2000, 2900)) for _ in range(4)]
    fee, stock, lines = rng.randint(350, 990), 0, []
    for (units_in, cost), (units_out, price) in zip(bought, sold, strict=True):
        stock += units_in - units_out
        if stock <= 0:
            return None
        lines += [f"buys {units_in} at {money(cost)}", f"sells {units_out} at {money(price)}"]
    takings = sum(units * price - fee for units, price in sold)

    def profit(lots: list[tuple[int, int]]) -> Fraction:
        left, cost = sum(units for units, _ in sold), 0
        for units, price in lots:
            cost += min(units, left) * price
            left = max(left - units, 0)
        return Fraction(takings - cost, 100)

    return Problem(
        "A dealer starts with no stock and trades one kind of valve. In this order, with prices "
        f"per valve, the dealer:{bullets(lines)}Each of the sales costs a flat fee of "
        f"{money(fee)}. Valves are sold first in, first out. What is the realised profit: the "
        "sales revenue, less the fees, less the purchase cost of the valves that were sold?",
        profit(bought),
        slip=profit(bought[::-1]),
        form=DOLLARS,
    )


def shift_pay(rng: Random) -> Problem:
    rate, premium = rng.randint(1700, 3400), rng.randint(150, 475)
    starts = [rng.randrange(5 * 60, 23 * 60, 5) for _ in range(4)]
    shifts = [(start, start + rng.randrange(6 * 60, 12 * 60, 5)) for start in starts]
    nights = ((0, 6 * 60), (22 * 60, 30 * 60))
    worked = sum(end - start for start, end in shifts)
    at_night = sum(
        max(min(end, dawn) - max(start, dusk), 0) for start, end in shifts for dusk, dawn in nights
    )

    def pay(overtime: int) -> Fraction:
        cent_minutes = (worked + Fraction(overtime, 2)) * rate + at_night * premium
        return Fraction(half_up(cent_minutes / 60), 100)

    return Problem(
        f"A technician earns {money(rate)} an hour, pro rata by the minute. Within each shift, "
        f"time beyond the first 8 hours is paid at 1.5 times that rate. Any time between 22:00 and "
        f"06:00 earns a further {money(premium)} an hour, also pro rata, which is never "
        f"multiplied. These four separate shifts have no breaks, and one that ends at an earlier "
        f"clock time than it starts runs past midnight:"
        + bullets(f"{clock(start)} to {clock(end)}" for start, end in shifts)
        + f"Only the total is {_ROUNDING}. What is the total pay?",
        pay(sum(max(end - start - 480, 0) for start, end in shifts)),
        slip=pay(max(worked - 4 * 480, 0)),
        form=DOLLARS,
    )


FAMILIES = (loan_balance, tiered_bill, fifo_profit, shift_pay)
