"""What a suite of your own is declared with."""

from benchproof.core.suite import Loaded, Report, Suite

__all__ = ["Loaded", "Report", "Suite"]
