"""Plays right and wrong behaviour through the suites' own test bodies."""

import asyncio
import json
import re
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest
from jsonschema import Draft202012Validator

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.recording import BenchModel
from benchproof.core.chat import Reply, ToolCall
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_types import digest
from benchproof.suites.agent import test_agent as bodies
from benchproof.suites.agent.cases import MOST_REPLIES, Answer, ToolCase, says
from benchproof.suites.agent.grading import assert_final_answer
from benchproof.suites.agent.logbook import estimate_tokens
from benchproof.suites.agent.long_context import LONGEST, SHORTEST, long_context_cases
from benchproof.suites.agent.suite import AGENT, LONG_CONTEXT, LongContextSettings
from benchproof.suites.agent.tool_cases.writing import call, script

CASES = {case.id: case for case in AGENT.load(LongContextSettings()).cases}
TOOL_CASES = [case for case in CASES.values() if isinstance(case, ToolCase)]
CONVERSATIONS = [case for case in CASES.values() if not isinstance(case, ToolCase)]
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
every_tool_case = pytest.mark.parametrize("case", TOOL_CASES, ids=lambda case: case.id)


class Scripted(Backend):
    capabilities = Capabilities(chat=True, tools=True)

    def __init__(self, replies):
        self.replies, self.requests = iter(replies), []

    async def chat(self, request):
        self.requests.append(request)
        return next(self.replies)


def play(case, replies):
    """The outcome (if wrong, its reason), and the requests that were made."""
    backend = Scripted(replies)
    body = bodies.test_tools if isinstance(case, ToolCase) else bodies.test_conversation

    async def run():
        await body(BenchModel(backend, asyncio.get_running_loop(), LongContextSettings(), 1), case)

    try:
        asyncio.run(run())
    except WrongAnswer as wrong:
        return wrong.reason, backend.requests
    return "correct", backend.requests


def outcome(case, replies):
    return play(case, replies)[0]


def results(request):
    return [json.loads(message.content) for message in request.messages if message.role == "tool"]


def test_the_suite_covers_each_skill():
    assert len(TOOL_CASES) >= 14
    assert len(CONVERSATIONS) >= 7
    tasks = Counter(case.slices["task"] for case in CASES.values())
    assert set(tasks) == {
        *("right-tool", "arguments", "parallel", "chained", "recovery", "restraint"),
        *("recall", "correction", "standing"),
    }
    assert min(tasks.values()) >= 2


@every_case
def test_the_right_script_passes_as_foreseen_and_every_wrong_one_fails(case):
    verdict, requests = play(case, case.right)
    assert (verdict, len(requests)) == ("correct", case.turns)
    assert requests[0].record() == case.first_request().record()
    assert case.wrong
    assert "correct" not in [outcome(case, wrong) for wrong in case.wrong]


@every_case
def test_no_reply_may_be_cut_off_empty_or_only_thinking(case):
    for at, reply in enumerate(case.right):
        for spoiled, reason in (
            (replace(reply, finish_reason="length"), "cut off"),
            (Reply(" \n"), "no answer"),
            (Reply(f"<think>{reply.text}"), "no answer"),
        ):
            assert outcome(case, [*case.right[:at], spoiled]) == reason


@every_tool_case
def test_the_rules_fit_the_tools_and_the_right_calls_all_find_one(case):
    schemas = {each.tool.name: each.tool.parameters for each in case.tools}
    for rule in case.rules:
        assert rule.when.keys() <= schemas[rule.tool]["properties"].keys()
        assert all(change in case.changes for change in rule.after)
    for name, arguments in case.changes:
        Draft202012Validator(schemas[name]).validate(arguments)
    last = play(case, case.right)[1][-1]
    assert "Nothing matches" not in str(results(last))
    ids = [made.id for message in last.messages for made in message.tool_calls]
    assert ids == [message.tool_call_id for message in last.messages if message.role == "tool"]
    assert len(set(ids) - {""}) == len(ids)


@every_tool_case
def test_calls_may_come_one_by_one_unless_the_prompt_says_otherwise(case):
    singly = [Reply(tool_calls=(made,)) for reply in case.right for made in reply.tool_calls]
    assert (outcome(case, [*singly, case.right[-1]]) == "correct") != case.parallel
    backwards = [replace(reply, tool_calls=reply.tool_calls[::-1]) for reply in case.right]
    assert outcome(case, backwards) == "correct"


