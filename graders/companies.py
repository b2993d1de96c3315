"""A company is the same one with its legal form or without it. With another form it is not."""

import re

from benchproof.parsing.words import folded, tokens

_FORMS = (
    "ab ag aps as asa bhd bv bvba co corp cv doo eirl ek eurl ev gbr gmbh inc jsc kft kg kgaa kk"
    " lda llc llp lp ltd ltda mbh nv ohg ou oy oyj pjsc plc pllc pte pty pvt sa sac sarl sas sasu"
    " sau sdn se sl slu snc spa spzoo srl sro tbk ug zrt"
)
_LONG_FORMS = {
    "limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co",
    "private": "pvt", "berhad": "bhd", "sendirian": "sdn", "aktiengesellschaft": "ag",
}  # fmt: skip
LEGAL_WORDS = frozenset((*_FORMS.split(), *_LONG_FORMS, "and"))
_IN_SEVERAL_WORDS = re.compile(r"\b(?:sp\.? z o\.? ?o|s\.?a\.? de c\.?v|s\.?a r\.?l|a/s|s/b|s/a)\b")
_INITIALS = re.compile(r"(?<=\b[a-z]\.) (?=[a-z](?:\.|$))")
_IN_OTHER_SCRIPTS = "株式会社|有限会社|合同会社|(?:股份)?有限(?:责任)?公司|주식회사|\\([株주]\\)"
_BEFORE_OR_AFTER = re.compile(
    rf"^(?:{_IN_OTHER_SCRIPTS}|(?:pt|sarl|sasu?|eurl|\u043e\u043e\u043e|[\u043e\u0437\u043f]?\u0430\u043e)\b)"
    rf"|(?:{_IN_OTHER_SCRIPTS})$"
)
_SPELT_ALIKE = {"sadecv": "sa cv", "sb": "sdn bhd"}


def split_form(name: str) -> tuple[str, tuple[str, ...]]:
    """Its own words, run together, and its legal form."""
    name = folded(name).replace("&", " and ").removesuffix("(haftungsbeschrankt)")
    forms = _BEFORE_OR_AFTER.findall(name)
    name = _INITIALS.sub("", _BEFORE_OR_AFTER.sub("", name))
    name = _IN_SEVERAL_WORDS.sub(_closed_up, name)
    # The marks of C++, C# and -5 are part of the name.
    words = [
        word
        for part in re.split(r"([+#%]|(?<!\w)-(?=\d))", re.sub(r"(?<!\d)\.|\.(?!\d)", "", name))
        for word in (tokens(part) or [part] * (part in ("+", "#", "%", "-")))
    ]
    if words and words[-1] in ("and", "private"):
        words.append("")  # These are part of a form only before its last word.
    # 5 kg is no company.
    while (
        len(words) > 1 and words[-1] in LEGAL_WORDS and not re.search(r"^\d+[.,]?\d*$", words[-2])
    ):
        forms.insert(0, _LONG_FORMS.get(words[-1], words[-1]))
        words.pop()
    return "".join(f" {word} " if word[:1].isdigit() else word for word in words), tuple(forms)


def is_same_company(first: str, second: str) -> bool:
    (name, form), (other_name, other_form) = split_form(first), split_form(second)
    return name == other_name != "" and (form == other_form or not form or not other_form)


def _closed_up(form: re.Match[str]) -> str:
    letters = re.sub(r"\W", "", form[0])
    return _SPELT_ALIKE.get(letters, letters)
