"""The things that are compared: a run, or the repeats that share a label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from benchproof.audit.compare.repeats import repeats
from benchproof.audit.compare.runs import StoredRun
from benchproof.core.errors import BadInput, suggestion
from benchproof.records import Row
from benchproof.records.bundle import Bundle
from benchproof.stats.remarks import warnings

# An item's samples, by its id.
Items = dict[str, list[Row]]


@dataclass(eq=False)
class Candidate:
    name: str
    runs: list[StoredRun]
    _items: dict[str, Items] = field(default_factory=dict)
    _marks: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def has_rows(self) -> bool:
        return all(run.has_rows for run in self.runs)

    def runs_of(self, suite: str) -> list[StoredRun]:
        return [run for run in self.runs if suite in run.manifest.suites]

    def items(self, suite: str) -> Items:
        """Repeats of the run count as further samples."""
        if suite not in self._items:
            items = defaultdict(list)
            for run in self.runs_of(suite):
                for row in run.samples[suite]:
                    items[row.id].append(row)
            self._items[suite] = dict(items)
        return self._items[suite]

    def marks(self, suite: str) -> list[str]:
        if suite not in self._marks:
            found = (mark for run in self.runs_of(suite) for mark in warnings(run.manifest, suite))
            self._marks[suite] = [f"{self.name}: {mark}" for mark in dict.fromkeys(found)]
        return self._marks[suite]


def suites_of(candidates: Sequence[Candidate]) -> dict[str, list[Candidate]]:
    """Each suite, with the candidates that ran it. The others are held to the first."""
    names = (name for each in candidates for run in each.runs for name in run.manifest.suites)
    return {name: [c for c in candidates if c.runs_of(name)] for name in dict.fromkeys(names)}


def find_candidates(names: Sequence[str], folder: Path) -> list[Candidate]:
    """A label outranks the start of an id. Its runs split where they are not repeats."""
    # Runs that are named by their files need no other manifest to be readable.
    labelled = {} if all(Path(name).is_file() for name in names) else Bundle.by_label(folder)
    candidates, read = [], partial(StoredRun.read, keeps_rows=len(names) > 1)
    for name in names:
        if name in labelled:
            groups = repeats([*map(read, labelled[name])])
            candidates += [Candidate(name, runs) for runs in groups]
        else:
            run = read(_find(name, folder, labelled))
            candidates.append(Candidate(run.manifest.label or _model_name(run), [run]))
    for run_id, times in Counter(run.id for each in candidates for run in each.runs).items():
        if times > 1:
            raise BadInput(
                f"the run {run_id} is named twice, and would count as a repeat of itself"
            )
    for suffix in (_model_name, lambda run: run.id.rpartition("-")[2], lambda run: run.id):
        _tell_apart(candidates, [suffix(candidate.runs[0]) for candidate in candidates])
    return candidates


def _find(name: str, folder: Path, labelled: dict[str, list[Bundle]]) -> Bundle:
    try:
        return Bundle.find(name, folder)
    except BadInput as fault:
        labels = f"{suggestion(name, labelled)}Labels: {', '.join(sorted(labelled)) or 'none'}"
        raise BadInput(f"{fault}, and none has it as its label. {labels}") from None


def _model_name(run: StoredRun) -> str:
    backend = run.manifest.backend
    name = run.manifest.invocation.get("profile") or backend.model or backend.name or "run"
    return str(name).rstrip("/").rpartition("/")[2]


def _tell_apart(candidates: Sequence[Candidate], suffixes: Sequence[str]) -> None:
    choices = defaultdict(set)
    for candidate, suffix in zip(candidates, suffixes, strict=True):
        choices[candidate.name].add(suffix)
    for candidate, suffix in zip(candidates, suffixes, strict=True):
        if len(choices[candidate.name]) > 1:
            candidate.name += f"/{suffix}"
