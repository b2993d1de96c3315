"""Every figure of a run, as a pure function of its rows. docs/metrics.md defines each one."""

from benchproof.stats.summary import summarize

__all__ = ["summarize"]
