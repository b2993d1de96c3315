"""The one place that decides whether a backend can attempt a request."""

from collections.abc import Sequence
from functools import lru_cache

from benchproof.backends.base import Backend, Capabilities
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, RawRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.predictions import PredictionRequest
from benchproof.core.questions import Question
from benchproof.core.workload import Request

ONLY_BARE = "speed is that of the bare model: leave out --layer"


def check_answerable(backend: Backend, request: Request) -> None:
    """Raises `Unsupported` with the reason. It needs no weights and makes no call."""
    can = backend.capabilities
    if backend.layers and isinstance(request, RawRequest | PredictionRequest):
        raise Unsupported("type", "no layer applies to raw text: leave out --layer")
    if isinstance(request, PredictionRequest):
        if not (can.completions if isinstance(request.prompt, str) else can.chat):
            raise Unsupported("type", "the model writes no reply to such a prompt")
        # The backend checks the length of the ids that it is given.
        return
    if isinstance(request, DecisionRequest):
        _check_question(can, request.question)
    elif isinstance(request, CompletionRequest):
        if not can.completions:
            raise Unsupported("type", "the model does not complete raw text")
    elif isinstance(request, LikelihoodRequest):
        if not can.likelihoods:
            raise Unsupported("type", "the model gives no likelihoods of text")
    elif not can.chat:
        raise Unsupported("type", "the model answers only typed questions, and does not chat")
    elif request.tools and not can.tools:
        raise Unsupported("type", "the model takes no tools")
    if request.images and not can.images:
        raise Unsupported("image", "the model takes no images")
    tokens = backend.count_tokens(request)
    if tokens is not None and can.context_tokens is not None and tokens > can.context_tokens:
        raise Unsupported(
            "context", f"the prompt has {tokens} tokens; the model takes {can.context_tokens}"
        )


def _check_question(can: Capabilities, question: Question) -> None:
    if question.examples and not can.examples:
        raise Unsupported("type", "the model cannot be shown examples: leave out --shots")
    if question.type not in can.types:
        raise Unsupported("type", f"the model does not answer {question.type} questions")
    if can.labels is not None:
        check_labels(can.labels, question)
    most = can.max_levels if question.type == "score" and can.max_levels else can.max_options
    if most is not None and len(question.options) > most:
        raise Unsupported(
            "option count", f"{len(question.options)} options; the model takes {most}"
        )


def check_labels(labels: tuple[str, ...], question: Question) -> None:
    names = set(names_of(labels, question))
    spare = len(names) - len(question.options)
    if missing := [option for option in question.options if option not in names]:
        lack = f"has no label {missing[0]!r}"
    elif len(names) < len(labels) or (spare and not question.allows_other_labels):
        lack = "has labels besides the options"
    else:
        return
    raise Unsupported("labels", f"the model {lack}. It knows: {', '.join(map(str, labels))}")


@lru_cache(maxsize=256)
def _names(labels: tuple[str, ...], question: Question) -> tuple[str, ...]:
    return tuple(question.find_option(label) or label for label in labels)


def names_of(labels: Sequence[str], question: Question) -> tuple[str, ...]:
    """Each of a model's labels as the option that it spells, or else as it is."""
    return _names(tuple(labels), Question(question.type, "", question.options, ()))


def check_timeable(backend: Backend) -> None:
    """For the speed suites. A layer's repeats would time the prompt cache."""
    if not (backend.is_model and backend.answers_live):
        raise Unsupported("type", f"no model runs behind {backend.name}, so it has no speed")
    if backend.layers:
        raise Unsupported("type", ONLY_BARE)
