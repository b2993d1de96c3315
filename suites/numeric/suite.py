"""Multi-step problems whose numbers come from the seed, so a fresh seed gives unseen items."""

from benchproof.core.settings import RunSettings
from benchproof.records import Remark
from benchproof.suite import Loaded, Suite

ITEMS_PER_FAMILY = 2


def _load(settings: RunSettings) -> Loaded:
    from benchproof.suites.numeric.families import FAMILIES
    from benchproof.suites.numeric.items import draw_cases

    cases = [
        case for family in FAMILIES for case in draw_cases(family, settings.seed, ITEMS_PER_FAMILY)
    ]
    return Loaded(cases, [Remark.warning(f"generated from seed {settings.seed}", "generated")])


NUMERIC = Suite(
    name="numeric", about="multi-step problems drawn from the seed", load=_load, scorer_version=2
)
SUITES = (NUMERIC,)
