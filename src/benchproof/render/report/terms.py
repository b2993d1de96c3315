"""What the page's words mean. Each sentence stands beside the figure or warning that uses it."""

import re
from collections.abc import Iterable

from benchproof.records import Remark

# By a pattern of the metric's name. A suite's `Display` explains its own.
_METRICS = {
    "accuracy": "The share of graded cases that are wholly right.",
    "macro_accuracy": "The mean of the tasks' accuracies, so that each task weighs the same.",
    "chance": "The accuracy of guessing at random.",
    "chance_corrected_accuracy": "Accuracy on a scale where guessing is 0% and no miss is 100%.",
    "majority_accuracy": "The accuracy of always giving the commonest label.",
    "balanced_accuracy": "The mean of the labels' recalls, so that each label weighs the same.",
    "mean_score": "The mean score of a case, with credit for answers that are partly right.",
    "measured_score": "The mean score, on the suite's own scale, of cases with no right answer.",
    "precision": "Of the answers that gave a label, the share that are right.",
    "recall": "Of the cases that have a label, the share that were given it.",
    "f1": "One figure for precision and recall, which is high only if both are.",
    "macro_f1": "Each label's balance of misses and false alarms, averaged with equal weights.",
    "micro_f1": "The balance of misses and false alarms over all labels together.",
    "auc": "How well a probability sorts two labels: 1 is perfect, and 0.5 is guessing.",
    "out_of_scope_recall": "The share of cases outside every label that were turned away.",
    "out_of_scope_auc": "How well low confidence marks cases outside every label: 1 is perfect.",
    "brier": "The squared error of the probabilities: 0 is perfect, and 2 is sure and wrong.",
    "top_brier": "The squared error of the confidence alone: 0 is perfect, and 1 is the worst.",
    "nll": "The mean of -ln P(right option). Lower is better, and sure mistakes cost the most.",
    "ece": "Expected calibration error, the mean gap between confidence and accuracy. 0 is best.",
    "smooth_ece": "The gap between confidence and accuracy, smoothed instead of binned.",
    r"coverage_at_\d0": "The share of answers with a confidence of at least this many percent.",
    r"accuracy_at_\d0": "The accuracy of answers with a confidence of at least this many percent.",
    "gold_distance": "How far the probabilities are from the gold ones, from 0 to 1.",
    "option_mass": "The probability that the model gave to the options, and not to other text.",
    "noul_mae": "The mean error of the probability of yes.",
    "level_mae": "The mean distance of the chosen level from the right one.",
    "expected_level_mae": "The mean distance of the probability-weighted level from the right one.",
    "within_one_level": "The share of answers that are at most one level from the right one.",
    "pass_at_k": "The chance that any of a case's samples is right.",
    "all_of_k": "The chance that all of a case's samples are right.",
    "cut_off_rate": "The share of replies that ran into their token limit.",
    "unread_rate": "The share of replies in which no answer was found. They count as wrong.",
    "inferred_rate": "The share of replies that marked no answer, so that one was inferred.",
    "parity_agreement": "The share of pinned answers that still match.",
    "paraphrase_agreement": "How often two wordings of a case get the same answer.",
    "flip_rate": "The share of answers that change with the order of the options.",
    "field_accuracy": "The share of fields and cells that are right, or rightly left empty.",
    "filled_field_accuracy": "The share that are right of the fields that have a value.",
    "(fields|rows)_right": "How many have the right value throughout.",
    "fields_empty": "How many were rightly left empty.",
    "fields_wrong": "How many have another value than the document.",
    "rows_partly_right": "How many line items were found, but with a fault in some cell.",
    "(fields|rows)_missed": "How many the document has and the answer lacks.",
    "(fields|rows)_invented": "How many the answer has and the document lacks.",
    "row_precision": "Of the line items that the model gave, the share with every cell right.",
    "row_recall": "Of the documents' line items, the share that it gave with every cell right.",
    r"\w*latency_p50_ms": "The median time of a call: half of them were quicker.",
    r"\w*latency_p95_ms": "The time within which 95% of the calls ended.",
    r"ttft_p50_ms(_at_\d+)?": "The median time to the first token.",
    r"first_answer_p50_ms(_at_\d+)?": "The median time to the first token after any thinking.",
    r"decode_tokens_per_s(_at_\d+)?": "How fast a reply is written once it has begun.",
    r"prefill_tokens_per_s(_at_\d+)?": "How fast a prompt is read.",
    r"output_tokens_per_s(_at_\d+)?": "The tokens written in a second for all requests together.",
    "mean_wall_ms": "The mean time of a case's calls.",
    "mean_(prompt|output|reasoning)_tokens": "The mean for a case, over all its calls.",
    "mean_calls": "The mean number of calls for a case.",
    "cost": "Dollars for all the cases.",
    "cost_per_item": "Dollars for one case.",
    "noisy_samples": "Samples that were taken while the machine was busy with something else.",
    "unknown_contention": "Samples for which it is not known whether the machine was busy.",
    "mean_guard_wait_s": "The mean wait for a quiet machine before a sample.",
}
# By the remark's kind.
_WARNINGS = {
    "not_a_model": ("NOT A MODEL", "No model was asked: a stand-in or a file gave these answers."),
    "incomplete": ("INCOMPLETE", "The run did not end well, so its figures may lack cases."),
    "partial": ("PARTIAL", "Only some of the suite's cases were run."),
    "stopped_early": ("STOPPED EARLY", "Its results ended the run, so do not quote its score."),
    "unsupported": ("UNSUPPORTED", "The model could not be asked these. They are in no score."),
    "errors": ("ERRORS", "These failed before they could be graded. They are in no score."),
    "generated": ("GENERATED", "A program made these cases, so real ones may score otherwise."),
    "same_answer": ("SAME ANSWER", "The model gave one answer, whatever the case."),
    "cut_off": ("Cut off", _METRICS["cut_off_rate"]),
    "unread": ("UNREAD", "No answer could be read from these, so they count as wrong."),
    "inferred": ("INFERRED", _METRICS["inferred_rate"]),
    "few_answers": ("ONLY", "That metric could be worked out for only so many of the answers."),
    "filtered": ("FILTERED", "The server's content filter refused these. They are in no score."),
    "noisy": ("NOISY", "The machine was busy with something else, so these are timed apart."),
    "low_option_mass": (
        "LOW OPTION MASS",
        "The model gave over half of its probability to text that is no option, "
        "so its choice among the options says little.",
    ),
}
_CAPITALS = {"f1": "F1", "ece": "ECE", "brier": "Brier", "auc": "AUC", "nll": "NLL", "kl": "KL"}


def meaning(metric: str) -> str:
    return next((said for name, said in _METRICS.items() if re.fullmatch(name, metric)), "")


def spoken(metric: str) -> str:
    """A name of several parts stays as it is, or nobody could tell where each ends."""
    if not metric.isidentifier():
        return metric
    return " ".join(_CAPITALS.get(word, word) for word in metric.split("_"))


def of_metrics(*names: str) -> dict[str, str]:
    return {spoken(name): meaning(name) for name in names}


def of_warnings(remarks: Iterable[Remark]) -> dict[str, str]:
    return dict(_WARNINGS[each.kind] for each in remarks if each.kind in _WARNINGS)
