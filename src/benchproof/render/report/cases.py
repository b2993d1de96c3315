"""Packs rows for the page's case browser: one index, and blocks that it opens when it must."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from urllib.parse import urlencode

import msgspec

from benchproof.audit.compare.results import Change
from benchproof.core.json_types import Json, JsonObject, as_text, digest
from benchproof.graders.reply import clip
from benchproof.records import Gate, Row
from benchproof.render.report.case_calls import calls_of
from benchproof.render.report.case_gates import Answer, Gated
from benchproof.render.report.case_sheets import sheets_of
from benchproof.render.report.pictures import Pictures
from benchproof.render.report.privacy import may_give_away, shareable, shareable_case_text
from benchproof.render.report.runs import Shown
from benchproof.render.table import written
from benchproof.stats.answers import is_decision, shared_options

SCRIPTS = (
    *("store.js", "view.js", "search.js", "pictures.js", "sheets.js", "detail.js"),
    *("list.js", "download.js", "browser.js"),
)
LONGEST_TEXT = 20_000
_SHORTEST_TEXT = 400
# Past this much evidence, every text is cut to its row's share of it.
_TEXT_BUDGET = 150_000_000
# A page of the list may have to open a block for each of its cases.
_BLOCK_BYTES = 250_000
_INDEXED = ("suite", "id", "sample", "outcome", "reason", "score")


def address(
    run: Shown | None = None,
    *,
    slice: Mapping[str, str] | None = None,
    against: Shown | str | None = None,
    **view: str | float | None,
) -> str:
    """A view of the browser, such as `#cases?run=A&suite=triage&show=wrong`.

    `view` may hold suite, show, label, answer, reason, id, matrix, search, sort, and the `least`
    confidence. An empty answer stands for none. `show` is an outcome, which lists samples, or a
    change `against` another run or "baseline", which lists one sample of each case.
    """
    runs = {"run": run and run.letter, "against": getattr(against, "letter", against)}
    slices = {f"slice.{name}": value for name, value in (slice or {}).items()}
    # Masked as the rows are, and before the encoding could hide a key from the mask.
    given = {
        shareable_case_text(name): shareable_case_text(str(value))
        for name, value in (runs | view | slices).items()
        if value is not None
    }
    return f"#cases?{urlencode(given, errors='backslashreplace')}"


class Cases:
    def __init__(self, runs: Sequence[Shown], changes: Iterable[Change]) -> None:
        self.longest, self.pictures, self.count = _longest_text(runs), Pictures(), 0
        self._gated = {run: Gated(run.stored) for run in runs}
        letters = {run.candidate: run.letter for run in reversed(runs)}
        # By candidate, suite and id: the kind of change against each other run's letter.
        self._changes: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
        for each in changes:
            self._changes[each.run, each.suite, each.id][letters[each.base]] = each.change
        # By run and suite, the names of up to two confusion matrices.
        self.matrices: dict[tuple[Shown, str], set[str]] = defaultdict(set)
        self._index: list[bytes] = []
        # zlib lets other threads run.
        self._packer = ThreadPoolExecutor(1)
        self._blocks: list[Future[str]] = []
        self._open = bytearray()

    def add(self, run: Shown, row: Row) -> None:
        answers, confidence = list(_answers(row)), _confidence(row)
        named = self._gated[run].add(row, answers, confidence)
        if len(matrices := self.matrices[run, row.suite]) < 2:
            matrices.update(name for _, _, name in answers)
        detail = row.replace(calls=[]).to_json() | calls_of(row)
        hashes = [sha256 for call in detail["calls"] for sha256 in call["images"]]
        self.pictures.want(run, row, self.count, hashes)
        for grade, shown in zip(row.grades, detail.get("grades", ()), strict=True):
            if sheets := sheets_of(grade):
                shown["sheets"] = sheets
        if before := next((case.before for case in named if case.before), None):
            detail["baseline"] = before
        if row.outcome == "error" and row.message:
            detail["message"] = shareable(row.message)
        changes = [*self._changes.get((run.candidate, row.suite, row.id), {}).items()]
        changes += dict.fromkeys(("baseline", case.kind) for case in named)
        # What a filter compares stays whole, or two long labels could become one.
        entry = [
            *(getattr(row, name) for name in _INDEXED),
            confidence,
            row.slices,
            answers,
            changes,
        ]
        self._index.append(msgspec.json.encode([len(self._blocks), run.letter, *_fitted(entry)]))
        detail = _fitted(detail, self.longest)
        self._open += msgspec.json.encode(detail | {"glimpse": _glimpse(detail)}) + b"\n"
        self.count += 1
        if len(self._open) > _BLOCK_BYTES:
            self._blocks.append(self._packer.submit(_packed, bytes(self._open)))
            self._open.clear()

    def index(self) -> str:
        return _packed(b"[" + b",".join(self._index) + b"]")

    def blocks(self) -> list[str]:
        return [*(block.result() for block in self._blocks), _packed(bytes(self._open))]

    def of_gate(self, run: Shown, gate: Gate) -> list[tuple[str, str]]:
        """Links to its cases, each as a text such as "633 broken" and an address."""
        return [(text, address(run, **view)) for text, view in self._gated[run].links(gate)]

    @staticmethod
    @lru_cache(maxsize=1024)
    def matrix_name(task: str | None, options: frozenset[str]) -> str:
        """One task may ask several questions that share a label."""
        return digest([task, sorted(options)])[:10]


def _packed(data: bytes) -> str:
    """Base64 cannot end the script element that holds it, whatever the text was."""
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _longest_text(runs: Sequence[Shown]) -> int:
    size = sum(run.stored.bundle.raw_path.stat().st_size for run in runs if run.stored.has_rows)
    if size <= _TEXT_BUDGET:
        return LONGEST_TEXT
    rows = sum(each.counts.total for run in runs for each in run.manifest.suites.values())
    return min(max(_TEXT_BUDGET // max(rows, 1), _SHORTEST_TEXT), LONGEST_TEXT)


def _answers(row: Row) -> Iterator[Answer]:
    """Those that are labels, or as short as labels. No answer is the empty one."""
    for grade in row.grades:
        gold, chosen = grade.gold, ["" if grade.answer is None else as_text(grade.answer)]
        if is_decision(grade):
            options = shared_options(*grade.options or ())
            yield [as_text(gold)], chosen, Cases.matrix_name(row.slices.get("task"), options)
        elif grade.grader == "label_set":
            yield gold, grade.answer or [""], ""
        elif grade.grader in ("number", "option") and gold is not None and len(row.grades) == 1:
            yield [as_text(gold)], chosen, ""


def _confidence(row: Row) -> float | None:
    """In the answer that decided the row."""
    deciding = [grade for grade in row.grades if not grade.correct][:1] or row.grades[-1:]
    return next((grade.facts.get("surest_miss", grade.confidence) for grade in deciding), None)


def _fitted(value: Json, longest: int | None = None) -> Json:
    """Masked before it is cut, or half a key would get through."""
    if isinstance(value, str):
        text = shareable_case_text(value)
        return _cut(text, longest) if longest and len(text) > longest else text
    if not isinstance(value, dict | list | tuple):
        return value
    # Most parts have nothing to mask or cut, and their JSON shows that sooner than a walk.
    encoded = msgspec.json.encode(value)
    if len(encoded) <= (longest or len(encoded)) and not may_give_away(encoded):
        return value
    if isinstance(value, dict):
        return {shareable_case_text(key): _fitted(part, longest) for key, part in value.items()}
    return [_fitted(part, longest) for part in value]


def _cut(text: str, longest: int) -> str:
    half = longest // 2
    gap = f"[… {len(text) - 2 * half:,} characters are left out here; the .raw file has them …]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"


def _glimpse(detail: JsonObject) -> str:
    """A few words for the list: why it failed, else what it answered. They are masked."""
    grade = (detail.get("grades") or [{}])[-1]
    said = detail.get("message") or as_text(grade.get("answer") or "")
    if detail["outcome"] == "measured" and detail["score"] is not None:
        said = f"score {written(detail['score'])}"
    # The message about fields or cells begins with the whole gold, most of which was matched.
    elif detail["outcome"] == "wrong" and grade.get("reason") == "mismatch" and "sheets" in grade:
        verdicts = grade.get("fields", {}).items()
        faults = [f"{name} {how}" for name, how in verdicts if how not in ("right", "empty")]
        cells = [f"{n:,} {how}" for how, n in grade.get("cells", {}).items() if n]
        said = ", ".join(faults) or f"cells: {', '.join(cells)}"
    return clip(said)
