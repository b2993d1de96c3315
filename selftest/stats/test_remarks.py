import pytest

from benchproof.records import Remark, as_row
from benchproof.stats.remarks import suite_remarks, warnings
from benchproof.stats.summary import standard_figures
from selftest.bundles import item, store
from selftest.stats.builders import call, guarded, noul, row


@pytest.mark.parametrize(
    ("odd", "kind", "text"),
    [
        (row(1, calls=[call(option_mass=0.2)]), "low_option_mass", "LOW OPTION MASS in 1 call"),
        (row(1, grades=[{"correct": True, "reading": "unread"}]), "unread", "UNREAD 50.0%"),
        (row(1, "unsupported", reason="filtered"), "filtered", "1 FILTERED"),
        (row(1, "wrong", reason="cut off"), "cut_off", "cut off 50.0%"),
        (row(1, contention=guarded(cpu="busy")), "noisy", "NOISY, timed apart: 1 of 1 (cpu)"),
        (
            row(1, contention=guarded(gpu="unknown")),
            "unknown_contention",
            "contention unknown: 1 of 1 (gpu)",
        ),
    ],
)
def test_one_odd_row_gives_one_warning_of_its_kind(odd, kind, text):
    result = standard_figures(map(as_row, [row(0), odd]))["s"]
    assert suite_remarks(result) == [Remark.warning(text, kind)]


def test_warnings_go_by_their_type_and_not_by_their_capitals(tmp_path):
    rows = [item(0, calls=[call(verb="chat")]), item(1) | noul(1, 0.9, True)]
    manifest = store(tmp_path, "a", rows, suite={"available": 3}).manifest()
    result = manifest.suites["s"]
    result.notes = [Remark("from the NASA set"), Remark.warning("made up", "generated")]
    result.findings = [Remark("HTML TABLES 3"), Remark.warning("two were lost", "lost")]
    kinds = ["partial", "few_answers", "few_answers", "generated", "lost"]
    assert [remark.kind for remark in warnings(manifest, "s")] == kinds
    assert Remark("cut off 0.0%", "cut_off") in suite_remarks(result)
