"""Which tests `--documents` runs, and the gold file of each."""

import difflib
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath

from benchproof.core.errors import BadInput, suggestion
from benchproof.loaders.files import check_file
from benchproof.loaders.tabular import read_table
from benchproof.suite import Suite
from benchproof.suites.documents.own.squad import is_squad, translations
from benchproof.suites.documents.suite import DocumentsSettings

# It has a bar among those of the documents tests, so it may be named beside `--documents`.
_BESIDE = "throughput"
POLICIES = ("inbox-policy", "moderation-policy")
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")
# A file of these types may as well be a document, or the original of an export.
_DOUBTFUL = (".json", ".txt", ".xls", ".xlsm", ".ods", ".numbers")


def gold_files(settings: DocumentsSettings, tests: Sequence[Suite]) -> dict[str, Path]:
    """Of the tests that are to run. Raises `BadInput` if the options leave that in doubt."""
    _check_options(settings, tests)
    path, names = Path(settings.documents or "").expanduser(), [test.name for test in tests]
    exact = [name for name in names if name in settings.suite]
    found = in_folder(path, names) if path.is_dir() else _alone(path, names, exact)
    if lacking := [name for name in exact if name not in found]:
        raise BadInput(
            f"--suite names {', '.join(lacking)}, but {path} has gold only for "
            f"{', '.join(found)}: add {lacking[0]}.csv to a folder, or leave it out of --suite"
        )
    named = [test.name for test in tests if test.is_named_by(settings.suite)] or names
    if not (chosen := {name: file for name, file in found.items() if name in named}):
        raise BadInput(f"{path} has gold only for {', '.join(found)}, which --suite leaves out")
    return chosen


def in_folder(folder: Path, names: Sequence[str]) -> dict[str, Path]:
    found = {name: file for name in names if (file := file_named(folder, name))}
    faults, named_by_gold = [], _gold_tables(found.get("tables"))
    published = [file for file in _files(folder) if _name_of(file) not in names and is_squad(file)]
    if published:
        parallel = translations(published[0])
        test = "languages" if len(parallel) > 1 else "questions"
        if test in found or {*published[1:]} - {*parallel.values()}:
            listed = ", ".join(file.name for file in (*published, found.get(test)) if file)
            raise BadInput(f"{folder} has several files for {test} ({listed}): name one of them")
        found[test] = parallel.get("en", published[0])
    for file in _files(folder):
        name, extension = _name_of(file), file.suffix.lower()
        if (
            extension not in (*_TABLES, *_DOUBTFUL)
            or name in (*found, *POLICIES)
            or file in published
        ):
            continue
        free = [each for each in (*names, *POLICIES) if each not in found]
        is_near = extension == ".json" and difflib.get_close_matches(name, free, 1, 0.85)
        if name in names:
            faults.append(f"{file} is no gold file that can be read: save it as .csv or .xlsx")
        elif (extension in _TABLES or is_near) and not named_by_gold(file):
            faults.append(
                f"{file} is named after no test. {suggestion(name, free)}"
                "Rename it, or move it into a subfolder"
            )
    if not (found or faults):
        faults.append(f"{folder} holds no gold file: name one after its test, as in invoices.csv")
    if faults:
        raise BadInput("\n".join([*faults, f"Tests: {', '.join(names)}"]))
    return found


def file_named(folder: Path, name: str) -> Path | None:
    alike = [file for file in _files(folder) if _name_of(file) == name]
    files = [file for file in alike if file.suffix.lower() in (*_TABLES, ".json")]
    if alike and not files and name in POLICIES:
        raise BadInput(f"{alike[0]} is no table: save the labels and their meanings as {name}.csv")
    if len(files) > 1:
        raise BadInput(
            f"{folder} has several files for {name} ({', '.join(file.name for file in files)}): "
            "keep one there, or give one to --documents"
        )
    return files[0] if files else None


def _gold_tables(gold: Path | None) -> Callable[[Path], bool]:
    """The gold of `tables` names further spreadsheets, which may lie beside it."""
    try:
        rows = read_table(gold, ["file"], ["table"]).rows if gold else []
    except BadInput:  # That test reports it.
        return lambda file: True
    names = {PureWindowsPath(str(cells.get("table"))).name.lower() for _, cells in rows}
    return lambda file: file.name.lower() in names


def _check_options(settings: DocumentsSettings, tests: Sequence[Suite]) -> None:
    if settings.cases:
        raise BadInput("--cases runs one file alone, so it cannot be combined with --documents")
    if settings.documents_size != 1 or settings.documents_split != "test":
        flag = "--documents-size" if settings.documents_size != 1 else "--documents-split"
        raise BadInput(f"{flag} is for generated documents: leave it out with --documents")
    known = {_BESIDE}.union(*(test.names for test in tests))
    if others := [name for name in settings.suite if name not in known]:
        raise BadInput(
            f"--documents runs only the documents tests and {_BESIDE}, not "
            f"{others[0]!r}. {suggestion(others[0], known)}Suites: {', '.join(sorted(known))}"
        )


def _alone(file: Path, names: Sequence[str], exact: Sequence[str]) -> dict[str, Path]:
    """`--suite` outranks the name, so that invoices.csv can list scans."""
    check_file(file)
    name = exact[0] if len(exact) == 1 else _name_of(file)
    if name not in names and is_squad(file):
        name = "questions"
    if name not in names:
        raise BadInput(
            f"{file} is named after no test. {suggestion(name, names)}"
            f"Rename it, or name its one test with --suite. Tests: {', '.join(names)}"
        )
    return {name: file}


def _files(folder: Path) -> list[Path]:
    """Without hidden files, and the lock that Excel keeps beside an open workbook."""
    try:
        files = sorted(folder.iterdir())
    except OSError as fault:
        raise BadInput(f"cannot read {folder}: {fault.strerror}") from None
    return [file for file in files if not file.name.startswith((".", "~$")) and file.is_file()]


def _name_of(file: Path) -> str:
    words = re.split(r"[\s_-]+", file.stem.strip().lower())
    # POPE is published as coco_pope_random.json and the like.
    return "fabrication" if "pope" in words else "-".join(words)
