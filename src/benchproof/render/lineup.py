"""Several models in one table, to post: a row each, with the hardware and builds under it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath

from benchproof import registry
from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.runs import StoredRun
from benchproof.audit.compare.tables import Comparison
from benchproof.core.json_types import JsonObject
from benchproof.core.terminal import one_line
from benchproof.records import Manifest, Metric, SuiteResult
from benchproof.records.bundle import Bundle
from benchproof.render.bar_table import items_differ
from benchproof.render.scoreboard import attempted, is_long, run_caveats
from benchproof.render.table import Figures, Part, Table, with_interval
from benchproof.stats.main_score import main_score
from benchproof.stats.remarks import warnings
from benchproof.suite import Display, Posted

_CHANGED = "changed"
_PLACES = ("distance", "score", "speed")
# The packages that compute the answers of a model in this process.
_ENGINES = ("torch", "transformers", "onnxruntime")


def lineup_parts(runs: Mapping[str, Manifest], bundles: Sequence[Bundle]) -> Iterator[Part]:
    """`bundles` are those of the runs, in their order."""
    names = _short_names(list(runs))
    rows = {name: [*_cells(manifest)] for name, manifest in runs.items()}
    for name, cell in _changed_answers(runs, bundles):
        rows[name].append(cell)
    cells = sorted((c for row in rows.values() for c in row), key=lambda c: _PLACES.index(c.place))
    titles = list(dict.fromkeys(cell.title for cell in cells))
    table = Table(["model", Figures("size"), *map(Figures, titles)])
    for name, row in rows.items():
        texts = {cell.title: cell.text for cell in row}
        table.add(names[name], _size(runs[name]), *map(texts.get, titles))
    yield from (table.without_empty_columns(), "")

    def notes(of: Callable[[Manifest], Sequence[str]]) -> Iterator[str]:
        """What holds for every model is said once, and without their names."""
        having = defaultdict(list)
        for name, manifest in runs.items():
            for text in dict.fromkeys(of(manifest)):
                having[text].append(names[name])
        said = defaultdict(list)
        for text, these in having.items():
            said["" if len(these) == len(runs) else f"{', '.join(these)}: "].append(text)
        yield from (one_line(whose + "; ".join(said[whose])) for whose in sorted(said))

    if any(cell.text.endswith(")") for cell in cells):
        yield "In brackets are 95% intervals."
    if any(title.endswith(_CHANGED) for title in titles):
        yield one_line(
            f"Changed answers and kl, in nats, are measured from {names[next(iter(runs))]}."
        )
    suites = dict.fromkeys(suite for each in runs.values() for suite in each.suites)
    if unlike := [s for s in suites if items_differ(m.suites.get(s) for m in runs.values())]:
        yield one_line(f"NOT THE SAME CASES for every model: {', '.join(unlike)}")
    for of in (_caveats, _hardware, _build):
        yield from notes(of)


def _short_names(names: list[str]) -> dict[str, str]:
    """Without the folders, which say where its owner keeps a file, if that leaves them apart."""
    short = [PurePath(name).name or name for name in names]
    return dict(zip(names, short if len(set(short)) == len(names) else names, strict=True))


def _cells(manifest: Manifest) -> Iterator[Posted]:
    declared = {suite.name: suite.display for suite in registry.suites(manifest.suites)}
    for name, result in attempted(manifest).items():
        is_own = name in declared and result.has_report
        display = declared[name](result.metrics) if is_own else Display()
        yield from _score(name, result, display) if display.row is None else display.row


def _changed_answers(
    runs: Mapping[str, Manifest], bundles: Sequence[Bundle]
) -> Iterator[tuple[str, Posted]]:
    """For a few suites only: it reads every row, and takes two columns for each."""
    first, *others = runs
    if not others or any(map(is_long, runs.values())):
        return
    stored = (StoredRun(*each) for each in zip(bundles, runs.values(), strict=True))
    candidates = [Candidate(name, [run]) for name, run in zip(runs, stored, strict=True)]
    for line in Comparison(candidates).answers():
        if line.base == first:
            changed = f"{line.changed:,} of {line.samples:,}"
            yield line.run, Posted(f"{line.suite} {_CHANGED}", changed, "distance")
            kl = Metric(value=line.kl, low=line.kl_low, high=line.kl_high)
            yield line.run, Posted(f"{line.suite} kl", with_interval(kl, ".2g"), "distance")


def _score(suite: str, result: SuiteResult, display: Display) -> Iterator[Posted]:
    for name in (*display.main, main_score(suite, result), "measured_score"):
        if (metric := result.metrics.get(name)) and metric.value is not None:
            yield Posted(f"{suite} {name}", with_interval(metric))
            return


def _size(manifest: Manifest) -> str | None:
    backend = manifest.backend
    weights = backend.facts.get("served_by", {}).get("weights") or {}
    if not (size := weights.get("bytes") or backend.observed.get("weights_bytes")):
        return None
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _caveats(manifest: Manifest) -> list[str]:
    tried = attempted(manifest)
    of_the_run = list(map(str, run_caveats(manifest)))
    said = list(of_the_run)
    for name, result in tried.items():
        remarks = [*warnings(manifest, name), *result.notes]
        own = [each.text for each in remarks if each.text not in of_the_run]
        counts = result.counts
        # A score over the cases that one model could attempt is no match for another's.
        own += [f"{counts.unsupported} of {counts.total} unsupported"] * bool(counts.unsupported)
        said += [f"{name}: {text}" for text in own]
    return said


def _hardware(manifest: Manifest) -> list[str]:
    """Of a server that benchproof did not start, only the client's is known."""
    machines = [each["hardware"] for each in manifest.workers] or [manifest.hardware]
    whose = "the client's hardware" if manifest.settings.get("base_url") else "hardware"
    return [f"{whose}: {_machine(each)}" for each in machines if each]


def _machine(facts: JsonObject) -> str:
    sizes = {"cores": "{} cores", "memory_gib": "{} GiB"}
    parts = [facts.get("cpu") or facts.get("machine")]
    parts += [form.format(facts[key]) for key, form in sizes.items() if key in facts]
    return ", ".join(filter(None, [*parts, *facts.get("gpus", ()), facts.get("system")]))


def _build(manifest: Manifest) -> list[str]:
    facts, packages = manifest.backend.facts, manifest.packages
    served, started = facts.get("served_by", {}), facts.get("server", {})
    program = served.get("kind") or started.get("program")
    server = [program, served.get("build") or started.get("build"), *started.get("arguments", ())]
    engines = [] if program else [f"{n} {packages[n]}" for n in _ENGINES if n in packages]
    ours = packages.get("benchproof") and f"benchproof {packages['benchproof']}"
    parts = [
        " ".join(filter(None, server)),
        *engines,
        facts.get("dtype"),
        facts.get("device"),
        ours,
    ]
    return [f"build: {', '.join(map(str, filter(None, parts)))}"] if any(parts) else []
