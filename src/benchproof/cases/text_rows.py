"""Rows that are answered in free text: with a number, or with one of some options."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from benchproof.cases.chat_cases import NumberCase, Script, TextChoiceCase
from benchproof.cases.fields import check_plain, read_name, read_text
from benchproof.cases.reading import Reading
from benchproof.cases.spelling import fold
from benchproof.chat import Reply
from benchproof.errors import BadInput
from benchproof.plain import Json, JsonObject
from benchproof.questions import MAX_OPTIONS
from benchproof.reading.instructions import CHOICE_INSTRUCTION, NUMBER_INSTRUCTION

NUMBER_NEEDS = ("prompt", "answer")
# With `options` here, a misspelling of it is caught.
NUMBER_TAKES = ("id", "tolerance", "group", "task", "options")
CHOICE_NEEDS = ("prompt", "options", "answer")
CHOICE_TAKES = ("id", "group", "task")


def read_number_row(reading: Reading, line: int, row: JsonObject) -> None:
    from benchproof.reading.numerals import as_numeral

    if row.get("choices") is not None:
        raise BadInput("call `choices` `options`, and give one of them as `answer`")
    answer = _number(row, "answer")
    is_exact = row.get("tolerance") in (None, "")
    tolerance = Fraction(0) if is_exact else _number(row, "tolerance")
    if tolerance < 0 or "%" in str(row.get("tolerance")):
        raise BadInput(f"`tolerance` is an absolute amount, 0 or more, not {row['tolerance']}")
    case = NumberCase(
        **_shared(reading, line, row, "number"),
        prompt=f"{read_text(row, 'prompt').rstrip()}\n\n{NUMBER_INSTRUCTION}",
        answer=answer,
        tolerance=tolerance,
        right=_says(as_numeral(answer)),
        wrong=(_says(as_numeral(answer + tolerance + 1)),),
    )
    reading.add(line, case)


def read_choice_row(reading: Reading, line: int, row: JsonObject) -> None:
    given = row["options"]
    if not isinstance(given, list | dict) or not 2 <= len(given) <= MAX_OPTIONS:
        raise BadInput(f"`options` must be a list of 2 to {MAX_OPTIONS} options, not {given!r:.80}")
    options = _distinct(tuple(map(_option, given)))
    answer = _option(row["answer"])
    alike = [answer] if answer in options else [o for o in options if fold(o) == fold(answer)]
    if len(alike) != 1:
        raise BadInput(f"`answer` is {answer!r}: write it as one of {', '.join(options):.200}")
    shown = (
        [f"{_option(k)}: {_option(v)}" for k, v in given.items()]
        if isinstance(given, dict)
        else options
    )
    listed = "\n".join(f"- {option}" for option in shown)
    prompt = read_text(row, "prompt").rstrip()
    case = TextChoiceCase(
        **_shared(reading, line, row, "text choice"),
        prompt=f"{prompt}\n\nThe options are:\n{listed}\n\n{CHOICE_INSTRUCTION}",
        options=options,
        answer=alike[0],
        right=_says(alike[0]),
        wrong=tuple(_says(option) for option in options[:4] if option != alike[0]),
    )
    reading.add(line, case)


def _shared(reading: Reading, line: int, row: JsonObject, kind: str) -> JsonObject:
    return {
        "id": read_name(row, "id") or f"line-{line}",
        "suite": reading.suite,
        "group": read_name(row, "group"),
        "slices": reading.slices(read_name(row, "task") or kind, kind),
    }


def _number(row: JsonObject, key: str) -> Fraction:
    """Text is read as a reply would be, but must hold nothing else."""
    from benchproof.reading.markup import plain
    from benchproof.reading.numerals import MAX_DIGITS, as_numeral, find_numerals

    written = str(row[key]) if type(row[key]) in (int, Decimal, str) else ""
    # GSM8K's answers end in "#### 18".
    text = plain(written.rpartition("####")[2][: 2 * MAX_DIGITS]).strip().rstrip("%€£ ")
    for numeral in find_numerals(text):
        value, is_all = numeral.value, numeral.end - numeral.start == len(text)
        if is_all and value is not None and len(as_numeral(value)) < MAX_DIGITS:
            return value
    hint = " For an answer in words, add `options`." if key == "answer" else ""
    raise BadInput(
        f"`{key}` must be one number of under {MAX_DIGITS} digits with no unit, such as 12.5 or "
        f'"3/8", not {written or row[key]!r:.80}.{hint}'
    )


def _option(value: Json) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | Decimal) or not str(value).strip():
        raise BadInput(f"an option or answer must be text or a number, not {value!r:.80}")
    check_plain(str(value))
    return " ".join(str(value).split())


@lru_cache(maxsize=64)
def _distinct(options: tuple[str, ...]) -> tuple[str, ...]:
    """Refuses an option that no reply could choose."""
    from benchproof.reading.choice import read_choice

    for n, option in enumerate(options):
        if option in options[:n]:
            raise BadInput(f"the option {option!r:.80} is given twice")
        if read_choice(_says(option)[0].text, options) != option:
            raise BadInput(
                f"the option {option!r:.80} could not be told from the others in a reply: "
                'give `options` as an object, such as {"A": "...", "B": "..."}'
            )
    return options


def _says(answer: str) -> Script:
    return (Reply(f"Final answer: {answer}"),)
