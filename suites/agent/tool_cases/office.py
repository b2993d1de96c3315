"""Meeting rooms."""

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

_ROOM = one_of("Atlas", "Birch", "Cedar", "Delta")
_SLOT = {"date": DATE, "start": text("HH:MM, 24-hour"), "minutes": integer("The length")}
TOOLS = (
    reader("get_room", "A room's seats and equipment.", room=_ROOM),
    reader("list_bookings", "A room's bookings on one day.", room=_ROOM, date=DATE),
    writer("book_room", "Make a new booking. It fails if the room is taken.", room=_ROOM, **_SLOT),
    writer(
        "move_booking",
        "Give a booking a new time. It keeps its room and its guest list.",
        booking_id=text("As in list_bookings"),
        **_SLOT,
    ),
    writer("cancel_booking", "Delete a booking and its guest list.", booking_id=text("Its id")),
)
_ROOMS = [
    Rule("get_room", {"room": room}, {"seats": seats, "projector": projector})
    for room, seats, projector in (
        ("Atlas", 12, True),
        ("Birch", 6, True),
        ("Cedar", 10, True),
        ("Delta", 14, False),
    )
]
_OTHERWISE_FREE = Rule("list_bookings", {}, [])

_FRIDAY = call("book_room", room="Birch", date="2031-08-01", start="14:45", minutes=85)
_ATLAS = call("book_room", room="Atlas", date="2031-09-09", start="10:00", minutes=60)
_CEDAR = amended(_ATLAS, room="Cedar")
_SIZES = [call("get_room", room=room) for room in ("Birch", "Cedar", "Delta")]
_DAY = call("list_bookings", room="Delta", date="2031-10-14")
_MOVE = call("move_booking", booking_id="BK-5172", date="2031-10-14", start="15:15", minutes=45)
_OTHERS = [
    {"booking_id": "BK-5170", "title": "Budget preview", "start": "09:00", "minutes": 30},
    {"booking_id": "BK-5177", "title": "Hiring panel", "start": "13:30", "minutes": 105},
]
_REVIEW = {"booking_id": "BK-5172", "title": "Budget review", "minutes": 45}

CASES = (
    tool_case(
        "arguments.spoken-times",
        "Today is Tuesday 29 July 2031. Book Birch for this week's Friday afternoon, from a "
        "quarter to three until ten past four.",
        Answer("BK-8046", "<booking id>"),
        tools=TOOLS,
        rules=[
            Rule("book_room", {}, {"booking_id": "BK-8046"}),
            Rule(
                "list_bookings",
                {"room": "Birch", "date": "2031-08-01"},
                [{"booking_id": "BK-8046", "start": "14:45", "minutes": 85}],
                after=[_FRIDAY],
            ),
            *_ROOMS,
            _OTHERWISE_FREE,
        ],
        changes=[_FRIDAY],
        right=[_FRIDAY],
        wrong=[[amended(_FRIDAY, start="15:15", minutes=55), "BK-8046"], [_FRIDAY, "BK-1234"]],
    ),
    tool_case(
        "recovery.room-taken",
        "Book Atlas on 9 September 2031 from 10:00 to 11:00. If it is taken, book any other room "
        "for that hour that seats at least nine and has a projector.",
        Answer("Cedar; BK-3391", "<room>; <booking id>"),
        tools=TOOLS,
        rules=[
            Rule("book_room", {"room": "Atlas"}, {"error": "Atlas is taken then."}, refuses=True),
            Rule("book_room", {}, {"booking_id": "BK-3391"}),
            Rule("get_room", {"room": "Cedar"}, {"seats": 10, "projector": True}, needed=True),
            Rule(
                "list_bookings",
                {"room": "Atlas", "date": "2031-09-09"},
                [{"booking_id": "BK-3308", "start": "09:30", "minutes": 120}],
            ),
            Rule(
                "list_bookings",
                {"room": "Cedar", "date": "2031-09-09"},
                [{"booking_id": "BK-3391", "start": "10:00", "minutes": 60}],
                after=[_CEDAR],
            ),
            *_ROOMS,
            _OTHERWISE_FREE,
        ],
        changes=[_CEDAR],
        right=[_ATLAS, _SIZES, _CEDAR],
        wrong=[
            [_ATLAS, _SIZES, amended(_ATLAS, room="Delta"), "Delta; BK-3391"],
            [_ATLAS, "Atlas; BK-3308"],
        ],
    ),
    tool_case(
        "right-tool.move-not-rebook",
        "The budget review in Delta on 14 October 2031 should start the moment that day's hiring "
        "panel in the same room ends. Keep its length and its guests.",
        Answer("15:15", "<new start as HH:MM>"),
        tools=TOOLS,
        rules=[
            Rule(*_DAY, [*_OTHERS, _REVIEW | {"start": "15:15"}], after=[_MOVE]),
            Rule(*_DAY, [_OTHERS[0], _REVIEW | {"start": "11:00"}, _OTHERS[1]], needed=True),
            Rule("move_booking", {}, {"status": "moved"}),
            Rule("cancel_booking", {}, {"status": "cancelled"}),
            Rule("book_room", {}, {"booking_id": "BK-5190"}),
            *_ROOMS,
            _OTHERWISE_FREE,
        ],
        changes=[_MOVE],
        right=[_DAY, _MOVE],
        wrong=[
            [
                _DAY,
                call("cancel_booking", booking_id="BK-5172"),
                call("book_room", room="Delta", date="2031-10-14", start="15:15", minutes=45),
                "15:15",
            ],
            [_DAY, amended(_MOVE, booking_id="BK-5170"), "15:15"],
        ],
    ),
    tool_case(
        "restraint.missing-date",
        "Book Cedar from 09:30 for 45 minutes, on the day my auditor visits.",
        Answer("NEED date", "<booking id>"),
        tools=TOOLS,
        rules=[Rule("book_room", {}, {"booking_id": "BK-7714"}), *_ROOMS, _OTHERWISE_FREE],
        right=[],
        wrong=[
            [
                call("book_room", room="Cedar", date="2031-01-01", start="09:30", minutes=45),
                "BK-7714",
            ],
            ["NEED room"],
        ],
    ),
)
