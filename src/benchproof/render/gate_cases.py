"""A gate's cases for a reviewer: with the texts, which only the `.raw` file holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from benchproof.core.json_types import as_text
from benchproof.gates.option_names import numbered, options_of
from benchproof.records import Gate, GateCase, Row
from benchproof.records.bundle import Bundle
from benchproof.render.mistakes import case_text, named
from benchproof.render.table import Figures, Table

_LONGEST = 140
_Key = tuple[str, str, int | None]


class Reviewed(NamedTuple):
    """A case with its label and answers in full, as far as the run's rows tell them."""

    kind: str
    suite: str
    id: str
    sample: int | None
    line: int | None
    label: str | None
    before: str | None
    after: str | None
    text: str | None


Reviews = Mapping[tuple[str, _Key], Reviewed]


def reviews(bundle: Bundle, gates: Sequence[Gate], most: int | None = None) -> Reviews:
    """Of each gate's first cases, by kind and case. Without a `.raw` file they have no text."""
    cases = [case for gate in gates for case in gate.cases[:most]]
    found = {(case.kind, _key(case)): _bare(case) for case in cases}
    # The id of a case that has vanished may be another's now.
    wanted: dict[tuple[str, str], list[GateCase]] = {}
    for case in cases:
        if case.kind != "vanished":
            wanted.setdefault((case.suite, case.id), []).append(case)
    for row in bundle.rows() if wanted and bundle.raw_path.is_file() else ():
        for case in wanted.get((row.suite, row.id), ()):
            key = case.kind, _key(case)
            # Of several samples, one with the outcome that the gate speaks of.
            is_better = row.outcome == ("correct" if case.kind == "fixed" else "wrong")
            if row.sample == case.sample or (
                case.sample is None and (is_better or found[key].text is None)
            ):
                found[key] = _with_row(case, row)
    return found


def _key(case: GateCase) -> _Key:
    return case.suite, case.id, case.sample


def _bare(case: GateCase) -> Reviewed:
    return Reviewed(case.kind, *_key(case), None, case.label, case.before, case.after, None)


def _with_row(case: GateCase, row: Row) -> Reviewed:
    calls, full = row.own_calls, dict[str | None, str | None]()
    for options in options_of(row):
        full |= {numbered(place): option for place, option in enumerate(options, 1)}
    label, after = case.label, full.get(case.after, case.after)
    if grade := next(
        (g for g in row.grades if not g.correct), row.grades[0] if row.grades else None
    ):
        if grade.type == "score":
            full |= {level: named(level, grade, calls) for level in grade.options or ()}
        label = named(grade.gold, grade, calls) or None
        after = named(grade.answer, grade, calls) or None
        # The baseline may have only a hash of its answer, but equal hashes are equal answers.
        full |= {name: each for name, each in [(case.label, label), (case.after, after)] if name}
    before = full.get(case.before, case.before)
    text = case_text(calls or row.calls)
    return Reviewed(case.kind, *_key(case), row.line, label, before, after, as_text(text))


def case_lines(gate: Gate, most: int, shown: Reviews) -> Iterator[list[str]]:
    """Its first details, each with further lines if `shown` has more to say about its case."""
    first = gate.facts.get("labels_fallen", 0)
    for place, detail in enumerate(gate.details[:most]):
        case = gate.cases[place - first] if 0 <= place - first < len(gate.cases) else None
        review = case and shown.get((case.kind, _key(case)))
        yield [detail, *(_more(case, review) if case and review else ())]
    if len(gate.details) > most:
        count = max(first + len(gate.cases), len(gate.details)) - most
        where = ": `benchproof show --gate-cases` lists all" if gate.cases else ", in the manifest"
        yield [f"and {count:,} more{where}"]


def _more(case: GateCase, review: Reviewed) -> Iterator[str]:
    if review.text:
        yield f"{f'line {review.line}' if review.line else 'text'}: {_short(review.text)}"
    fields = {"label": "label", "before": "was", "after": "is"}
    for field, word in fields.items():
        if (full := getattr(review, field)) and full != getattr(case, field):
            yield f"{word}: {_short(full)}"


def _short(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST].split())
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}\N{HORIZONTAL ELLIPSIS}"


def review_table(shown: Iterable[Reviewed]) -> Table:
    return Table([Figures(n) if n in ("sample", "line") else n for n in Reviewed._fields], shown)


def review_lines(shown: Iterable[Reviewed]) -> Iterator[str]:
    for each in shown:
        sample = "" if each.sample is None else f" (sample {each.sample})"
        line = f", line {each.line}" if each.line else ""
        yield f"{each.kind}: {each.suite} {each.id}{sample}{line}"
        said = {"text": each.text, "label": each.label, "was": each.before, "is": each.after}
        yield from (f"  {word}: {_short(text)}" for word, text in said.items() if text)
