"""Remarks that count something, from several workers or shards."""

import re
from collections.abc import Iterable

_COUNTED = re.compile(r"(|.* in )(\d+)( .*)", re.DOTALL)


def added_up(remarks: Iterable[str]) -> list[str]:
    """Each once. A count that opens a remark, or follows "in", is summed over its repeats."""
    found: dict[object, tuple[str, int]] = {}
    for remark in remarks:
        if not (counted := _COUNTED.fullmatch(remark)):
            found[remark] = (remark, 0)
            continue
        before, count, after = counted.groups()
        key = (before, after.replace("reply", "replies"))
        total = found.get(key, ("", 0))[1] + int(count)
        found[key] = (f"{before}{total}{key[1] if total > 1 else after}", total)
    return [remark for remark, _ in found.values()]
