"""Checks a bundle against itself and its data, and says what it could not check."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import UNSET, convert

from benchproof import registry
from benchproof.audit import data_checks, row_checks
from benchproof.audit.data_checks import SuiteData, load_data
from benchproof.audit.gate_checks import GateCheck, check_bars, check_gates
from benchproof.audit.regrading import rows_needed
from benchproof.audit.row_checks import differences, is_close
from benchproof.core.cases import Case, DecisionCase
from benchproof.core.chat_cases import TextChoiceCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest
from benchproof.core.settings import ModelSettings
from benchproof.records import Gate, Manifest, Row, SuiteResult
from benchproof.records.bundle import Bundle
from benchproof.records.pricing import PRICES, cost_of
from benchproof.records.raw import checked_rows
from benchproof.stats.calibration import older_coverage
from benchproof.stats.figures import figures_of
from benchproof.stats.labels import as_stored

# What a row that fits the schema can still raise, if its grades were tampered with.
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# Format 1 did not store these.
_GUESSED = ("unit", "findings_typed", "has_report")
_BEYOND_REACH = (
    "that the stored answers, timings and token counts came from the model named: "
    "only another run shows that"
)


@dataclass
class Verification:
    rows: int = 0
    # By the name of the check.
    failures: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    passed: list[str] = field(default_factory=list)
    # With the number of rows concerned, or 0.
    unchecked: Counter[str] = field(default_factory=Counter)

    def fail(self, check: str, fault: str) -> None:
        self.failures[check].append(fault)

    def done(self, *checks: str) -> None:
        self.passed += [check for check in checks if check not in self.failures]


def verify(bundle: Bundle, arguments: Namespace) -> Verification:
    """`arguments` may name the run's case file."""
    found = Verification()
    try:
        manifest = bundle.manifest()
        settings = registry.stored_settings(manifest.settings | manifest.invocation, arguments)
    except BadInput as fault:
        found.fail("schemas", str(fault))
    else:
        if manifest.run_id != bundle.run_id:
            found.fail("run id", f"the manifest is that of {manifest.run_id}")
        found.done("run id")
        if not bundle.raw_path.is_file():
            found.fail("raw hash", f"{bundle.raw_path} is missing: put it beside its manifest")
        elif manifest.raw_sha256 is None:
            found.fail("raw hash", "the run is still going or was killed: finish it with --resume")
        else:
            data = {name: load_data(name, manifest, settings) for name in manifest.suites}
            _Verifier(bundle, manifest, data, found).run()
            return found
    found.unchecked["the rows, and every figure"] = 0
    return found


