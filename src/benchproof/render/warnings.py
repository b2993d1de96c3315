"""Which of a score's remarks must stand beside it wherever it is shown."""

import re

from benchproof.core.json_types import JsonObject
from benchproof.render.scoreboard import (
    OWN_DOCUMENTS,
    backend_remarks,
    contention_marks,
    loud_findings,
    suite_remarks,
)

# The project writes a warning in capitals, but for these two.
_LOUD = re.compile(r"\b(?!JSON)[A-Z]{4,}|^generated|^cut off (?!0\.0%)")


def is_loud(remark: str) -> bool:
    return remark == OWN_DOCUMENTS or bool(_LOUD.search(remark))


def warnings(manifest: JsonObject, suite: str) -> list[str]:
    """What a reader must know before trusting this run's figures for this suite."""
    result = manifest["suites"][suite]
    said = {
        "INCOMPLETE": manifest["status"] != "complete",
        f"PARTIAL ({result['counts']['total']} of {result['available']})": result["partial"],
        "STOPPED EARLY on its results": "stopped_early" in result,
        "ONLY EARLIER FAILURES (--lf)": manifest["selection"]["last_failed"],
    }
    # Without its size, which is said above.
    whole = {key: result[key] for key in result.keys() - {"partial", "stopped_early"}}
    found = [
        *backend_remarks(manifest["backend"]),
        *(warning for warning, applies in said.items() if applies),
        *filter(is_loud, suite_remarks(whole)),
        *contention_marks(result["metrics"]),
        *loud_findings(result),
    ]
    return list(dict.fromkeys(found))
