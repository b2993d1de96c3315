import re
import tomllib

import pytest

from selftest import options
from selftest.project import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_index_lists_every_page():
    index = (DOCS / "README.md").read_text()
    pages = [page.relative_to(DOCS) for page in PAGES if page.name != "README.md"]
    assert [str(page) for page in pages if f"({page})" not in index] == []


def test_the_page_of_options_is_current():
    assert options.PAGE.read_text() == options.generated(), "run python -m selftest.options"


def test_the_page_on_installing_names_every_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    page = (DOCS / "installing.md").read_text()
    assert [name for name in project["optional-dependencies"] if f"`{name}`" not in page] == []
