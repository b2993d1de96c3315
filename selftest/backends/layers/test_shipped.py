import asyncio
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof import (
    CallFailed,
    Decision,
    DecisionRequest,
    Question,
    Reply,
    ToolCall,
    Unsupported,
)
from benchproof.backends.layers import chunk, locate
from benchproof.core.trace import Trace
from benchproof.graders.point import point_instruction
from selftest.backends.layers.speakers import Speaker, ask, picture, prompt, text_of

TOTAL = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
CUT = Reply('{"total": 9}', finish_reason="length")


@pytest.mark.parametrize(
    ("replies", "given", "steps"),
    [
        (['{"total": 3}'], '{"total": 3}', {"ask"}),
        (['Sure:\n```json\n{"total":3}\n```'], '{"total": 3}', {"ask", "extracted"}),
        (['{"total": "3"}', '{"total": 3}'], '{"total": 3}', {"ask", "retry"}),
        ([CUT, '{"total": 3}'], '{"total": 3}', {"ask", "retry"}),
        (["three", "four"], "four", {"ask", "retry", "failed"}),
        (['{"sum": 3}', "four"], '{"sum": 3}', {"ask", "retry", "failed"}),
    ],
)
def test_guided_retries_once_and_repairs_nothing(replies, given, steps):
    done = ask(Speaker(replies), "guided", prompt(schema=TOTAL))
    assert done.answer.text == done.attempt.facts["layered"][0]["reply"] == given
    assert done.attempt.steps == {f"guided.{step}": 1 for step in steps}
    assert [request.schema for request in done.backend.asked] == [TOTAL] * len(replies)


def test_guided_names_the_fault_and_says_that_nothing_enforced_the_schema():
    loose = ask(Speaker(['{"total": "3"}', '{"total": 3}']), "guided", prompt(schema=TOTAL))
    assert "at /total" in text_of(loose.backend.asked[1])
    assert loose.backend.describe()["remarks"] == ["behind guided v1", "schema not enforced"]
    strict = ask(Speaker([CUT, '{"total": 3}']), "guided", prompt(schema=TOTAL))
    assert strict.backend.describe()["remarks"] == ["behind guided v1"]


def test_a_request_that_a_layer_skips_is_the_bare_one_with_its_seed():
    bare = ask(Speaker(["x"]), "", prompt())
    layered = ask(Speaker(["x"]), "guided chunk enlarge locate", prompt())
    assert layered.backend.asked == bare.backend.asked
    assert layered.steps == ["guided.skipped/chunk.skipped/enlarge.skipped/locate.skipped"]


@pytest.mark.parametrize(
    ("ballots", "winner"),
    [
        # No one ballot is right.
        (['{"a": 1, "b": "x"}', '{"a": 1.0, "b": "Y"}', '{"a": 2, "b": " y"}'], {"a": 1, "b": "Y"}),
        (['{"a": 1}', '{"a": true}', '{"a": true, "extra": 1}'], {"a": True}),
        (['{"a": "made up"}', '{"a": null}', '{"a": null}'], {"a": None}),
        (['{"a": {"b": 1, "c": 1}}', '{"a": {"b": 1, "c": 2}}', '{"a": {"b": 3, "c": 2}}'],
         {"a": {"b": 1, "c": 2}}),
        ([CUT, CUT, '{"total": 1}'], {"total": 1}),
        (["no idea", "no idea", '{"total": 1}'], {"total": 1}),
    ],
)  # fmt: skip
def test_vote_goes_field_by_field(ballots, winner):
    done = ask(Speaker(ballots), "vote", prompt(schema=TOTAL))
    assert done.answer.text == json.dumps(winner)


def calling(city):
    return Reply(tool_calls=(ToolCall("weather", city),))


@pytest.mark.parametrize(
    ("ballots", "winner"),
    [
        (["Final answer: 7", "So. **Final answer:** $1,200.", "Thus\nFinal answer: 1200.0"], 1),
        (["Final answer: -5", "Final answer: 5", "well\nFinal answer: 5"], 1),
        (["a", "b", "c"], 0),
        (["", "", "b"], 2),
        (['x = {"a": 1}', 'y = {"a": 2}', 'y = {"a": 2}'], 1),
        ([calling('{"c": "Rome"}'), calling('{"c":"Oslo"}'), calling('{ "c": "Oslo" }')], 1),
        ([CUT, CUT, CUT], 0),
    ],
)
def test_vote_on_other_replies_gives_one_of_them_whole(ballots, winner):
    expected = ballots[winner]
    done = ask(Speaker(ballots), "vote", prompt())
    assert done.answer == (Reply(expected) if isinstance(expected, str) else expected)


@pytest.mark.parametrize(("temperature", "prompts"), [(0, 5), (0.7, 1)])
def test_ballots_differ_by_their_words_unless_they_are_sampled(temperature, prompts):
    done = ask(Speaker("aaaaa"), "vote:5", prompt(), temperature=temperature)
    assert len(set(map(text_of, done.backend.asked))) == prompts
    assert len({request.seed for request in done.backend.asked}) == 5
    assert ("temperature is 0" in str(done.backend.describe())) == (temperature == 0)


