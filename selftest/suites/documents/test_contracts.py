import re
from itertools import permutations
from random import Random
from statistics import fmean

from benchproof.core.json_types import digest
from benchproof.graders.wording import token_f1
from benchproof.suites.documents import contracts
from benchproof.suites.documents.contracts.drafting import draft
from benchproof.suites.documents.contracts.kinds import KINDS
from benchproof.suites.documents.contracts.model import make_contract
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import check_only_reading_scores, faults
from selftest.suites.documents.test_invoices import amounts_in, dates_in

CASES = contracts.load(DocumentsSettings()).cases
MANY = contracts.load(DocumentsSettings(seed=3, documents_size=6)).cases


def flat(text):
    return " ".join(text.split())


def test_the_default_seed_is_frozen():
    assert len(CASES) == 50
    assert digest([[case.hints.document, case.gold] for case in CASES])[:16] == "4ea1c6701791dde1"


def test_a_larger_size_adds_contracts_and_the_tuning_split_shares_none():
    assert contracts.load(DocumentsSettings(documents_size=2)).cases[:50] == CASES
    tuning = contracts.load(DocumentsSettings(documents_split="tuning")).cases
    assert len({digest(case.gold) for case in (*CASES, *tuning)}) == 100


def test_only_reading_meets_the_bar():
    check_only_reading_scores(contracts, CASES, ceiling=0.35)


def test_each_optional_field_is_often_there_and_often_missing():
    for field in contracts.FIELDS[2:]:
        assert 5 <= sum(case.gold[field.name] is None for case in CASES) <= 25, field.name


def test_the_gold_is_in_the_text():
    for case in MANY:
        text, gold = flat(case.hints.document), case.gold
        assert case.hints.document in case.prompt
        assert len(text.split()) > 400
        assert "{" not in text
        assert all(f"For {party} [signed]" in text for party in gold["parties"])
        assert text.count("[signed]") == len(gold["parties"])
        assert gold["purpose"] in text
        for name, words in (("monthly_fee", "each month"), ("liability_cap", "total liability")):
            step = re.search(rf"{words} stated elsewhere [\w ]+ (raised|reduced) by (.*)", text)
            if step:
                [size] = amounts_in(step[2][:18])
                assert int(gold[name]) - (size if step[1] == "raised" else -size) in amounts_in(
                    text
                )
            else:
                assert gold[name] in {None, *amounts_in(text)}
        assert gold["effective_date"] in {None, *map(str, dates_in(text))}
        if re.search("last of the parties signs|latest signature", text):
            assert gold["effective_date"] == str(max(dates_in(text)))
        law = re.search(r"(?:by the laws of|The law of|law in force in) (.+?)(?:\.| applies)", text)
        assert gold["governing_law"] == (law and law[1])
        assert (gold["term_months"] is None) == bool(re.search("indefinite|no fixed term", text))
        has_renewal = bool(re.search("renew|rolls over", text))
        assert (gold["renews_automatically"] is not None) == has_renewal


def test_a_near_miss_or_an_overridden_value_is_never_the_gold():
    overridden = 0
    for n in range(200):
        contract = make_contract(Random(n), KINDS[n % len(KINDS)])
        text = draft(Random(n), contract)
        case = contracts.make_case(text, contract.gold(), id="a", suite="contracts")
        near_misses = contract.slips()[0]
        assert faults(case, **near_misses).keys() == near_misses.keys()
        if contract.overridden:
            field, earlier = contract.overridden
            assert faults(case, **{field: earlier}) == {field: "wrong"}
            assert re.search("prevails over|takes precedence", flat(text))
            if contract.is_by_difference and field.endswith("_days"):
                [(way, days)] = re.findall(r"(lengthened|shortened) by (\d+)", flat(text))
                assert earlier + int(days) * (1 if way == "lengthened" else -1) == case.gold[field]
            overridden += 1
        if contract.declined:
            field, proposed = contract.declined
            assert field in faults(case, **{field: proposed})
    assert overridden > 40


def test_neither_a_name_nor_a_place_in_the_text_tells_what_counts():
    parties, bystanders, purpose_first, rider_last = set(), set(), [], []
    for n in range(200):
        contract = make_contract(Random(n), KINDS[n % len(KINDS)])
        text = draft(Random(n), contract)
        parties |= {each.name.split()[1] for each in contract.parties}
        bystanders |= {each.name.split()[1] for each in contract.bystanders}
        assert all(each.name.endswith(contract.country.legal_forms) for each in contract.bystanders)
        real, decoy = (
            flat(text).index(v["purpose"]) for v in (contract.terms, contract.near_misses)
        )
        purpose_first.append(real < decoy)
        if contract.overridden:
            last = flat(text.split("\n\n")[-2 - len(contract.parties)])
            rider_last.append(bool(re.search("prevails over|takes precedence", last)))
    assert parties == bystanders
    assert 0.35 < fmean(purpose_first) < 0.65
    assert 0 < fmean(rider_last) < 0.2


def test_a_natural_answer_to_the_purpose_is_right():
    for case in MANY:
        purpose = case.gold["purpose"]
        [sentence] = re.findall(rf"(?:This|The) [^.]*{purpose}", flat(case.hints.document))
        for answer in (sentence, " ".join(purpose.split()[:-3]), purpose.capitalize() + "."):
            assert not faults(case, purpose=answer)


def test_no_purpose_passes_for_another():
    purposes = [purpose.format(town="Leeds") for kind in KINDS for purpose in kind.purposes]
    assert max(token_f1(a, b) for a, b in permutations(purposes, 2)) < 0.5


def test_every_party_must_be_found_with_at_most_two_extras():
    case = next(case for case in CASES if len(case.gold["parties"]) == 3)
    parties = case.gold["parties"]
    assert not faults(case, parties=["A Ltd", *parties[::-1], "B Ltd"])
    assert faults(case, parties=[*parties, "A Ltd", "B Ltd", "C Ltd"]) == {"parties": "wrong"}
    assert faults(case, parties=parties[:2]) == {"parties": "wrong"}


def test_null_is_a_field_and_is_neither_false_nor_zero():
    silent = next(case for case in CASES if case.gold["term_months"] is None)
    assert faults(silent, renews_automatically=False, term_months=0) == {
        "renews_automatically": "invented",
        "term_months": "invented",
    }
    lapsing = next(case for case in CASES if case.gold["renews_automatically"] is False)
    assert faults(lapsing, renews_automatically=None) == {"renews_automatically": "missed"}
