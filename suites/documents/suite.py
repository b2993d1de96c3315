"""Business documents, in text and in images. Each test is a package here with `load` and `report`.

A package is imported only when its test runs.
"""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Literal

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.options import count, option
from benchproof.core.settings import RunSettings
from benchproof.suite import Loaded, Report, Suite
from benchproof.suites.documents.left_out import left_out

BARS = Path(__file__).with_name("thresholds.toml")


@dataclass(frozen=True, kw_only=True)
class DocumentsSettings(RunSettings):
    documents: str | None = option(
        "your own documents: a gold file, or a folder with one for each test",
        metavar="PATH",
        own_data=True,
    )
    documents_size: int = option(
        "generate N times the usual number of documents (default: 1)", 1, type=count, metavar="N"
    )
    documents_split: Literal["test", "tuning"] = option(
        "test, or tuning: other documents to work on prompts with, which meet no bar",
        "test",
        choices=("test", "tuning"),
    )


def _test(name: str, branch: str, about: str) -> Suite:
    def package() -> ModuleType:
        return importlib.import_module(f"{__package__}.{name.replace('-', '_')}")

    def gold_file(settings: DocumentsSettings) -> Path | None:
        from benchproof.suites.documents.own.files import gold_files

        return gold_files(settings, SUITES).get(name)

    def load(settings: DocumentsSettings) -> Loaded:
        if settings.documents:
            from benchproof.suites.documents.own.load import load_own

            if not (path := gold_file(settings)):
                raise BadInput(f"{settings.documents} has no gold file for {name}")
            return load_own(name, path, settings)
        loaded: Loaded = package().load(settings)
        notes, facts = ("GENERATED DATA", *loaded.notes), loaded.facts
        if settings.documents_split == "tuning":
            notes = ("TUNING SPLIT", *notes)
            facts = facts | {"no_verdict": "the tuning split is never scored against a bar"}
        return replace(loaded, notes=notes, facts=facts)

    def report(rows: Sequence[JsonObject]) -> Report:
        from benchproof.suites.documents.figures import format_valid

        own: Report = package().report(rows)
        return replace(own, metrics=own.metrics | {"format_valid": format_valid(rows)})

    return Suite(
        name=name,
        about=about,
        load=load,
        settings=DocumentsSettings,
        scorer_version=2,
        report=report,
        family="documents",
        branch=f"documents-{branch}",
        bars=BARS,
        left_out=left_out,
        optional_tasks=("64k", "128k", "longer") if name == "long-document" else (),
        slow=True,
        runs_with={"documents": gold_file},
    )


INVOICES = _test("invoices", "text", "fields of invoices, from OCR text")
CONTRACTS = _test("contracts", "text", "fields of contracts, some of them missing")
QUESTIONS = _test("questions", "text", "answers with a citation, and questions with no answer")
LONG_DOCUMENT = _test("long-document", "text", "one changed value in 32k to 128k tokens")
INBOX = _test("inbox", "text", "category, urgency and department of emails")
LANGUAGES = _test("languages", "text", "the same items in English and in other languages")
SCANNED_INVOICES = _test("scanned-invoices", "images", "fields of invoices, from scans")
HANDWRITING = _test("handwriting", "images", "handwritten lines")
TABLES = _test("tables", "images", "the cells of a table in an image")
MODERATION = _test("moderation", "images", "listing photos against a stated policy")
SCREENSHOTS = _test("screenshots", "images", "questions about a screenshot")
DIFFERENCES = _test("differences", "images", "the one difference between two images")
FABRICATION = _test("fabrication", "images", "questions about things that are not in the image")
RECEIPTS = _test("receipts", "images", "seconds a receipt, one after another")

SUITES: tuple[Suite, ...] = (
    *(INVOICES, CONTRACTS, QUESTIONS, LONG_DOCUMENT, INBOX, LANGUAGES),
    *(SCANNED_INVOICES, HANDWRITING, TABLES, MODERATION, SCREENSHOTS, DIFFERENCES),
    *(FABRICATION, RECEIPTS),
)
