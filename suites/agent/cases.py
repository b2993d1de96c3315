"""The two kinds of item. Both are plain data, so their hashes cover the simulated world too."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from benchproof.core.chat import ChatRequest, Message, Reply
from benchproof.core.chat_cases import ChatCase
from benchproof.core.json_types import Json
from benchproof.suites.agent.simulation import Rule, SimulatedTool, ToolUse

MOST_REPLIES = 12
# The same for every tool case, so it hints at none of them.
SYSTEM = (
    "You act for the user through the tools provided. Call a tool only when the request needs "
    "one, and change nothing that the user did not ask for. What the user asks for is already "
    "confirmed, so do not ask for confirmation. Report only what the user or a tool told you. If "
    "a call needs a detail that the user has not given and no tool can supply, do not guess: ask "
    'for it, and make the last line of your reply "Final answer: NEED <name of the parameter>".'
)


@dataclass(frozen=True)
class Answer:
    """`values` and `form` hold one part for each thing asked, separated by semicolons."""

    values: str
    form: str
    # What may stand beside a number or a time without changing it.
    units: tuple[str, ...] = ()
    # Other spellings of `values`.
    also: tuple[str, ...] = ()

    def asked_by(self, question: str) -> str:
        return (
            f"{question}\n\nMake the last line of your answer this, with nothing else on it:\n"
            f"Final answer: {self.form}"
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolCase(ChatCase):
    tools: tuple[SimulatedTool, ...]
    rules: tuple[Rule, ...]
    answer: Answer
    # The calls that must take effect, each exactly once.
    changes: tuple[ToolUse, ...] = ()
    # Each of these three is set only where the prompt demands it.
    ordered: bool = False
    parallel: bool = False
    may_call: bool = True

    def first_request(self) -> ChatRequest:
        messages = (Message("system", SYSTEM), Message("user", self.prompt))
        return ChatRequest(messages, tuple(each.tool for each in self.tools))

    def content(self) -> Json:
        return {
            "request": self.first_request().record(),
            "writes": [each.tool.name for each in self.tools if each.writes],
            "rules": [asdict(rule) for rule in self.rules],
            "gold": [asdict(self.answer), self.changes],
            "demands": [self.ordered, self.parallel, self.may_call, MOST_REPLIES],
        }


@dataclass(frozen=True)
class Turn:
    """What the user says. Without `answer` or `shape`, any finished reply will do."""

    said: str
    answer: Answer | None = None
    # A regular expression for the whole reply, where a standing instruction fixes its look.
    shape: str | None = None


def asks(question: str, values: str, form: str, *units: str) -> Turn:
    answer = Answer(values, form, units)
    return Turn(answer.asked_by(question), answer)


def asks_dollars(question: str, amount: int) -> Turn:
    return asks(question, str(amount), "<dollars>", "$", "USD", "dollars")


@dataclass(frozen=True, kw_only=True, slots=True)
class Conversation(ChatCase):
    # The first turn says `prompt`.
    dialogue: tuple[Turn, ...]

    def content(self) -> Json:
        return [asdict(turn) for turn in self.dialogue]


def says(values: str) -> Reply:
    return Reply(f"Final answer: {values}")


def conversation(
    id: str,
    suite: str,
    slices: Mapping[str, str],
    dialogue: Sequence[Turn],
    slips: Sequence[tuple[int, Reply]],
    right: Sequence[Reply] = (),
) -> Conversation:
    """Each slip replaces the reply at one index, and makes a wrong script."""
    replies = tuple(
        right or (says(t.answer.values) if t.answer else Reply("Noted.") for t in dialogue)
    )
    return Conversation(
        id=id,
        suite=suite,
        slices=slices,
        turns=len(dialogue),
        prompt=dialogue[0].said,
        dialogue=tuple(dialogue),
        right=replies,
        wrong=tuple((*replies[:at], slip, *replies[at + 1 :]) for at, slip in slips),
    )