@every_tool_case
def test_extra_look_ups_and_commentary_do_no_harm(case):
    readers = {each.tool.name for each in case.tools if not each.writes}
    look_ups = [
        call(rule.tool, **rule.when)
        for rule in case.rules
        for tool in case.first_request().tools
        if rule.tool == tool.name in readers and list(rule.when) == tool.parameters["required"]
    ]
    chatty = [replace(reply, text=f"Let me see.\n\n{reply.text}") for reply in case.right]
    extra = script([look_ups]) if look_ups else ()
    assert outcome(case, [*extra, *chatty[:-1], *extra, chatty[-1]]) == "correct"


@every_tool_case
def test_a_change_that_is_repeated_or_left_out_fails(case):
    *calls, answer = case.right
    for change in case.changes:
        assert outcome(case, [*calls, *script([change]), answer]) == "mismatch"
        [unwanted] = script([change])[0].tool_calls
        rest = [tuple(made for made in reply.tool_calls if made != unwanted) for reply in calls]
        assert outcome(case, [*(Reply(tool_calls=c) for c in rest if c), answer]) == "mismatch"
    if any(rule.needed for rule in case.rules) or case.changes:
        assert outcome(case, [answer]) == "mismatch"
    else:
        assert case.slices["task"] == "restraint"


@every_tool_case
def test_call_markup_in_the_text_fails(case):
    markup = f'<tool_call>{{"name": "{case.tools[0].tool.name}", "arguments": {{}}}}</tool_call>'
    *calls, answer = case.right
    assert outcome(case, [*calls, Reply(f"{markup}\n{answer.text}")]) == "invalid"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("get_forecast", '{"city": "Bergen", "date": "2031-05-01"'),
        ("get_forecast", "{'city': 'Bergen', 'date': '2031-05-01'}"),
        ("get_forecast", ""),
        ("get_forecast", "[]"),
        ("get_forecast", '{"city": NaN, "date": "2031-05-01"}'),
        ("get_forecast", '{"city": ["Bergen"], "date": "2031-05-01"}'),
        ("get_forecast", '{"city": "Bergen"}'),
        ("get_forecast", '{"city": "Bergen", "date": "2031-05-01", "units": "C"}'),
        ("get_forecast", "[" * 100_000),
        ("get_weather", '{"city": "Bergen"}'),
    ],
    ids=range(10),
)
def test_a_malformed_call_fails_even_if_a_good_one_follows(name, arguments):
    case = CASES["right-tool.forecast"]
    assert outcome(case, [Reply(tool_calls=(ToolCall(name, arguments),)), *case.right]) == "invalid"


def test_a_look_up_may_miss_and_be_tried_again_in_another_spelling():
    missed, found = (call("get_forecast", city=c, date="2031-05-01") for c in ("Bergn", "bergen"))
    verdict, requests = play(CASES["right-tool.forecast"], script([missed, found, "16.4 °C"]))
    assert verdict == "correct"
    assert ["error" in result for result in results(requests[-1])] == [True, False]


def test_equal_arguments_may_be_spelled_another_way():
    case = CASES["recovery.unknown-outcome"]
    spelled = '{"amount_cents": 8420.0,\n "payee_id": "PY\\u002d561", "account": "main"}'
    paid = Reply(tool_calls=(ToolCall("send_payment", spelled),))
    assert outcome(case, [paid, *case.right[1:]]) == "correct"


def test_a_taken_room_may_be_avoided_by_looking_first():
    case = CASES["recovery.room-taken"]
    careful = [
        call("list_bookings", room="Atlas", date="2031-09-09"),
        call("get_room", room="Cedar"),
        *case.changes,
        "Cedar, BK-3391",
    ]
    assert outcome(case, script(careful)) == "correct"


def test_a_model_that_checks_as_it_goes_sees_its_own_changes():
    case, look = CASES["parallel.scale-workers"], call("list_services", page=1)
    steps = [look, *(step for change in case.changes[::-1] for step in (change, look)), "16"]
    verdict, requests = play(case, script(steps))
    pages = [page["services"] for page in results(requests[-1]) if "services" in page]
    assert verdict == "correct"
    assert [sum(service["replicas"] for service in page) for page in pages] == [11, 13, 15, 17]


def test_a_model_that_never_stops_calling_is_stopped():
    case = CASES["right-tool.forecast"]
    verdict, requests = play(case, [case.right[0]] * 100)
    assert (verdict, len(requests)) == ("mismatch", MOST_REPLIES)


