"""The `predictions` backend and its options."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from benchproof.core.options import option
from benchproof.core.settings import ModelSettings
from benchproof.loaders.spelling import fold
from benchproof.registry import BackendSpec


@dataclass(frozen=True, kw_only=True)
class PredictionSettings(ModelSettings):
    prediction_column: str | None = option(
        "score this column of the cases' file, or of the file that --model names", metavar="NAME"
    )
    confidence_column: str | None = option(
        "the column that holds each prediction's probability", metavar="NAME"
    )
    probability_columns: str | None = option(
        "the columns that hold each label's probability, with * for the label, such as 'p_*'",
        metavar="PATTERN",
    )

    def reads(self, file: Path, column: str) -> bool:
        named = map(fold, filter(None, (self.prediction_column, self.confidence_column)))
        is_read = fold(column) in named or fnmatchcase(
            column.casefold(), (self.probability_columns or "").casefold()
        )
        return is_read and Path(self.model or "").resolve() == file.resolve()


BACKEND = BackendSpec("benchproof.backends.predictions.backend:Predictions", PredictionSettings)