def test_a_vote_on_a_choice_outweighs_a_liking_for_one_order():
    def judge(request):
        is_misled = request.question.options[0] == "a"
        odds = {"a": 1, "b": 0, "c": 0} if is_misled else {"a": 0.4, "b": 0.6, "c": 0}
        return Decision(request.question, odds)

    request = DecisionRequest("x", Question.choice("?", ["a", "b", "c"]))
    done = ask(Speaker(judge), "vote", request)
    assert (done.answer.answer, done.answer.question) == ("b", request.question)
    assert done.answer.distribution == pytest.approx({"a": 0.4, "b": 0.6, "c": 0})
    assert done.attempt.steps == {"vote.ballot": 3, "vote.split": 1}


def test_a_noul_is_asked_again_only_if_it_is_sampled():
    request = DecisionRequest("x", Question.noul("?"))
    labels = [Decision(request.question, choice=each) for each in ("no", "yes", "yes")]
    assert ask(Speaker(labels), "vote", request).steps == ["vote.skipped"]
    voted = ask(Speaker(labels), "vote", request, temperature=1, decide_by="label").answer
    assert (voted.answer, voted.certainty) == ("yes", 2 / 3)


def test_seeds_do_not_follow_the_order_in_which_calls_end():
    def run(turns):
        delays = iter(turns)

        async def slow(_):
            for _ in range(next(delays, 0)):
                await asyncio.sleep(0)
            return "not JSON"

        calls = ask(Speaker(slow), "vote guided", prompt(schema=TOTAL)).attempt.calls
        return [(json.dumps(call["request"]), call["seed"]) for call in calls]

    one, other = run([0, 20, 40]), run([40, 20, 0])
    assert one != other
    assert sorted(one) == sorted(other)
    assert len({seed for _, seed in one}) == 6


@pytest.mark.parametrize(("timed", "at_once"), [(False, 3), (True, 1)])
def test_the_calls_of_a_timed_case_take_turns(timed, at_once):
    done = ask(Speaker(lambda _: asyncio.sleep(0, "a")), "vote", prompt(), timed=timed)
    assert max(call["concurrency"] for call in done.attempt.calls) == at_once


FILLER = "".join(
    f"Clause {n}: the parties will meet again in good time.\n" for n in range(100, 400)
)
OLD, NEW = "Clause 7: the fee is 40 euros.\n", "Amendment: clause 7 now says 55 euros.\n"
FILE = OLD + FILLER + NEW


def about(document):
    return prompt(f"<d>{document}</d> What changed?", document=document)


def reader(window):
    """It sees only its prompt, so a clause matters to it only once it knows of the amendment."""

    def read(request):
        text = text_of(request)
        if len(text) > 4 * window:
            raise Unsupported("context", "too long")
        piece = text.partition("</d>")[0]
        if chunk.READ not in text:
            return " to ".join(re.findall(r"(\d+) euros", piece))
        wanted = [NEW, OLD] if NEW.strip() in text else [NEW]
        return "".join(line for line in wanted if line in piece) or "NOTHING."

    return read


@pytest.mark.parametrize(
    ("layer", "context"), [("chunk", 1500), ("chunk", None), ("chunk", 3000), ("chunk:1500", None)]
)
def test_chunk_finds_an_old_value_that_only_a_later_piece_points_to(layer, context):
    done = ask(Speaker(reader(1500), context), layer, about(FILE))
    assert (done.answer.text, done.outcome) == ("40 to 55", "measured")
    refused = [call for call in done.attempt.calls if "error" in call]
    assert bool(refused) == (layer == "chunk")
    assert all(call["recovered"] for call in refused)


def test_chunk_leaves_a_document_that_fits_alone():
    done = ask(Speaker(reader(9000), 9000), "chunk", about(FILE))
    assert (done.answer.text, done.steps) == ("40 to 55", ["chunk.whole"])


def test_chunk_combines_fields_and_a_rambling_piece_cannot_crowd_them_out():
    def extract(request):
        found = re.findall(r"(\w+)=(\w+)", text_of(request).partition("</d>")[0])
        if chunk.READ not in text_of(request):
            return json.dumps(dict(found))
        return "\n".join(map("=".join, found)) or f"{request.seed} and so on " * 300

    done = ask(Speaker(extract), "chunk:1500", about(f"vendor=Ash\n{FILLER}total=12\n"))
    assert json.loads(done.answer.text) == {"vendor": "Ash", "total": "12"}
    assert done.attempt.steps["chunk.clipped"] == 1
    assert max(len(text_of(request)) for request in done.backend.asked) < 4 * 1500


