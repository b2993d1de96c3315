"""The better-jev-bench export: JSONL rows that are already choices, with images named by hash."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.point import Box, Size
from benchproof.loaders.files import Faults, check_file
from benchproof.loaders.jsonl import read_rows
from benchproof.suites.screenspot.choice import Ask
from benchproof.suites.screenspot.screenshots import open_screenshots

PUBLISHED_SHA256 = "62631dc9a5ff1fc13a32adf696ccf911373919b6730fc6d8eb3391b6c0ae8826"
_OPTION = re.compile(
    r"(?:text|icon) at \(x=(-?\d{1,6}), y=(-?\d{1,6})\), size ([1-9]\d{0,5})x([1-9]\d{0,5})px"
)


@dataclass(frozen=True)
class _Row:
    state: str
    instructions: str
    options: dict[str, Box]
    label: str
    sha256: str
    size: Size


def read_export(path: Path) -> list[Ask]:
    """Its wording is kept, since checkpoints were trained on it. Its `path`s are never opened."""
    check_file(path)
    faults, rows = Faults(path), {}
    for line, given in read_rows(path, faults):
        with faults.at(line):
            rows[line] = _read_row(given)
    faults.raise_any()
    if not rows:
        raise BadInput(f"{path} holds no rows")
    found = {file.stem: file for file in sorted(path.parent.rglob("*")) if file.is_file()}
    files = {r.sha256: found.get(r.sha256, path.parent / f"{r.sha256}.*") for r in rows.values()}
    screenshots = open_screenshots(
        {file: sha256 for sha256, file in files.items()},
        f"put the export's images, each named by its sha256, anywhere under {path.parent}",
    )
    asks = []
    for number, (line, row) in enumerate(rows.items()):
        screenshot = screenshots[files[row.sha256]]
        if screenshot.size != row.size:
            faults.add(line, f"the image's size is {screenshot.size}, not {row.size}")
        kind = row.label.split()[0]
        asks.append(
            Ask(
                id=f"export-{number}",
                screenshot=screenshot,
                state=row.state,
                instructions=row.instructions,
                options=row.options,
                label=row.label,
                slices={"element": kind, "task": kind},
            )
        )
    faults.raise_any()
    return asks


def _read_row(row: JsonObject) -> _Row:
    for key in ("state", "instructions", "label"):
        if not isinstance(row.get(key), str) or not row[key].strip():
            raise BadInput(f"`{key}` must be text")
    options, label, images = row.get("options"), row["label"], row.get("images")
    if not isinstance(options, list) or label not in options:
        raise BadInput("`options` must be a list that holds the `label`")
    if row.get("label_idx") not in (None, options.index(label)):
        raise BadInput(f"`label_idx` must be the number {options.index(label)}, to match `label`")
    if not isinstance(images, list) or len(images) != 1 or not isinstance(images[0], dict):
        raise BadInput("`images` must list one image, with its `sha256`, `width` and `height`")
    [image] = images
    if not re.fullmatch(r"[0-9a-f]{64}", sha256 := str(image.get("sha256")).lower()):
        raise BadInput("the image needs its `sha256`, as 64 hexadecimal digits")
    boxes = {str(option): _box(option) for option in options}
    size = (image.get("width"), image.get("height"))
    return _Row(row["state"], row["instructions"], boxes, label, sha256, size)


def _box(option: Json) -> Box:
    if not (found := _OPTION.fullmatch(str(option))):
        raise BadInput(f"{option!r} is not an option like 'icon at (x=9, y=78), size 44x34px'")
    return Box(*map(int, found.groups()))