class _Verifier:
    def __init__(
        self, bundle: Bundle, manifest: Manifest, data: dict[str, SuiteData], found: Verification
    ) -> None:
        self.bundle, self.manifest, self.data, self.found = bundle, manifest, data, found
        self.seen: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self.hashes: dict[str, dict[str, str]] = defaultdict(dict)
        self.model = convert({key: manifest.settings.get(key) for key in PRICES}, ModelSettings)
        self.rows_with_cases = 0

    def run(self) -> None:
        found = self.found
        if self.bundle.raw_sha256() != self.manifest.raw_sha256:
            found.fail("raw hash", "the rows have changed since the manifest was written")
        failed: dict[str, str] = {}
        try:
            figures = figures_of(self._rows(), registry.reporters(), failed)
        except _MALFORMED as why:
            found.fail("figures", f"they cannot be worked out from these rows: {why!r}")
            return
        for name, stored in self.manifest.suites.items():
            worked_out = stored.with_figures(figures.get(name))
            if name in failed and stored.has_report:
                found.fail("figures", f"{name}: its report raised {failed[name].splitlines()[-1]}")
            self._check_figures(name, stored, worked_out)
            for fault in self._against_plan(name, worked_out):
                found.fail("plan", f"{name}: {fault}")
        found.done("schemas", "raw hash", "unique ids", "rows", "figures", "plan")
        if self.rows_with_cases:
            found.done("data")
        self._check_verdicts("gates", self.manifest.gates, check_gates)
        self._check_verdicts("bars", self.manifest.bars, check_bars)
        found.unchecked[_BEYOND_REACH] = 0

    def _check_verdicts(self, name: str, stored: list[Gate], check: GateCheck) -> None:
        found = self.found
        if found.failures:
            if stored:
                found.unchecked[f"the {name}, as the evidence that they rest on has failed"] = 0
            return
        try:
            faults, unchecked = check(self.bundle, self.manifest)
        except _MALFORMED as fault:
            faults, unchecked = [f"they cannot be judged from this manifest: {fault!r}"], []
        for each in faults:
            found.fail(name, each)
        found.unchecked.update(dict.fromkeys(unchecked, 0))
        if stored and not unchecked:
            found.done(name)

    def _rows(self) -> Iterator[Row]:
        """Those that figures can be worked out from, each checked on its way."""
        for number, row in checked_rows(self.bundle.raw_path):
            self.found.rows += 1
            if isinstance(row, str):
                self.found.fail("schemas", f"line {number}: {row}")
            elif row.suite not in self.data:
                self.found.fail("plan", f"line {number} is of a suite that was not planned")
            elif self._is_usable(row, f"line {number} ({row.suite} {row.id})"):
                yield row

    def _is_usable(self, row: Row, where: str) -> bool:
        try:
            for check, fault in self._row_faults(row):
                self.found.fail(check, f"{where}: {fault}")
        except _MALFORMED as fault:
            self.found.fail("rows", f"{where}: it is not as a grader writes it: {fault!r}")
            return False
        return True

    def _row_faults(self, row: Row) -> Iterator[tuple[str, str]]:
        suite, item, sha256 = row.suite, row.id, row.item_sha256
        data = self.data[suite]
        if (item, row.sample) in self.seen[suite]:
            yield "unique ids", f"sample {row.sample} is there twice"
        self.seen[suite].add((item, row.sample))
        if self.hashes[suite].setdefault(item, sha256) != sha256:
            yield "unique ids", "its samples have different case hashes"
        case = data.cases[item] if data.hashes.get(item) == sha256 else None
        if case:
            self.rows_with_cases += 1
            yield from (("data", fault) for fault in data_checks.mismatches(row, case))
            if not data.doubt:
                yield from (("data", fault) for fault in data_checks.regrouping(row, case))
        elif data.doubt:
            self.found.unchecked[f"{suite}: case hashes and gold answers, as {data.doubt}"] += 1
        else:
            yield "data", "no case has this id and case hash"
        yield from (("rows", fault) for fault in self._inconsistencies(row, case))

    def _inconsistencies(self, row: Row, case: Case | None) -> Iterator[str]:
        name, unchecked = row.suite, self.found.unchecked
        suite = self.data[name].suite
        rules = case.question.rules if isinstance(case, DecisionCase) else None
        options = case.choices if isinstance(case, TextChoiceCase) else None
        yield from row_checks.contradictions(row, rules)
        if row.cost is not UNSET and not is_close(row.cost, cost_of(self.model, row.calls)):
            yield "its cost does not follow from its calls and the prices"
        departed, misread = row_checks.departures(row, rules), row_checks.misreadings(row, options)
        if suite is None:
            if next(departed, None) or next(misread, None):
                unchecked[f"{name}: grades of something that its test made from the answer"] += 1
        elif suite.scorer_version == self.manifest.suites[name].scorer_version:
            yield from departed
            yield from misread
        else:
            unchecked[f"{name}: grades against answers, as today's scorer is another"] += 1
        reread = row_checks.REREAD if options else set(row_checks.REREAD) - {"option"}
        for grader in {grade.grader for grade in row.grades}.difference(reread):
            unchecked[f"{name}: `{grader}` grades, which `benchproof regrade` gives again"] += 1
        if row.outcome == "measured" and row.score is not None:
            unchecked[f"{name}: measured scores"] += 1

    def _check_figures(self, name: str, stored: SuiteResult, worked_out: SuiteResult) -> None:
        as_stored(worked_out, stored)
        # A metric with no value claims nothing, so a run that was made before it may lack it.
        found = worked_out.metrics.items()
        worked_out.metrics = {k: m for k, m in found if k in stored.metrics or m.value is not None}
        if self.data[name].suite is None and stored.has_report:
            own = {k: v for k, v in stored.metrics.items() if k not in worked_out.metrics}
            worked_out.metrics |= own
            worked_out.findings, worked_out.has_report = stored.findings, True
            self.found.unchecked[f"{name}: its own report ({', '.join(own) or 'findings'})"] = 0
        if older := older_coverage(stored.metrics, worked_out.metrics):
            worked_out.metrics |= older
            self.found.unchecked[f"{name}: the `n` of coverage, which today is all answers"] = 0
        ignored = _GUESSED if self.manifest.format == 1 else ()
        for fault in differences(stored.to_json(), worked_out.to_json(), name, ignored):
            self.found.fail("figures", fault)

    def _against_plan(self, name: str, plan: SuiteResult) -> Iterator[str]:
        seen, hashes, planned = self.seen[name], self.hashes[name], plan.planned
        if len(seen) > planned or planned > plan.available:
            yield f"{len(seen)} rows of {planned} planned, with {plan.available} available"
        if self.manifest.is_complete:
            if plan.counts.error:
                yield f"the run is called complete, but {plan.counts.error} rows are errors"
            if len(seen) < rows_needed(plan) and name not in self.manifest.skipped:
                yield f"the run is called complete, but has {len(seen)} rows of {planned}"
        if len(seen) != planned:
            self.found.unchecked[f"{name}: the selection, as only some planned cases ran"] = 0
        elif digest(sorted(item for item, _ in seen)) != plan.selection_sha256:
            yield "the rows are not of the cases that were selected"
        if len(seen) == plan.available and digest(hashes) != plan.data_sha256:
            yield "the rows' case hashes do not make up the data's hash"
        data = self.data[name]
        samples = len({sample for _, sample in seen})
        if not data.doubt and plan.available < len(data.cases) * samples:
            yield f"{plan.available} rows are called available, but it has more"
