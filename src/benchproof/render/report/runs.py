"""The runs of a page, each with the name, letter and colour that it has throughout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from benchproof.audit.compare.candidates import Side
from benchproof.audit.compare.runs import StoredRun
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.records.bundle import read_raw
from benchproof.render.scoreboard import NOT_A_MODEL, suite_remarks, why_incomplete
from benchproof.render.warnings import is_loud, warnings

_COLOURS = 8
# `warnings` says these.
_MARKED = ("PARTIAL", "STOPPED EARLY")


@dataclass(frozen=True, eq=False)
class Shown:
    place: int
    name: str
    side: str
    stored: StoredRun

    @property
    def manifest(self) -> JsonObject:
        return self.stored.manifest

    @property
    def letter(self) -> str:
        laps, place = divmod(self.place, len(ascii_uppercase))
        return ascii_uppercase[place] + str(laps + 1 if laps else "")

    @property
    def colour(self) -> str:
        return f"run{self.place % _COLOURS}"

    def metrics(self, suite: str) -> JsonObject:
        found: JsonObject = self.manifest["suites"][suite]["metrics"]
        return found

    def value(self, suite: str, metric: str) -> float | None:
        found: float | None = self.metrics(suite).get(metric, {}).get("value")
        return found

    def caveats(self) -> list[str]:
        """What holds for the whole run."""
        manifest, backend = self.manifest, self.manifest["backend"]
        partial = [result["partial"] for result in manifest["suites"].values()]
        where = "" if all(partial) else f" on {sum(partial)} of {len(partial)} suites"
        said = {
            NOT_A_MODEL: backend["is_model"] is False,
            f"INCOMPLETE: {why_incomplete(manifest)}": manifest["status"] != "complete",
            f"PARTIAL{where}": any(partial),
        }
        return [*(text for text, applies in said.items() if applies), *backend.get("remarks", [])]

    def warnings(self, suite: str) -> list[str]:
        """What must stand beside every figure of this suite."""
        return [remark for remark in self.remarks(suite) if is_loud(remark)]

    def remarks(self, suite: str) -> list[str]:
        """As beside the score in the terminal."""
        result = self.manifest["suites"][suite]
        own = [each for each in suite_remarks(result) if not each.startswith(_MARKED)]
        left_out = {"UNSUPPORTED": "unsupported", "ERRORS": "error"}
        counted = [
            f"{said}: {n:,}" for said, key in left_out.items() if (n := result["counts"][key])
        ]
        return list(dict.fromkeys([*warnings(self.manifest, suite), *counted, *own]))

    def rows(self) -> Iterator[JsonObject]:
        """None at all where the manifest came without its `.raw` file."""
        bundle = self.stored.bundle
        if self.stored.has_rows:
            if self.manifest["raw_sha256"] not in (None, bundle.raw_sha256()):
                raise BadInput(
                    f"{bundle.raw_path} has changed since its run: "
                    f"see `benchproof verify {bundle.run_id}`"
                )
            yield from read_raw(bundle.raw_path)


def shown_runs(sides: Sequence[Side]) -> list[Shown]:
    named = [
        (f"{side.name} #{number}" if len(side.runs) > 1 else side.name, side.name, run)
        for side in sides
        for number, run in enumerate(side.runs, 1)
    ]
    return [Shown(place, *each) for place, each in enumerate(named)]


def by_suite(runs: Sequence[Shown]) -> dict[str, list[Shown]]:
    names = dict.fromkeys(name for run in runs for name in run.manifest["suites"])
    return {name: [run for run in runs if name in run.manifest["suites"]] for name in names}
