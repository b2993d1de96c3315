"""Runs side by side, from their evidence alone. docs/comparing.md explains each table."""
