"""Second methods for the exact specifications of edits and numbers."""

import re
import struct
from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, count, groupby, islice, pairwise, product

import numpy as np


def compose_edits(edits):
    if any(isinstance(step, int) and abs(step) > 9 for edit in edits for step in edit):
        return NotImplemented
    document = list(range(300))
    for edit in edits:
        rest, document = iter(document), []
        for step in edit:
            taken = list(step if isinstance(step, str) else islice(rest, abs(step)))
            document += taken if isinstance(step, str) or step > 0 else []
        document += rest
    singles, last = [], -1
    for item in document:
        singles += [item] if isinstance(item, str) else [-1] * (item - last - 1) + [1]
        last = last if isinstance(item, str) else item
    runs = groupby(singles, lambda step: isinstance(step, int) and step)
    return [sum(run) if kind else "".join(run) for kind, run in runs][:-1]


def break_lines(text, width):
    points = [at for at, char in enumerate(text) if not char.isalpha()]
    if not text or len(points) > 11:
        return NotImplemented
    layouts = []
    for cuts in (cuts for size in range(len(points) + 1) for cuts in combinations(points, size)):
        marked = "".join(
            ("\n" if c == " " else "-\n") if at in cuts else c for at, c in enumerate(text)
        )
        lines = marked.replace("~", "").split("\n")
        if max(map(len, lines)) <= width:
            cost = sum((width - len(line)) ** 2 for line in lines[:-1])
            cost += 5 * sum(text[at] == "~" for at in cuts) + 30 * (
                bool(cuts) and " " not in lines[-1]
            )
            cost += 20 * sum(a[-1] == b[-1] == "-" for a, b in pairwise(lines))
            layouts.append((-cost, (*cuts, len(text)), lines))
    return max(layouts)[-1]


def merge_lines(base, ours, theirs):
    def align(version):
        @cache
        def best(i, j):
            pairs = product(range(i, len(base)), range(j, len(version)))
            options = [[(a, b), *best(a + 1, b + 1)] for a, b in pairs if base[a] == version[b]]
            return min(options, key=lambda option: (-len(option), option), default=[])

        return dict(best(0, 0))

    def shared(one, other):
        return max(one[:n] for n in range(len(one) + 1) if one[:n] == other[:n])

    left, right = align(ours), align(theirs)
    anchors, result = sorted(left.keys() & right.keys()), []
    for start, end in pairwise([None, *anchors, None]):
        b, o, t = (
            lines[at.get(start, -1) + 1 : at.get(end)]
            for lines, at in ((base, {i: i for i in anchors}), (ours, left), (theirs, right))
        )
        if b in (o, t) or o == t:
            result += t if o == b else o
        else:
            head = len(shared(o, t))
            tail = shared(o[head:][::-1], t[head:][::-1])[::-1]
            o_rest, t_rest = (lines[head : len(lines) - len(tail)] for lines in (o, t))
            result += [*o[:head], "<<<", *o_rest, "===", *t_rest, ">>>", *tail]
        result += [] if end is None else [base[end]]
    return result


def convert_base(text, source, target):
    if not re.fullmatch(r"-?[0-9a-f]+(\.([0-9a-f]+|[0-9a-f]*\([0-9a-f]+\)))?", text):
        raise ValueError
    whole, fixed, cycle, *_ = [*re.split(r"[.()]", text.lstrip("-")), "", ""]
    if any(int(digit, 16) >= source for digit in whole + fixed + cycle):
        raise ValueError
    digits = enumerate(whole + fixed + cycle * 40, 1 - len(whole))
    value = sum(int(d, 16) * Fraction(source) ** -place for place, d in digits).limit_denominator(
        10**6
    )
    lead = next(n for n in count() if np.gcd((value * target**n).denominator, target) == 1)
    rest = (value * target**lead).denominator
    period = 0 if rest == 1 else next(n for n in count(1) if pow(target, n, rest) == 1)
    scaled = int(value * target ** (lead + period))
    written = np.base_repr(scaled, target).lower().zfill(lead + period + 1)
    point = len(written) - lead - period
    result = f"{written[:point]}.{written[point : point + lead]}({written[point + lead :]})"
    return "-" * (text[0] == "-" and value > 0) + result.replace("()", "").rstrip(".")


def share_seats(total, parties):
    if total > 1000:
        return NotImplemented
    seats = [least for _, least, _ in parties]
    claims = sorted(
        (Fraction(2 * held + 1, votes), held, index)
        for index, (votes, least, most) in enumerate(parties)
        for held in range(least, min(most, 1001))
    )
    if not 0 <= total - sum(seats) <= len(claims):
        raise ValueError
    won = Counter(index for *_, index in claims[: total - sum(seats)])
    return [held + won[index] for index, held in enumerate(seats)]


def encode_float(numerator, denominator, e, f, mode):
    value, bias, infinity = Fraction(numerator, denominator), 2 ** (e - 1) - 1, (2**e - 1) << f
    if (e, f, mode) == (11, 52, "even") and abs(value) < 10**308:
        return struct.unpack("Q", struct.pack("d", numerator / denominator))[0]

    def size(pattern):
        field, fraction = divmod(pattern, 2**f)
        return (bool(field) + Fraction(fraction, 2**f)) * Fraction(2) ** (max(field, 1) - bias)

    high = bisect_left(range(infinity), abs(value), key=size)
    both = [high] if high < infinity and size(high) == abs(value) else [high - 1, high]
    preference = {
        "even": lambda p: (abs(size(p) - abs(value)), p % 2),
        "away": lambda p: (abs(size(p) - abs(value)), -p),
        "zero": lambda p: p,
        "up": lambda p: -p * value,
        "down": lambda p: p * value,
        "odd": lambda p: -(p % 2),
    }
    return (value < 0) << (e + f) | min(both, key=preference[mode])


def nth_allowed(above, n, divisor, banned):
    multiples = range(above // divisor * divisor + divisor, 10**12, divisor)
    allowed = [m for m in multiples[:5000] if not any(word in str(m) for word in banned)]
    return allowed[n - 1] if n <= len(allowed) else NotImplemented
