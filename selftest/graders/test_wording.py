"""Right answers in other words, and wrong ones in nearly the gold's. All are model-labelled."""

import pytest

from benchproof.core.extraction import Field
from benchproof.graders import (
    assert_fields,
    assert_labels,
    assert_short_answer,
    assert_sighting,
    assert_table,
    assert_transcript,
)
from benchproof.suites.documents import contracts
from selftest.graders.test_image_answers import grade

HIRE = "the hire of four electric forklifts for the Reno timber yard"
ROBOTS = "exploring whether the Bremen warehouse could be automated with mobile robots"
FEE = "What does the Claygate plan cost each month?"
PAY = "hosted payroll processing for employees of the Basel branch and its shops"
CAFE = "supply on loan of espresso machines to three cafes in Derby"
WHO = "Who teaches the Harlow course?"
TOWN = "In which town is the Vexa stacker built?"
SAFETY = "Who is the safety officer of the Oakton warehouse?"


def passes(how, gold, answer):
    """`how` is a field's kind, a grader, or else the question of a short answer."""
    if how in ("free", "text", "code", "names"):
        found = grade(assert_fields, {"x": answer}, {"x": gold}, [Field("x", how)])
    elif how == "label":
        found = grade(assert_labels, {"x": answer}, {"x": gold[0]}, {"x": gold})
    elif how == "line":
        found = grade(assert_transcript, {"text": answer}, gold)
    elif how == "cell":
        found = grade(assert_table, {"columns": ["a"], "rows": [[answer]]}, ["a"], [[gold]])
    elif how == "sighting":
        found = grade(assert_sighting, {"answer": answer}, gold)
    else:
        found = grade(lambda r: assert_short_answer(r, gold, question=how), {"answer": answer})
    return found["correct"]


# How it is graded, the gold, right answers, wrong answers.
EXAMPLES = [
    (
        "free",
        "Switzerland",
        ["the laws of Switzerland"],
        ["Switzerland, Scotland", "not Switzerland"],
    ),
    ("free", "New Zealand", [], ["New Zealand or Singapore"]),
    ("free", "New York", ["State of New York", "New York, USA"], ["York", "New Jersey"]),
    (
        "free",
        HIRE,
        ["the hire of four electric forklifts", f"This Agreement concerns {HIRE}."],
        ["the sale of forty diesel forklifts for the Reno timber yard"],
    ),
    (
        "free",
        ROBOTS,
        ["exploring warehouse automation in Bremen with mobile robots"],
        [ROBOTS.replace("Bremen", "Dijon")],
    ),
    (
        "text",
        "Marlovar Office SA",
        ["Marlovar Office S.A.", "Marlovar Office"],
        ["Marlovar Office SL"],
    ),
    ("text", "Bravadel Print SL", ["Bravadel Print S.L."], []),
    ("text", "Pellessa Cafe", ["Pellessa Café"], []),
    ("text", "ガス", [], ["カス"]),
    ("code", "CHE-591.706.486", ["CHE591706486"], ["CHE-59.1706.486", "CHE591706487"]),
    ("code", "1.10", [], ["11.0", "110"]),
    (
        "names",
        ["Galvero Foods LLC"],
        [["Galvero Foods LLC (Recipient)"]],
        [["Galvero Foods (UK) LLC"]],
    ),
    (
        FEE,
        "€86",
        ["€86 per month for the Claygate (B804) plan", "B804 plan are billed €86 a month"],
        ["€86 a year", "B86"],
    ),
    ("Which plan?", "B804", ["plan B804"], ["B804 B805"]),
    (
        SAFETY,
        "Ines Tavares",
        ["its safety officer, Ines Tavares", "Tavares, Ines", "Tavares"],
        ["Ines", "Ines Maria Tavares"],
    ),
    ("", "52 jours", ["52 days"], ["52 semaines", "52 weeks"]),
    ("", "52 Tage", ["52 days"], ["52 months"]),
    ("", "Wi-Fi", ["WiFi"], ["Fi"]),
    (
        "line",
        "It weighs 67.71 kg at 16:30",
        ["It weighs 67.71kg at 16 : 30"],
        ["It weighs 6771kg at 16:30"],
    ),
    ("label", ["colour", "size"], ["color"], ["color or size"]),
    ("label", ["resume", "résumé"], ["Resume"], ["résumé"]),
    ("free", "England and Wales", ["The laws of England & Wales"], ["England and Scotland"]),
    (
        "free",
        "Ireland",
        ["Republic of Ireland"],
        ["Northern Ireland", "Ireland (courts of Singapore)"],
    ),
    ("free", "New South Wales", ["New South Wales, Australia"], ["South Wales"]),
    ("free", "Sweden", [], ["Sweden/Scotland"]),
    (
        "free",
        PAY,
        ["Hosted payroll processing for the Basel branch's employees and shops"],
        ["hosted payroll processing for employees of the leeds branch and its shops"],
    ),
    (
        "free",
        CAFE,
        ["loan of espresso machines to 3 cafés in Derby"],
        [
            "supply on loan of espresso machines to two cafes in Derby",
            "no supply of espresso machines to three cafes in Derby",
        ],
    ),
    ("text", "Orvane Tools SpA", ["ORVANE TOOLS S.p.A."], ["Orvane Tools S.r.l."]),
    ("text", "Dunmore & Pike Ltd", ["Dunmore and Pike Ltd."], ["Dunmore & Pyke Ltd"]),
    (
        "text",
        None,
        ["No purchase order number is given", "Not stated on the invoice"],
        ["No Limits Ltd", "Blank Canvas GmbH"],
    ),
    ("code", "84-2210937", ["842210937"], ["84-2210973"]),
    ("code", "2026/0412", [], ["2026/412"]),
    ("code", "PO-77120", ["PO 77120"], ["77120-PO"]),
    (
        "names",
        ["Arvo Labs Ltd", "Bexa SAS"],
        [
            ["Arvo Labs Ltd (the Licensor)", "Bexa S.A.S. ('Licensee')"],
            ["Arvo Labs Limited", "Bexa SAS"],
        ],
        [["Arvo Labs Ltd (Supplier)", "Bexa GmbH (Customer)"]],
    ),
    (
        WHO,
        "Greta Lindqvist",
        [
            "Ms Lindqvist",
            "The instructor is Greta Lindqvist",
            "Greta Lindqvist, the course instructor",
        ],
        ["Greta L.", "Greta Lindqvist Moreau", "Greta Lindqvist with Paul Adeyemi"],
    ),
    (TOWN, "Oakton", ["the Oakton plant"], ["West Oakton", "Oakton, formerly Redby"]),
    (FEE, "€86", ["86 EUR/month"], ["€86 weekly", "€86 per quarter"]),
    ("Was kostet der Tarif Claygate pro Monat?", "86 €", ["monatlich 86 Euro"], ["86 € im Jahr"]),
    ("Combien de temps dure la garantie ?", "18 mois", ["18 months"], ["18 ans"]),
    (
        WHO,
        None,
        [
            "The provided passages don't mention who teaches the Harlow course.",
            "There is no information about this in the text",
            "Dazu steht nichts im Text",
            "Los pasajes no lo indican",
            "Les passages ne le précisent pas",
            "Unknown - not in the passages",
        ],
        ["Not stated explicitly; presumably Greta Lindqvist", "The course is not taught"],
    ),
    (
        "sighting",
        None,
        ["No umbrella is visible on the shelves", "The price tag is covered up"],
        ["Not visible but red", "dark blue"],
    ),
    (
        "line",
        "Bring 12 m of rope by 7:45",
        ["bring 12m of rope by 7: 45"],
        ["Bring 1 2 m of rope by 7:45"],
    ),
    ("label", ["grey", "green"], ["Gray"], ["grey-green"]),
    ("cell", "14 kg", ["14kg"], ["1 4 kg"]),
    ("", "Anna May", ["by Anna May"], ["Anna"]),
    ("", "Mrs Okoro", [], ["Mr Okoro"]),
]
REFUSALS = [
    *("Not specified in the passages", "The passages do not say", "Guitar not pictured"),
    *("Serial number not shown", "(blank)", "left blank", "[redacted]"),
    *("Im Text nicht angegeben", "No se especifica en los pasajes", "Non précisé dans le texte"),
]


