"""`--plan`: what a run would ask and cost, and how long it would take."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pytest

from benchproof.audit.pace import Pace, earlier_paces
from benchproof.backends import create_backend
from benchproof.backends.forecast import forecast
from benchproof.core.settings import ModelSettings
from benchproof.core.terminal import duration, one_line
from benchproof.plugin.state import Bench, Run, usage_errors
from benchproof.render.table import Table, as_terminal, figures


class Plan:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed or session.config.option.collectonly:
            return None
        writer = session.config.get_terminal_writer()
        for run in self.bench.runs:
            with usage_errors():
                paces = earlier_paces(
                    run.model, {entry.suite for entry in run.entries}, self.bench.results_dir
                )
                table = self._table(run, paces)
            writer.line()
            writer.sep("=", one_line(f"plan: {run.model.name}"))
            writer.line(as_terminal([table, *_where_from(run, paces)]))
        return True

    def _table(self, run: Run, paces: Mapping[str, Pace]) -> Table:
        backend, suites = create_backend(run.model), defaultdict(list)
        for entry in run.entries:
            if not entry.restored:
                suites[entry.suite].append(entry.case)
        ahead = {
            name: forecast(backend, cases, run.model, self.bench.settings.rotate_options)
            for name, cases in suites.items()
        }
        seconds = {n: paces[n].seconds * each.cases for n, each in ahead.items() if n in paces}
        if len(ahead) > 1:
            if len(seconds) == len(ahead):
                seconds["total"] = sum(seconds.values())
            first, *rest = ahead.values()
            ahead["total"] = sum(rest, first)
        titles = (
            "cases",
            "unsupported",
            "calls",
            "prompt tokens",
            "output at most",
            "cost",
            "time",
        )
        table = Table(["suite", *figures(*titles, format=","), ""])
        for name, each in ahead.items():
            unknown = f"{each.unknown} tests have no Case, so their calls are unknown"
            table.add(
                name,
                each.cases,
                each.unsupported.total(),
                each.calls,
                f"{'about ' if each.estimated else ''}{each.prompt_tokens:,}",
                each.output_tokens,
                _cost(run.model, each.prompt_tokens, each.output_tokens),
                f"about {duration(seconds[name])}" if name in seconds else None,
                unknown if each.unknown else "",
            )
        return table


def _where_from(run: Run, paces: Mapping[str, Pace]) -> Iterator[str]:
    if paces:
        cases = sum(pace.cases for pace in paces.values())
        runs = ", ".join(sorted({pace.run_id for pace in paces.values()}))
        yield f"The time is for the calls, at the pace of {cases:,} cases in {runs}."
    if run.is_model and any(entry.suite not in paces for entry in run.entries):
        yield "For an estimate of the time, first make a short run, as with --limit=20."


def _cost(model: ModelSettings, prompt_tokens: int, most_output_tokens: int) -> str:
    if model.hourly_price is not None:
        return f"${model.hourly_price:g} an hour"
    least, most = (model.cost(prompt_tokens, n) for n in (0, most_output_tokens))
    return "-" if least is None or most is None else f"${least:.4f} to ${most:.4f}"
