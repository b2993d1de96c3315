"""`--baseline`, `--margin` and `--thresholds`: reads and checks them before the first case."""

import hashlib
from collections import defaultdict
from collections.abc import Generator, Mapping
from pathlib import Path

import msgspec
import pytest

from benchproof import records, registry
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.sampling import gold_labels
from benchproof.gates.baseline import load_baseline
from benchproof.gates.shipped import shipped_with
from benchproof.gates.thresholds import BUILT_IN, EVERY, LABEL, OF_A_LABEL, OF_KEPT, Bar, read_bars
from benchproof.plugin.state import ENTRY, Bench, usage_errors
from benchproof.records.environment import output_of
from benchproof.stats.summary import standard_units


class Gating:
    """What it reads is hashed into the first manifest, and no later edit of the files counts."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._bars: list[Bar] = []
        self._slices: dict[str, list[Mapping[str, str]]] = defaultdict(list)
        self._labels: dict[str, set[str]] = defaultdict(set)
        settings = bench.settings
        self._check_options()
        self._terms = bench.gating = records.Gating(
            margin=settings.margin, tolerance=settings.tolerance
        )
        if settings.baseline is not None:
            bench.baseline = baseline = load_baseline(bench.path(settings.baseline))
            self._terms.baseline = records.BaselineFile(
                path=settings.baseline,
                sha256=baseline.sha256,
                run_id=baseline.header.run_id,
                reason=baseline.header.reason,
            )
        if settings.parity == "text":
            if not (bench.baseline and bench.baseline.has_texts):
                raise BadInput(
                    f"{settings.baseline} is too old to hold the hashes of replies that "
                    "--parity=text needs: accept its run again"
                )
            self._terms.parity = "text"
        if settings.thresholds not in (None, BUILT_IN):
            self._terms.thresholds = self._read_thresholds(settings.thresholds)

    def _check_options(self) -> None:
        settings = self.bench.settings
        has_margin = settings.margin is not None
        of_parity = [
            name for name in ("tolerance", "parity") if getattr(settings, name) is not None
        ]
        if not self.bench.runs:
            raise BadInput("a gate needs a model to judge: name one")
        if settings.stop_early and not has_margin:
            raise BadInput("--stop-early needs --margin and --baseline")
        if (has_margin or of_parity) and settings.baseline is None:
            raise BadInput(f"--{'margin' if has_margin else of_parity[0]} needs --baseline")
        if has_margin and of_parity:
            raise BadInput(f"--{of_parity[0]} is for the parity check, which --margin replaces")
        if (settings.margin or 0) >= 100:
            raise BadInput("--margin is in points of accuracy, and must be under 100")
        if settings.stop_early and settings.thresholds is not None:
            raise BadInput("--thresholds needs every case, so it cannot go with --stop-early")
        if settings.stop_early and settings.shard:
            raise BadInput("--stop-early reads all cases in one order, so it cannot take --shard")

    def _read_thresholds(self, given: str) -> records.ThresholdsFile:
        path = self.bench.path(given).resolve()
        try:
            content = path.read_bytes()
        except OSError as fault:
            raise BadInput(f"cannot read the thresholds file {given}: {fault.strerror}") from None
        self._bars = read_bars(content, given)
        commit, _, when = _git(path, "log", "-1", "--format=%H %cI").partition(" ")
        return records.ThresholdsFile(
            path=given,
            sha256=hashlib.sha256(content).hexdigest(),
            commit=commit or None,
            committed=when or None,
            changed=bool(_git(path, "diff", "--name-only", commit)) if commit else None,
            bars=msgspec.to_builtins(self._bars),
        )

    # Outermost, to see the cases that -k will drop and to follow a fault in loading them.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        for item in items if self._bars else ():
            if (entry := item.stash.get(ENTRY, None)) and entry.case:
                self._slices[entry.suite].append(entry.case.slices)
                self._labels[entry.suite].update(gold_labels(entry.case))
        yield
        with usage_errors():
            shipped, sha256 = shipped_with(self.bench.declared)
            if self.bench.settings.thresholds == BUILT_IN and not session.testsfailed:
                self._use_shipped(shipped, sha256)
            for bar in () if session.testsfailed else self._bars:
                if fault := self._unusable(bar, shipped):
                    raise BadInput(f"{self.bench.settings.thresholds}: {fault}")

    def _use_shipped(self, bars: list[Bar], sha256: str) -> None:
        if not any(each.declared and each.declared.bars for each in self.bench.suites.values()):
            names = {suite.family or suite.name for suite in self.bench.declared if suite.bars}
            advice = f": run --suite={','.join(sorted(names))}" if names else ""
            raise BadInput(f"no selected suite has thresholds for --thresholds={BUILT_IN}{advice}")
        no_commit = dict.fromkeys(("commit", "committed", "changed"))
        self._terms.thresholds = records.ThresholdsFile(
            path=BUILT_IN, sha256=sha256, bars=msgspec.to_builtins(bars), **no_commit
        )

    def _unusable(self, bar: Bar, shipped: list[Bar]) -> str | None:
        bench, units = self.bench, standard_units()
        # These leave files uncollected, and what is in them unknown.
        is_all_seen = not {"--lf", "a path"} & set(bench.narrowed_by)
        declared = [*bench.declared, *(m for s in bench.declared for m in s.members(bar.suites))]
        known = sorted({*bench.suites, *(s.name for s in declared if not s.reads_user_file)})
        if is_all_seen and (unknown := [name for name in bar.suites if name not in known]):
            hint = suggestion(unknown[0], known)
            return f"there is no suite {unknown[0]!r}. {hint}Suites: {', '.join(known)}"
        for name, suite in bench.suites.items():
            if bar.suites and name not in bar.suites:
                continue
            cases = self._slices[name]
            is_of_label = bar.is_of_a_label({key for each in cases for key in each})
            is_standard = is_of_label or bar.min_confidence is not None or bar.metric in units
            if not is_standard and not (suite.declared and suite.declared.report):
                if bar.metric in OF_A_LABEL:
                    return (
                        f'{bar.metric} is of one label: add slice = {{ label = "*" }}, or name one'
                    )
                if bar.metric in OF_KEPT:
                    return f"{bar.metric} is at a fixed threshold: add `min_confidence`"
                hint = suggestion(bar.metric, units)
                return f"{name} has no metric {bar.metric!r}. {hint}docs/metrics.md lists them"
            if bench.settings.shard and not is_standard and name not in registry.reporters():
                why = "which a merge of shards cannot make"
                return f"{bar.metric} is of {name}'s own report, {why}"
            # Until its report has run, only a suite's own bars tell the unit of its metric.
            is_share = any(
                b.percent and b.metric == bar.metric and name in b.suites for b in shipped
            )
            if is_share and (fault := bar.misfit("share")):
                return fault
            labels, label = sorted(self._labels[name]), bar.slice.get(LABEL, EVERY)
            if is_of_label and is_all_seen and labels and label not in (EVERY, *labels):
                return f"{name} has no case with the label {label!r}. {suggestion(label, labels)}"
            part = bar.without_label() if is_of_label else bar
            if part.slice and is_all_seen and not any(part.holds(dict(each)) for each in cases):
                if LABEL in part.slice and not any(LABEL in each for each in cases):
                    return f"a label has no {bar.metric}, but {', '.join(OF_A_LABEL)}"
                slices = sorted({f"{k}={v}" for each in cases for k, v in each.items()})
                return f"{name} has no case with {bar.where}. Slices: {', '.join(slices) or 'none'}"
        return None


def _git(path: Path, *words: str) -> str:
    """What git says about one file; nothing outside a repository."""
    return output_of("git", "--literal-pathspecs", "-C", str(path.parent), *words, "--", path.name)
