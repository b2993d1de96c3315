"""Stored runs as one HTML file. It reads evidence only, and calls no model."""
