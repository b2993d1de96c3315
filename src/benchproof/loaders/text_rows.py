"""Rows that are answered in free text: with a number, or with one of some options."""

import re
from decimal import Decimal
from fractions import Fraction

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import NumberCase, Script, TextChoiceCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import MAX_OPTIONS
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import check_plain, read_text
from benchproof.loaders.spelling import fold
from benchproof.parsing.instructions import CHOICE_INSTRUCTION, NUMBER_INSTRUCTION

_GROUPS = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)"
_PLAIN_NUMBER = re.compile(rf"[-+]?{_GROUPS}(?:\.\d*)?(?:[eE][-+]?\d{{1,3}})?")
# 2,1 may be a decimal or a pair, and 2k may be 2000 or twice k.
_DOUBTFUL = re.compile(rf"[^\W\d_]|(?<![\d.,' ]) *(?!{_GROUPS}(?![\d,]))\d+,\d+(?![\d.,])")
# As in "A: Bern", "(B) No" and "- C. Oslo", at the start of a line or else within one.
_LABEL_OF_LINE = re.compile(r"^[ \t]*(?:[-*][ \t]+)?[(\[]?([A-Za-z])[)\].:][ \t]+", re.MULTILINE)
_LABEL_IN_LINE = re.compile(r"(?<!\S)\(?([A-Za-z])\)[ \t]+")


def read_number_row(file: CaseFile, line: int, row: JsonObject) -> None:
    from benchproof.parsing.numerals import as_numeral

    answer = _number(row, "answer")
    is_exact = row.get("tolerance") in (None, "")
    tolerance = Fraction(0) if is_exact else _number(row, "tolerance")
    if tolerance < 0 or "%" in str(row.get("tolerance")):
        raise BadInput(f"`tolerance` is an absolute amount, 0 or more, not {row['tolerance']}")
    case = NumberCase(
        **file.identity(line, row, "number"),
        prompt=f"{read_text(row, 'prompt').rstrip()}\n\n{NUMBER_INSTRUCTION}",
        answer=answer,
        tolerance=tolerance,
        right=_says(as_numeral(answer)),
        wrong=(_says(as_numeral(answer + tolerance + 1)),),
    )
    file.add(line, case)


def read_choice_row(file: CaseFile, line: int, row: JsonObject) -> None:
    given = row["options"]
    if not isinstance(given, list | dict) or not 2 <= len(given) <= MAX_OPTIONS:
        raise BadInput(f"`options` must be a list of 2 to {MAX_OPTIONS} options, not {given!r:.80}")
    options = tuple(map(option_text, given))
    if len({*options}) < len(options):
        raise BadInput(f"the option {max(options, key=options.count)!r:.80} is given twice")
    answer = option_text(row["answer"])
    alike = [answer] if answer in options else [o for o in options if fold(o) == fold(answer)]
    if len(alike) != 1:
        position = " (never a position in the list)" * (len(answer) < 3)
        raise BadInput(
            f"`answer` is {answer!r}{position}: write it as one of {', '.join(options):.200}"
        )
    prompt = read_text(row, "prompt").rstrip()
    if isinstance(given, dict):
        texts = tuple(map(option_text, given.values()))
        shown = tuple(map(": ".join, zip(options, texts, strict=True)))
    else:
        texts, shown = _texts_in(prompt, options), options
    listed = "\n".join(f"- {option}" for option in shown)
    case = TextChoiceCase(
        **file.identity(line, row, "text choice"),
        prompt=f"{prompt}\n\nThe options are:\n{listed}\n\n{CHOICE_INSTRUCTION}",
        options=options,
        answer=alike[0],
        texts=texts,
        right=_says(alike[0]),
        wrong=tuple(_says(option) for option in options[:4] if option != alike[0]),
    )
    file.add(line, case)


def _texts_in(prompt: str, options: tuple[str, ...]) -> tuple[str, ...]:
    """What the prompt says that each letter stands for, if it says so once and in one line each."""
    letters = [option.strip("()[].") for option in options]
    if any(len(letter) != 1 for letter in letters):
        return ()
    for label in (_LABEL_OF_LINE, _LABEL_IN_LINE):
        _, *parts = label.split(prompt)
        found = [(a, text) for a, text in zip(parts[::2], parts[1::2], strict=True) if a in letters]
        if sorted(letter for letter, _ in found) == sorted(letters):
            # After the last option the prompt may go on. After any other, its text does.
            lines = {letter: text.strip().splitlines() or [""] for letter, text in found}
            if all(len(lines[a]) == 1 for a, _ in found[:-1]) and all(t[0] for t in lines.values()):
                return tuple(lines[letter][0].rstrip(",; ") for letter in letters)
    return ()


def _number(row: JsonObject, key: str) -> Fraction:
    """Stricter than with a reply, since a gold that is misread fails every model."""
    from benchproof.parsing.markup import to_text
    from benchproof.parsing.numerals import MAX_DIGITS, as_numeral, find_numerals

    written = str(row[key]) if type(row[key]) in (int, Decimal, str) else ""
    # GSM8K's answers end in "#### 18".
    text = to_text(written.rpartition("####")[2][: 2 * MAX_DIGITS]).strip().rstrip("%€£ ")
    text = re.sub(r"^(-?)[€£¥₹] ?", r"\1", text)
    is_plain = _PLAIN_NUMBER.fullmatch(text) or not _DOUBTFUL.search(text)
    text = text.removesuffix(".") * bool(is_plain)
    values = [each.value for each in find_numerals(text) if each.end - each.start == len(text)]
    if values and values[0] is not None and len(as_numeral(values[0])) < MAX_DIGITS:
        return values[0]
    hint = " For an answer in words, add `options`." if key == "answer" else ""
    raise BadInput(
        f"`{key}` must be one number of under {MAX_DIGITS} digits, with no unit, letter or "
        f'decimal comma, such as 12.5 or "3/8", not {written or row[key]!r:.80}.{hint}'
    )


def option_text(value: Json) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | Decimal) or not str(value).strip():
        raise BadInput(f"an option or answer must be text or a number, not {value!r:.80}")
    check_plain(str(value))
    return " ".join(str(value).split())


def _says(answer: str) -> Script:
    return (Reply(f"Final answer: {answer}"),)
