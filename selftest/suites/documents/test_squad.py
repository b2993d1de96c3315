import json

import pytest

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders.same_answer import is_same_answer
from benchproof.suites.documents.own.files import gold_files
from benchproof.suites.documents.own.load import load_own
from benchproof.suites.documents.suite import SUITES, DocumentsSettings

PLACES = {"en": "Beijing", "zh": "北京", "th": "ปักกิ่ง", "ar": "بكين"}


def squad(place="Beijing", **change):
    """Three articles, each of two paragraphs with two questions, of which one has no answer."""

    def paragraph(name):
        answers = [{"text": text, "answer_start": 0} for text in (place, place, "Peking", ".")]
        asked = {"id": name, "question": "Where?", "answers": answers} | change
        gap = {"id": f"no-{name}", "question": "Who?", "answers": [], "is_impossible": True}
        gap["plausible_answers"] = answers
        return {"context": f"{place} (Peking), {name}.", "qas": [asked, gap]}

    data = [{"title": a, "paragraphs": [paragraph(f"{a}{n}") for n in (1, 2)]} for a in "xyz"]
    return json.dumps({"version": "v2.0", "data": data})


def load(path, **options):
    settings = DocumentsSettings(documents=str(path), **options)
    [(test, file)] = gold_files(settings, SUITES).items()
    return {case.id: case for case in load_own(test, file, settings).cases}


def test_any_gold_answer_is_right_and_a_plausible_one_is_invented(tmp_path):
    (tmp_path / "dev-v2.0.json").write_text(squad(), "utf-8-sig")
    cases = load(tmp_path)
    assert list(cases) == list(load(tmp_path / "dev-v2.0.json"))
    asked, gap = cases["questions-x1"], cases["questions-no-x1"]
    passage = asked.gold["passage"]
    assert f"[{passage}] Beijing (Peking), x1." in asked.prompt
    assert "x2" not in gap.prompt  # It might answer what x1 does not.
    assert len({case.gold["passage"] for case in cases.values()}) > 2
    for answer in ("Beijing", "in Peking"):
        asked.grade(Reply(json.dumps({"answer": answer, "passage": passage})))
    for case, answer in ((asked, "."), (asked, None), (gap, "Beijing")):
        with pytest.raises(WrongAnswer):
            case.grade(Reply(json.dumps({"answer": answer, "passage": passage})))


def test_a_file_for_each_language_runs_the_languages_test(project):
    for language, place in PLACES.items():
        project.write(f"xquad/xquad.{language}.json", squad(place))
    result = project.run("--documents=xquad", "--backend=oracle")
    assert [result.metric(f"score_{language}") for language in PLACES] == [1] * 4
    assert len(result.rows) == 6 * 4
    assert len({(row["group"], row["grades"][0]["gold"]["passage"]) for row in result.rows}) == 6
    assert project.benchproof("verify", result.bundle.manifest_path).code == 0


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.json": squad(is_impossible=True)}, "go against its `is_impossible`"),
        ({"a.json": squad(answers="Beijing")}, r"qas\[0\].answers"),
        ({"a.json": squad()[:-9]}, "not in SQuAD's layout"),
        ({"a.json": squad(id="same")}, "already used"),
        ({"dev-v2.0.json": squad(), "train-v2.0.json": squad()}, "name one of them"),
        ({"dev.json": squad(), "val.json": squad()}, "name one of them"),
        ({"x.de.json": squad(), "x.es.json": squad()}, "needs English"),
        ({"x.en.json": squad(), "x.es.json": squad(id="other")}, "is no translation"),
    ],
)
def test_a_file_that_is_in_doubt_is_refused(tmp_path, files, said):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=said):
        load(tmp_path)


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("北京", ["北京。", "在北京"], ["南京", "不是北京", "北京或上海", "北京、上海"]),
        ("四", ["四次"], ["十四"]),
        ("308", ["308分", "308 คะแนน", "٣٠٨ نقطة"], ["٣٠٩"]),
        ("กรุงเทพ", ["ที่กรุงเทพ", "กรุงเทพ."], ["ไม่ใช่กรุงเทพ", "เชียงใหม่หรือกรุงเทพ"]),
        ("เดนเวอร์ บรองโกส์", ["เดนเวอร์บรองโกส์"], ["แคโรไลนา แพนเธอร์ส"]),
        ("القاهرة", ["القَاهِرَة", "بالقاهرة", "في القاهرة"], ["ليس القاهرة", "دمشق أو القاهرة"]),
        ("أحمد", ["احمد"], ["محمد"]),
    ],
)
def test_answers_in_chinese_thai_and_arabic(gold, right, wrong):
    assert [each for each in right + wrong if is_same_answer(each, gold)] == right
