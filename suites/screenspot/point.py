"""The point form: where on this screenshot should the user click?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import ChatCase, Script
from benchproof.core.json_types import Json
from benchproof.core.trace import Trace
from benchproof.graders.point import Box, extents, point_instruction
from benchproof.records import Metric, Remark, Row
from benchproof.suite import Loaded, Report
from benchproof.suites.screenspot.screenshots import Element

# Another reading is pointed out once it hits twice as often, and this many times more.
_MORE_HITS = 3
# Wide boxes let any reading hit now and then, so it must also hit with this share of the points.
_BEYOND_LUCK = 0.25


@dataclass(frozen=True, kw_only=True, slots=True)
class PointCase(ChatCase):
    box: Box
    coordinates: str

    def content(self) -> Json:
        return {"prompt": self.prompt, "gold": list(self.box)} | self.framing()


def point_cases(suite: str, elements: Iterable[Element], coordinates: str) -> Loaded:
    by_screenshot = defaultdict(list)
    for element in elements:
        by_screenshot[element.screenshot].append(element)
    cases = [
        _case(suite, element, together[0].id, coordinates)
        for together in by_screenshot.values()
        for element in together
    ]
    return Loaded(cases, (f"coordinates: {coordinates}",), facts={"coordinates": coordinates})


def _case(suite: str, element: Element, group: str, coordinates: str) -> PointCase:
    box, size = element.box, element.screenshot.size
    # The scripts play a model that was shown the image at twice its size.
    seen = (2 * size[0], 2 * size[1])
    extent = extents(size, seen)[coordinates]

    def click(x: float, y: float) -> Script:
        written = f"({x * extent[0] / size[0]:.5f}, {y * extent[1] / size[1]:.5f})"
        return (Reply(written, trace=Trace(extra={"image_sizes": [list(seen)]})),)

    x, y = box.left + box.width / 2, box.top + box.height / 2
    task = f"Where in this screenshot should I click to do the following?\n{element.instruction}"
    return PointCase(
        id=element.id,
        suite=suite,
        group=group,
        slices=element.slices,
        prompt=f"{task}\n\n{point_instruction(size, coordinates)}",
        images=(element.screenshot,),
        box=box,
        coordinates=coordinates,
        right=click(x, y),
        wrong=(click(box.right + 1, y), click(x, box.top - 1)),
    )


def report(rows: Sequence[Row]) -> Report:
    """Says so when the points seem to be in another convention. The score is left as it is."""
    points = [grade.facts for row in rows for grade in row.grades if "written" in grade.facts]
    if not points:
        return Report({})
    asked, total = points[0]["coordinates"], len(points)
    hits = Counter(name for point in points for name in point["hits_as"])
    off_image = sum(point["off_image"] for point in points)
    tiny = sum(all(0 <= value <= 1 for value in point["written"]) for point in points)
    swapped = sum(point["hits_swapped"] for point in points)
    enough = max(2 * hits[asked], hits[asked] + _MORE_HITS, _BEYOND_LUCK * total)
    best = max(sorted(hits), key=hits.__getitem__, default=asked)
    doubts = []
    if hits[best] >= enough:
        doubts.append(
            f"of {total} points {hits[asked]} hit as {asked}, but {hits[best]} would as {best}: "
            f"run again with --coordinates={best}"
        )
    elif asked != "0-1" and tiny > total / 2:
        doubts.append(f"{tiny} of {total} points lie between 0 and 1: try --coordinates=0-1")
    elif off_image > total / 2:
        doubts.append(f"{off_image} of {total} points are off the image when read as {asked}")
    if swapped >= enough:
        doubts.append(f"{swapped} of {total} points would hit if the model means (y, x)")
    metrics = {"off_image_rate": Metric(value=off_image / total, unit="share", n=total)}
    warnings = [Remark.warning(f"OTHER COORDINATES? {each}", "coordinates") for each in doubts]
    return Report(metrics, warnings)
