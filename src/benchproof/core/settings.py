"""The table of options: what is asked (`RunSettings`) and who answers (`ModelSettings`)."""

from argparse import Namespace
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Literal

from benchproof.core.json_types import JsonObject
from benchproof.core.options import (
    amount,
    count,
    given_options,
    names,
    option,
    options_with,
    part,
    profile_key,
    share,
    whole,
)
from benchproof.core.questions import QUESTION_TYPES, QuestionType

FILE_OPTIONS = ("encoding", "columns", "split", "answer_form", "slice_by")
SPREADSHEET_OPTIONS = (
    *FILE_OPTIONS,
    "question",
    "question_type",
    "options",
    "text_column",
    "label_column",
    "label_separator",
)
GOLD_OPTIONS = ("field_types", "date_order", "blank", "pdf")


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
    shots: int | None = option(
        "show N solved examples before each case (default: none, or an lm-eval task's own)",
        type=whole,
        metavar="N",
    )
    samples: int = option("run each case N times (default: 1)", 1, type=count, metavar="N")
    slow_samples: int | None = option(
        "samples a case in the suites that take hours (default: --samples)", type=count, metavar="N"
    )
    guard: Literal["on", "off"] | None = option(
        "wait for a quiet machine before each case that runs alone (default: off)",
        choices=("on", "off"),
        kept="invocation",
    )
    guard_wait: float = option(
        "the longest wait for quiet, after which the sample is marked noisy (default: 300)",
        300.0,
        type=amount,
        metavar="SECONDS",
        kept="invocation",
    )
    router: tuple[str, ...] = option(
        "a router that must have no other model loaded; turns the guard on; repeat it for more",
        (),
        action="append",
        metavar="URL",
        kept="invocation",
    )
    shard: tuple[int, int] | None = option(
        "run the Ith of N parts, for `benchproof merge`",
        type=part,
        metavar="I/N",
        kept="invocation",
    )
    report: str | None = option("also write the HTML report here", metavar="FILE", kept=None)
    baseline: str | None = option(
        "gate on a baseline file, or on a run's manifest", metavar="FILE", kept="invocation"
    )
    margin: float | None = option(
        "pass if accuracy is no more than this below the baseline's",
        type=amount,
        metavar="POINTS",
        kept="invocation",
    )
    tolerance: float | None = option(
        "how far a probability may move from the baseline's (default: follows the dtype)",
        type=share,
        metavar="P",
        kept="invocation",
    )
    parity: Literal["answers", "text"] | None = option(
        "what must equal the baseline's: answers, or the exact text too (default: answers)",
        choices=("answers", "text"),
        metavar="KIND",
        kept="invocation",
    )
    stop_early: bool = option(
        "with --margin, shuffle the cases and stop once the verdict is sure",
        False,
        action="store_true",
    )
    pick_best: bool = option(
        "of several models, find one within --margin of the best, with as few calls as it takes",
        False,
        action="store_true",
        kept="invocation",
    )
    thresholds: str | None = option(
        "gate on this file's thresholds; `builtin` names the shipped ones",
        metavar="FILE",
        kept="invocation",
    )
    job_summary: str | None = option(
        "append gates and scores here, as Markdown (default: $GITHUB_STEP_SUMMARY, with gates)",
        metavar="FILE",
        kept=None,
    )
    job_summary_text: bool = option(
        "put the texts of a gate's cases in the job summary too",
        False,
        action="store_true",
        kept=None,
    )
    preset: str | None = option(
        "a named set of defaults for these options", choices=("bakeoff",), kept="invocation"
    )
    rotate_options: bool = option(
        "ask each choice again in every rotation, and report how often the answer flips",
        False,
        action="store_true",
    )
    concurrency: int | None = option(
        "how many cases run at once (default: the backend's)",
        type=count,
        metavar="N",
        kept="invocation",
    )
    resume: tuple[str, ...] | None = option(
        "continue these runs, or this model's latest, with their missing and failed cases",
        type=names,
        nargs="?",
        const=(),
        metavar="RUN",
        kept=None,
    )
    reuse: tuple[str, ...] | None = option(
        "make no call that this model has answered in these runs, or in any stored run",
        type=names,
        nargs="?",
        const=(),
        metavar="RUN",
        kept=None,
    )
    max_time: float | None = option(
        "stop, resumably, after this long", type=amount, metavar="SECONDS", kept="invocation"
    )
    max_cost: float | None = option(
        "stop, resumably, once this much is spent",
        type=amount,
        metavar="DOLLARS",
        kept="invocation",
    )
    allow_invalid: bool = option(
        "go on when most answers are invalid for one cause, and count them as wrong",
        False,
        action="store_true",
        kept="invocation",
    )
    plan: bool = option(
        "print the run's calls, tokens and cost, and make no call",
        False,
        action="store_true",
        kept=None,
    )
    results_dir: str = option("where evidence is written (default: results)", "results", kept=None)
    label: str | None = option("a name for this run, kept in its manifest", kept="invocation")

    # What these do to the cases shows in the data's hash.
    cases: str | None = option("run this file's cases alone", metavar="FILE", own_data=True)
    question: str | None = option(
        "the question to ask about each row of a spreadsheet", metavar="TEXT", kept=None
    )
    question_type: QuestionType | None = option(
        "a spreadsheet's question: choice, noul (yes or no) or score",
        choices=QUESTION_TYPES,
        kept=None,
    )
    options: tuple[str, ...] | None = option(
        "a spreadsheet's options, separated by commas (default: the labels seen)",
        type=names,
        kept=None,
    )
    text_column: tuple[str, ...] | None = option(
        "the column that holds the text; repeat it for more", action="append", kept=None
    )
    label_column: str | None = option("the column that holds the label", kept=None)
    shots_from: str | None = option(
        "the training file that --shots takes its examples from, laid out as the cases are",
        metavar="FILE",
        locates=True,
    )

    # These hold no case text, so the manifest keeps them and `verify` need not be told again.
    label_separator: str | None = option(
        "what separates a text's labels, such as a comma; `none` if it has only one", metavar="TEXT"
    )
    encoding: str | None = option(
        "the case file's encoding, such as cp1252 (default: UTF-8)",
        metavar="NAME",
        kept="invocation",
    )
    columns: tuple[str, ...] | None = option(
        "name the columns of a file with no header; or rename some, as OLD=NEW",
        type=names,
        metavar="NAME,...",
        kept="invocation",
    )
    split: tuple[str, ...] | None = option(
        "the keys of a JSON file whose lists are the cases",
        type=names,
        metavar="KEY,...",
        kept="invocation",
    )
    answer_form: str | None = option(
        "an answer is an option's 0-based or 1-based place, letter or text; or a whole number",
        choices=("0-based", "1-based", "letter", "text", "whole"),
        kept="invocation",
    )
    slice_by: tuple[str, ...] | None = option(
        "also score the cases by the values of these columns",
        type=names,
        action="extend",
        metavar="COLUMN,...",
        kept="invocation",
    )
    field_types: tuple[str, ...] | None = option(
        "the types of fields to extract, such as total=amount,due=date",
        type=names,
        action="extend",
        metavar="NAME=TYPE",
    )
    date_order: Literal["dmy", "mdy"] | None = option(
        "dmy or mdy: how your files write 03/04/2026", choices=("dmy", "mdy")
    )
    blank: Literal["absent", "unknown"] | None = option(
        "a blank gold cell is absent from the document, or unknown and not scored",
        choices=("absent", "unknown"),
    )
    pdf: Literal["text", "images"] | None = option(
        "give the model a PDF's text layer, or its pages as images",
        choices=("text", "images"),
    )

    @property
    def results_folder(self) -> Path:
        return Path(self.results_dir).expanduser()

    @cached_property
    def own_data(self) -> str | None:
        """The option, if one is given, that names the user's own files in place of the suites'."""
        given = [name for name in options_with(type(self), "own_data") if getattr(self, name)]
        return given[-1] if given else None


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """Each of these is also a key of a profile in benchproof.toml."""

    model: str | None = option(
        "a hub id, a folder, a file or a profile; repeat it, or give a glob, for several",
        action="append",
    )
    backend: str | None = option("who answers (default: follows from the model)")
    # The profile that `--model` named.
    profile: str | None = field(default=None, metadata={"kept": "invocation"})

    device: str | None = option("cpu, cuda, cuda:N or mps (default: the fastest there is)")
    dtype: str | None = option(
        "float32, bfloat16 or float16 (default: float32 on a CPU, else the checkpoint's)",
        choices=("float32", "bfloat16", "float16"),
    )
    prompt_template: str | None = option(
        "a Jinja file, or better-jev, for a decision's prompt", metavar="FILE", kept="invocation"
    )

    temperature: float = option("the sampling temperature (default: 0)", 0.0, type=amount)
    top_p: float = option("sample from this much probability (default: 1)", 1.0, type=share)
    top_k: int = option("sample from this many tokens (default: 0, no limit)", 0, type=whole)
    min_p: float = option(
        "skip tokens under this share of the likeliest (default: 0)", 0.0, type=share
    )
    max_tokens: int = option(
        "the longest reply, thinking included (default: 4096)", 4096, type=count, metavar="N"
    )
    thinking: Literal["on", "off"] | None = option(
        "think first: on or off (default: off for decisions, and the model's own for chat)",
        choices=("on", "off"),
    )

    layer: tuple[str, ...] = option(
        "wrap the model in a layer, such as guided or vote:5; repeat it for more, outermost first",
        (),
        action="append",
        metavar="NAME[:ARG]",
    )

    base_url: str | None = option("a running server (default: $BENCH_URL)", metavar="URL")
    key_env: str | None = option(
        "the variable that holds the server's key (default: BENCH_KEY)", metavar="NAME", kept=None
    )
    decide_by: Literal["logprobs", "label"] | None = option(
        "read decisions from logprobs or from a label (default: logprobs, where there are any)",
        choices=("logprobs", "label"),
    )
    extra_body: JsonObject | None = profile_key(dict)
    timeout: float = option(
        "the most that one call may take, retries included (default: 3600)",
        3600.0,
        type=amount,
        metavar="SECONDS",
        kept="invocation",
    )
    retries: int = option(
        "further tries of a call that may yet succeed (default: 3)",
        3,
        type=whole,
        kept="invocation",
    )

    server_arg: tuple[str, ...] = option(
        "an argument for the managed server; repeat it for more", (), action="append"
    )
    server_command: tuple[str, ...] | None = profile_key(list)
    server_env: dict[str, str] | None = profile_key(dict, kept=None)
    mmproj: str | None = option("a GGUF model's vision projector", metavar="FILE")
    context: int | None = option(
        "tokens of context for each request (default: the model's, or sized for the cases)",
        type=count,
        metavar="N",
    )

    input_price: float | None = option(
        "dollars a million prompt tokens", type=amount, metavar="DOLLARS"
    )
    cached_input_price: float | None = option(
        "dollars a million prompt tokens that came from a cache (default: --input-price)",
        type=amount,
        metavar="DOLLARS",
    )
    output_price: float | None = option(
        "dollars a million generated tokens", type=amount, metavar="DOLLARS"
    )
    hourly_price: float | None = option(
        "dollars an hour for the machine that serves the model", type=amount, metavar="DOLLARS"
    )

    @property
    def name(self) -> str:
        """What the user called the model."""
        return self.profile or self.model or self.backend or ""

    def reads(self, file: Path, column: str) -> bool:
        """Whether the backend itself reads this column of the cases' file."""
        return False

    def output_limit(self, own: int | None) -> int:
        """The longest reply to a request that may have a cap of its own."""
        return min(own or self.max_tokens, self.max_tokens)

    def cost(
        self,
        prompt_tokens: float | None,
        output_tokens: float | None,
        cached_tokens: float | None = None,
    ) -> float | None:
        """In dollars; None if a price or a count that matters is unknown.

        `cached_tokens` are among the prompt's. A server that reports none gave no discount.
        """
        parts = [(self.input_price, prompt_tokens), (self.output_price, output_tokens)]
        if self.cached_input_price is not None and prompt_tokens and cached_tokens:
            hits = min(cached_tokens, prompt_tokens)
            parts[:1] = [(self.input_price, prompt_tokens - hits), (self.cached_input_price, hits)]
        if self.input_price is None and self.output_price is None:
            return None
        due = [(price, tokens) for price, tokens in parts if price != 0 and tokens != 0]
        if any(price is None or tokens is None for price, tokens in due):
            return None
        return sum((price or 0) * (tokens or 0) for price, tokens in due) / 1e6


PRESETS: dict[str, JsonObject] = {
    "bakeoff": {
        "temperature": 1.0,
        "top_p": 0.95,
        "top_k": 20,
        "min_p": 0.0,
        "max_tokens": 32768,
        "thinking": "on",
        "concurrency": 1,
        "samples": 3,
        "slow_samples": 1,
        "guard": "on",
    }
}


def chosen(arguments: Namespace, table: type) -> JsonObject:
    """What the command line sets in a settings class, itself or through a preset."""
    preset = PRESETS.get(getattr(arguments, "bench_preset", None) or "", {})
    own = {each.name: preset[each.name] for each in fields(table) if each.name in preset}
    return own | given_options(arguments, table)


def run_settings(arguments: Namespace, table: type[RunSettings] = RunSettings) -> RunSettings:
    return table(**chosen(arguments, table))
