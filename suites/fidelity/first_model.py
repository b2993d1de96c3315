"""The first model's answers, read from its evidence, so that a resumed run has them too."""

from functools import cached_property

import pytest

from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.notices import notice
from benchproof.plugin.state import Bench
from benchproof.records import Row
from benchproof.suites.fidelity.cases import PromptCase
from benchproof.suites.fidelity.facts import reference_in
from benchproof.suites.fidelity.reference import Reference, write_reference
from benchproof.suites.fidelity.suite import NAME


class FirstModel:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._run = bench, bench.runs[0]

    @cached_property
    def _rows(self) -> dict[str, Row]:
        """Read only once the first model has finished."""
        rows = self._run.recorder.bundle.rows() if self._run.recorder else ()
        return {row.id: row for row in rows if row.suite == NAME and row.sample == 0}

    def reference(self, case: PromptCase) -> Reference:
        row, name = self._rows.get(case.id), self._run.model.name
        if row and row.outcome == "unsupported":
            raise Unsupported("type", f"the reference, {name}, could not be asked: {row.message}")
        if not (row and (found := reference_in(row))):
            raise CallFailed(f"the reference, {name}, has not answered this prompt")
        return found

    def save(self, given: str) -> None:
        """The file has every prompt that the model can be asked, or is not written."""
        cases = {e.id: e.case for e in self._run.entries if isinstance(e.case, PromptCase)}
        rows = [self._rows.get(id) for id in cases]
        if any(row is None or row.outcome == "error" for row in rows):
            # Such a run ends as incomplete, with its own cause.
            return notice(f"{given} was not written, as some prompts have no answer")
        found = {row.id: each for row in rows if row and (each := reference_in(row))}
        if not found:
            pytest.fail(f"{given} was not written: the model can be asked no prompt", False)
        answers = [(cases[id].asked, each.answer) for id, each in found.items()]
        write_reference(self._bench.path(given), next(iter(found.values())).origin, answers)
        return notice(f"wrote {given}, with {len(found)} of {len(cases)} prompts")
