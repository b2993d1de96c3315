"""Business documents, in text and in images. Each test is a module here with `load` and `report`.

A module is imported only when its test runs.
"""

import importlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Literal

from benchproof.core.errors import BadInput
from benchproof.core.options import count, option
from benchproof.core.settings import RunSettings
from benchproof.records import Figures, Remark, Row
from benchproof.suite import Display, Loaded, Report, Suite

BARS = Path(__file__).with_name("thresholds.toml")
# Each is of one kind of question, length or language, and takes every document of that kind.
_OF_A_KIND = re.compile(
    r"citation_score|(answer|passage|trap_field)_accuracy|controls_answered|largest_drop"
    r"|(invented|missed)(_per_\d+)?|(found|drop|score|english)_.+"
)
_TERMS = {
    "citation_score": "The right answer earns 70%, and citing its passage 30%.",
    "routing_score": "60% is the category's macro F1, and 20% each the urgency and the department.",
    "cell_accuracy": "The share of a table's cells that are right, as a mean over the tables.",
    "line_accuracy": "The share of handwritten lines that were read right.",
    "invented_per_20": "Of 20 questions with no answer, how many replies are made up or unread.",
    "missed_per_10": "Of 10 questions about things that are there, how many are missed.",
    "found_32k": "How often the changed value is found in a document of 32k tokens.",
    "largest_drop": "How much lower the score is in the worst language than in English.",
    "seconds_per_document": "The mean time of all the calls for one document.",
    "format_valid": "The share of replies that are a JSON object of the schema, and nothing else.",
}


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
        "test, or tuning: other documents to work on prompts with, which meet no threshold",
        "test",
        choices=("test", "tuning"),
    )


def _left_out(metric: str, figures: Figures, _: Iterable[Row]) -> Counter[str | None] | None:
    """Which documents a test's own metric is meant to speak for."""
    metrics = figures.metrics
    if metric == "seconds_per_document":
        why = {"failed": "failed or retried", "unread": "with no field right"}
        kinds = ("failed", "untimed", "unread", "noisy")
        lost: dict[str | None, int] = {
            why.get(kind, kind): int(metrics[f"{kind}_documents"].value or 0) for kind in kinds
        }
        return Counter({None: metrics[metric].n or 0, **lost})
    return Counter({None: metrics[metric].n or 0}) if _OF_A_KIND.fullmatch(metric) else None


def _can_report(name: str, rows: Sequence[Row]) -> bool:
    """A user's case file may have one of these suites' names. Only its rows have a `type`."""
    has_fields = name in ("invoices", "contracts", "scanned-invoices", "receipts")
    known = (None, "extraction") if has_fields else (None,)
    return all(row.slices.get("type") in known for row in rows)


def _test(name: str, branch: str, about: str, main_score: str = "accuracy") -> Suite:
    def module() -> ModuleType:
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
        loaded: Loaded = module().load(settings)
        notes, facts = (Remark.warning("GENERATED DATA", "generated"), *loaded.notes), loaded.facts
        if settings.documents_split == "tuning":
            notes = (Remark.warning("TUNING SPLIT", "tuning split"), *notes)
            facts = facts | {"no_verdict": "the tuning split is never scored against a threshold"}
        return replace(loaded, notes=notes, facts=facts)

    def report(rows: Sequence[Row]) -> Report:
        from benchproof.suites.documents.figures import share

        if not _can_report(name, rows):
            return Report({})
        own: Report = module().report(rows)
        valid = share(rows, lambda row: row.grades[0].facts["format_valid"])
        return replace(own, metrics={**own.metrics, "format_valid": valid})

    return Suite(
        name=name,
        about=about,
        load=load,
        settings=DocumentsSettings,
        scorer_version=2,
        report=report,
        main_score=main_score,
        display=lambda _: Display(terms=_TERMS),
        family="documents",
        branch=f"documents-{branch}",
        bars=BARS,
        left_out=_left_out,
        optional_tasks=("64k", "128k", "longer") if name == "long-document" else (),
        slow=True,
        runs_with={"documents": gold_file},
    )


SUITES: tuple[Suite, ...] = (
    _test("invoices", "text", "fields of invoices, from OCR text"),
    _test("contracts", "text", "fields of contracts, some of them missing"),
    _test(
        "questions",
        "text",
        "answers with a citation, and questions with no answer",
        "citation_score",
    ),
    _test("long-document", "text", "one changed value in 32k to 128k tokens"),
    _test("inbox", "text", "category, urgency and department of emails", "routing_score"),
    _test("languages", "text", "the same cases in English and in other languages", "mean_score"),
    _test("scanned-invoices", "images", "fields of invoices, from scans"),
    _test("handwriting", "images", "handwritten lines"),
    _test("tables", "images", "the cells of a table in an image", "cell_accuracy"),
    _test("moderation", "images", "listing photos against a stated policy"),
    _test("screenshots", "images", "questions about a screenshot"),
    _test("differences", "images", "the one difference between two images"),
    _test("fabrication", "images", "questions about things that are not in the image"),
    _test("receipts", "images", "seconds a receipt, one after another"),
)
