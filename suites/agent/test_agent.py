import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.chat import Message, Reply
from benchproof.core.finishes import FINISHED
from benchproof.graders import assert_tool_calls, assert_true
from benchproof.records.attempts import running
from benchproof.suites.agent.cases import MOST_REPLIES, Conversation, ToolCase
from benchproof.suites.agent.grading import assert_final_answer, assert_turn, is_finished_text
from benchproof.suites.agent.simulation import Simulation, with_call_ids
from benchproof.suites.agent.suite import AGENT, LONG_CONTEXT


@pytest.mark.scored
@pytest.mark.cases(AGENT, kind=ToolCase)
async def test_tools(bench_model: BenchModel, case: ToolCase) -> None:
    request, world = case.first_request(), Simulation(case.tools, case.rules)
    messages = list(request.messages)
    for step in range(MOST_REPLIES):
        reply = with_call_ids(await bench_model.chat(messages, tools=request.tools), step)
        if reply.finish_reason not in FINISHED or not reply.tool_calls:
            break
        assert_true(case.may_call, f"no tool was needed, but {reply.tool_calls[0].name} was called")
        messages += [reply.message(), *world.run(reply.tool_calls)]
    else:
        assert_true(False, f"it was still calling tools after {MOST_REPLIES} replies")

    assert_tool_calls(reply, [])
    assert_tool_calls(
        Reply(reply.text, tool_calls=world.changes), case.changes, ordered=case.ordered
    )
    assert_true(not world.unseen(), f"it answered without the result of {world.unseen()}")
    if case.parallel:
        assert_true(world.saw_all_at_once(), "the calls were to be made together, in one reply")
    assert_final_answer(reply, case.answer)


@pytest.mark.scored
@pytest.mark.cases(AGENT, kind=Conversation)
async def test_conversation(bench_model: BenchModel, case: Conversation) -> None:
    await converse(bench_model, case, case.prompt)


@pytest.mark.scored
@pytest.mark.cases(LONG_CONTEXT)
async def test_long_context(bench_model: BenchModel, case: Conversation) -> None:
    attempt = running.attempt()
    # A repeat with the same opening would be answered from the server's prompt cache.
    opening = f"Reading {attempt.sample + 1}. " if attempt and attempt.sample else ""
    await converse(bench_model, case, opening + case.prompt)


async def converse(bench_model: BenchModel, case: Conversation, prompt: str) -> None:
    """Grading waits for the end, so a wrong answer does not make a model look quick and cheap."""
    messages: list[Message] = []
    replies: list[Reply] = []
    for said in (prompt, *(turn.said for turn in case.dialogue[1:])):
        messages.append(Message("user", said))
        replies.append(await bench_model.chat(messages))
        if not is_finished_text(replies[-1]):
            break
        messages.append(replies[-1].message())
    for number, (turn, reply) in enumerate(zip(case.dialogue, replies, strict=False), start=1):
        assert_turn(reply, turn, number)