def test_a_reply_that_the_window_cut_off_is_an_overflow():
    def squeezed(request):
        if FILE in text_of(request):
            return replace(CUT, trace=Trace(prompt_tokens=3990, output_tokens=10))
        return reader(4000)(request)

    assert ask(Speaker(squeezed, 4000), "chunk", about(FILE)).answer.text == "40 to 55"


def test_a_failed_call_among_refusals_is_an_error():
    def failing(request):
        if OLD in text_of(request) and NEW not in text_of(request):
            raise CallFailed("connection lost")
        raise Unsupported("context", "too long")

    assert ask(Speaker(failing, 1500), "chunk", about(FILE)).outcome == "error"


@pytest.mark.parametrize("asked", [prompt(FILE), prompt(FILE + "x", document="x"), about(FILE)])
def test_what_no_chunking_makes_fit_is_unsupported(asked):
    done = ask(Speaker(reader(10)), "chunk", asked)
    assert (done.outcome, done.answer.reason) == ("unsupported", "context")


@given(
    st.lists(st.sampled_from(["", " ", ". ", "\n", "\n\n"]), max_size=400), st.integers(300, 900)
)
def test_pieces_fit_and_cut_no_short_passage_for_good(gaps, size):
    words = [f"<word {n}>{gap}" for n, gap in enumerate(gaps)]
    pieces = chunk.pieces_of("".join(words), size)
    assert max(map(len, pieces)) <= size
    assert all(any(word.strip() in piece for piece in pieces) for word in words)


def pointing(coordinates):
    return prompt(point_instruction((200, 100), coordinates), (picture(),))


@pytest.mark.parametrize(
    ("coordinates", "reply", "given"),
    [
        ("pixels", "I would click (400, 100).", "(100.000, 25.000)"),
        ("pixels", "[0, 0, 80, 40]", "(10.000, 5.000)"),
        ("pixels", "I cannot tell", "I cannot tell"),
        ("0-1000", "(400, 100)", "(400, 100)"),
        ("0-1", "(0.4, 0.1)", "(0.4, 0.1)"),
        ("resized", "(400, 100)", "(400, 100)"),
    ],
)
def test_enlarge_gives_a_point_in_the_units_that_were_asked_for(coordinates, reply, given):
    done = ask(Speaker([reply]), "enlarge:800", pointing(coordinates))
    [sent] = done.backend.asked
    assert (done.answer.text, sent.images[0].size) == (given, (800, 400))
    assert text_of(sent) == point_instruction((800, 400), coordinates)


def test_enlarge_scales_a_box_in_json_and_no_other_number():
    schema = {"properties": {"box": {"type": "array"}}}
    asked = prompt("The image is 200 pixels wide and 100 high.", (picture(),), schema=schema)
    done = ask(Speaker(['{"box": [40, 8, 80, 402.0], "sizes": [8, 8]}']), "enlarge:800", asked)
    assert json.loads(done.answer.text) == {"box": [10, 2, 20, 100.5], "sizes": [8, 8]}


@pytest.mark.parametrize(
    "asked",
    [
        prompt("What is at pixel (10, 20)?", (picture(),)),
        prompt("Give its bounding box.", (picture(),)),
        prompt("Find it.", (picture(),), schema={"properties": {"x": {}, "y": {}}}),
        prompt("Where should I click?", (picture(),)),
        DecisionRequest("x", Question.choice("Regions are in pixels.", ["a", "b"]), (picture(),)),
    ],
)
def test_enlarge_refuses_places_that_it_cannot_move_back(asked):
    done = ask(Speaker(["(40, 8)"]), "enlarge:800", asked)
    assert (done.outcome, done.answer.reason) == ("unsupported", "image")


def test_enlarge_never_shrinks():
    done = ask(Speaker(["green"]), "enlarge:100", prompt("Colour?", (picture(),)))
    assert done.backend.asked[0].images == (picture(),)


@pytest.mark.parametrize(
    ("look", "box", "tie_break", "given"),
    [
        ("Yes.", "[10, 10, 90, 90]", None, "red"),
        ("No.", "none", None, "absent"),
        ("no", "[0, 0, 0, 0]", None, "absent"),
        ("yes", "There is no kettle.", "A desk.\nFinal answer: no", "absent"),
        ("no", "(1,2),(30,40)", "A kettle.\nFinal answer: yes", "red"),
        ("no", "A desk.", "A desk.", "red"),
        ("", "", "", "red"),
    ],
)
def test_locate_says_not_there_only_on_two_readable_votes(look, box, tie_break, given):
    replies = {locate.LOOK: look, locate.BOX: box, locate.TIE_BREAK: tie_break, "Colour?": "red"}
    speaker = Speaker(lambda request: replies[text_of(request).rpartition("\n")[2]])
    asked = prompt("Colour?", (picture(),), subject="a kettle", if_absent="absent")
    done = ask(speaker, "locate", asked)
    assert done.answer.text == given
    assert ("locate.tie_break" in done.steps) == (tie_break is not None)
    assert "a kettle" in text_of(speaker.asked[0])
