"""The suite: its download, its option, its cases and a metric of its own."""

from dataclasses import dataclass, replace

from benchproof import load_cases
from benchproof.suite import DataFile, Loaded, Metric, Report, RunSettings, Suite, option

MESSAGES = DataFile(
    "spam/messages.csv",
    # A real package gives the address of a published file that will not change.
    "http://127.0.0.1:8765/messages.csv",
    "faaf1d99369b8601e2ffb29868f763a50befd7133bc9e6eafc0144d53b7035fa",
)


@dataclass(frozen=True, kw_only=True)
class SpamSettings(RunSettings):
    spam_words: int = option(
        "show the model only a message's first N words",
        50,
        type=int,
        choices=range(1, 51),
        metavar="N",
    )


def load(settings):
    cases = load_cases(
        MESSAGES.checked_path("spam"), suite="spam", question="What is this message?"
    )
    cut = [
        replace(case, state=" ".join(case.state.split()[: settings.spam_words])) for case in cases
    ]
    return Loaded(cut, notes=["model-labelled"])


def report(rows):
    """Losing a wanted message is worse than seeing spam."""
    wanted = [grade for row in rows for grade in row.grades if grade.gold == "wanted"]
    lost = sum(grade.answer == "spam" for grade in wanted)
    share = Metric.of(value=lost / len(wanted) if wanted else None, unit="share", n=len(wanted))
    return Report({"false_alarms": share}, [f"{lost} of {len(wanted)} wanted messages were lost"])


SPAM = Suite(
    name="spam",
    about="short messages: spam or wanted",
    files=(MESSAGES,),
    settings=SpamSettings,
    load=load,
    report=report,
)
SUITES = (SPAM,)
