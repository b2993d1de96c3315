"""Gates: verdicts on a run, as pure functions of its evidence. docs/gating.md defines each one."""
