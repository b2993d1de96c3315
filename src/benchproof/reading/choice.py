"""Finds the option that a reply chooses, by its label or by its text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache, partial

from benchproof.reading.claims import Answer, find_answer
from benchproof.reading.hedges import ENDORSED, Mention, Mentions
from benchproof.reading.markup import plain
from benchproof.reading.passages import WINDOW, pattern, sentence_end

_Named = Mention[str | None]

_NOUNS = (
    r"answer|verdict|decision|classification|(?:(?<=correct[ ])|(?<=best[ ])|(?<=right[ ])"
    r"|(?<=closest[ ])|(?<=my[ ])|(?<=final[ ])|^|(?<=\*\*)|(?<=\"))"
    r"(?:choice|option(?:[ ]letter)?|label|category)"
)
# After "A", "I" or "no", any other word makes an article, a pronoun or a determiner of it.
_ORDINARY_WORD = re.compile(
    r"(?:[aI]|(?<![a-z,] )A|[Nn]o) (?!(?:is|was|or|and|nor|because|since|as|which|seems|fits|but|if"
    r"|though|for|vs|it|the|this|that|here|ignores|fails|has|gives|could (?:also|be)|would be"
    r"|o[u ]|oder|est?|ist)\b)(?:[a-z]|\d+-[a-z])"
)
_DENIED = pattern(
    r"(?:\b(?:not|never|neither|nor|than|instead of|except|rul(?:e[sd]?|ing) out|eliminat\w+"
    r"|reject\w*|unlike|without|no|non|far from|hardly|anything but|nicht|pas)|n't|不是)"
    r"(?: (?:be|really|very|quite|an?|the|option|choice|es|la"
    r"|think|believe|say|choose|pick|it's|it|this|is|answer))* ?[(\[\"']?\Z"
)
_REJECTED = pattern(
    r"[)\]\"']*+(?: is| was| would be| seems| looks)? ?"
    r"(?:not\b|n't|wrong|incorrect|tempting|at first|fails|では|[가이] 아)"
)
_CHOSEN = pattern(
    r"(?:\b(?:(?:I|we)(?:'d|'ll| would| will)? (?:choose|pick|select|say|vote for|go with|go for)"
    r"|going with|left with|leaves|leaving)(?: option| choice)?[ :]++|选择? ?)[(\[\"']*+\Z"
)
_AS_AN_OPTION = pattern(
    r"(?:\b(?:option|choice|letter|so|therefore|thus|hence),? \(?|选项为? ?\(?|(?:\A|\n)\(?)\Z"
)
# After any other word, a letter is part of a name, as in "vitamin C".
_LEADS_TO_A_LETTER = pattern(
    r"(?:[^a-z =+*/-] ?|\b(?:is|be|it's|answer|statement|to|with|for|\w+ly|matches|gives"
    r"|choose|pick|select|say|guess|think|get|est?|ist) )\Z"
)
_PAUSES = re.compile(
    r"[)\]\"']|\s*+(?:[.:;,!—(}\n]|- |$)| (?:because|since|as|or|and)\b|입니다|です"
)
_BEFORE_ITS_TEXT = re.compile(r"[)\]]?[.:,]?(?: [-—])? ?[(\"]?")
_LIST_GAP = pattern(
    r"[)\]\"']*+(?: ?[,;/&+|] ?(?:and )?| (?:and|y|et|und) | |[と和와과] ?)(?:option )?[(\[\"']?"
)
_LIST_GOES_ON = pattern(
    r"[)\]\"']*+ ?(?:[.!?,;/&+|(\[\n]|$|(?:and|or|are|both|because|since)\b|[^ -~])"
)
_ALL_REJECTED = pattern(
    r"(?:, \w++)*?,? and \w++ (?:all |both )?"
    r"(?:are (?:all |both )?(?:wrong|incorrect|not|distractors|too)|ignore|fail|do not|don't)\b"
)
# Where the texts are not known: that of an option that is about others, as in "D) A or B".
_ABOUT_OTHERS = re.compile(
    r"(?:[).:] | [-—] | \()(?:[Bb]oth |[Ee]ither )?[A-Z](?:, [A-Z])*+,? (?:or|and) [A-Z]"
    r"(?= only|\)?\.? ?(?:\n|$)|\)?\. )"
)
_TEXT_THEN_LABEL = re.compile(r"\) [^\n().]{1,60}(?:,| and) \(?")
# Chinese, Japanese and Korean put no space after a label.
_LETTER = r"[^\W\u3040-\u9fff\uac00-\ud7af]"
# Not within "non-valid", "1.5", "-1", "B's", "e.g." or "C++".
_STARTS_WHOLE = rf"(?<!{_LETTER}|°)(?<![a-z\d][-.'])(?!(?<=-)\d|(?<=\d,)\d)"
_ENDS_WHOLE = rf"(?!{_LETTER}|[#°]|\+\+|[-.'][a-z\d]|(?<=\d),\d)"
_IS_START, _IS_END = pattern(_STARTS_WHOLE), pattern(_ENDS_WHOLE)


def find_choice(text: str, options: Collection[str]) -> Answer[str]:
    """The last marked answer; with none marked, the one option that the reply stands by.

    `options` are labels, or a mapping of each to its text. They match as whole words in any case,
    the longest first. A hedge is unread, and so is "not X", even where that leaves one option.
    """
    # An option that is a sentence may hold markers and hedges of its own.
    if len(text) <= WINDOW and (said := text.strip().removeprefix("Final answer: ")) in options:
        return Answer(said)
    texts = options if isinstance(options, Mapping) else {}
    return find_answer(text, _NOUNS, partial(_Choices, _Menu(tuple(options), texts)))


def read_choice(text: str, options: Collection[str]) -> str | None:
    return find_choice(text, options).value


class _Menu:
    def __init__(self, labels: tuple[str, ...], texts: Mapping[str, str]) -> None:
        self.labels, self._texts = labels, texts
        self.pattern, self.by_spelling = _spellings(labels)

    @cached_property
    def texts(self) -> dict[str, str]:
        """The longest first. A label that is a phrase is its own text."""
        given = {label: label for label in self.labels if " " in label} | dict(self._texts)
        found = ((label, plain(text).strip(" .").lower()) for label, text in given.items())
        return dict(sorted((each for each in found if each[1]), key=lambda each: -len(each[1])))


class _Choices(Mentions[str | None]):
    is_boxed = False

    def __init__(self, menu: _Menu, passage: str) -> None:
        self.passage, self._menu = passage, menu
        self._by_text: set[_Named] = set()
        lower = "".join(c.lower()[0] for c in passage) if "İ" in passage else passage.lower()
        texts = {
            at: (label, at + len(text))
            for label, text in reversed(menu.texts.items())
            for at in self._places(lower, text)
        }
        found: list[_Named] = []
        for each in sorted(self._mentions(texts), key=lambda each: (each.start, -each.end)):
            if not found or each.start >= found[-1].end:
                found.append(each)
        super().__init__(passage, self._without_the_menu(found))

    def _places(self, lower: str, text: str) -> Iterator[int]:
        at = -1
        while (at := lower.find(text, at + 1)) >= 0:
            if _IS_START.match(lower, at) and _IS_END.match(lower, at + len(text)):
                yield at

    def _mentions(self, texts: dict[int, tuple[str, int]]) -> Iterator[_Named]:
        """A label takes in the text that follows it, so that none of that is read as a verdict."""
        passage, menu = self.passage, self._menu
        for match in menu.pattern.finditer(passage):
            alike = menu.by_spelling.get(_spelling(match[0]), [])
            alike = [label for label in alike if len(alike) == 1 or plain(label) == match[0]]
            label, end = next(iter(alike), None), match.end()
            gap = _BEFORE_ITS_TEXT.match(passage, end)
            named, text_end = texts.get(gap.end() if gap else end, (None, end))
            if named and menu.texts[named] == menu.texts.get(label or ""):
                end = text_end
            elif named and passage[end] in "):" and self.last_words.match(passage, text_end):
                label, end = None, text_end  # It is another option's text.
            elif len(match[0]) <= 2 and _ORDINARY_WORD.match(passage, match.start()):
                continue
            elif about_others := _ABOUT_OTHERS.match(passage, end):
                end = (
                    end
                    if re.search(rf"\b{re.escape(match[0])}\b", about_others[0])
                    else about_others.end()
                )
            if len(alike) == 1:
                yield Mention(match.start(), end, label)
        for start, (label, end) in texts.items():
            is_shared = list(menu.texts.values()).count(menu.texts[label]) > 1
            if _PAUSES.match(passage, end) and not is_shared:
                self._by_text.add(mention := Mention(start, end, label))
                yield mention

    def _without_the_menu(self, found: list[_Named]) -> list[_Named]:
        """A reply may go through the options, a line for each, and that chooses none."""
        heads: dict[str | None, _Named] = {}
        for each in filter(self._heads_a_line, found):
            heads.setdefault(each.value, each)
        menu = [
            m
            for m, label in zip(heads.values(), self._menu.labels, strict=False)
            if m.value == label
        ]
        lines = [m for m in menu if menu[1:] and not ENDORSED.match(self.passage, m.end)]
        return [each for each in found if each not in lines]

    def opening(self) -> _Named | None:
        first = self.leading(0)
        others = [each for each in self.all if first and each.value != first.value]
        is_overruled = any(self._is_endorsed(each) or self._heads_a_line(each) for each in others)
        is_plain = first and first.start < 2 and _PAUSES.match(self.passage, first.end)
        is_part = re.match(r"\(a\)(?s:.*)\(b\)", self.passage)
        return first if is_plain and not (is_overruled or is_part) else None

    def leading(self, at: int) -> _Named | None:
        first = super().leading(at)
        return (
            first if first and not re.match("では|[가이] 아", self.passage[first.end :]) else None
        )

    def conclusion(self, start: int, end: int, bold: Collection[str | None] = ()) -> _Named | None:
        """Naming a letter is not choosing it: "Option C ignores friction" is no answer."""
        standing = [each for each in self.between(start, end) if self._stands(each)]
        if endorsed := [each for each in self.all if self._is_endorsed(each)]:
            is_one = len({each.value for each in endorsed}) == 1
            return endorsed[-1] if is_one else None
        if not standing:
            return None
        last, passage = standing[-1], self.passage
        if self._heads_a_line(standing[0]) and "\n" not in passage[standing[0].end :].strip():
            return standing[0]
        before, written = self.before(last), passage[last.start : last.end]
        is_last_word = self.is_last(last)
        is_outer = start == 0 or not passage[max(end, last.end + 2) :].strip()
        is_sole = all(each.value == last.value for each in self.all if self._stands(each))
        if last in self._by_text:
            is_result = self.is_stated(last) and not passage[end:].strip()
            is_said = is_result or (is_outer and is_sole and written[0].isalpha())
            return last if is_last_word and is_said else None
        is_label = re.match(r"\w+\)|\w[.:] ", passage[last.start :]) and not written.islower()
        if is_last_word and (is_label or _AS_AN_OPTION.search(before)):
            return last
        if len(written) > 2 or passage.startswith(")", last.end):
            return last if is_sole or (is_last_word and self.is_stated(last)) else None
        is_name = written.isascii() and written.isalpha() and not _LEADS_TO_A_LETTER.search(before)
        is_said = is_last_word and (passage[last.end :].strip() or self.is_stated(last))
        return last if is_said and not is_name and (is_sole or is_outer) else None

    def committed(self, chosen: _Named) -> str | None:
        self.all = [m for m in self.all if m is chosen or not _REJECTED.match(self.passage, m.end)]
        return super().committed(chosen)

    def listed(self, first: _Named, second: _Named) -> bool:
        gap, after = self.passage[first.end : second.start], self.passage[second.end :]
        if (first in self._by_text) != (second in self._by_text):
            return False
        if gap.strip(". ") in ("\n", "?"):
            return not after.strip(".? \n")
        if _TEXT_THEN_LABEL.fullmatch(gap):
            return bool(re.match(r"\) (?!is\b|would\b)", after))
        is_own_text = gap == ") " and not after.startswith(")")
        if is_own_text or not _LIST_GAP.fullmatch(gap) or _ALL_REJECTED.match(after):
            return False
        return gap == " and " or "/" in gap or bool(_LIST_GOES_ON.match(after))

    def _heads_a_line(self, mention: _Named) -> bool:
        is_label = re.match(r"[A-Z\d]++[).:] (?!is\b)", self.passage[mention.start :][:20])
        return bool(is_label and re.search(r"(?:\A|\n) ?[(\[]?\Z", self.before(mention)))

    def _stands(self, mention: _Named) -> bool:
        is_asked = self.passage[: sentence_end(self.passage, mention.end)].endswith("?")
        is_denied = _DENIED.search(self.before(mention))
        return not (is_asked or is_denied or _REJECTED.match(self.passage, mention.end))

    def _is_endorsed(self, mention: _Named) -> bool:
        is_named = ENDORSED.match(self.passage, mention.end) or _CHOSEN.search(self.before(mention))
        return bool(is_named) and self._stands(mention)


@lru_cache(maxsize=64)
def _spellings(options: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    by_spelling = defaultdict(list)
    for option in dict.fromkeys(options):
        by_spelling[_spelling(plain(option))].append(option)
    longest_first = sorted(filter(None, by_spelling), key=len, reverse=True)
    words = "|".join("[ _-]".join(map(re.escape, each.split(" "))) for each in longest_first)
    return pattern(rf"{_STARTS_WHOLE}(?:{words or '(?!)'}){_ENDS_WHOLE}"), dict(by_spelling)


def _spelling(words: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]++(?=\w)", " ", words.strip().rstrip(".")).lower()
