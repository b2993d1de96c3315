import shutil

import pytest

from benchproof.cli import main

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the session: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def browse(chromium):
    """Opens a file. The test fails if the page logs an error, throws, or asks for anything else."""
    pages, faults = [], []

    def browse(path, width=1100, **options):
        page = chromium.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.set_default_timeout(120_000)
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", faults.append)
        own = (path.as_uri(), "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield browse
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def report(tmp_path):
    """`benchproof report` on these bundles, in this process."""

    def report(*bundles, options=()):
        path = tmp_path / "report.html"
        runs = [str(bundle.manifest_path) for bundle in bundles]
        assert main(["report", *runs, f"--output={path}", *options]) == 0
        return path

    return report
