"""Benchmarks for decision models and local LLMs, run as pytest."""
