"""Keeps the images that a run sent, for its report. Evidence has only their hashes."""

import pytest

from benchproof.core.cases import Case
from benchproof.core.errors import BadInput
from benchproof.plugin.announcing import announce
from benchproof.plugin.state import Bench, Entry
from benchproof.records import Outcome, Row
from benchproof.render.report.image_store import ImageStore, failures_first, images_in

# More than a page has room for, and a fifth of ScreenSpot's screens.
MOST_BYTES = 256_000_000


class KeptImages:
    """They are copied as they are, and after the last case, so that no timing is disturbed."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._sent: list[tuple[str, Outcome, tuple[Case, set[str]]]] = []
        bench.listeners.append(self._note)

    def _note(self, entry: Entry, row: Row) -> None:
        hashes = {sha256 for call in row.calls for sha256 in images_in(call.request)}
        if entry.case and hashes:
            self._sent.append((row.suite, row.outcome, (entry.case, hashes)))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        store, sizes, total = ImageStore(self.bench.results_dir), {}, 0
        try:
            for case, hashes in failures_first(self._sent):
                for image in case.first_request().images:
                    if image.sha256 in hashes and image.sha256 not in sizes:
                        sizes[image.sha256] = store.keep(image)
                        total += sizes[image.sha256]
                if total >= MOST_BYTES:
                    break
        except (OSError, BadInput, NotImplementedError) as fault:
            announce(session.config, f"not every image was kept for the report: {fault!r}")