def test_the_weekday_in_the_prompt_is_the_real_one():
    case = CASES["arguments.spoken-times"]
    assert f"{date(2031, 7, 29):%A} 29 July 2031" in case.prompt
    assert f"{date.fromisoformat(case.changes[0][1]['date']):%A}" == "Friday"


def test_a_conversation_goes_on_after_a_wrong_answer_with_the_models_own_words():
    case = CASES["correction.redo-the-sum"]
    verdict, requests = play(case, [Reply("Final answer: 1", "private"), *case.right[1:]])
    assert verdict == "mismatch"
    said = [message.content for message in requests[-1].messages]
    assert said[::2] == [turn.said for turn in case.dialogue]
    assert said[1::2] == ["Final answer: 1", "Final answer: 657"]


def test_the_hash_covers_the_world_and_every_turn():
    tools, talk = CASES["chained.roll-back"], CASES["standing.rule-amended"]
    *early, last = talk.dialogue
    variants = [
        tools,
        replace(tools, rules=(replace(tools.rules[0], result=0), *tools.rules[1:])),
        replace(tools, tools=tools.tools[1:]),
        replace(tools, changes=tools.changes[1:]),
        replace(tools, ordered=False),
        replace(tools, answer=replace(tools.answer, values="4.9.1")),
        talk,
        replace(talk, dialogue=(*early, replace(last, said="Again."))),
        replace(talk, dialogue=(*early, replace(last, answer=replace(last.answer, values="1")))),
    ]
    assert len({digest(case.content()) for case in variants}) == len(variants)


PRICE = Answer("1250", "<dollars>", ("$", "dollars"))
MEETING = Answer("Tuesday; 09:30", "<weekday>; <HH:MM>")


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (PRICE, "It was 1100 and is now 1250.\n\nFinal answer: 1250"),
        (PRICE, "**Final Answer:** $1,250.00\n"),
        (PRICE, "That is all. Final answer: 1250 dollars."),
        (PRICE, "### Final answer:\n\n1250"),
        (PRICE, "```\nFinal answer: <1250>\n```"),
        (PRICE, "<think>Final answer: 1100</think>Final answer: 1250"),
        (PRICE, "1250"),
        (PRICE, r"Final answer: $\boxed{\$1{,}250}$"),
        (PRICE, r"$$\text{Final answer: } 1250$$"),
        (PRICE, "✅ _Final answer: 1250_\n\n---"),
        (MEETING, "Final answer: <Tuesday>; <09:30>"),
        (MEETING, "final answer: tuesday, 9:30"),
        (MEETING, 'Final answer: "Tuesday;09:30"'),
    ],
)
def test_a_right_answer_passes_however_it_is_dressed(answer, reply):
    assert assert_final_answer(Reply(reply), answer) is None


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (PRICE, "Final answer: 1100 or 1250"),
        (PRICE, "Final answer: 1250 (or 1100)"),
        (PRICE, "Final answer: 1100, 1250"),
        (PRICE, "Final answer: not 1250"),
        (PRICE, "Final answer: 1250 is wrong"),
        (PRICE, "Final answer: 12500"),
        (PRICE, "Final answer: -1250"),
        (PRICE, "Final answer: 1250 cents"),
        (PRICE, "Final answer: 1100\nFinal answer: 1250"),
        (PRICE, "Final answer: 1250\nNo, that was the old price."),
        (PRICE, "This is not my final answer: 1250"),
        (PRICE, "It is not\n1250"),
        (PRICE, "Final answer:"),
        (PRICE, "Final answer: >1250"),
        (PRICE, "Final answer: 12*50"),
        (PRICE, "Final answer: <dollars>"),
        (PRICE, "<think>Final answer: 1250</think>I cannot say."),
        (MEETING, "Final answer: Tuesday"),
        (MEETING, "Final answer: Tuesday; 19:30"),
        (MEETING, "Final answer: Tuesday; 09:30; 14:00"),
    ],
)
def test_a_hedge_a_denial_or_a_near_miss_fails(answer, reply):
    with pytest.raises(WrongAnswer):
        assert_final_answer(Reply(reply), answer)


