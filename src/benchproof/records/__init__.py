"""The evidence bundle: `RUN_ID.manifest.json`, and one row a case in `RUN_ID.raw`."""

# Every name that is imported here is for others to import.
# mypy: implicit-reexport
# ruff: noqa: F401

from benchproof.records.manifest import (
    FORMAT,
    BackendInfo,
    BaselineFile,
    Candidate,
    Counts,
    Figures,
    Gate,
    GateCase,
    GateVerdict,
    Gating,
    Git,
    Manifest,
    MergedShard,
    Metric,
    Metrics,
    Pick,
    Scores,
    Selected,
    Selection,
    Shard,
    StoppedEarly,
    SuiteResult,
    ThresholdsFile,
    Unit,
)
from benchproof.records.raw import as_row
from benchproof.records.remarks import Remark, added_up
from benchproof.records.rows import (
    OUTCOMES,
    Call,
    Contention,
    Grade,
    Outcome,
    Parity,
    Reading,
    Row,
    RowKey,
)
