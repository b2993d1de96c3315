"""Has lm-eval build a name's tasks and their requests, and turns each document into a case."""

import io
import logging
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import lm_eval.utils
import numpy as np
from lm_eval.api.group import Group
from lm_eval.defaults import DEFAULT_OTHER_SEED, DEFAULT_RANDOM_SEED
from lm_eval.tasks import TaskManager

from benchproof.core.completions import CompletionRequest
from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.json_types import JsonObject, storable
from benchproof.records import Remark
from benchproof.suite import Loaded
from benchproof.suites.lm_eval import asking, index, network, published, reading
from benchproof.suites.lm_eval.aggregating import OWN
from benchproof.suites.lm_eval.documents import Document
from benchproof.suites.lm_eval.facts import Recipe
from benchproof.suites.lm_eval.rules import Rules, metric_name
from benchproof.suites.lm_eval.suite import FAMILY, TaskSettings

# lm-eval compiles each template again for every document and shot.
lm_eval.utils.env.from_string = lru_cache(256)(lm_eval.utils.env.from_string)


def load(name: str, settings: TaskSettings) -> Loaded:
    found = index.find(name, settings.tasks_dir)
    own = " with the same --tasks-dir" if settings.tasks_dir else ""
    missing = MissingData(f"its data is not here: run `benchproof fetch {FAMILY}:{name}`{own}")
    with _as_lm_eval(name), network.offline() as refused:
        try:
            tasks = _build(name, found, settings)
        except Exception as fault:
            if refused or isinstance(fault, ConnectionError):
                raise missing from None
            raise
    # A module may go on without its download, as IFEval's does, and fail only on some replies.
    if refused and not network.receipt(name).exists():
        raise missing
    cases = [case for documents in tasks.values() for case in documents]
    if settings.shard and any(r.aggregation(m).startswith(OWN) for r in tasks for m in r.metrics):
        raise BadInput(f"{name} works out a metric by its own code, which a merge of shards lacks")
    return _described(cases, list(tasks), settings)


def fetch(name: str, settings: TaskSettings) -> str:
    found = index.find(name, settings.tasks_dir)
    # A run can do without a task's beam search, so its data must be had.
    settings = replace(settings, gen_kwargs=("num_beams=1",))
    with _as_lm_eval(name, "fetched", is_quiet=False), network.downloading():
        tasks = _build(name, found, settings)
        for rules, documents in tasks.items():
            # Some tasks download a metric only when they first use it.
            with suppress(Exception):
                for metric, value in rules.made_up_values(documents[0].instances).items():
                    rules.task.aggregation()[metric.partition(",")[0]]([value])
        network.receipt(name).parent.mkdir(parents=True, exist_ok=True)
        network.receipt(name).write_text(name)
    return f"ready, documents: {sum(map(len, tasks.values())):,}"


