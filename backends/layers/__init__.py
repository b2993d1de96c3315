"""Pipelines around any backend: `--layer=NAME[:ARG]`. Nothing here is loaded without one."""