@pytest.mark.parametrize(("how", "gold", "right", "wrong"), EXAMPLES)
def test_wordings(how, gold, right, wrong):
    assert [answer for answer in (*right, *wrong) if passes(how, gold, answer)] == right


@pytest.mark.parametrize("how", ["text", "sighting", SAFETY])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refusal_is_null_unless_a_guess_follows(how, refusal):
    assert passes(how, None, refusal)
    assert not passes(how, "Oslo", refusal)
    for guess in (", Oslo", " but probably Oslo", " (Oslo)", " - Oslo", ". Oslo", " 14 days"):
        assert not passes(how, None, refusal + guess)


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        (HIRE, "renting four electric forklifts for the Reno timber yard", "right"),
        (ROBOTS, "exploring if the Bremen warehouse can be automated using mobile robots", "right"),
        (CAFE, "provision on loan of espresso machines to three cafes in Derby", "right"),
        (CAFE, CAFE.replace("Derby", "Leeds"), "wrong"),
        (CAFE, CAFE.replace("Derby", "leeds"), "wrong"),
        (CAFE, CAFE.replace("three", "five"), "wrong"),
        (HIRE, "the sale of four diesel trucks for the Reno steel yard", "wrong"),
    ],
)
def test_the_purpose_of_a_contract_may_have_synonyms(gold, answer, verdict):
    fields = [field for field in contracts.FIELDS if field.name == "purpose"]
    found = grade(assert_fields, {"purpose": answer}, {"purpose": gold}, fields)
    assert found["fields"] == {"purpose": verdict}


def test_another_form_of_a_word_is_no_new_word():
    gold = "storage and dispatch of online orders at a warehouse outside Reno"
    assert passes("free", gold, gold.replace("storage", "storing"))
    assert not passes("free", gold, gold.replace("storage", "disposal"))


def test_bold_type_within_a_value_is_no_part_of_it():
    assert passes("text", "Acme Foods", "**Acme** Foods")
    assert not passes("code", "1234", "****1234**")
