"""The file of a facilities contract: a schedule of terms for each site, and notes made later.

A note gives a value but never the one before it. Several notes are agreed in the same words as the
change, and only their schedules show that they change nothing. So no keyword finds it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from benchproof.plain import JsonObject
from benchproof.suites.agent.logbook import BUILDINGS, PLACES, Entry, fill
from benchproof.suites.documents.long_document.case import Changed
from benchproof.suites.documents.phrasebook import people, phrases

# The same at every length, so that only the length makes one harder than another.
RESTATEMENTS = 5
_TERMS_A_SITE = 6
_SITES = [f"{place} {building}" for place in PLACES for building in BUILDINGS]
# About twice what the longest file takes.
_MOST_SITES = 1000
# The logbook's estimate runs 2% under SmolLM2's count of this text. The rest is a margin.
_REFIT = 0.965


@dataclass(frozen=True)
class _Site:
    name: str
    depth: float
    # By the term's place in the phrase table.
    values: dict[int, str]


class _Writer:
    def __init__(self, rng: Random) -> None:
        self.rng, self.words = rng, phrases(__file__, "en")
        self.terms: list[JsonObject] = self.words["terms"]
        self.staff = people(rng, 12)

    def site(self, name: str, depth: float, including: int | None = None) -> _Site:
        terms = self.rng.sample(range(len(self.terms)), _TERMS_A_SITE)
        if including is not None and including not in terms:
            terms[self.rng.randrange(len(terms))] = including
        return _Site(name, depth, {term: self.value(term) for term in terms})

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

    def note(self, site: _Site, term: int, value: str, outcome: str, depth: float) -> Entry:
        """`outcome` is "agreed" or "void"."""
        choice = self.rng.choice
        proposal = choice(self.words["proposals"]).format(
            who=choice(self.staff), term=self.terms[term]["name"], site=site.name, value=value
        )
        ending = f"{choice(self.words['reasons'])} {choice(self.words[outcome])}"
        return Entry(depth, f"{choice(self.words['headings'])}\n{proposal} {ending}")

    def void_note(self, site: _Site, term: int, *taken: str) -> tuple[Entry, str]:
        value = self.value(term, site.values[term], *taken)
        return self.note(site, term, value, "void", self.after(site)), value

    def visit(self, site: _Site) -> Entry:
        choice = self.rng.choice
        opening = choice(self.words["visits"]).format(who=choice(self.staff), site=site.name)
        seen = " ".join(self.rng.sample(self.words["observations"], 4))
        return Entry(self.rng.random(), f"Site report\n{opening} {seen}")

    def after(self, site: _Site) -> float:
        return self.rng.uniform(site.depth, 1)

    def any_term(self, site: _Site) -> int:
        return self.rng.choice(list(site.values))


def write_file(rng: Random, tokens: float, old_depth: float, new_depth: float) -> Changed:
    writer = _Writer(rng)
    place, building = rng.choice(PLACES), rng.choice(BUILDINGS)
    site = writer.site(f"{place} {building}", old_depth)
    term = writer.any_term(site)
    old = site.values[term]
    new = writer.value(term, old)
    refused, refused_value = writer.void_note(site, term, new)
    kept = [writer.schedule(site), writer.note(site, term, new, "agreed", new_depth), refused]
    near_misses = [(old, refused_value)]

    namesakes = (
        f"{place} {rng.choice([other for other in BUILDINGS if other != building])}",
        f"{rng.choice([p for p in PLACES if p != place and p[:3] == place[:3]])} {building}",
    )
    for name in namesakes:
        namesake = writer.site(name, rng.random(), including=term)
        namesake.values[term] = writer.value(term, old, new)
        kept.append(writer.schedule(namesake))
        near_misses.append((namesake.values[term], new))

    names = (
        name for name in rng.sample(_SITES, _MOST_SITES) if name not in (site.name, *namesakes)
    )
    for _ in range(RESTATEMENTS):
        same = writer.site(next(names), rng.uniform(0, 0.8))
        restated = writer.any_term(same)
        note = writer.note(same, restated, same.values[restated], "agreed", writer.after(same))
        kept += [writer.schedule(same), note]
        # The changed site has a refused proposal too, which must not single it out.
        kept.append(writer.void_note(same, restated)[0])

    # The random reference comes first, so that no two files share a start for a cache to hold.
    title = Entry(-1, writer.words["title"].format(f"{rng.getrandbits(32):08X}"))
    entries = fill(_filler(writer, names), [title, *kept], tokens * _REFIT)
    document = "\n\n".join(entry.text for entry in sorted(entries, key=lambda entry: entry.depth))
    return Changed(document, old, new, tuple(near_misses))


def _filler(writer: _Writer, names: Iterator[str]) -> Iterator[list[Entry]]:
    for name in names:
        site = writer.site(name, writer.rng.random())
        yield [writer.schedule(site)]
        if writer.rng.random() < 0.5:
            yield [writer.void_note(site, writer.any_term(site))[0]]
        if writer.rng.random() < 0.6:
            yield [writer.visit(site)]
