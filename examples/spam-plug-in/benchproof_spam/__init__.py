"""A suite and a backend for benchproof."""

__version__ = "1.0"
