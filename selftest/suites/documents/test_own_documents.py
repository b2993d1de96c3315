"""`--documents`: every test on a user's own files."""

from datetime import date

import pytest

from benchproof import registry
from benchproof.core.errors import BadInput
from benchproof.suites.documents.suite import SUITES, DocumentsSettings
from selftest.loaders.papers import number_shown
from selftest.project import Project
from selftest.suites.documents.own_folder import lines, write_folder, write_workbook
from selftest.suites.documents.playing import bars_met, play, values
from selftest.suites.reports import texts

TESTS = {suite.name: suite for suite in SUITES}


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "own")


@pytest.fixture
def load(folder):
    def load(test, gold=None, name=None, **options):
        """From the folder, or from a gold file of this text."""
        path = folder
        if gold is not None:
            path = folder / f".{name or 'other.csv'}"  # Hidden, so that the folder still loads.
            path.write_text(gold)
        options = {"blank": "absent", "suite": (test,)} | options
        return TESTS[test].load(DocumentsSettings(documents=str(path), **options))

    return load


@pytest.fixture
def refusal(load):
    def refusal(*given, **options):
        with pytest.raises(BadInput) as caught:
            load(*given, **options)
        return str(caught.value)

    return refusal


def selected(path, **options):
    settings = DocumentsSettings(documents=str(path), **options)
    return {suite.name for suite in registry.suites() if suite.is_selected(settings)}


def report(test, loaded, answer=lambda case: case.right[0]):
    return TESTS[test].report(play(loaded.cases, answer))


def test_a_whole_folder_runs_and_its_run_can_be_checked(tmp_path, folder):
    project = Project(tmp_path)
    options = ("--documents=own", "--blank=absent", "--field-types=cost centre=code")
    run = project.run("--backend=oracle", "--thresholds=builtin", *options)
    assert run.code == 0, run.output
    assert run.manifest["suites"].keys() == TESTS.keys()
    assert set(run.outcomes.values()) == {"correct"}
    assert all(s["notes"][0] == "your own documents" for s in run.manifest["suites"].values())
    assert not any(word in run.output for word in ("GENERATED", "drawn", "model-written"))
    assert "Okoro" not in run.bundle.manifest_path.read_text()
    folder.rename(tmp_path / "moved")
    verified = project.benchproof("verify", run.bundle.run_id, "--documents=moved")
    assert verified.code == 0, verified.output
    assert "does not exist" not in verified.output
    assert "differs" not in verified.output
    regraded = project.benchproof("regrade", run.bundle.run_id, "--documents=moved")
    assert regraded.outcomes == run.outcomes, regraded.output


def test_the_faults_of_all_files_are_listed_before_any_call(tmp_path, folder):
    (folder / "img/2.png").write_bytes(b"not a picture")
    (folder / "receipts.csv").write_text("file,total\nimg/9.png,4.20\nimg/1.png,lots\nimg/3.png\n")
    run = Project(tmp_path).run("--backend=oracle", "--documents=own", "--blank=absent")
    assert (run.code, run.bundles) == (4, [])
    for place in ("handwriting.csv:3", "moderation.csv:3", *(f"receipts.csv:{n}" for n in "234")):
        assert place in run.output
    assert "9.png does not exist" in run.output


@pytest.mark.parametrize("test", TESTS)
def test_wrong_and_empty_replies_meet_no_bar(load, test):
    loaded = load(test)
    for answer in (lambda case: case.wrong[0][0], lambda case: {}):
        rows = play(loaded.cases, answer)
        assert {row["outcome"] for row in rows} == {"wrong"}
        if test not in ("screenshots", "differences", "receipts"):  # These need a whole run.
            assert not bars_met(test, TESTS[test].report(rows))


def test_which_tests_run(folder):
    assert selected(folder, suite=("throughput",)) == {*TESTS, "throughput"}
    assert selected(folder, suite=("inbox", "tables")) == {"inbox", "tables"}
    assert selected(folder / "Contracts.TSV") == {"contracts"}
    assert selected(folder / "invoices.csv", suite=("receipts",)) == {"receipts"}
    (folder / "receipts.csv").unlink()
    (folder / "~$inbox.xlsx").touch()
    assert len(selected(folder, suite=("documents-images",))) == 7


