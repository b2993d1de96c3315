"""Rows in MBPP's layout, which MBPP+ shares."""

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.code_rows import read_code_row
from benchproof.loaders.row_values import read_text
from benchproof.loaders.unread import is_filled

OPTIONAL = ("task_id", "code", "test_imports", "test_setup_code", "test")


def read_row(file: CaseFile, line: int, row: JsonObject) -> None:
    """The prompt shows `test_list`, as in the paper: nothing else names the function."""
    shown = _code(row, "test_list")
    if not shown:
        raise BadInput("`test_list` is empty")
    parts = (_code(row, "test_imports"), _code(row, "test_setup_code"), shown, _code(row, "test"))
    task = read_text(row, "prompt").strip()
    usual = {
        "id": row.get("task_id"),
        "prompt": f"{task} Your code should pass these tests:\n\n{shown}",
        "tests": "\n".join(filter(None, parts)),
        "solution": _code(row, "code") or None,
    }
    read_code_row(file, line, usual)


def _code(row: JsonObject, key: str) -> str:
    given = row.get(key)
    if not is_filled(given):
        return ""
    lines = given if isinstance(given, list) else [given]
    return "\n".join(read_text({key: line}, key) for line in lines).replace("\r\n", "\n")
