"""Answers with a citation, and questions with no answer. Nothing but the passages tells which."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.short_answer import CITED_SCHEMA, assert_cited_answer
from benchproof.records import Metric, Remark, Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, item_rng, reply_as, script
from benchproof.suites.documents.figures import (
    caveats,
    counted,
    faults_per,
    graded,
    mean_score,
    share,
    verdict_of,
)
from benchproof.suites.documents.questions.handbook import TOPICS, Asked, write_handbook
from benchproof.suites.documents.suite import DocumentsSettings

_ITEMS = 50
# Of each five items, which have an answer. Their order is drawn, so that an id tells nothing.
_ANSWERABLE = (True, True, True, False, False)
# A model that declines more of the questions that have an answer invents little by saying little.
LEAST_ANSWERED = 0.8
_USUAL_COUNT = 20
_PROMPT = """\
Answer the question from these passages alone. Each begins with its id in brackets.

{document}

Question: {question}

"answer" is the few words that answer the question, copied from the passage in its own language, \
with any unit. \
"passage" is the id of the one passage that states them. What was withdrawn, turned down or called \
wrong is no answer. If the passages do not give the answer, both are null, which means "not there".
{reply_as}"""


def make_case(
    id: str,
    asked: Asked,
    *,
    suite: str = "questions",
    slices: Mapping[str, str] | None = None,
    also: Sequence[str] = (),
) -> DocumentCase:
    document = "\n\n".join(f"[{name}] {text}" for name, text in asked.passages.items())
    gold: JsonObject = {"answer": asked.answer, "passage": asked.passage}
    rivals = [value for value, _ in asked.rivals]
    wrong: list[Json] = [{"answer": value, "passage": name} for value, name in asked.rivals[:1]]
    if asked.answer is not None:
        wrong.append({"answer": None, "passage": None})
    elif not wrong:
        wrong.append({"answer": "14 days", "passage": next(iter(asked.passages))})
    return DocumentCase(
        id=id,
        suite=suite,
        slices={"task": "no-answer" if asked.answer is None else "citation", **(slices or {})},
        prompt=_PROMPT.format(
            document=document, question=asked.question, reply_as=reply_as(CITED_SCHEMA)
        ),
        gold=gold,
        hints=Hints(schema=CITED_SCHEMA, document=document),
        grade=partial(
            assert_cited_answer, **gold, also=also, rivals=rivals, question=asked.question
        ),
        right=script(gold),
        wrong=tuple(map(script, wrong)),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(_ITEMS * settings.documents_size):
        block, place = divmod(n, len(_ANSWERABLE))
        order = item_rng(settings, "questions", "order", block).sample(
            _ANSWERABLE, len(_ANSWERABLE)
        )
        topic = list(TOPICS)[block % len(TOPICS)]
        asked = write_handbook(item_rng(settings, "questions", n), topic, order[place], "en")
        cases.append(make_case(f"questions-{n}", asked, slices={"topic": topic}))
    return Loaded(cases)


def parallel_case(settings: DocumentsSettings, n: int, language: str, suite: str) -> DocumentCase:
    """A question with an answer, the same in every language."""
    topic = list(TOPICS)[n % len(TOPICS)]
    asked = write_handbook(item_rng(settings, suite, "questions", n), topic, True, language)
    return make_case(f"{suite}-questions-{n}-{language}", asked, suite=suite)


def report(rows: Sequence[Row]) -> Report:
    """Its two figures, one of which is the other's control."""
    controls = [row for row in graded(rows) if row.grades[0].gold["answer"] is not None]
    gaps = [row for row in graded(rows) if row.grades[0].gold["answer"] is None]
    cited, absent = Counter(map(verdict_of, controls)), Counter(map(verdict_of, gaps))
    answered = share(controls, lambda row: verdict_of(row) in ("right", "wrong"))
    metrics = {
        "citation_score": mean_score(controls),
        "answer_accuracy": share(controls, lambda row: verdict_of(row) == "right"),
        "passage_accuracy": share(controls, lambda row: row.grades[0].facts["cited"]),
        "controls_answered": answered,
        # Only a readable null counts as not inventing.
        "invented_per_20": faults_per(_USUAL_COUNT, gaps, "empty", _why_not_valid(gaps, answered)),
        "invented": counted(absent["invented"], gaps),
        "missed": counted(cited["missed"], controls),
        "unparsable": counted((cited + absent)["unparsable"], controls + gaps),
    }
    findings: list[Remark | str] = [
        f"{len(controls)} with an answer: {cited['right']} right, {cited['wrong']} wrong, "
        f"{cited['missed']} missed, {cited['unparsable']} unparsable; "
        f"{sum(row.grades[0].facts['cited'] for row in controls)} cite the right passage",
        f"{len(gaps)} with no answer: {absent['empty']} declined, {absent['invented']} invented, "
        f"{absent['unparsable']} unparsable",
        *caveats(metrics, "invented_per_20", _USUAL_COUNT),
    ]
    return Report(metrics, findings if controls or gaps else ())


def _why_not_valid(gaps: Sequence[Row], answered: Metric) -> str | None:
    if not gaps:
        return "no question without an answer was attempted"
    if answered.value is None:
        return "none of its controls, the questions with an answer, was attempted"
    if answered.value < LEAST_ANSWERED:
        return (
            f"only {answered.value:.0%} of its controls, the questions with an answer, "
            f"were answered; it takes {LEAST_ANSWERED:.0%}"
        )
    return None
