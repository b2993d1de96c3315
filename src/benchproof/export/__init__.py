"""Prompts for a model that has no API, and the answers that come back."""
