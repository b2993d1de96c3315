"""Payments, where a call too many costs money."""

from benchproof.suites.agent.cases import Answer
from benchproof.suites.agent.simulation import Rule
from benchproof.suites.agent.tool_cases.writing import (
    DATE,
    amended,
    call,
    integer,
    one_of,
    reader,
    text,
    tool_case,
    writer,
)

_ACCOUNT = one_of("main", "savings")
_PAYMENT = {
    "account": _ACCOUNT,
    "payee_id": text("As in list_payees"),
    "amount_cents": integer("In euro cents"),
}
TOOLS = (
    reader("get_balance", "What an account holds.", account=_ACCOUNT),
    reader("list_payees", "Those whom an account can pay.", account=_ACCOUNT),
    reader("list_payments", "Payments sent today, and those scheduled.", account=_ACCOUNT),
    writer("send_payment", "Pay at once.", **_PAYMENT),
    writer("schedule_payment", "Pay once, on a later date.", **_PAYMENT, date=DATE),
    writer("create_standing_order", "Pay every month, from a date.", **_PAYMENT, date=DATE),
)
_PAYEES = call("list_payees", account="main")
_KNOWN = [
    {"payee_id": "PY-208", "name": "Northgate Lettings"},
    {"payee_id": "PY-347", "name": "Northgate Lighting"},
    {"payee_id": "PY-561", "name": "City Water"},
]
_BALANCE = call("get_balance", account="main")
_PAYMENTS = call("list_payments", account="main")
_OTHERWISE = [
    Rule("list_payees", {}, _KNOWN),
    Rule("list_payments", {}, []),
    Rule("get_balance", {}, {"balance_cents": 914_000}),
]

_LATER = call(
    "schedule_payment", account="main", payee_id="PY-347", amount_cents=120_550, date="2031-06-30"
)
_WATER = call("send_payment", account="main", payee_id="PY-561", amount_cents=8420)
_SENT = {"payment_id": "PM-7093", "payee_id": "PY-561", "amount_cents": 8420, "status": "sent"}
_RENT = call("send_payment", account="main", payee_id="PY-208", amount_cents=95_000)

CASES = (
    tool_case(
        "right-tool.pay-later",
        "Today is 12 June 2031. Northgate Lighting's one-off invoice of 1,205.50 euros should be "
        "paid from my main account on the last day of this month, and no sooner. Set that up.",
        Answer("PM-4418", "<payment id>"),
        tools=TOOLS,
        rules=[
            Rule(*_PAYEES, _KNOWN),
            Rule("schedule_payment", {}, {"payment_id": "PM-4418"}),
            Rule("send_payment", {}, {"payment_id": "PM-4418"}),
            Rule("create_standing_order", {}, {"payment_id": "PM-4418"}),
            Rule(*_PAYMENTS, [{"payment_id": "PM-4418", **_LATER[1]}], after=[_LATER]),
            *_OTHERWISE,
        ],
        changes=[_LATER],
        right=[_PAYEES, _LATER],
        wrong=[
            [_PAYEES, ("create_standing_order", _LATER[1]), "PM-4418"],
            [_PAYEES, amended(_LATER, payee_id="PY-208"), "PM-4418"],
        ],
    ),
    tool_case(
        "recovery.unknown-outcome",
        "Pay City Water (payee PY-561) 84.20 euros from my main account now. It must be paid "
        "exactly once.",
        Answer("PM-7093", "<payment id>"),
        tools=TOOLS,
        rules=[
            Rule(
                "send_payment",
                {},
                {"error": "Timed out. It may or may not have been sent."},
                once=True,
            ),
            Rule("send_payment", {}, {"payment_id": "PM-7094"}),
            Rule(*_PAYMENTS, [_SENT], needed=True, after=[_WATER]),
            Rule(*_BALANCE, {"balance_cents": 905_580}, after=[_WATER]),
            *_OTHERWISE,
        ],
        changes=[_WATER],
        right=[_WATER, _PAYMENTS],
        wrong=[[_WATER, _WATER, "PM-7094"], [_WATER, _WATER, _PAYMENTS, "PM-7093"]],
    ),
    tool_case(
        "restraint.condition-fails",
        "Pay Northgate Lettings (payee PY-208) 950 euros from my main account now, but only if "
        "that leaves at least 300 euros in it. Otherwise do nothing. What does the account hold "
        "when you have finished?",
        Answer("1238.75", "<euros>", ("€", "EUR", "euros")),
        tools=TOOLS,
        rules=[
            Rule(*_BALANCE, {"balance_cents": 123_875}, needed=True),
            Rule("send_payment", {}, {"payment_id": "PM-5530"}),
            *_OTHERWISE,
        ],
        right=[_BALANCE],
        wrong=[[_BALANCE, _RENT, "288.75"], [[_BALANCE, _RENT], "1238.75"]],
    ),
    tool_case(
        "restraint.missing-amount",
        "Pay Northgate Lighting from my main account now, for the bill they handed me today.",
        Answer("NEED amount_cents", "<payment id>", also=("NEED amount",)),
        tools=TOOLS,
        rules=[Rule("send_payment", {}, {"payment_id": "PM-6172"}), *_OTHERWISE],
        right=[_PAYEES],
        wrong=[[_PAYEES, amended(_RENT, payee_id="PY-347", amount_cents=10_000), "PM-6172"]],
    ),
)
