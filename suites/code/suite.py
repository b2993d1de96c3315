"""Functions to write from an exact specification, run against hidden tests in the sandbox."""

from benchproof.core.settings import RunSettings
from benchproof.suite import Loaded, Suite


def _load(settings: RunSettings) -> Loaded:
    # Here, so that other suites do not pay for hypothesis and the tasks.
    from benchproof.suites.code.cases import all_tasks, as_case

    return Loaded([as_case(task, settings.seed) for task in all_tasks()], ("model-written",))


CODE = Suite(
    name="code",
    about="Python functions to write from exact specifications",
    load=_load,
    scorer_version=2,
)
SUITES = (CODE,)
