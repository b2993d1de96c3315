"""`--plan`: what a run would ask and cost."""

from collections import defaultdict

import pytest

from benchproof.backends import create_backend
from benchproof.backends.forecast import forecast
from benchproof.core.settings import ModelSettings
from benchproof.core.terminal import one_line, table
from benchproof.plugin.state import Bench, Run, usage_errors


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
                lines = self._lines(run)
            writer.line()
            writer.sep("=", one_line(f"plan: {run.model.name}"))
            for line in lines:
                writer.line(line)
        return True

    def _lines(self, run: Run) -> list[str]:
        backend, suites = create_backend(run.model), defaultdict(list)
        for entry in run.entries:
            if not entry.restored:
                suites[entry.suite].append(entry.case)
        ahead = {
            name: forecast(backend, cases, run.model, self.bench.settings.rotate_options)
            for name, cases in suites.items()
        }
        if len(ahead) > 1:
            first, *rest = ahead.values()
            ahead["total"] = sum(rest, first)
        rows = [
            [
                "suite",
                "cases",
                "unsupported",
                "calls",
                "prompt tokens",
                "output at most",
                "cost",
                "",
            ]
        ]
        for name, each in ahead.items():
            counts = [each.cases, each.unsupported.total(), each.calls]
            rows.append(
                [
                    name,
                    *(f"{count:,}" for count in counts),
                    f"{'about ' if each.estimated else ''}{each.prompt_tokens:,}",
                    f"{each.output_tokens:,}",
                    _cost(run.model, each.prompt_tokens, each.output_tokens),
                    f"{each.unknown} tests have no Case, so their calls are unknown"
                    if each.unknown
                    else "",
                ]
            )
        return table(rows)


def _cost(model: ModelSettings, prompt_tokens: int, most_output_tokens: int) -> str:
    if model.hourly_price is not None:
        return f"${model.hourly_price:g} an hour"
    least, most = (model.cost(prompt_tokens, n) for n in (0, most_output_tokens))
    return "-" if least is None or most is None else f"${least:.4f} to ${most:.4f}"
