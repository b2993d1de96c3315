"""A server that benchproof starts and stops: llama-server for a GGUF file, or a profile's command.

`plan.plan_launch` decides what to run, and `process.running` runs it.
"""
