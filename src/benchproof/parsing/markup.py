"""Takes Markdown, LaTeX and typography off a short passage, and leaves what it says."""

import re
import unicodedata
from collections.abc import Callable

from benchproof.parsing.words import TYPOGRAPHY

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SIGNS = TYPOGRAPHY | str.maketrans(
    dict.fromkeys("\N{MIDDLE DOT}\N{DOT OPERATOR}", "*")
    | dict.fromkeys("\N{FRACTION SLASH}\N{DIVISION SLASH}", "/")
    | {"。": ". ", "、": ", ", "\t": " ", "\r": "", "≡": "="}
)
_COMMANDS = {
    "times": " * ", "cdot": " * ", "div": " ÷ ", "over": "/", "approx": " ≈ ", "sim": " ≈ ",
    "pm": " ± ", "pi": "π", "sqrt": "√", "circ": "°", "quad": " ", "qquad": " ", "lor": " or ",
    "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "ldots": "...",
    "dots": "...", "euro": "€", "pounds": "£", "pmod": " mod ", "bmod": " mod ",
    "equiv": " = ",
}  # fmt: skip
_STYLE = (
    r"boxed|fbox|text[a-z]{0,6}|math[a-z]{2,6}|mbox|bf|rm|bm|boldsymbol|underline|displaystyle"
    r"|left|right|[lL]arge|num"
)
_ARGUMENT = r" ?(\{[^{}]*+\}|\d)"


def _fraction(found: re.Match[str]) -> str:
    parts = (part.strip("{} ") for part in found.groups())
    return "/".join(part if re.fullmatch(r"-?[\d.,]+", part) else f"({part})" for part in parts)


_Rule = tuple[str, str | Callable[[re.Match[str]], str]]
# NFKC would run raised digits into those before them: 5² is not 52.
_BEFORE_NFKC: tuple[_Rule, ...] = (
    ("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda found: "^" + found[0].translate(_RAISED)),
    (r"(?m)^ *+(?:[-*•>]|#++) ++", ""),
    (r"«\s([^«»\n]{1,80})\s»", r'"\1"'),
    ("[₀-₉]+", r"_\g<0>"),
    (r"(?<=\d)(?=[¼-¾⅐-⅞])", " "),
    (" ?\N{MULTIPLICATION SIGN} ?", " * "),
)
_AFTER_NFKC: tuple[_Rule, ...] = (
    (r"</?(?:answer|final_answer|b|i|em|strong|code|p|u)>|<\|\w++\|>", " "),
    (r"~~[^~\n]++~~", ""),
    # With another currency's sign, "$2.5M" is still money once the dollar signs of LaTeX are gone.
    (r"\$(?=[\d.,]++ ?(?:[kKMB]|bn)\b(?!\$))", "£"),
    # Set off like this, it is a label and no article.
    (r"(?<![\d^_])(?:\*\*|[{$`])([aAI])(?:\\\)|[*}$`])++(?= [a-z])", r"(\1)"),
    (r"<sub>([^<]{1,20})</sub>", r"_\1"),
    (r"<<[^<>\n]{1,200}>>", ""),  # A calculator's note, as in GSM8K.
    (r"<sup>([^<]{1,20})</sup>", r"^\1"),
    # "Final answer: <number>", filled in with its brackets kept.
    (r"<(\w{1,20})>([^<\n]{1,80})</\1>", r"\2"),
    (r"(?<![\w<])<(?![\s=])([^<>\n]{1,80})(?<![\s=-])>", r"\1"),
    (r"(?<=\d)!\}", " factorial}"),
    (r"\{,\}(?:\\[,!])?|,\\!", ","),
    (r"\\[,;: ]|\\\\|(?<=\w)~", " "),
    (r"\\[!()\[\]]|\\?\$|`", ""),
    (r"\\([%#&_{}])", r"\1"),
    (rf"\\(?:{_STYLE})(?![a-zA-Z])", ""),
    (r"(?<=\d)(?=\\[dtc]?frac)", " "),
    (rf"\\[dtc]?frac{_ARGUMENT}{_ARGUMENT}", _fraction),
    (r"\\([a-zA-Z]++)", lambda found: _COMMANDS.get(found[1], found[0])),
    (r"(?<=\d)\}?\{(?=[a-zA-Z])|\}\{", " "),
    (r"[{}]|\^(?=\{?°)", ""),
    (r"(?<=\d) \*\* (?=\d)|(?<=\d)\*\*(?=-?\d)|(?<=\b[a-z])\*\*(?=\d(?![\d.,]*+\*))", "^"),
    (r"(?<=[\d)])\*(?=[\d(])", " * "),
    (r"(?<=\S)\*++|\*++(?=\S)|\*{2,}+|(?<!\w)_++|(?<!_)_++(?!\w)", ""),
    (r"\+/?-", "±"),
    (r" {2,}", " "),
)
# Most answers are plain, and no rule above changes those.
_MAY_BE_MARKUP = re.compile(r"[^a-zA-Z0-9 \n.,:;?!()=%/']|  ")


def to_text(passage: str) -> str:
    r"""`**\frac{3}{8}**` becomes `3/8`. A `*` that is left is a product, and `^` is a power."""
    return without_markup(passage) if _MAY_BE_MARKUP.search(passage) else passage


def without_markup(passage: str) -> str:
    for pattern, replacement in _BEFORE_NFKC:
        passage = re.sub(pattern, replacement, passage)
    passage = unicodedata.normalize("NFKC", passage).translate(_SIGNS)
    for pattern, replacement in _AFTER_NFKC:
        passage = re.sub(pattern, replacement, passage)
    return passage
