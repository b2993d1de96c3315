"""The table of options: what is asked (`RunSettings`) and who answers (`ModelSettings`)."""

from dataclasses import dataclass

from benchproof.options import count, names, option
from benchproof.questions import QUESTION_TYPES, QuestionType

CASE_FILE_OPTIONS = ("cases", "question", "question_type", "options", "text_column", "label_column")


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    suite: tuple[str, ...] = option(
        "run these suites or families, separated by commas",
        (),
        type=names,
        action="extend",
        kept="invocation",
    )
    limit: int | None = option(
        "take a seeded, stratified sample of N cases from each suite", type=count, metavar="N"
    )
    seed: int = option("seed of the sample and of every model call (default: 0)", 0, type=int)
    rotate_options: bool = option(
        "ask each choice again in every rotation, and report how often the answer flips",
        False,
        action="store_true",
    )
    concurrency: int | None = option(
        "cases in flight at once; 1 turns look-ahead off (default: the backend's)",
        type=count,
        metavar="N",
        kept="invocation",
    )
    results_dir: str = option("where evidence is written (default: results)", "results", kept=None)
    label: str | None = option("a name for this run, kept in its manifest", kept="invocation")

    # What these do to the cases shows in the data's hash.
    cases: str | None = option("run this file's cases alone", metavar="FILE", kept="invocation")
    question: str | None = option(
        "the question to ask about each row of a spreadsheet", metavar="TEXT", kept=None
    )
    question_type: QuestionType | None = option(
        "choice, noul or score, for a spreadsheet", choices=QUESTION_TYPES, kept=None
    )
    options: tuple[str, ...] | None = option(
        "a spreadsheet's options, separated by commas (default: the labels seen)",
        type=names,
        kept=None,
    )
    text_column: str | None = option("the column that holds the text", kept=None)
    label_column: str | None = option("the column that holds the label", kept=None)


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    model: str | None = option("a hub id, a folder or a file")
    backend: str | None = option("who answers (default: follows from the model)")
    device: str | None = option("cpu, cuda, cuda:N or mps (default: the fastest there is)")
    dtype: str | None = option(
        "float32, bfloat16 or float16 (default: float32 on a CPU, else the checkpoint's)",
        choices=("float32", "bfloat16", "float16"),
    )
    prompt_template: str | None = option(
        "a Jinja file that lays out a decision's prompt", metavar="FILE", kept="invocation"
    )

    @property
    def name(self) -> str:
        """What the user called the model."""
        return self.model or self.backend or ""