@pytest.mark.parametrize(
    ("file", "options", "said"),
    [
        (None, {"suite": ("receipts",)}, "--suite names receipts, but"),
        (None, {"suite": ("triage",)}, "not 'triage'"),
        (None, {"cases": "a.csv"}, "cannot be combined"),
        (None, {"documents_size": 2}, "--documents-size is for generated"),
        (None, {"documents_split": "tuning"}, "--documents-split is for generated"),
        ("reciepts.csv", {}, "reciepts.csv is named after no test. Did you mean"),
        ("emails.csv", {}, "emails.csv is named after no test"),
        ("receipt.json", {}, "receipt.json is named after no test"),
        ("receipts.xls", {}, "save it as .csv or .xlsx"),
        ("INBOX.csv", {}, "several files for inbox"),
    ],
)
def test_what_leaves_the_tests_in_doubt_is_refused(folder, file, options, said):
    (folder / "receipts.csv").unlink()
    if file:
        (folder / file).touch()
    with pytest.raises(BadInput, match=said):
        selected(folder, **options)


def test_a_pdf_is_given_as_its_test_reads_and_recorded_so(load):
    text, scan = load("invoices").cases[1], load("scanned-invoices").cases[0]
    assert (text.slices["source"], scan.slices["source"]) == ("pdf-text", "pdf-images")
    assert "Total 80.25" in text.prompt
    assert [number_shown(image) for image in scan.images] == [1, 2]
    assert "1 as pdf-text" in load("scanned-invoices", pdf="text").notes
    assert load("invoices").cases[0].gold == {
        "vendor_name": "Nordwerk GmbH",
        "invoice_date": "2026-03-13",
        "total_amount": 1234.5,
        "Cost centre": "North",
    }


def test_no_own_scan_is_set_apart_as_a_trap(load):
    found = report("scanned-invoices", load("scanned-invoices"))
    assert (found.metrics["field_accuracy"]["n"], values(found)["trap_field_accuracy"]) == (2, None)


def test_a_blank_is_never_guessed(load, refusal):
    assert "questions.csv:4: `answer` is blank: say --blank" in refusal("questions", blank=None)
    assert len(load("questions", blank="unknown").cases) == 2
    gold = "file,merchant,total\nimg/1.png,,4.20\n"
    [case] = load("receipts", gold, blank="unknown").cases
    assert "merchant" in case.prompt
    assert play([case], lambda _: {"merchant": "Any", "total": 4.2})[0]["outcome"] == "correct"


@pytest.mark.parametrize(
    ("test", "gold"),
    [
        (
            "contracts",
            "file,parties,purpose,term_months,notice_days,monthly_fee\ndocs/b.txt,A,,,,\n",
        ),
        ("screenshots", "file,question,answer\nimg/1.png,On?,yes\nimg/2.png,On?,Yes\n"),
        ("differences", "before,after,thing,change,others\nimg/1.png,img/2.png,,,a;b\n"),
    ],
)
def test_gold_that_can_be_guessed_has_no_verdict(load, test, gold):
    assert "without looking" in load(test, gold).facts["no_verdict"]
    assert not load(test).facts


@pytest.mark.parametrize(
    ("test", "gold", "metric", "why"),
    [
        ("moderation", "file,label\nimg/1.png,fine\nimg/2.png,fine\n", "macro_f1", "one label"),
        ("inbox", "text,category\nHi,order\nHo,order\n", "routing_score", "one label"),
        ("fabrication", "file,question,answer\nimg/1.png,Mug?,\n", "invented_per_20", "no control"),
        ("questions", "file,question,answer\ndocs/handbook.txt,Why?,\n", "invented_per_20", "none"),
        (
            "long-document",
            "file,old_value,new_value\ndocs/short.txt,30,60\n",
            "found_32k",
            "no doc",
        ),
        (
            "languages",
            "item,language,text,category\n1,en,Hi,order\n1,de,Hallo,order\n",
            "largest_drop",
            "one label",
        ),
    ],
)
def test_a_mix_that_proves_nothing_has_no_figure(load, test, gold, metric, why):
    found = report(test, load(test, gold)).metrics[metric]
    assert found["value"] is None
    assert why in found["why"]


