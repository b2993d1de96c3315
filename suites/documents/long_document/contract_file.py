"""The file of a facilities contract: a schedule of terms for each site, and notes made later.

A note never says which value applied before it. Many notes are agreed in the same words as the
change, and only their schedules show that they change nothing. Every site has namesakes and draws
its notes alike, so neither a keyword nor a count finds the changed one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from benchproof.core.json_types import JsonObject
from benchproof.suites.agent.logbook import BUILDINGS, PLACES, Entry, fill
from benchproof.suites.documents.phrasebook import people, phrases

# The same at every length, so that only the length makes one harder than another.
RESTATEMENTS = 20
_TERMS_A_SITE = 6
# How many notes a site has, if it has any.
_NOTES = (1, 1, 2, 2, 3)
_ALIKE = {
    place: [other for other in PLACES if other != place and other[:3] == place[:3]]
    for place in PLACES
}
# The logbook's estimate runs 2% under SmolLM2's count of this text. The rest is a margin.
_REFIT = 0.965


@dataclass(frozen=True)
class Changed:
    document: str
    old: str
    new: str
    # Pairs of an old and a new value that only look like the change.
    near_misses: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class _Site:
    name: str
    depth: float
    # By the term's place in the phrase table.
    values: dict[int, str]
    # The term that its namesakes have too, and that most of its notes are about.
    debated: int


class _Writer:
    def __init__(self, rng: Random) -> None:
        self.rng, self.words = rng, phrases(__file__, "en")
        self.terms: list[JsonObject] = self.words["terms"]
        self.staff = people(rng, 12)
        self.names: set[str] = set()

    def namesakes(self, depth: float) -> list[_Site]:
        """A site at `depth`, another in its town, and its like in a town with a like name."""
        rng = self.rng
        while True:
            place, (building, other) = rng.choice(PLACES), rng.sample(BUILDINGS, 2)
            alike = rng.choice(_ALIKE[place])
            names = (f"{place} {building}", f"{place} {other}", f"{alike} {building}")
            if self.names.isdisjoint(names):
                break
        self.names.update(names)
        term, depths = rng.randrange(len(self.terms)), (depth, rng.random(), rng.random())
        return [self.site(name, at, term) for name, at in zip(names, depths, strict=True)]

    def site(self, name: str, depth: float, debated: int) -> _Site:
        terms = self.rng.sample(range(len(self.terms)), _TERMS_A_SITE)
        if debated not in terms:
            terms[self.rng.randrange(len(terms))] = debated
        return _Site(name, depth, {term: self.value(term) for term in terms}, debated)

    def value(self, term: int, *taken: str) -> str:
        unit, numbers = self.terms[term]["unit"], self.terms[term]["range"]
        while (value := str(unit.format(self.rng.randrange(*numbers)))) in taken:
            pass
        return value

    def schedule(self, site: _Site) -> Entry:
        choice = self.rng.choice
        clauses = [choice(self.terms[term]["says"]).format(v) for term, v in site.values.items()]
        for clause in self.rng.sample(self.words["clauses"], 3):
            clauses.insert(self.rng.randrange(len(clauses)), clause)
        opening = choice(self.words["openings"]).format(site=site.name, who=choice(self.staff))
        return Entry(site.depth, f"Schedule: {site.name}\n{opening} {' '.join(clauses)}")

    def note(self, site: _Site, term: int, offers: list[str], outcome: str, depth: float) -> Entry:
        """`offers` are a proposal and any counter-proposal. `outcome` names a list of endings."""
        choice, (who, opponent) = self.rng.choice, self.rng.sample(self.staff, 2)
        proposal = choice(self.words["proposals"]).format(
            who=who, term=self.terms[term]["name"], site=site.name, value=offers[0]
        )
        counters = [
            choice(self.words["counters"]).format(who=opponent, value=v) for v in offers[1:]
        ]
        said = [proposal, choice(self.words["reasons"]), *counters, choice(self.words[outcome])]
        return Entry(depth, f"{choice(self.words['headings'])}\n{' '.join(said)}")

    def agreed_note(self, site: _Site, value: str, depth: float) -> Entry:
        term, outcome = site.debated, self.rng.choice(("agreed", "first", "second"))
        beaten = self.value(term, site.values[term], value)
        offers = {"agreed": [value], "first": [value, beaten], "second": [beaten, value]}[outcome]
        return self.note(site, term, offers, outcome, depth)

    def void_note(self, site: _Site, *taken: str) -> Entry:
        term = self.rng.choice((site.debated, self.rng.choice(list(site.values))))
        offers = [self.value(term, site.values[term], *taken)]
        if self.rng.random() < 2 / 3:
            offers.append(self.value(term, *offers, *taken))
        outcome = "neither" if offers[1:] else "void"
        return self.note(site, term, offers, outcome, self.after(site))

    def papers(self, site: _Site, agreed: tuple[str, float] | None = None) -> list[Entry]:
        """All that the file holds on a site. `agreed` is a value, and how deep its note lies."""
        count = self.rng.choice(_NOTES) if agreed or self.rng.random() < 0.4 else 0
        notes = [self.agreed_note(site, *agreed)] if agreed else []
        taken = agreed[:1] if agreed else ()
        notes += [self.void_note(site, *taken) for _ in range(count - len(notes))]
        visits = [self.visit(site)] if self.rng.random() < 0.5 else []
        return [self.schedule(site), *notes, *visits]

    def visit(self, site: _Site) -> Entry:
        choice = self.rng.choice
        opening = choice(self.words["visits"]).format(who=choice(self.staff), site=site.name)
        seen = " ".join(self.rng.sample(self.words["observations"], 4))
        return Entry(self.rng.random(), f"Site report\n{opening} {seen}")

    def after(self, site: _Site) -> float:
        return self.rng.uniform(site.depth, 1)


def write_file(rng: Random, tokens: float, old_depth: float, new_depth: float) -> Changed:
    writer = _Writer(rng)
    site, *others = writer.namesakes(old_depth)
    term = site.debated
    old = site.values[term]
    new = writer.value(term, old)
    for other in others:
        other.values[term] = writer.value(term, old, new)
    near_misses = tuple((other.values[term], new) for other in others)
    kept = writer.papers(site, (new, new_depth))

    for _ in range(RESTATEMENTS):
        same, *namesakes = writer.namesakes(rng.uniform(0, 0.8))
        kept += writer.papers(same, (same.values[same.debated], writer.after(same)))
        others += namesakes
    kept += [entry for other in others for entry in writer.papers(other)]

    # The random reference comes first, so that no two files share a start for a cache to hold.
    title = Entry(-1, writer.words["title"].format(f"{rng.getrandbits(32):08X}"))
    entries = fill(_filler(writer), [title, *kept], tokens * _REFIT)
    document = "\n\n".join(entry.text for entry in sorted(entries, key=lambda entry: entry.depth))
    return Changed(document, old, new, near_misses)


def _filler(writer: _Writer) -> Iterator[list[Entry]]:
    while True:
        for site in writer.namesakes(writer.rng.random()):
            yield from ([entry] for entry in writer.papers(site))
