"""Reading a stored run, and writing one that is made of stored rows."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path

from benchproof import registry
from benchproof.core.errors import BadInput
from benchproof.gates.baseline import Baseline, load_baseline
from benchproof.gates.judging import judge
from benchproof.gates.shipped import with_verdicts
from benchproof.records import Manifest, Row
from benchproof.records.bundle import Bundle
from benchproof.records.raw import RawWriter
from benchproof.stats.figures import figures_of, report_faults
from benchproof.suite import Reporter


def current_manifest(bundle: Bundle) -> Manifest:
    """The manifest; for a run that is still going or was killed, with its rows' figures."""
    manifest = bundle.manifest()
    if manifest.raw_sha256 is None and bundle.raw_path.exists():
        return _with_figures(manifest, bundle, registry.reporters(), None)
    return manifest


def check_unchanged(bundle: Bundle, manifest: Manifest) -> None:
    if not bundle.raw_path.is_file():
        raise BadInput(f"{bundle.raw_path} is missing: put it beside its manifest")
    if manifest.raw_sha256 not in (None, bundle.raw_sha256()):
        advice = f"see `benchproof verify {bundle.run_id}`"
        raise BadInput(f"{bundle.raw_path} has changed since its run: {advice}")


def gating_baseline(manifest: Manifest) -> Baseline | None:
    """The baseline that a run was gated on. Raises `BadInput` if it is gone or has changed."""
    if not (manifest.gating and (file := manifest.gating.baseline)):
        return None
    baseline = load_baseline(Path(file.path).expanduser())
    if baseline.sha256 != file.sha256:
        raise BadInput(f"{file.path} is not the baseline that {manifest.run_id} was run with")
    return baseline


def write_run(
    bundle: Bundle,
    plan: Manifest,
    rows: Iterable[Row],
    reporters: Mapping[str, Reporter],
    shortfalls: Callable[[Manifest], list[str]],
) -> None:
    """The figures, status and gates follow from the rows. If it fails, it leaves no file."""
    baseline = gating_baseline(plan)
    failed: dict[str, str] = {}
    with bundle.claimed(), bundle.writing():
        try:
            with closing(RawWriter(bundle.raw_path)) as raw:
                for row in rows:
                    raw.append(row)
            manifest = _with_figures(plan, bundle, reporters, failed)
            faults = shortfalls(manifest) + report_faults(failed)
            manifest = manifest.replace(
                run_id=bundle.run_id,
                status="incomplete" if faults else "complete",
                status_reason="; ".join(faults) or None,
                resumed=[],
                raw_sha256=bundle.raw_sha256(),
            )
            manifest = with_verdicts(manifest, bundle)
            bundle.write_manifest(manifest.replace(gates=judge(manifest, bundle.rows, baseline)))
        except BaseException:
            bundle.raw_path.unlink(missing_ok=True)
            raise


def _with_figures(
    plan: Manifest, bundle: Bundle, reporters: Mapping[str, Reporter], failed: dict[str, str] | None
) -> Manifest:
    figures = figures_of(bundle.rows(), reporters, failed)
    return plan.replace(suites={n: s.with_figures(figures.get(n)) for n, s in plan.suites.items()})