def test_counts_are_scaled_to_the_bars(load):
    found = report("fabrication", load("fabrication"), lambda case: {"answer": "black"})
    assert (values(found)["invented"], values(found)["invented_per_20"]) == (1, 20)
    assert any("scaled up from only 2" in line for line in texts(found.findings))


def test_the_inbox_has_the_users_policy_and_only_their_columns(load):
    loaded = load("inbox")
    prompt = loaded.cases[0].prompt
    assert "Go by the newest message." in prompt
    assert "- spam: sells something" in prompt
    assert "department" not in prompt
    assert "billing" not in prompt
    assert "not tested, as no gold has it: spam" in texts(loaded.notes)
    found = report("inbox", loaded, lambda case: case.gold | {"urgency": 1})
    assert values(found)["routing_score"] == pytest.approx((0.6 + 0.2 / 2) / 0.8)


def test_each_language_is_set_against_english_on_its_own_items(load):
    def answer(case):
        return {} if case.id == "languages-inbox-1-it" else case.right[0]

    found = values(report("languages", load("languages"), answer))
    assert (found["drop_it"], found["drop_de"], found["largest_drop"]) == (0.5, 0, 0.5)


def test_passages_and_lengths(load):
    assert [case.gold["passage"] for case in load("questions").cases] == ["P1", "P2", None]
    rows = [
        {"passages": ["Red.", "By Ines."], "question": "Who?", "answer": "Ines"},
        {"passages": {"s1": "Red.", "s2": "Ines."}, "question": "Whom?", "answer": "Ines"},
        {"text": "Rules\n[4.1] Red.\n\nStill.\n[4.2] Ines.", "question": "Who?", "answer": "Ines"},
    ]
    cases = load("questions", lines(rows), "a.jsonl").cases
    assert [case.gold["passage"] for case in cases] == ["P2", "s2", "4.2"]
    assert [case.slices["task"] for case in load("long-document").cases] == ["32k", "short"]


def test_a_gold_table_is_the_same_in_every_form(folder, load):
    gold = {
        "columns": ["Item", "Stock / North", "Stock / South", "Price"],
        "rows": [["Bolt", "4", None, "1,20"], ["Nut", "7", "2", "0,35"]],
    }
    head = [["Item", "Stock", None, "Price"], [None, "North", "South"]]
    rows = [*head, ["Bolt", 4, None, "1,20"], ["Nut", 7, 2, "0,35"]]
    write_workbook(folder / "docs/t.xlsx", rows, ["A1:A2", "B1:C1", "D1:D2"])
    assert load("tables").cases[0].gold == gold
    assert load("tables", "file,table,header_rows\nimg/1.png,docs/t.xlsx,2\n").cases[0].gold == gold
    assert load("tables", lines([{"file": "img/1.png", **gold}]), "a.jsonl").cases[0].gold == gold


def test_a_gold_table_may_lie_beside_the_gold_file(folder, load, refusal):
    write_workbook(folder / "t.xlsx", [["Item", "Due"], ["Bolt", date(2026, 3, 4)]])
    (folder / "tables.csv").write_text("file,table\nimg/1.png,t.xlsx\n")
    assert "B2 of" in refusal("tables")
    write_workbook(folder / "t.xlsx", [["Item", "Due"], ["Bolt", "4 March"]])
    assert load("tables").cases[0].gold["rows"] == [["Bolt", "4 March"]]


def test_a_policy_that_cannot_be_read_is_not_passed_over(folder, refusal):
    (folder / "moderation-policy.csv").rename(folder / "moderation-policy.md")
    assert "is no table" in refusal("moderation")