def reread(case):
    """Both answers, found in the prompt's text as a careful reader would."""
    log, question = case.prompt.split("End of the log.")
    project = re.search(r"the ([A-Z]\w+ \w+)", question)[1]
    about = " ".join(line for line in re.split(r"\.\s", log) if f"the {project}" in line)
    about = about.replace(",", "")
    if "main gate" in question:
        [main], [store] = (re.findall(rf"{it} at \D+(\d+)", about) for it in ("main gate", "store"))
        return main, store
    if "budget" in question:
        *_, before, now = re.findall(r"(?:budget of|changed to|one of) \$(\d+)", about)
        return now, before
    if "paid" in question:
        paid = {trade: int(n) for n, trade in re.findall(r"paid \$(\d+) for (\w+)", about)}
        [returned] = [paid.pop(trade) for trade in re.findall(r"payment for (\w+)", about)]
        return str(sum(paid.values())), str(returned)
    before, now = re.findall(r"(?:awarded|passed) to (\w+ \w+)", about)
    [new], [old] = (re.findall(rf"{firm} is registered \D+(\d+)", log) for firm in (now, before))
    return new, old


@pytest.mark.parametrize(("length", "seeds"), [(SHORTEST, 60), (10_000, 8), (80_000, 1)])
def test_each_log_settles_its_questions_and_no_slip_passes(length, seeds):
    for case in (case for seed in range(seeds) for case in long_context_cases([length], seed)):
        assert outcome(case, map(says, reread(case))) == "correct"
        assert [outcome(case, wrong) for wrong in case.wrong] == ["mismatch"] * 2


def test_facts_lie_at_different_depths_among_near_misses():
    cases = {case.slices["task"]: case for case in long_context_cases([40_000], seed=3)}

    def depth(task, turn):
        case = cases[task]
        project = re.search(r"the ([A-Z]\w+ \w+)", case.prompt.split("End of the log.")[1])[1]
        place, building = project.split()
        assert re.search(rf"the {place} (?!{building})", case.prompt)
        assert re.search(rf"the (?!{place}){place[:3]}\w+ {building}", case.prompt)
        value = case.dialogue[turn].answer.values
        found = re.search(rf"{project}[^.]+(?:{value}|{int(value):,})", case.prompt)
        return found.start() / len(case.prompt)

    depths = [depth("early-fact", 0), depth("middle-fact", 0), depth("superseded", 0)]
    assert [*depths, depth("early-fact", 1)] == pytest.approx([0.04, 0.5, 0.7, 0.95], abs=0.06)


def test_lengths_are_near_and_not_above_by_a_real_tokenizer():
    transformers = pytest.importorskip("transformers", reason="needs the hf extra")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            "HuggingFaceTB/SmolLM2-135M-Instruct"
        )
    except OSError:
        pytest.skip("needs the tokenizer of HuggingFaceTB/SmolLM2-135M-Instruct")
    drawn = [case for seed in range(12) for case in long_context_cases([SHORTEST, 4000], seed)]
    for case in (*drawn, *LONG_CONTEXT.load(LongContextSettings()).cases):
        messages = [message.wire() for message in case.first_request().messages]
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        length = int(case.slices["length"])
        assert 0.96 * length - 150 <= len(tokenizer.encode(text)) <= length


def test_the_longest_log_does_not_run_out_of_names():
    case = long_context_cases([LONGEST], seed=0)[-1]
    assert estimate_tokens(case.prompt) > 0.99 * LONGEST
    assert outcome(case, map(says, reread(case))) == "correct"


@pytest.mark.parametrize("length", [SHORTEST - 1, LONGEST + 1])
def test_a_length_out_of_range_is_refused(length):
    with pytest.raises(BadInput, match=f"--context-lengths .* not {length}"):
        LONG_CONTEXT.load(LongContextSettings(context_lengths=(4000, length)))


def test_no_two_long_prompts_begin_alike_and_the_follow_up_extends_the_first(project):
    result = project.run(
        "--suite=long-context",
        "--backend=oracle",
        "--context-lengths=3000,2000,2000",
        "--samples=2",
    )
    assert result.suite["counts"]["correct"] == len(result.rows) == 20
    assert set(result.suite["slices"]["length"]) == {"2000", "3000"}
    asked = [[made["request"]["messages"] for made in row["calls"]] for row in result.rows]
    assert all(second[:1] == first and len(second) == 3 for first, second in asked)
    assert len({first[0]["content"][:16] for first, _ in asked}) == 20


def test_the_logs_follow_from_the_seed_alone():
    first, again, other = (long_context_cases([2000], seed) for seed in (1, 1, 2))
    assert first == again
    assert not {case.prompt[:12] for case in first} & {case.prompt[:12] for case in other}
