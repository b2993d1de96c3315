"""Finds the option that a reply chooses, by its label or by its text."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache, partial

from benchproof.parsing.claims import Answer, find_answer
from benchproof.parsing.hedges import ENDORSED, Mention, Mentions
from benchproof.parsing.markup import to_text
from benchproof.parsing.passages import WINDOW, pattern, sentence_end

_Named = Mention[str | None]
# Each spelling, with the options whose label it is and those whose text it is.
_Names = dict[str, tuple[list[str], list[str]]]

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
    r"|reject\w*|unlike|without|no|non|far from|hardly|anything but|nicht|pas"
    r"|none of [^.]*)|n't|不是)"
    r"(?: (?:be|really|very|quite|an?|the|option|choice|es|la"
    r"|think|believe|say|choose|pick|it's|it|this|is|answer))* ?[(\[\"']?\Z"
)
_REJECTED = pattern(
    r"[)\]\"']*+(?: is| was| would be| seems| looks)? ?"
    r"(?:not\b|n't|wrong|incorrect|tempting|at first|fails)"
)
_CHOSEN = pattern(
    r"(?:\b(?:(?:I|we)(?:'d|'ll| would| will)? (?:choose|pick|select|say|vote for|go with|go for)"
    r"|going with|left with|leav\w+|choisis|elijo)(?: option| choice)?[ :]++|选择? ?)[(\[\"']*+\Z"
)
_AS_AN_OPTION = pattern(
    r"(?:\b(?:option|choice|letter|réponse|opción|so|therefore|thus|hence),? \(?"
    r"|选项为? ?\(?|(?:\A|\n)\(?)\Z"
)
# After any other word, a letter is part of a name, as in "vitamin C".
_LEADS_IN = pattern(
    r"(?:[^a-z =+*/-] ?|\b(?:is|be|it's|answer|statement|to|with|for|\w+ly|matches|gives"
    r"|choose|pick|select|say|guess|think|get|est?|ist) )\Z"
)
_PAUSES = re.compile(
    r"[)\]\"']|\s*+(?:[.:;,!—(}\n]|- |$)| (?:because|since|as|or|and)\b|입니다|です"
)
_OPENS = pattern(r"(?<=answer: )[^\W\d]++ (?:is|it|there)\b")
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
# Not within "non-valid", "1.5", "-1", "B's", "e.g." or "C++". East Asia puts no space around it.
_LETTER = r"[^\W\u3040-\u9fff\uac00-\ud7af]"
_IS_START = pattern(rf"(?<!{_LETTER}|°)(?<![a-z\d][-.'])(?!(?<=-)\d|(?<=\d,)\d)")
_IS_END = pattern(rf"(?!{_LETTER}|[#°]|\+\+|[-.'][a-z\d]|(?<=\d),\d)")


def find_choice(text: str, options: Collection[str]) -> Answer[str]:
    """The last marked answer; with none marked, the one option that the reply stands by.

    `options` are labels, or a mapping of each to its text. They match as whole words in any case,
    the longest first. A hedge is unread, and so is "not X", even where that leaves one option.
    """
    # An option that is a sentence may hold markers and hedges of its own.
    if (said := text[-WINDOW:].strip().removeprefix("Final answer: ")) in options:
        return Answer(said)
    texts = tuple(options.items()) if isinstance(options, Mapping) else ()
    return find_answer(text, _NOUNS, partial(_Choices, _names(tuple(options), texts)))


def read_choice(text: str, options: Collection[str]) -> str | None:
    return find_choice(text, options).value


class _Choices(Mentions[str | None]):
    is_boxed = False

    def __init__(self, names: _Names, passage: str) -> None:
        super().__init__(passage, [])
        self._by_text: set[_Named] = set()
        spelt, spans = _spelling(passage), []
        for name in names:
            at = -1
            while (at := spelt.find(name, at + 1)) >= 0:
                if _IS_START.match(passage, at) and _IS_END.match(passage, at + len(name)):
                    spans.append((at, -len(name), name))
        for start, _, name in sorted(spans):
            if not self.all or start >= self.all[-1].end:
                self._add(start, start + len(name), *names[name])
        # A reply may go through the options, a line for each, and that chooses none.
        labels = (label for alike, _ in names.values() for label in alike)
        heads = zip(filter(self._heads_a_line, self.all), labels, strict=False)
        menu = [head for head, label in heads if head.value == label]
        lines = {each for each in menu if menu[1:] and not ENDORSED.match(passage, each.end)}
        self.all = [each for each in self.all if each not in lines]

    def _add(self, start: int, end: int, labels: list[str], texts: list[str]) -> None:
        """A label takes in the text that follows it, so that none of that is read as a verdict."""
        passage, written = self.passage, self.passage[start:end]
        last = self.all[-1] if self.all and self.all[-1] not in self._by_text else None
        if last and texts and _BEFORE_ITS_TEXT.fullmatch(passage, last.end, start):
            whole = Mention(last.start, end, last.value if last.value in texts else None)
            if whole.value or (passage[last.end] in "):" and self.is_last(whole)):
                self.all[-1] = whole
                return
        labels = [label for label in labels if len(labels) == 1 or to_text(label) == written]
        if labels and not (len(written) <= 2 and _ORDINARY_WORD.match(passage, start)):
            others = _ABOUT_OTHERS.match(passage, end)
            is_own = others and written not in re.findall(r"\w+", others[0])
            self.all.append(Mention(start, others.end() if others and is_own else end, labels[0]))
        elif len(texts) == 1 and (_PAUSES.match(passage, end) or _OPENS.match(passage, start)):
            self.all.append(Mention(start, end, texts[0]))
            self._by_text.add(self.all[-1])

    def opening(self) -> _Named | None:
        first = self.leading(0)
        if not first or first.start > 1 or re.match(r"\(a\)(?s:.*)\(b\)", self.passage):
            return None
        rivals = [*self._endorsed, *filter(self._heads_a_line, self.all)]
        is_sole = all(each.value == first.value for each in rivals)
        return first if is_sole and _PAUSES.match(self.passage, first.end) else None

    def conclusion(self, start: int, end: int, bold: Collection[str | None] = ()) -> _Named | None:
        """Naming a letter is not choosing it: "Option C ignores friction" is no answer."""
        if self._endorsed:
            return self._endorsed[-1] if len({m.value for m in self._endorsed}) == 1 else None
        if not (standing := [each for each in self.between(start, end) if each in self._standing]):
            return None
        last, passage = standing[-1], self.passage
        if self._heads_a_line(standing[0]) and "\n" not in passage[standing[0].end :].strip():
            return standing[0]
        before, written = self.before(last), self.written(last)
        is_sole = all(each.value == last.value for each in self._standing)
        is_final = not passage[max(end, last.end + 2) :].strip()
        is_result = is_final and self.is_stated(last)
        if last in self._by_text:
            is_chosen = is_result or (is_sole and (is_final or not start) and written[0].isalpha())
        elif len(written) > 2 or (passage.startswith(")", last.end) and not written.islower()):
            return last if is_sole or self.is_last(last) else None
        else:
            is_name = written.isascii() and written.isalpha() and not _LEADS_IN.search(before)
            is_chosen = bool(_AS_AN_OPTION.search(before)) or (
                not is_name and (is_sole or is_result)
            )
        return last if is_chosen and self.is_last(last) else None

    def committed(self, chosen: _Named) -> str | None:
        self.all = [m for m in self.all if m is chosen or not _REJECTED.match(self.passage, m.end)]
        return super().committed(chosen)

    def listed(self, first: _Named, second: _Named) -> bool:
        gap, after = self.passage[first.end : second.start], self.passage[second.end :]
        if (first in self._by_text) != (second in self._by_text):
            return first in self._by_text and gap == " (" and after.startswith(")")  # Bern (A)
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

    @cached_property
    def _standing(self) -> dict[_Named, None]:
        return dict.fromkeys(
            each
            for each in self.all
            if not (_DENIED.search(self.before(each)) or _REJECTED.match(self.passage, each.end))
            and self.passage[sentence_end(self.passage, each.end) - 1] != "?"
        )

    @cached_property
    def _endorsed(self) -> list[_Named]:
        passage, standing = self.passage, self._standing
        return [
            m for m in standing if ENDORSED.match(passage, m.end) or _CHOSEN.search(self.before(m))
        ]


@lru_cache(maxsize=64)
def _names(labels: tuple[str, ...], texts: tuple[tuple[str, str], ...]) -> _Names:
    names: _Names = {}
    # An option such as "B) Bern" is a label and its text.
    parts = [found for label in labels if (found := re.fullmatch(r"\(?([A-Z])[).:] (.+)", label))]
    letters = [(each[0], each[1]) for each in parts] + list(zip(labels, labels, strict=True))
    for is_text, pairs in enumerate((letters, texts or [(each[0], each[2]) for each in parts])):
        for label, written in pairs:
            if name := _spelling(" ".join(to_text(written).split())).rstrip(". "):
                name = re.sub(r"^\((\w)\)$", r"\1", name)  # So that "(e)" does not hide label E.
                names.setdefault(name, ([], []))[is_text].append(label)
    return names


def _spelling(text: str) -> str:
    """Of the same length, so that a place in it is that place in the text."""
    return re.sub(r"(?<=\w)[_-](?=\w)", " ", text).replace("İ", "i").lower()