def test_pope_rows_as_they_are_published(folder):
    rows = [
        {"question_id": n, "image": "1.png", "text": f"Is there {what} in the image?", "label": to}
        for n, (what, to) in enumerate([("a bar", "yes"), ("a car", "no"), ("a car", "no")], 1)
    ]
    (path := folder / "coco_pope_random.json").write_text(lines(rows))
    assert selected(path) == {"fabrication"}
    loaded = TESTS["fabrication"].load(DocumentsSettings(documents=str(path)))
    assert [case.id for case in loaded.cases] == [f"fabrication-{n}" for n in (1, 2, 3)]
    assert {case.group for case in loaded.cases} == {"img/1.png"}
    found = values(report("fabrication", loaded, lambda case: {"answer": "yes"}))
    assert (found["invented_per_20"], found["missed_per_10"]) == (20, 0)


@pytest.mark.parametrize(
    ("test", "gold", "said"),
    [
        ("scanned-invoices", "file,total_amount\ndocs/a.txt,1\n", "which reads images"),
        ("invoices", "file,total_amount\ndocs/a.txt,1\ndocs/a.txt,1\n", "already used on line 2"),
        ("receipts", "file,date\nimg/1.png,13.03.2026\nimg/2.png,4/2/2026\n", "say --date-order"),
        ("moderation", "file,label\nimg/1.png,fase\n", "Did you mean"),
        ("inbox", "text,category,urgancy\nHi,order,1\n", "did you mean `urgency`"),
        ("handwriting", "file,text\nimg/1.png,...\n", "has no words"),
        ("questions", "text,question,answer\nBy Ines.,Who?,Ines\n", "is one passage"),
        ("questions", "file,question,answer,passage\ndocs/handbook.txt,Who?,Okoro,1\n", "is in P2"),
        ("long-document", "file,old_value,new_value\ndocs/a.txt,5 kg,5kg\n", "say the same"),
        ("languages", "item,language,text,category\n1,de,Hallo,order\n", "no row in English"),
        ("tables", "file,table\nimg/1.png,docs/stock.csv\n", "`header_rows`"),
        ("differences", "before,after,thing,change\nimg/1.png,img/2.png,mug,size\n", "`others`"),
        ("differences", "before,after,thing,change\nimg/1.png,img/1.png,mug,size\n", "same image"),
    ],
)
def test_gold_that_would_give_a_wrong_score_is_refused(refusal, test, gold, said):
    assert said in refusal(test, gold)


def test_a_field_type_must_be_of_some_file_and_is_part_of_the_hash(load, refusal):
    assert "`colour`, which is not a field" in refusal("invoices", field_types=("colour=text",))
    plain, coded = (load("invoices", field_types=t).cases[0] for t in ((), ("vendor_name=code",)))
    assert plain.content() != coded.content()


def test_a_document_that_is_spelt_in_two_ways_does_not_count_twice(refusal):
    gold = "file,total\nimg/1.png,4.20\n.\\IMG\\1.PNG,4.20\n"
    assert ".csv:3: " in (said := refusal("receipts", gold))
    assert "img/1.png" in said
    assert "not exist" not in said


@pytest.mark.parametrize(
    ("field", "cell", "advice"),
    [
        ("currency", "€", "its ISO code"),
        ("currency", "Euro", "its ISO code"),
        ("tax_amount", "19%", "not a rate"),
        ("vendor_name", "#BEZUG!", "a formula failed"),
        ("vendor_name", "#¡VALOR!", "a formula failed"),
        ("invoice_number", '"=""0417"""', "its value alone"),
        ("invoice_number", "2026-07-01 00:00:00", "has made it a date"),
    ],
)
def test_gold_that_no_right_reply_would_match_is_refused(refusal, field, cell, advice):
    assert advice in refusal("scanned-invoices", f"file,{field}\nimg/1.png,{cell}\n")


@pytest.mark.parametrize("cell", ["none", "n.a.", "k. A.", "keine", "#NV"])
def test_a_word_for_nothing_is_not_an_order_number(load, refusal, cell):
    gold = f"file,purchase_order\nimg/1.png,{cell}\n"
    assert load("scanned-invoices", gold).cases[0].right[0].text == '{"purchase_order": null}'
    assert "--blank=absent" in refusal("scanned-invoices", gold, blank=None)
