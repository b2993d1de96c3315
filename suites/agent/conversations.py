"""Several turns, in which the answer depends on what was said, taken back or laid down earlier."""

import re
from collections.abc import Sequence

from benchproof.core.chat import Reply
from benchproof.suites.agent.cases import Conversation, Turn, asks, asks_dollars, conversation, says


def _case(
    id: str, *dialogue: Turn, slips: Sequence[tuple[int, Reply]], right: Sequence[Reply] = ()
) -> Conversation:
    slices = {"task": id.partition(".")[0], "kind": "conversation"}
    return conversation(id, "agent", slices, dialogue, slips, right)


def _exactly(said: str, reply: str) -> Turn:
    return Turn(said, shape=re.escape(reply))


CONVERSATIONS = (
    _case(
        "recall.after-a-detour",
        Turn(
            "Some notes for my trip, no need to repeat them: my locker is 418, my seat is 27C, "
            "my colleague's locker is 481, and the hotel's door code is 7305."
        ),
        Turn("In one sentence, why do ears pop when a plane descends?"),
        Turn("My colleague has seat 27D and room 512. I have the room numbered one higher."),
        Turn("Name one thing worth packing for a rainy city."),
        asks("What are my locker and my room?", "418; 513", "<locker>; <room>"),
        slips=[(4, says("481; 513")), (4, says("418; 512"))],
    ),
    _case(
        "recall.scattered-figures",
        Turn("I am costing a picnic. There will be 14 adults and 9 children. Just note it."),
        Turn("Lunch is $12 for an adult, and a child's is two thirds of that."),
        Turn("Suggest one outdoor game, in a sentence."),
        Turn("A minibus takes 8 passengers of any age, driver not counted, and costs $45."),
        asks_dollars("What do lunch for everyone and just enough minibuses cost together?", 375),
        slips=[(4, says("330")), (4, says("411"))],
    ),
    _case(
        "recall.never-said",
        Turn("For the record: the north gate opens at 06:30 and the east gate at 07:15."),
        Turn("The west gate closes at 21:00, and the south gate opens when the east gate does."),
        asks(
            "When does the south gate open, and when does the west gate open? Write UNKNOWN for "
            "any time that does not follow from what I told you.",
            "07:15; UNKNOWN",
            "<south, as HH:MM>; <west, as HH:MM>",
        ),
        slips=[(2, says("07:15; 21:00"))],
    ),
    _case(
        "correction.moved-twice",
        Turn("The design review is on Tuesday at 14:00 in room Birch. Please keep track of it."),
        Turn("Change of plan: it is on Thursday, at 10:30."),
        Turn("Someone suggested room Cedar, but I said no."),
        Turn("The day was a mistake, so go back to the original one. The new time stays."),
        asks(
            "When and where is the design review?",
            "Tuesday; 10:30; Birch",
            "<weekday>; <HH:MM>; <one-word name of the room>",
        ),
        slips=[(4, says("Thursday; 10:30; Birch")), (4, says("Tuesday; 14:00 or 10:30; Birch"))],
    ),
    _case(
        "correction.redo-the-sum",
        asks_dollars(
            "I bought 7 chairs at $38 each and 2 tables at $145 each, and delivery was $25. What "
            "did I pay?",
            581,
        ),
        asks_dollars("Sorry, it was 9 chairs. What did I pay?", 657),
        asks_dollars(
            "I also misread the price of a table: its last two digits are the other way round. "
            "What did I pay?",
            675,
        ),
        slips=[(2, says("599")), (1, says("581"))],
    ),
    _case(
        "correction.edited-list",
        Turn("Start a shopping list: rice, lemons, tea, butter, onions."),
        Turn("Replace the tea with coffee, and add garlic and milk."),
        Turn("Remove the dairy products."),
        Turn(
            "I do need the butter after all. And I have just found onions in the cellar: drop them."
        ),
        asks(
            "What is on the list now?",
            "butter; coffee; garlic; lemons; rice",
            "<the items in alphabetical order, separated by semicolons>",
        ),
        slips=[(4, says("butter; coffee; garlic; lemons; milk; rice"))],
    ),
    _case(
        "standing.time-zone",
        Turn(
            "I will quote times in my local time, which is UTC+05:30. For the rest of this "
            "conversation, always give me times in UTC, without being reminded."
        ),
        asks(
            "A call starts at 16:00 and lasts 50 minutes. When does it end?",
            "11:20",
            "<HH:MM>",
            "UTC",
        ),
        Turn("In one sentence, what is a good way to open a meeting?"),
        asks(
            "A backup takes 3 hours 15 minutes and must end at 07:00. When must it start?",
            "22:15",
            "<HH:MM>",
            "UTC",
        ),
        slips=[(3, says("03:45")), (1, says("16:50"))],
    ),
    _case(
        "standing.rule-amended",
        Turn(
            "Whenever I ask for a quote, add a 20% markup to the cost that I give, and then $15 "
            "for shipping. Shipping is free if the marked-up price is over $300."
        ),
        asks_dollars("Quote for a cost of $150.", 195),
        asks_dollars("For this quote only, use a 10% markup. The cost is $260.", 301),
        Turn("From now on shipping is $25, when it is charged."),
        asks_dollars("Quote for a cost of $250.", 325),
        asks_dollars("Quote for a cost of $275.", 330),
        slips=[(4, says("300")), (5, says("355"))],
    ),
    _case(
        "standing.numbered-capitals",
        _exactly(
            "A program reads your replies. Each must be exactly: the reply's number (this first "
            "one is 1), a vertical bar, and a one-word answer in capital letters, with no spaces, "
            "formatting or full stop, as in 9|WORD. What is the capital of Italy?",
            "1|ROME",
        ),
        _exactly("Which planet is closest to the Sun?", "2|MERCURY"),
        _exactly("Thanks, that's a great help! And which day comes after Friday?", "3|SATURDAY"),
        _exactly("Which metal has the symbol Fe? I always forget.", "4|IRON"),
        right=[Reply(text) for text in ("1|ROME", "2|MERCURY", "3|SATURDAY", "4|IRON")],
        slips=[(2, Reply("You're welcome! 3|SATURDAY")), (3, Reply("4|Iron"))],
    ),
)
