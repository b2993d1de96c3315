"""Second methods for the graph and interval algorithms."""

import re
from functools import cache
from itertools import groupby, product
from math import ceil, floor, inf

import numpy as np
from scipy import ndimage


def pick_versions(index, root):
    names, valid = sorted(index), []
    for versions in product(*(range(-1, len(index[name])) for name in names)):
        chosen = {name: v for name, v in zip(names, versions, strict=True) if v >= 0}
        rules = [(name, *rule) for name in chosen for rule in index[name][chosen[name]]]
        if all((a <= chosen.get(o, -1) <= b) == (kind == "needs") for _, kind, o, a, b in rules):
            reached = {root}
            for _ in names:
                reached |= {o for name, kind, o, *_ in rules if name in reached and kind == "needs"}
            if reached == set(chosen):
                valid.append((chosen[root], -len(chosen), versions, chosen))
    return max(valid)[-1] if valid else None


def earliest_arrival(chargers, roads, capacity, goal):
    if any(max(road) > 100 for road in roads):
        return NotImplemented
    arrivals, states = {0: {(0, capacity)}}, set()
    for now in range(300):
        states |= arrivals.get(now, set())
        if charges := [charge for town, charge in states if town == goal]:
            return now, max(charges)
        for town, charge in states:
            plug = [(town, town, chargers[town], -1, 1)] if chargers[town] else []
            for a, b, minutes, energy, period in roads + plug:
                if a == town and charge >= energy and now % period == 0:
                    arrivals.setdefault(now + minutes, set()).add(
                        (b, min(capacity, charge - energy))
                    )
    return None


def veto_game(owners, edges, vetoes):
    @cache
    def pays(node, left, forbidden, moves):
        allowed = [
            edge for edge in enumerate(edges) if edge[1][0] == node and edge[0] not in forbidden
        ]
        if owners[node] == "." or not allowed or not moves:
            return 0 if owners[node] == "." else inf
        outcomes = []
        for number, (_, target, cost) in allowed:
            replies = [cost + pays(target, left, frozenset(), moves - 1)]
            if owners[node] == "M" and left and len(allowed) > 1:
                replies.append(pays(node, left - 1, forbidden | {number}, moves))
            outcomes.append(min(replies))
        return (max if owners[node] == "M" else min)(outcomes)

    longest = len(owners) * (vetoes + 1)
    values = [pays(node, vetoes, frozenset(), longest) for node in range(len(owners))]
    return [None if value == inf else value for value in values]


def broadcast_tree(size, links):
    if size > 6:
        return NotImplemented
    trees = []
    for chosen in product(
        *([i for i, link in enumerate(links) if link[1] == n] for n in range(1, size))
    ):
        reached = {0}
        for _ in chosen:
            reached |= {links[i][1] for i in chosen if links[i][0] in reached}
        if len(reached) == size:
            trees.append((sum(links[i][2] for i in chosen), sorted(chosen)))
    return min(trees)[1] if trees else None


def edit_ranges(steps):
    if any(len(interval) > 12 for _, interval in steps):
        return NotImplemented

    def member(x):
        inside = False
        for action, interval in steps:
            a, b = map(float, interval[1:-1].split(","))
            hit = (a < x or (a == x and interval[0] == "[")) and (
                x < b or (x == b and interval[-1] == "]")
            )
            inside = {
                "add": inside or hit,
                "remove": inside > hit,
                "keep": inside and hit,
                "flip": inside != hit,
            }[action]
        return inside

    runs = [list(run) for inside, run in groupby(np.arange(-20, 20.5, 0.5), member) if inside]
    lows = [f"({floor(run[0])}" if run[0] % 1 else f"[{int(run[0])}" for run in runs]
    highs = [f"{ceil(run[-1])})" if run[-1] % 1 else f"{int(run[-1])}]" for run in runs]
    text = " ".join(map(",".join, zip(lows, highs, strict=True)))
    return re.sub(r"\[(-?\d+),\1\]", r"{\1}", text).replace("[-20", "(-inf").replace("20]", "inf)")


def measure_paint(strokes):
    if any(abs(n) > 8 for stroke in strokes for n in stroke[1:]):
        return NotImplemented
    grid = np.zeros((20, 20), bool)
    for action, x1, y1, x2, y2 in strokes:
        area = tuple(slice(min(ends) + 10, max(ends) + 10) for ends in ((x1, x2), (y1, y2)))
        grid[area] = ~grid[area] if action == "flip" else action == "paint"
    sides = np.diff(grid, axis=0).sum() + np.diff(grid, axis=1).sum()
    return grid.sum(), sides, ndimage.label(grid)[1], ndimage.label(~grid)[1] - 1


def fewest_routes(bits, ranges):
    """Fitch's parsimony count, on every address."""
    if bits > 8:
        return NotImplemented
    rules = 0
    level = [
        {p for a, b, p in [r for r in ranges if r[0] <= n <= r[1]][-1:]} for n in range(2**bits)
    ]
    while len(level) > 1:
        pairs, level = zip(level[::2], level[1::2], strict=True), []
        for a, b in pairs:
            rules += bool((a or b) and not a & b)
            level.append(a & b or a | b if a and b else set())
    return rules + bool(level[0])


def first_difference(left, right):
    """Sets of all strings up to four letters, so it only says when there is a short difference."""
    everything = {"".join(letters) for size in range(5) for letters in product("abc", repeat=size)}

    def join(one, other):
        return {
            s for s in everything if any(s[:n] in one and s[n:] in other for n in range(len(s) + 1))
        }

    def strings(text):
        outside = [n for n in range(len(text)) if text[:n].count("(") == text[:n].count(")")]
        for sign, combine in (("|", set.union), ("&", set.intersection)):
            for n in (n for n in outside if text[n] == sign):
                return combine(strings(text[:n]), strings(text[n + 1 :]))
        for n in (n for n in outside[1:] if text[n] not in "*+?" and text[n - 1] != "~"):
            return join(strings(text[:n]), strings(text[n:]))
        if len(text) < 2:
            return set("abc") if text == "." else {text}
        if text[0] == "~":
            return everything - strings(text[1:])
        if text[-1] == ")":
            return strings(text[1:-1])
        result = once = strings(text[:-1])
        for _ in range(3 * (text[-1] != "?")):
            result = result | join(result, once)
        return result if text[-1] == "+" else result | {""}

    different = strings(left) ^ strings(right)
    return min(different, key=lambda text: (len(text), text)) if different else NotImplemented
