"""Predictions that a model made earlier, from a column of a file."""
