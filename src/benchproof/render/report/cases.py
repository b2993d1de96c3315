"""Packs rows for the page's case browser: one index, and blocks that it opens when it must."""

import base64
import gzip
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

import msgspec

from benchproof.audit.compare.results import Change
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.records import Call, Row
from benchproof.render.report.image_store import images_in
from benchproof.render.report.pictures import Pictures
from benchproof.render.report.privacy import shareable, shareable_case_text
from benchproof.render.report.runs import Shown

LONGEST_TEXT = 20_000
_SHORTEST_TEXT = 400
# Past this much evidence, every text is cut to its row's share of it.
_TEXT_BUDGET = 150_000_000
_BLOCK_BYTES = 500_000
_GLIMPSE = 110
# `sent` repeats the request, and `extra` is the backend's own.
_LEFT_OUT = ("request", "sent", "extra")

# What became of an item, by the name of a candidate, its suite and its id.
Changes = Mapping[tuple[str, str, str], str]
SCRIPTS = ("store.js", "pictures.js", "detail.js", "browser.js")


def address(
    run: Shown | None = None,
    *,
    slice: Mapping[str, str] | None = None,
    against: Shown | None = None,
    **view: str | None,
) -> str:
    """A view of the browser, such as `#cases?run=A&suite=triage&show=wrong`.

    `view` may hold suite, show, label, answer, reason, id, search and sort. `show` is an outcome,
    or a change `against` another run. An empty answer stands for none.
    """
    runs = {"run": run and run.letter, "against": against and against.letter}
    slices = {f"slice.{name}": value for name, value in (slice or {}).items()}
    # Masked as the rows are, and before the encoding could hide a key from the mask.
    given = {
        shareable_case_text(name): shareable_case_text(value)
        for name, value in (runs | view | slices).items()
        if value is not None
    }
    return f"#cases?{urlencode(given, errors='backslashreplace')}"


def packed(data: bytes) -> str:
    """Base64 cannot end the script element that holds it, whatever the text was."""
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def cases_of(runs: Sequence[Shown], changes: Iterable[Change]) -> "Cases":
    return Cases(longest_text(runs), {(c.run, c.suite, c.id): c.change for c in changes})


def longest_text(runs: Sequence[Shown]) -> int:
    size = sum(run.stored.bundle.raw_path.stat().st_size for run in runs if run.stored.has_rows)
    if size <= _TEXT_BUDGET:
        return LONGEST_TEXT
    rows = sum(each.counts.total for run in runs for each in run.manifest.suites.values())
    return min(max(_TEXT_BUDGET // max(rows, 1), _SHORTEST_TEXT), LONGEST_TEXT)


@dataclass
class Cases:
    longest: int
    changes: Changes
    pictures: Pictures = field(default_factory=Pictures)
    count: int = 0
    _index: list[bytes] = field(default_factory=list)
    _blocks: list[str] = field(default_factory=list)
    _open: bytearray = field(default_factory=bytearray)

    def add(self, run: Shown, row: Row) -> None:
        calls = list(_calls(row.calls))
        self.pictures.want(run, row, self.count, [h for call in calls for h in call["images"]])
        detail = self._fitted(row.replace(calls=[]).to_json() | {"calls": calls})
        if row.outcome == "error" and row.message:
            detail["message"] = shareable(detail["message"])
        change = self.changes.get((run.candidate, row.suite, row.id), "")
        names = [detail[key] for key in ("suite", "id", "sample", "outcome")]
        entry = [len(self._blocks), run.place, *names, change, _glimpse(detail)]
        self._index.append(msgspec.json.encode(entry))
        self._open += msgspec.json.encode(detail) + b"\n"
        self.count += 1
        if len(self._open) > _BLOCK_BYTES:
            self._blocks.append(packed(bytes(self._open)))
            self._open.clear()

    def index(self) -> str:
        return packed(b"[" + b",".join(self._index) + b"]")

    def blocks(self) -> list[str]:
        return [*self._blocks, packed(bytes(self._open))]

    def _fitted(self, value: Json) -> Json:
        """Masked before it is cut, or half a key would get through."""
        if isinstance(value, str):
            return _cut(shareable_case_text(value), self.longest)
        if isinstance(value, dict):
            return {shareable_case_text(k): self._fitted(part) for k, part in value.items()}
        return [self._fitted(part) for part in value] if isinstance(value, list) else value


def _calls(calls: Sequence[Call]) -> Iterator[JsonObject]:
    """Each with only the messages that are new, or a conversation would grow quadratically."""
    earlier: list[JsonObject] = []
    for call in calls:
        request = dict(call.request)
        shown = {key: value for key, value in call.to_json().items() if key not in _LEFT_OUT}
        if "state" in request:
            request["state"] = as_text(request["state"])
        if messages := request.get("messages"):
            if 0 < len(earlier) < len(messages) and messages[: len(earlier)] == earlier:
                request["messages"], shown["continues"] = messages[len(earlier) :], True
                shown.pop("prompt", None)
            earlier = messages
        if call.error:
            shown["error"] = shareable(call.error)
        yield shown | {"request": request, "images": images_in(request)}


def _cut(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    half = longest // 2
    gap = f"[… {len(text) - 2 * half:,} characters are left out here; the .raw file has them …]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"


def _glimpse(detail: JsonObject) -> str:
    """A few words for the list: why it failed, else what it answered. They are masked."""
    grade = (detail.get("grades") or [{}])[-1]
    # The message about fields begins with the whole gold, most of which was matched.
    is_by_field = grade.get("grader") == "fields" and grade.get("reason") == "mismatch"
    fields = grade["fields"] if is_by_field and detail["outcome"] == "wrong" else {}
    faults = [f"{name} {how}" for name, how in fields.items() if how not in ("right", "empty")]
    if not (said := ", ".join(faults) or detail.get("message")):
        is_measured = detail["outcome"] == "measured" and detail["score"] is not None
        said = f"score {detail['score']:.6g}" if is_measured else as_text(grade.get("answer") or "")
    half = _GLIMPSE // 2
    return str(said if len(said) <= _GLIMPSE else f"{said[:half]} … {said[-half:]}")
