"""Rows for a suite's own report, and what it makes of them."""

from benchproof.records import as_row


def row_with(**keys):
    return as_row({"suite": "s", "id": "a"} | keys)


def texts(remarks):
    return [str(remark) for remark in remarks]
