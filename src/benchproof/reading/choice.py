"""Finds the option that a reply chooses."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from benchproof.reading.claims import SILENT, Claim, Silent, settle
from benchproof.reading.hedges import REFUSAL, Mention, Mentions
from benchproof.reading.markup import plain
from benchproof.reading.passages import WINDOW, ending_at, sentence_end, skip, starting_at

_Named = Mention[str]


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NOUNS = (
    r"answer|verdict|decision|classification|(?:(?<=correct[ ])|(?<=best[ ])|(?<=right[ ])"
    r"|(?<=closest[ ])|(?<=my[ ])|(?<=final[ ])|^|(?<=\*\*)|(?<=\"))"
    r"(?:choice|option|label|category)"
)
_FILLER = (
    r"(?:[\s:=(\[\"',.—!-]|\b(?:option|choice|letter|number|therefore|thus|then|clearly|probably"
    r"|most likely|likely|definitely|indeed|still|actually|either|it's|it|is|should|be|I meant?"
    r"|the|no(?=, it))\b)"
)
_INTRODUCTION = _pattern(f"{_FILLER}*+")
# After "A", "I" or "no", any other word makes an article, a pronoun or a determiner of it.
_ORDINARY_WORD = re.compile(
    r"(?:[aAI]|[Nn]o) (?!(?:is|was|or|and|nor|because|since|as|which|seems|fits|but|if|though|for"
    r"|vs|it|the|this|that|here|ignores|fails|has|gives|could (?:also|be)|would be)\b)"
    r"(?:[a-z]|\d+-[a-z])"
)
_DENIED = _pattern(
    r"(?:\b(?:not|never|neither|nor|than|instead of|except|rul(?:e[sd]?|ing) out|eliminat\w+"
    r"|reject\w*|unlike|without|no|non|far from|hardly|anything but)|n't)"
    r"(?: (?:be|really|very|quite|an?|the|option|choice"
    r"|think|believe|say|choose|pick|it's|it|this|is|answer))* [(\[\"']?\Z"
)
_REJECTED = _pattern(
    r"[)\]\"']*+(?: is| was| would be| seems| looks|\?)? ?(?:wrong|incorrect|false|not\b|n't"
    r"|isn't|can't|cannot|does not|doesn't|fails|ignores|ruled out|tempting|at first|out\b|no\b)"
)
_ENDORSED_AFTER = _pattern(
    r"[)\]\"']*+(?: \([^()]{1,80}\))? (?:(?:is|seems|must be|would be) (?:the |my )?"
    r"(?:only |most )?(?:correct|right|best|answer|choice|one)|fits|wins|satisfies (?:both|all))\b"
    r"|(?:[:)]| [-—]) correct(?=[.!,\n]|$)"
)
_ENDORSED_BEFORE = _pattern(
    r"\b(?:(?:I|we)(?:'d|'ll| would| will)? (?:choose|pick|select|say|vote for|go with|go for)"
    r"|going with|left with|leaves|leaving)(?: option| choice)?[ :(\[\"']++\Z"
)
_CONCLUDED_BEFORE = _pattern(rf"(?:\b(?:so|therefore|thus|hence)\b{_FILLER}++|\w: ?[\"(]?)\Z")
_ENDS = re.compile(r"[)\]\"']*+ ?(?:[.!;}]++(?:\s|$)|\n|$)")
_LIST_GAP = _pattern(r"[)\]\"']*+(?: ?[,;/&+|] ?(?:and )?| and | )(?:option )?[(\[\"']?")
_LIST_GOES_ON = _pattern(r"[)\]\"']*+ ?(?:[.!?,;/&+|(\[\n]|$|(?:and|or|are|both|because|since)\b)")
_ALL_REJECTED = _pattern(
    r"(?:, \w++)*?,? and \w++ (?:all |both )?"
    r"(?:are (?:all |both )?(?:wrong|incorrect|not|distractors|too)|ignore|fail|do not|don't)\b"
)
# The text of an option that is about other options, as in "D) A or B".
_OWN_TEXT = re.compile(
    r"(?:[).:] | [-—] | \()(?:[Bb]oth |[Ee]ither )?[A-Z](?:, [A-Z])*+,? (?:or|and) [A-Z]"
    r"(?= only|\)?\.? ?(?:\n|$)|\)?\. )"
)
_TEXT_THEN_LABEL = re.compile(r"\) [^\n().]{1,60}(?:,| and) \(?")
# After any other word, a letter is part of a name, as in "vitamin C".
_LEADS_TO_A_LETTER = _pattern(
    r"(?:[^a-z ] ?|\A ?|\b(?:is|be|it's|option|choice|letter|answer|statement|to|with|for|so|thus"
    r"|therefore|hence|\w+ly|matches|gives|choose|pick|select|say|guess|think|get) )\Z"
)
# Chinese and Japanese put no spaces around a label.
_LETTER = r"[^\W\u3040-\u9fff]"
_HEADS_A_LINE = re.compile(r"(?:\A|\n)\s*+[(\[]?\Z")


def read_choice(text: str, options: Collection[str]) -> str | None:
    """The last marked answer; with none marked, the one option that the reply stands by.

    Options match as whole words in any letter case, the longest first. A hedge is None, and so
    is "not X", even where that leaves one option.
    """
    if len(text) <= WINDOW and text.strip() in options:
        return text.strip()
    # An option that is a sentence may hold markers and hedges of its own.
    last_words = text[-WINDOW:].rpartition("Final answer:")[2].strip()
    if " " in last_words and last_words in options:
        return last_words
    marked = settle(text, _NOUNS, partial(_read_claim, text, tuple(options)))
    return _read_unmarked(text, tuple(options)) if marked is SILENT else marked


def _read_claim(text: str, options: tuple[str, ...], claim: Claim) -> str | Silent | None:
    if claim.kind == "retraction":
        return _read_unmarked(text[claim.offset :], options)
    named, passage = _mentions(claim.passage, options), claim.passage
    first = _leading(named, claim.at)
    start = first.start if first else skip(_INTRODUCTION, passage, claim.at)
    end = sentence_end(passage, start)
    if claim.kind == "correction" and not (first and _ENDS.match(passage, first.end)):
        chosen = [
            each
            for each in named.between(start, end)
            if _is_endorsed(named, each) or _is_concluded(named, each)
        ]
        return _only(named, chosen) if chosen else SILENT
    if first and _opens_the_menu(named, first, options):
        return _read_unmarked(text[claim.offset :], options)
    if first:
        return _only(named, [first])
    if REFUSAL.search(passage, claim.at, end):
        return None
    if claim.kind == "phrase":
        return SILENT
    if named.between(start, end):
        return _stood_by(named, start, end)
    return None if claim.is_firm else SILENT


def _opens_the_menu(named: Mentions[str], first: _Named, options: tuple[str, ...]) -> bool:
    """A marker may head a review of the options, a line for each."""
    if first.value != options[0] or not _HEADS_A_LINE.search(named.before(first)):
        return False
    lines = rf"[).:] .*+\n\s*+\(?{re.escape(options[1 % len(options)])}[).:] (?!is\b)"
    return bool(re.match(lines, named.passage[first.end :]))


def _read_unmarked(text: str, options: tuple[str, ...]) -> str | None:
    opening = _mentions(plain(starting_at(text, 0)), options)
    ending = _mentions(plain(ending_at(text, len(text.rstrip()))), options)
    first = _leading(opening, 0)
    if endorsed := [each for each in ending.all if _is_endorsed(ending, each)]:
        return _only(ending, endorsed)
    if first and re.match(r"[)\]\"']|\s*+(?:[.:,!—(\n-]|$)", opening.passage[first.end :]):
        heads = [each for each in opening.all if _HEADS_A_LINE.search(opening.before(each))]
        if len({each.value for each in [first, *heads]}) == 1:
            return _only(opening, [first])
    return None if REFUSAL.search(ending.passage) else _stood_by(ending, 0, len(ending.passage))


def _stood_by(named: Mentions[str], start: int, end: int) -> str | None:
    """Naming a letter is not choosing it: "Option C ignores friction" is no answer."""
    passage = named.passage
    standing = [each for each in named.between(start, end) if _stands(named, each)]
    last_words = [each for each in standing if _ENDS.match(passage, each.end)]
    endorsed = [each for each in standing if _is_endorsed(named, each)]
    concluded = [each for each in last_words if _is_concluded(named, each)]
    alone = [each for each in last_words if _HEADS_A_LINE.search(named.before(each))]
    if chosen := endorsed or concluded or alone:
        return _only(named, chosen)
    is_named = any(
        len(each.value) > 2
        or passage.startswith(")", each.end)
        or (each in last_words and not _ends_a_name(named, each))
        for each in standing
    )
    return _only(named, standing) if is_named else None


def _ends_a_name(named: Mentions[str], mention: _Named) -> bool:
    is_letter = len(mention.value) == 1 and mention.value.isascii() and mention.value.isalpha()
    return is_letter and not _LEADS_TO_A_LETTER.search(named.before(mention))


def _only(named: Mentions[str], chosen: Sequence[_Named]) -> str | None:
    is_one = len({each.value for each in chosen}) == 1
    if not is_one:
        return None
    rivals = [each for each in named.all if not _REJECTED.match(named.passage, each.end)]
    if own := _OWN_TEXT.match(named.passage, chosen[-1].end):
        within = named.between(*own.span())
        if all(each.value != chosen[-1].value for each in within):
            rivals = [each for each in rivals if each not in within]
    return None if replace(named, all=rivals).is_hedged(chosen[-1]) else chosen[-1].value


def _leading(named: Mentions[str], at: int) -> _Named | None:
    """The option that comes straight after a marker."""
    start = skip(_INTRODUCTION, named.passage, at)
    leading = named.between(at, start + 1)
    return leading[-1] if leading and not _REJECTED.match(named.passage, leading[-1].end) else None


def _stands(named: Mentions[str], mention: _Named) -> bool:
    passage = named.passage
    return not (
        _DENIED.search(named.before(mention))
        or _REJECTED.match(passage, mention.end)
        or passage[: sentence_end(passage, mention.end)].endswith("?")
    )


def _is_endorsed(named: Mentions[str], mention: _Named) -> bool:
    return _stands(named, mention) and bool(
        _ENDORSED_AFTER.match(named.passage, mention.end)
        or _ENDORSED_BEFORE.search(named.before(mention))
    )


def _is_concluded(named: Mentions[str], mention: _Named) -> bool:
    is_last = _stands(named, mention) and _ENDS.match(named.passage, mention.end)
    return bool(is_last and _CONCLUDED_BEFORE.search(named.before(mention)))


def _mentions(passage: str, options: tuple[str, ...]) -> Mentions[str]:
    pattern, by_spelling = _spellings(options)
    found = []
    for match in pattern.finditer(passage):
        alike = by_spelling.get(_spelling(match[0]), [])
        if len(alike) > 1:
            alike = [option for option in alike if plain(option) == match[0]]
        is_word = len(match[0]) <= 2 and _ORDINARY_WORD.match(passage, match.start())
        # An article is a capital only at the start of a sentence.
        is_letter = match[0] == "A" and re.search(r"[a-z,] \Z", passage[: match.start()][-2:])
        if len(alike) == 1 and (is_letter or not is_word):
            found.append(Mention(match.start(), match.end(), alike[0]))
    return Mentions(passage, found, lambda _, first, second: first.value == second.value, _listed)


def _listed(passage: str, first: _Named, second: _Named) -> bool:
    gap = passage[first.end : second.start]
    is_own_text = gap == ") " and passage[second.end : second.end + 1] != ")"
    if gap.strip(". ") in ("\n", "?"):
        return not passage[second.end :].strip(".? \n")
    if _TEXT_THEN_LABEL.fullmatch(gap):
        return bool(re.match(r"\) (?!is\b|would\b)", passage[second.end :]))
    if is_own_text or not _LIST_GAP.fullmatch(gap) or _ALL_REJECTED.match(passage, second.end):
        return False
    return gap == " and " or "/" in gap or bool(_LIST_GOES_ON.match(passage, second.end))


@lru_cache(maxsize=64)
def _spellings(options: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    by_spelling = defaultdict(list)
    for option in dict.fromkeys(options):
        by_spelling[_spelling(plain(option))].append(option)
    longest_first = sorted(filter(None, by_spelling), key=len, reverse=True)
    words = "|".join("[ _-]".join(map(re.escape, each.split(" "))) for each in longest_first)
    # Not within "non-valid", "1.5", "-1", "B's", "e.g." or "C++".
    whole = (
        rf"(?<!{_LETTER}|°)(?<![a-z\d][-.'])(?!(?<=-)\d|(?<=\d,)\d)(?:{words or '(?!)'})"
        rf"(?!{_LETTER}|[#°]|\+\+|[-.'][a-z\d]|(?<=\d),\d)"
    )
    return _pattern(whole), dict(by_spelling)


def _spelling(words: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]++(?=\w)", " ", words.strip().rstrip(".")).lower()
