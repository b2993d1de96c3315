"""A stored row's calls, as its test saw them."""

from benchproof.core.json_types import JsonObject
from benchproof.records.rows import LAYERED, SHARED


def asked_calls(row: JsonObject) -> list[JsonObject]:
    """The calls that no layer made, then what the test asked its layers."""
    return [*(call for call in row["calls"] if "step" not in call), *layered(row)]


def fixture_calls(row: JsonObject) -> list[JsonObject]:
    """What shared fixtures asked while this case was set up, and were given."""
    return [call for call in row.get("facts", {}).get(SHARED, ()) if "step" not in call]


def own_calls(row: JsonObject) -> list[JsonObject]:
    """What the test asked and was given: the model's answers, or where layers stood, theirs."""
    return [call for call in asked_calls(row) if "error" not in call and not call.get("rotation")]


def layered(row: JsonObject) -> list[JsonObject]:
    given: list[JsonObject] = row.get("facts", {}).get(LAYERED, [])
    return given


def has_failed_call(row: JsonObject) -> bool:
    """A refusal that a layer found a way round is no failure."""
    return any("error" in call and not call.get("recovered") for call in row["calls"])
