"""The fields that a test of your own extracts."""

from benchproof.core.extraction import Field, fields_instruction

__all__ = ["Field", "fields_instruction"]
