"""Drawn everyday things, and shelves of them, which stand in for photographs."""

STAND_IN = "drawn scenes stand in for real photographs"
