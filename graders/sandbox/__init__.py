"""Runs a model's code under bubblewrap. docs/sandbox.md says what that guarantees."""

from benchproof.graders.sandbox.jail import SandboxFault
from benchproof.graders.sandbox.limits import Limits
from benchproof.graders.sandbox.pool import Sandbox, sandbox_fault

__all__ = ["Limits", "Sandbox", "SandboxFault", "sandbox_fault"]
