"""Puts the page together, and writes it."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain
from pathlib import Path

import jinja2
from markupsafe import Markup

from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.pairing import BOTH_GRADED
from benchproof.audit.compare.results import TABLES
from benchproof.audit.compare.tables import Comparison
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.outputs import REPORT, writing
from benchproof.core.terminal import visible
from benchproof.records import Remark
from benchproof.render import pick
from benchproof.render.comparison import readable_table
from benchproof.render.report import effort, gate_lists, headlines, ranking, terms, verdict
from benchproof.render.report.answers import MOST_MATRICES, Answers
from benchproof.render.report.cases import SCRIPTS, Cases, address
from benchproof.render.report.charts import Axis
from benchproof.render.report.confidence import confidence_charts
from benchproof.render.report.confusions import short_labels
from benchproof.render.report.pictures import BUDGET_MB
from benchproof.render.report.privacy import shareable
from benchproof.render.report.provenance import provenance
from benchproof.render.report.runs import by_suite, shown_runs
from benchproof.render.scoreboard import score_table
from benchproof.render.table import Table, figures, written
from benchproof.version import __version__


def write_report(
    candidates: Sequence[Candidate],
    path: Path,
    *,
    with_cases: bool = True,
    pictures_mb: float = BUDGET_MB,
) -> None:
    with writing(path, REPORT) as file:
        content = _content(candidates, with_cases) | {"pictures_mb": pictures_mb}
        parts = _templates().get_template("page.html").generate(content)
        file.writelines(part.encode(errors="backslashreplace") for part in parts)


def _content(candidates: Sequence[Candidate], with_cases: bool) -> JsonObject:
    runs, comparison = shown_runs(candidates), Comparison(candidates, with_texts=with_cases)
    suites = by_suite(runs)
    picks, rankings = ranking.picks(runs), ranking.rankings(candidates)
    paired = list(comparison.paired())
    further = ranking.further_pairs(rankings.values(), paired)
    leads = [line for pair in further for line in pair.differences()]
    answers = {name: {run: Answers() for run in having} for name, having in suites.items()}
    cases = Cases(runs, chain(comparison.changes(), *(pair.changes() for pair in further)))
    for run in runs:
        for row in run.stored.rows() if run.stored.has_rows else ():
            if row.suite in run.manifest.suites:
                answers[row.suite][run].add(row)
                if with_cases:
                    cases.add(run, row)
    drawn = (line for line in paired + leads if line.basis == BOTH_GRADED)
    reach = max([abs(end or 0) for line in drawn for end in (line.low, line.high)], default=0)
    style, script = _asset("page.css") + _asset("cases.css"), "\n".join(map(_asset, SCRIPTS))
    return {
        "runs": runs,
        "suites": suites,
        "answers": answers,
        "cases": cases,
        "with_cases": with_cases,
        "paired": paired,
        "leads": leads,
        "rankings": rankings,
        "picks": picks,
        "paired_axis": Axis.covering("difference", [-reach, reach], is_share=True),
        "tables": {
            TABLES[name].title: readable_table(name, lines)
            for name in ("series", "answers", "overlap", "effort", "differences")
            if len(runs) > 1 and (lines := list(getattr(comparison, name)()))
        },
        "style": Markup(style),
        "script": Markup(script),
        "policy": (
            f"default-src 'none'; img-src data:; style-src {_allowed(style)}; "
            f"script-src {_allowed(script)}; base-uri 'none'; form-action 'none'"
        ),
    }


def _asset(name: str) -> str:
    return (files("benchproof.render.report") / "templates" / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("benchproof.render.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_shown,
    )
    templates.filters["written"] = written
    templates.globals |= {
        "version": __version__,
        "address": address,
        "short_labels": short_labels,
        "verdict": verdict,
        "effort": effort,
        "gate_lists": gate_lists,
        "headlines": headlines,
        "ranking": ranking,
        "pick": pick,
        "terms": terms,
        "confidence_charts": confidence_charts,
        "provenance": provenance,
        "score_table": score_table,
        "Table": Table,
        "figures": figures,
        "both_graded": BOTH_GRADED,
        "most_matrices": MOST_MATRICES,
    }
    return templates


def _as_shown(value: Json) -> Json:
    """Every text in the page's markup passes through here, and is escaped afterwards."""
    if isinstance(value, Table):
        return Markup(value.html(_as_shown))
    return visible(shareable(str(value))) if type(value) in (str, Remark) else value
