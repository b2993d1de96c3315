"""Tool use and conversations, and reading at length. Everything is simulated or generated."""

from dataclasses import dataclass

from benchproof.core.options import counts, option
from benchproof.core.settings import RunSettings
from benchproof.records import Remark
from benchproof.suite import Loaded, Suite

DEFAULT_LENGTHS = (10_000, 40_000, 80_000)


@dataclass(frozen=True, kw_only=True)
class LongContextSettings(RunSettings):
    context_lengths: tuple[int, ...] | None = option(
        "prompt lengths of the long-context suite, in tokens", type=counts, metavar="N,N"
    )


def _load_agent(_: RunSettings) -> Loaded:
    from benchproof.suites.agent.conversations import CONVERSATIONS
    from benchproof.suites.agent.tool_cases import TOOL_CASES

    return Loaded([*TOOL_CASES, *CONVERSATIONS])


def _load_long_context(settings: LongContextSettings) -> Loaded:
    from benchproof.suites.agent.long_context import long_context_cases

    lengths = sorted(set(settings.context_lengths or DEFAULT_LENGTHS))
    note = f"generated from seed {settings.seed}, at up to {', '.join(map(str, lengths))} tokens"
    return Loaded(long_context_cases(lengths, settings.seed), [Remark.warning(note, "generated")])


AGENT = Suite(
    name="agent",
    family="agent",
    about="tool calls on simulated tools, and conversations of several turns",
    load=_load_agent,
    scorer_version=2,
)
LONG_CONTEXT = Suite(
    name="long-context",
    family="agent",
    about="facts in long generated logs, among near misses, with a follow-up question",
    load=_load_long_context,
    settings=LongContextSettings,
    scorer_version=2,
    slow=True,
)
SUITES = (AGENT, LONG_CONTEXT)
