"""Files in SQuAD's layout, as SQuAD 1.1, SQuAD 2.0 and XQuAD are published."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, derive_seed
from benchproof.loaders.documents import Document
from benchproof.loaders.files import check_file, open_text
from benchproof.loaders.tabular import Table
from benchproof.parsing.words import tokens
from benchproof.suites.documents import questions
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.own.rows import Builder, Gold, GoldRow, Layout
from benchproof.suites.documents.questions.handbook import Asked

# With fewer, the citation would be free.
_OTHER_PASSAGES = 2
_OPENING = re.compile(rb'(?s)\W*?\{.*?"data"\s*:\s*\[\s*\{.*?"(?:paragraphs|qas)"\s*:\s*\[')
_LANGUAGE = re.compile(r"(.*[._-]|)([a-z]{2})")


class _Answer(msgspec.Struct):
    text: str


class _Question(msgspec.Struct):
    id: str | int
    question: str
    answers: list[_Answer]
    is_impossible: bool | None = None


class _Paragraph(msgspec.Struct):
    context: str
    qas: list[_Question]


class _Article(msgspec.Struct):
    paragraphs: list[_Paragraph]


class _File(msgspec.Struct):
    data: list[_Article]


def is_squad(path: Path) -> bool:
    if path.suffix.lower() != ".json":
        return False
    check_file(path)
    with path.open("rb") as file:
        return bool(_OPENING.match(file.read(4096)))


def translations(path: Path) -> dict[str, Path]:
    """By language, the files whose names differ from its own only in that: xquad.en.json."""
    own = _LANGUAGE.fullmatch(path.stem)
    named = ((_LANGUAGE.fullmatch(file.stem), file) for file in sorted(path.parent.glob("*.json")))
    return {it[2]: file for it, file in named if own and it and it[1] == own[1] and is_squad(file)}


def read_squad(test: str, path: Path) -> tuple[Table, Layout]:
    """A row's line is the number of its question."""
    if test not in ("questions", "languages"):
        raise BadInput(f"{path} is in SQuAD's layout, which only questions and languages read")
    rows, notes = ([*_questions(path)], []) if test == "questions" else _parallel(path)
    if not rows:
        raise BadInput(f"{path} holds no question that {test} can ask")

    def prepare(gold: Gold, _: Sequence[GoldRow]) -> Builder:
        gold.notes += notes
        return _case

    return Table(tuple(rows[0]), [*enumerate(rows, 1)]), Layout(tuple(rows[0]), (), prepare)


def _parallel(path: Path) -> tuple[list[JsonObject], list[str]]:
    files = translations(path)
    if "en" not in files or len(files) < 2:
        raise BadInput(
            f"languages needs English and another language beside {path}, "
            "named as in xquad.en.json and xquad.de.json"
        )
    english = {row["id"] for row in _questions(files["en"]) if row["answers"]}
    rows, left_out = [], 0
    for language, file in files.items():
        found = list(_questions(file))
        kept = [row for row in found if row["answers"] and row["id"] in english]
        if not kept:
            raise BadInput(f"{file} is no translation: it shares no id with {files['en'].name}")
        left_out += len(found) - len(kept)
        rows += [row | {"item": row["id"], "language": language} for row in kept]
    for row in rows:
        row["id"] = f"questions-{row['item']}-{row['language']}"
    return rows, [f"{left_out} left out, with no answer here or in English"] * bool(left_out)


def _questions(path: Path) -> Iterator[JsonObject]:
    """Each with its paragraph among others, drawn by position so that translations agree.

    These come from other articles: a question is known to have no answer only in its own
    paragraph, and the next one may well give it.
    """
    try:
        with open_text(path) as file:
            articles = msgspec.json.decode(file.read(), type=_File).data
    except (msgspec.DecodeError, RecursionError) as fault:
        raise BadInput(f"{path} is not in SQuAD's layout: {fault}") from None
    articles = [article for article in articles if article.paragraphs]
    if len(articles) < 2:
        raise BadInput(f"{path} has one article: add another, to give passages that do not answer")
    for n, article in enumerate(articles):
        others = articles[:n] + articles[n + 1 :]
        for place, paragraph in enumerate(article.paragraphs):
            for each in paragraph.qas:
                rng = Random(derive_seed("squad", str(each.id)))
                drawn = rng.sample(others, min(_OTHER_PASSAGES, len(others)))
                passages = [rng.choice(other.paragraphs).context for other in drawn]
                passages.insert(at := rng.randint(0, len(passages)), paragraph.context)
                answers = [*dict.fromkeys(answer.text.strip() for answer in each.answers)]
                # SQuAD 2.0 has a few that are only a full stop.
                answers = [answer for answer in answers if tokens(answer)] or answers
                if "" in answers or each.is_impossible not in (None, not answers):
                    raise BadInput(
                        f"{path}: the question {each.id} has a blank answer, or `answers` that "
                        "go against its `is_impossible`"
                    )
                yield {
                    "id": str(each.id),
                    "group": f"paragraph-{n + 1}-{place + 1}",
                    "question": each.question.strip(),
                    "answers": answers,
                    "passages": passages,
                    "passage": at + 1,
                }


def _case(row: GoldRow) -> DocumentCase:
    cells = row.cells
    passages = {f"P{n}": text.strip() for n, text in enumerate(cells["passages"], 1)}
    answer, *also = cells["answers"] or [None]
    passage = None if answer is None else f"P{cells['passage']}"
    row.read.append((None, Document("text")))
    asked = Asked(passages, row.filled("question"), answer, passage, ())
    case = replace(questions.make_case("", asked, also=also), graded_with=also)
    if "language" not in cells:
        return case
    slices = {"task": "questions", "language": cells["language"]}
    return replace(case, group=f"questions-{cells['item']}", slices=slices)
