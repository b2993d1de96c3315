"""Stored runs as text, Markdown, CSV and HTML."""
