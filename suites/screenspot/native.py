"""ScreenSpot-v2's own format: a JSON array of elements for each platform, and their images."""

import json
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from benchproof.core.downloads import HASH_LIST, read_hash_list
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json
from benchproof.graders.point import Box
from benchproof.loaders.files import MB, Faults, check_file, open_text
from benchproof.loaders.row_values import check_plain, is_number
from benchproof.records import Remark
from benchproof.suites.screenspot.screenshots import Element, open_screenshots
from benchproof.suites.screenspot.suite import IMAGES, PUBLISHED_ROWS, file_name

# A box drawn by hand can overshoot the edge by this share of the image's side.
_OVERSHOOT = 0.02
# So many boxes that all work as corners are no coincidence.
_SURELY_CORNERS = 20


@dataclass(frozen=True)
class Annotations:
    elements: list[Element]
    notes: tuple[Remark | str, ...] = ()


@dataclass(frozen=True)
class _Row:
    image: str
    instruction: str
    box: Box
    kind: str


def platforms_in(folder: Path) -> list[str]:
    return [platform for platform in PUBLISHED_ROWS if (folder / file_name(platform)).exists()]


def _read_array(path: Path) -> list[Json]:
    check_file(path, 16 * MB)
    with open_text(path) as file:
        text = file.read()
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise BadInput(f"{path} is not valid JSON: {fault}") from None
    if not isinstance(rows, list) or not rows:
        raise BadInput(f"{path} must hold a JSON array with a row for each element")
    return rows


def read_native(folder: Path, remedy: str) -> Annotations:
    """`remedy` says what to do about a bad image."""
    rows = {platform: _read_rows(folder / file_name(platform)) for platform in platforms_in(folder)}
    images = folder / IMAGES
    if not images.is_dir():
        raise BadInput(f"{images} is missing: {remedy}")
    hashes = read_hash_list(images)[1] if (images / HASH_LIST).exists() else {}
    named = {images / row.image: hashes.get(row.image) for each in rows.values() for row in each}
    screenshots = open_screenshots(named, remedy)
    elements, clipped = [], 0
    for platform, each in rows.items():
        given = [
            Element(
                id=f"{platform}-{number}",
                screenshot=screenshots[images / row.image],
                instruction=row.instruction,
                box=row.box,
                slices={
                    "platform": platform,
                    "element": row.kind,
                    "task": f"{platform}-{row.kind}",
                },
            )
            for number, row in enumerate(each)
        ]
        _check_boxes(folder / file_name(platform), given)
        clipped += sum(not each.box.is_within(each.screenshot.size) for each in given)
        elements += [replace(element, box=_clipped(element)) for element in given]
    return Annotations(elements, (f"boxes clipped to their image: {clipped}",) if clipped else ())


def _read_rows(path: Path) -> list[_Row]:
    faults, rows = Faults(path), []
    for number, row in enumerate(_read_array(path), 1):
        try:
            rows.append(_read_row(row))
        except BadInput as fault:
            faults.add(number, f"row {number}: {fault}")
    faults.raise_any()
    return rows


def _read_row(row: Json) -> _Row:
    if not isinstance(row, dict):
        raise BadInput("not a JSON object")
    check_plain(row)
    for key in ("img_filename", "instruction", "data_type"):
        if not isinstance(row.get(key), str) or not row[key].strip():
            raise BadInput(f"`{key}` must be text")
    image, box, kind = row["img_filename"], row.get("bbox", []), row["data_type"].strip().lower()
    if image.startswith("/") or ".." in PurePosixPath(image).parts or "\0" in image:
        raise BadInput(f"`img_filename` must name a file inside {IMAGES}, not {image!r}")
    if kind not in ("text", "icon"):
        raise BadInput(f"`data_type` must be text or icon, not {kind!r}")
    is_four = isinstance(box, list) and len(box) == 4
    if not is_four or not all(is_number(v) and abs(v) < 1e6 for v in box):
        raise BadInput(f"`bbox` must be four numbers, left, top, width and height, not {box!r}")
    if max(box) <= 1:
        raise BadInput(f"`bbox` {box} looks like shares of the image: it must be in pixels")
    if min(box[2:]) <= 0:
        raise BadInput(f"`bbox` {box} has no area: it must be left, top, width and height")
    # 910.0 and 910 are the same item, and must have the same hash.
    values = (int(value) if value % 1 == 0 else value for value in box)
    return _Row(image, row["instruction"].strip(), Box(*values), kind)


def _check_boxes(path: Path, elements: list[Element]) -> None:
    outside = {number: each for number, each in enumerate(elements, 1) if _is_outside(each)}
    work_as_corners = all(
        each.box.left < each.box.width and each.box.top < each.box.height for each in elements
    )
    if work_as_corners and (outside or len(elements) >= _SURELY_CORNERS):
        raise BadInput(
            f"{path}: its boxes look like two corners, and {len(outside)} of them leave their "
            "image: `bbox` must be left, top, width and height, not left, top, right and bottom"
        )
    faults = Faults(path)
    for number, each in outside.items():
        width, height = each.screenshot.size
        faults.add(
            number,
            f"row {number}: `bbox` {list(each.box)} leaves its {width}x{height} image: "
            "it must be left, top, width and height, in pixels of that file",
        )
    faults.raise_any()


def _is_outside(element: Element) -> bool:
    box, (width, height) = element.box, element.screenshot.size
    across = max(-box.left, box.right - width) / width
    down = max(-box.top, box.bottom - height) / height
    return max(across, down) > _OVERSHOOT or not _clipped(element).is_within((width, height))


def _clipped(element: Element) -> Box:
    box, (width, height) = element.box, element.screenshot.size
    if box.is_within((width, height)):
        return box
    left, top = max(box.left, 0), max(box.top, 0)
    return Box(left, top, min(box.right, width) - left, min(box.bottom, height) - top)
