"""lm-eval's tasks, groups and tags. Its library words and scores them, and our backends answer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from typing import Literal, NoReturn

from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput
from benchproof.core.options import names, option
from benchproof.core.settings import RunSettings
from benchproof.records import Row
from benchproof.suite import Finding, Loaded, Report, Suite
from benchproof.suites.lm_eval.display import display

FAMILY = "lm-eval"
# Its loader is no public interface, and other versions word and score some tasks differently.
_VERSION = "0.4.13"
_ONLY_HERE = "{} is for lm-eval's tasks: name one, as in --suite=lm-eval:gsm8k".format


@dataclass(frozen=True, kw_only=True)
class TaskSettings(RunSettings):
    tasks_dir: str | None = option(
        "a folder of your own lm-eval task files, which can run code",
        metavar="DIR",
        locates=True,
        runs_code=True,
        if_unused=_ONLY_HERE("--tasks-dir"),
    )
    chat_template: Literal["on", "off"] | None = option(
        "put a task's prompt through the model's chat template (default: off)",
        choices=("on", "off"),
        metavar="on|off",
        if_unused=_ONLY_HERE("--chat-template"),
    )
    gen_kwargs: tuple[str, ...] = option(
        "change a task's generation settings, as in max_gen_toks=2048",
        (),
        type=names,
        action="extend",
        metavar="NAME=VALUE",
        if_unused=_ONLY_HERE("--gen-kwargs"),
    )
    task_metric: tuple[str, ...] = option(
        "the metric that makes a case correct (default: the task's first); repeat it for more",
        (),
        action="append",
        metavar="NAME",
        if_unused=_ONLY_HERE("--task-metric"),
    )
    # It decides no answer, and `regrade` takes it again.
    published: tuple[str, ...] = option(
        "a model card's figure, as in 37.3, acc_norm=37.3 or arc_easy:acc_norm=37.3",
        (),
        action="append",
        metavar="VALUE",
        locates=True,
        if_unused=_ONLY_HERE("--published"),
    )


def _check_installed() -> None:
    try:
        found = f"lm-eval {metadata.version('lm_eval')} is installed, not {_VERSION}"
    except metadata.PackageNotFoundError:
        found = "lm-eval is not installed"
    else:
        if metadata.version("lm_eval") == _VERSION:
            return
    raise MissingData(f"{found}: run `pip install lm-eval=={_VERSION}`")


def _doctor() -> list[Finding]:
    try:
        _check_installed()
    except MissingData as fault:
        return [Finding("missing", "extra lm-eval", str(fault))]
    return [Finding("ok", "extra lm-eval", f"lm-eval {_VERSION}")]


def _load(name: str, settings: TaskSettings) -> Loaded:
    _check_installed()
    from benchproof.suites.lm_eval.loading import load

    return load(name, settings)


def _fetch(name: str, settings: TaskSettings, mirror: str | None) -> str:
    _check_installed()
    if mirror:
        # The hub's client reads it on import.
        os.environ["HF_ENDPOINT"] = mirror.rstrip("/")
    from benchproof.suites.lm_eval.loading import fetch

    return fetch(name, settings)


def _report(rows: Sequence[Row]) -> Report:
    from benchproof.suites.lm_eval.report import report

    return report(rows)


def _ask_for_a_task(*_: object) -> NoReturn:
    raise BadInput(f"name a task, a group or a tag, as in {FAMILY}:gsm8k")


@cache
def _member(name: str) -> Suite:
    return Suite(
        name=f"{FAMILY}:{name}",
        about="as lm-eval asks and scores it",
        load=partial(_load, name),
        fetch=partial(_fetch, name),
        settings=TaskSettings,
        report=_report,
        display=display,
    )


LM_EVAL = Suite(
    name=FAMILY,
    about="the tasks that model cards quote",
    load=lambda settings: _ask_for_a_task() if FAMILY in settings.suite else Loaded(()),
    fetch=_ask_for_a_task,
    settings=TaskSettings,
    doctor=_doctor,
    member=_member,
    on_request=True,
)
SUITES = (LM_EVAL,)
