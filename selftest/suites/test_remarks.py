"""What the built-in suites must say beside a score is typed, whatever its wording."""

import pytest

from benchproof import registry
from benchproof.records import Metric, Remark
from selftest.suites.reports import row_with

SUITES = {suite.name: suite for suite in registry.suites()}


@pytest.mark.parametrize(
    ("name", "options", "kinds"),
    [
        ("triage", {}, []),
        ("numeric", {}, ["generated"]),
        ("long-context", {"context_lengths": (1500,)}, ["generated"]),
        ("screenspot-generated-point", {}, ["generated"]),
        ("inbox", {}, ["generated"]),
        ("inbox", {"documents_split": "tuning"}, ["tuning split", "generated"]),
    ],
)
def test_notes_that_warn(name, options, kinds):
    notes = SUITES[name].load(SUITES[name].settings(**options)).notes
    assert [note.kind for note in map(Remark.of, notes) if note.is_warning] == kinds


def test_a_users_documents_are_marked_as_such(tmp_path):
    (tmp_path / "inbox.csv").write_text("text,category\nWhere is my parcel?,delivery\n")
    inbox = SUITES["inbox"]
    first, *_ = inbox.load(inbox.settings(documents=str(tmp_path))).notes
    assert first == Remark.warning("your own documents", "own documents")


@pytest.mark.parametrize("name", [name for name, suite in SUITES.items() if suite.report])
def test_every_metric_of_a_report_has_a_unit(name):
    failed = row_with(outcome="error", timed=True, slices={"task": "32k", "language": "en"})
    for metric in SUITES[name].report([failed]).metrics.values():
        assert isinstance(metric, Metric)
        assert metric.unit != "number"
