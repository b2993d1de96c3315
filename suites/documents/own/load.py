"""A gold file's rows as a test's cases, or one error that lists its bad lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchproof.core.chat_cases import Script
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_types import digest
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.files import Faults
from benchproof.loaders.row_values import check_keys
from benchproof.loaders.spelling import fold, usual_spellings
from benchproof.loaders.tabular import Table, read_table
from benchproof.records import Remark
from benchproof.suite import Loaded
from benchproof.suites.documents.case import DocumentCase, script
from benchproof.suites.documents.own import forms, images, languages, reading, squad, tables
from benchproof.suites.documents.own.files import in_folder
from benchproof.suites.documents.own.rows import Gold, GoldRow, Layout, Unknown
from benchproof.suites.documents.suite import DocumentsSettings

LAYOUTS = {
    "invoices": forms.INVOICES,
    "contracts": forms.CONTRACTS,
    "questions": reading.QUESTIONS,
    "long-document": reading.LONG_DOCUMENT,
    "inbox": reading.INBOX,
    "languages": languages.LANGUAGES,
    "scanned-invoices": forms.SCANNED_INVOICES,
    "handwriting": images.HANDWRITING,
    "tables": tables.TABLES,
    "moderation": images.MODERATION,
    "screenshots": images.SCREENSHOTS,
    "differences": images.DIFFERENCES,
    "fabrication": images.FABRICATION,
    "receipts": forms.RECEIPTS,
}


def load_own(test: str, path: Path, settings: DocumentsSettings) -> Loaded:
    is_pope = test == "fabrication" and images.holds_pope_rows(path)
    layout, read = images.POPE if is_pope else LAYOUTS[test], CaseFile(path, test)
    if is_squad := squad.is_squad(path):
        table, layout = squad.read_squad(test, path)
    else:
        table = _table(path, layout, read.faults)
    conventions = _conventions(settings, table) if layout.has_fields else Conventions.of(settings)
    gold = Gold(test, path, conventions, read.faults, read.documents, read.unread)
    rows = [GoldRow(gold, line, cells) for line, cells in table.rows]
    for row in () if layout.has_fields else rows:
        layout.check_unread(row)
    build = layout.prepare(gold, rows)
    tasks = usual_spellings(str(row.cells.get("task") or "") for row in rows)
    seen: Counter[str] = Counter()
    unknown = 0
    for number, row in enumerate(rows, 1):
        with read.faults.at(row.line):
            try:
                case = _checked(build(row))
            except Unknown:
                unknown += 1
                continue
            if not (is_pope or is_squad):  # Their published files ask a few questions twice.
                read.claim(
                    row.line, "question" if row.cell("question") else "document", _about(row)
                )
            name = row.name("id") or row.read[0][0] or str(number)
            seen[name] += 1
            name += f"#{seen[name]}" * (seen[name] > 1 and not row.name("id"))
            task = tasks[str(row.cells.get("task") or "")]
            read.add(row.line, _placed(case, row, name, task))
    if unknown == len(rows) and not read.faults.count:
        raise BadInput(f"{path} has no gold: every row is blank, and --blank=unknown leaves it out")
    cases = read.finish()
    sources = Counter(case.slices["source"] for case in cases)
    notes = list(gold.notes)
    notes += [f"{n} as {source}" for source, n in sorted(sources.items()) if "pdf" in source]
    notes += [f"{unknown} left out, as their gold is blank"] * bool(unknown)
    return Loaded(
        cases,
        (Remark.warning("your own documents", "own documents"), *notes),
        intro="\n".join(filter(None, [cases.unread, gold.unread_elsewhere])) or None,
        facts={"no_verdict": gold.no_verdict} if gold.no_verdict else {},
    )


def _table(path: Path, layout: Layout, faults: Faults) -> Table:
    table = read_table(path, layout.required, layout.columns, faults)
    if not layout.has_fields:
        try:
            check_keys(dict.fromkeys(table.columns, True), (), layout.columns)
        except BadInput as fault:
            raise BadInput(f"{path}: {fault}") from None
    return table


def _conventions(settings: DocumentsSettings, table: Table) -> Conventions:
    """Without the field types that are meant for another gold file of the folder."""
    conventions, folder = Conventions.of(settings), Path(settings.documents or "").expanduser()
    types, elsewhere = conventions.types(), set[str]()
    if types and folder.is_dir():
        for test, path in in_folder(folder, list(LAYOUTS)).items():
            if LAYOUTS[test].has_fields:
                with suppress(BadInput):  # That file's own test reports it.
                    elsewhere.update(map(fold, _table(path, LAYOUTS[test], Faults(path)).columns))
    elsewhere -= set(map(fold, table.columns))
    kept: Mapping[str, str] = {name: types[name] for name in types if fold(name) not in elsewhere}
    return replace(conventions, field_types=kept)


def _about(row: GoldRow) -> str:
    """What a row asks, which no other row may: it would count twice."""
    shown = [
        name or f"{document.text:.30} ({digest(document.text):.8})" for name, document in row.read
    ]
    return ", ".join(filter(None, [row.cell("question"), *shown, row.cell("language")]))


def _placed(case: DocumentCase, row: GoldRow, name: str, task: str) -> DocumentCase:
    """Rows about one document are not independent, so they are a group."""
    (file, document), test = row.read[0], row.gold.test
    slices = {**case.slices, "source": document.source}
    if task:
        slices["kind" if "task" in slices else "task"] = task
    group = case.group or row.name("group") or file or f"text-{digest(document.text):.12}"
    return replace(case, id=f"{test}-{name}", suite=test, group=group, slices=slices)


def _checked(case: DocumentCase) -> DocumentCase:
    """Gold that its own grader refuses would fail every model, and only after the calls."""
    try:
        case.grade(case.right[0])
    except ValueError as why:
        raise BadInput(str(why)) from None
    except WrongAnswer as why:
        raise BadInput(f"the gold itself would be graded wrong ({why}): reword it") from None
    wrong: Sequence[Script] = [each for each in case.wrong if _fails(case, each)]
    return replace(case, wrong=tuple(wrong) or (script({}),))


def _fails(case: DocumentCase, replies: Script) -> bool:
    try:
        case.grade(replies[0])
    except WrongAnswer:
        return True
    return False
