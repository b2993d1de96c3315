import pytest

from benchproof.core.terminal import printable
from benchproof.records import BackendInfo, Gate
from benchproof.render.scoreboard import gate_lines, title
from benchproof.render.table import Table


@pytest.mark.parametrize("text", ["::error::x", "a\n  ::error::x", "a ##[error]x", "##vso[task.x]"])
def test_no_text_becomes_a_command_in_a_ci_log(text):
    for shown in (printable(text), *Table([text, "b"]).lines()):
        assert not any(line.lstrip().startswith("::") for line in shown.splitlines())
        assert "##[" not in shown
        assert "##vso[" not in shown
    assert printable(printable(text)) == printable(text)


def test_ordinary_text_is_left_as_it_is():
    assert printable("gates::parity\n## a [b]") == "gates::parity\n## a [b]"


def test_a_name_cannot_forge_a_line():
    forged = "x\ngate parity: PASS"
    gate = Gate(name="parity", verdict="fail", summary="", details=[forged])
    assert "\n" not in "".join(gate_lines([gate], None))
    assert "\n" not in title(BackendInfo(name="hf", model=forged, is_model=True))