@contextmanager
def _as_lm_eval(name: str, verb: str = "loaded", is_quiet: bool = True) -> Iterator[None]:
    """With its seeds, by which some tasks shuffle their options, and without its chatter."""
    before = random.getstate(), np.random.get_state(), logging.root.manager.disable
    random.seed(DEFAULT_RANDOM_SEED)
    np.random.seed(DEFAULT_OTHER_SEED)
    logging.disable(logging.WARNING)
    try:
        with (
            redirect_stdout(io.StringIO()) as unseen,
            redirect_stderr(unseen if is_quiet else sys.stderr),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    except MissingData:
        raise
    except Exception as fault:
        # A module that could not be imported, or a file that could not be read, is the cause.
        chain = filter(None, (fault, fault.__cause__))
        said = ": ".join(str(e) if isinstance(e, BenchError) else repr(e) for e in chain)
        raise BadInput(f"the task {name} cannot be {verb}: {said:.600}") from None
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
        logging.disable(before[2])


def _build(name: str, found: index.Index, settings: TaskSettings) -> dict[Rules, list[Document]]:
    manager = TaskManager(include_defaults=False)
    manager.task_index.update(found)
    loaded, tasks = manager.load([name]), {}
    for task in loaded["tasks"].values():
        rules = Rules(task)
        _build_requests(task, settings)
        above = [group for group in loaded["groups"].values() if task in group.get_all_tasks()]
        groups = {group.name: _aggregated(group, rules) for group in above}
        verdict = rules.verdict(settings.task_metric, [m for g in groups.values() for m in g])
        groups = {group: each for group, each in groups.items() if each}
        rules.recipe = Recipe(verdict, groups=groups, tasks=len(loaded["tasks"]))
        tasks[rules] = list(_documents(f"{FAMILY}:{name}", rules, settings))
    if not tasks:
        raise BadInput("it holds no task")
    published.hand_out(name, list(tasks), settings)
    return tasks


def _build_requests(task: Any, settings: TaskSettings) -> None:
    """For every document, as each one's shots are drawn after those of the ones before it."""
    own = task.config.num_fewshot
    if settings.shots and (own == 0 or task.OUTPUT_TYPE == "loglikelihood_rolling"):
        raise BadInput(f"{task.task_name} takes no shots: leave out --shots")
    task.set_config("num_fewshot", (own or 0) if settings.shots is None else settings.shots)
    if task.config.num_fewshot and not getattr(task, "sampler", None):
        raise BadInput(f"{task.task_name} has no split to take shots from")
    task.set_fewshot_seed(DEFAULT_OTHER_SEED)
    is_chat = settings.chat_template == "on"
    with redirect_stderr(io.StringIO()):
        task.build_all_requests(
            apply_chat_template=is_chat,
            fewshot_as_multiturn=is_chat,
            chat_template=asking.as_messages if is_chat else None,
        )


def _aggregated(group: Group, rules: Rules) -> dict[str, bool]:
    """lm-eval takes a mean over a group's tasks, whatever the group's `aggregation` says."""
    return {
        metric_name(each.metric, filter_name): bool(each.weight_by_size)
        for each in group.aggregate_metric_list or ()
        for filter_name in each.filter_list or rules.filters
    }


def _documents(suite: str, rules: Rules, settings: TaskSettings) -> Iterator[Document]:
    task, changed = rules.task, asking.changes(settings.gen_kwargs)
    by_number = defaultdict(list)
    for instance in task.instances:
        by_number[instance.doc_id].append(instance)
    golds = {number: _gold(task, instances[0].doc) for number, instances in by_number.items()}
    firsts = [targets[0] for targets, _, _ in golds.values() if targets]
    # IFEval, for one, has the same placeholder in every document.
    is_placeholder = len(firsts) > 1 and len(set(firsts)) == 1
    common = reading.common_options(firsts)
    for number, instances in by_number.items():
        instances.sort(key=lambda instance: instance.idx)
        (targets, right, choices), calls = golds[number], asking.calls_for(instances, changed)
        gold = None
        if task.OUTPUT_TYPE == "generate_until" and len(targets) == 1 and not is_placeholder:
            question = str(task.doc_to_text(instances[0].doc))
            gold = reading.gold_of(targets[0], question, choices or common)
        yield Document(
            id=f"{rules.name}/{number}",
            suite=suite,
            slices={"task": rules.name},
            turns=len(calls),
            rules=rules,
            instances=instances,
            calls=calls,
            targets=targets,
            right=right,
            choices=choices,
            gold=gold,
        )


def _gold(task: Any, doc: JsonObject) -> tuple[list[str], list[int], list[str]]:
    """The right texts, their places among the options, and the options."""
    target = task.doc_to_text(doc) if task.multiple_input else task.doc_to_target(doc)
    targets = target if isinstance(target, list) else [target]
    if task.config.doc_to_choice is None:
        return list(map(str, targets)), [0], []
    choices = list(map(str, task.doc_to_choice(doc)))
    right = [n for n, choice in enumerate(choices) if n in targets or choice in targets]
    return [choices[n] for n in right] or list(map(str, targets)), right, choices


def _described(cases: Sequence[Document], tasks: Sequence[Rules], settings: TaskSettings) -> Loaded:
    versions = {rules.name: storable(rules.task.VERSION) for rules in tasks}
    shots = sorted({rules.task.config.num_fewshot for rules in tasks})
    facts = {
        "lm_eval": lm_eval.__version__,
        "versions": versions,
        "shots": shots[0] if len(shots) == 1 else shots,
        "chat_template": settings.chat_template == "on",
    }
    notes: list[Remark | str] = [
        f"version {_either(versions.values())}, {_either(shots)}-shot, "
        f"chat template {settings.chat_template or 'off'}"
    ]
    if verdicts := _either(filter(None, (rules.recipe.verdict for rules in tasks))):
        notes.append(f"by {verdicts}")
    is_judged = (case for case in cases if not case.rules.task.config.process_results)
    if lost := sum(bool(case.choices) and not case.right for case in is_judged):
        said = f"in {lost} documents the gold is no option, which lm-eval counts as wrong"
        notes.append(Remark.warning(said, "no_gold"))
    requests = (case.first_request() for case in cases)
    written = [each for each in requests if isinstance(each, CompletionRequest)]
    if settings.gen_kwargs:
        notes += [Remark.warning(f"with {', '.join(settings.gen_kwargs)}")] * bool(written)
    intro = (
        f"{cases[0].suite} writes up to {_either(each.max_tokens for each in written)} tokens at "
        f"temperature {_either(each.temperature for each in written)}.\n"
        "Only --gen-kwargs changes that, not --max-tokens or --temperature."
    )
    return Loaded(cases, notes, intro if written else None, facts)


def _either(values: Any) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))
