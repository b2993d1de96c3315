"""The folder that is handed to whoever runs the model."""

import json
import re
from collections.abc import Mapping, Sequence, Sized
from pathlib import Path

from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.export.answers import CELL_LENGTH, IN_FILE, NO_ANSWER, REFUSALS
from benchproof.export.prompts import Prompt

TEMPLATES = _WORKBOOK, _LINES = ("answers.xlsx", "answers.jsonl")
_COLUMNS = {"id": 21, "suite": 18, "images": 36, "prompt": 80, "reply": 80}
# What a cell would lose or read as an escape.
_NOT_FOR_A_CELL = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_TOO_LONG, _NO_IMAGES = REFUSALS

_INSTRUCTIONS = f"""\
{{count}} to put to one model

For each row of answers.xlsx, or each line of answers.jsonl (fill in one of the two):

1. Start a new conversation, with memory, search and tools turned off.
2. Attach the row's images, in their order, and paste the text of prompts/ID.txt unchanged.
3. Put the model's first reply, whole and unedited, under `reply`. In a spreadsheet, double-click
   the cell before pasting, or a reply of several lines spills into the rows below.

Where there is no reply, write one of these:

    {NO_ANSWER}    the model gave nothing; it counts as wrong
    {_TOO_LONG}     the prompt was refused for its length; it is left out of the score
    {_NO_IMAGES}    the model takes no images; it is left out of the score

A blank reply counts as not done yet. Do not change the ids: each is the hash of its prompt and
images. A cell holds {CELL_LENGTH:,} characters, so use answers.jsonl if a reply is longer.
prompts.jsonl holds every prompt in full, for a script.

Score the answers from the folder that the export was made in.

{{scoring}}
"""


def prompt_count(prompts: Sized) -> str:
    return "1 prompt" if len(prompts) == 1 else f"{len(prompts)} different prompts"


def scoring_text(commands: Mapping[str, str]) -> str:
    """`commands`: for each of the templates, the one that scores it."""
    return "\n".join(f"to score {name}: {command}" for name, command in commands.items())


def write_export(folder: Path, suites: Mapping[Prompt, str], commands: Mapping[str, str]) -> None:
    """Each prompt with its suite. A suite's prompts are in the order of their hashes."""
    rows = []
    (folder / "prompts").mkdir(parents=True)
    for prompt, suite in sorted(suites.items(), key=lambda each: (each[1], each[0].id)):
        (folder / f"prompts/{prompt.id}.txt").write_bytes(prompt.text.encode(errors="replace"))
        images = [
            _write_image(folder, f"{prompt.id}-{n}", image)
            for n, image in enumerate(prompt.images, 1)
        ]
        rows.append({"id": prompt.id, "suite": suite, "images": images, "prompt": prompt.text})
    _write_lines(folder / "prompts.jsonl", rows)
    _write_lines(folder / _LINES, [{"id": row["id"], "reply": ""} for row in rows])
    _write_workbook(folder / _WORKBOOK, rows)
    instructions = _INSTRUCTIONS.format(count=prompt_count(rows), scoring=scoring_text(commands))
    (folder / "README.txt").write_bytes(instructions.encode(errors="replace"))


def _write_image(folder: Path, stem: str, image: Image) -> str:
    """Its pixels alone: a file's own name and metadata can describe what it shows."""
    name = f"images/{stem}.{'jpg' if image.media_type == 'image/jpeg' else 'png'}"
    (folder / "images").mkdir(exist_ok=True)
    image.picture().save(folder / name, quality=95, subsampling=0, compress_level=3)
    return name


def _write_lines(path: Path, rows: Sequence[JsonObject]) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


def _write_workbook(path: Path, rows: Sequence[JsonObject]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    book = Workbook(write_only=True)
    sheet = book.create_sheet("answers")
    sheet.freeze_panes = "B2"
    top = Alignment(vertical="top")
    for letter, width in zip("ABCDE", _COLUMNS.values(), strict=True):
        sheet.column_dimensions[letter].width = width

    def as_text(value: str) -> object:
        """Neither what is here nor what is typed over it becomes a formula, a number or a date."""
        cell = WriteOnlyCell(sheet, _NOT_FOR_A_CELL.sub("?", value))
        cell.data_type, cell.number_format, cell.alignment = "s", "@", top
        return cell

    sheet.append([as_text(name) for name in _COLUMNS])
    for row in rows:
        prompt = row["prompt"] if _fits_a_cell(row["prompt"]) else IN_FILE.format(row["id"])
        cells = (row["id"], row["suite"], " ".join(row["images"]), prompt, "")
        sheet.append([as_text(each) for each in cells])
    book.save(path)


def _fits_a_cell(text: str) -> bool:
    """Excel counts in UTF-16."""
    return not _NOT_FOR_A_CELL.search(text) and len(text.encode("utf-16-le")) < 2 * CELL_LENGTH
