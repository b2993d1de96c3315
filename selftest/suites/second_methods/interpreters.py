"""Second methods for the interpreters."""

import re
import struct
from fractions import Fraction
from itertools import count, islice

import numpy as np


def evaluate_sheet(cells):
    def area(text):
        (a, b), (c, d) = text[:2], text[-2:]
        inside = [
            n for n in cells if min(a, c) <= n[0] <= max(a, c) and min(b, d) <= n[1] <= max(b, d)
        ]
        return sorted(inside, key=lambda name: name[::-1])

    reach = {
        n: {m for a in re.findall(r"\w\d(?::\w\d)?", cells[n]) if a[0].isalpha() for m in area(a)}
        for n in cells
    }
    for _ in cells:
        reach = {n: near.union(*(reach[m] for m in near)) for n, near in reach.items()}

    def attempt(first, otherwise=lambda error: error.args[0]):
        try:
            return first()
        except ArithmeticError as error:
            return otherwise(error)

    def divide(top, bottom):
        a, b = top(), bottom()
        if b == 0:
            raise ArithmeticError("#DIV")
        return a // b

    def cell(name):
        if name in reach.get(name, ()):
            raise ArithmeticError("#CYCLE")
        code = re.sub(
            r"(..:..)|([A-I]\d)",
            lambda m: f"'{m[1]}'" if m[1] else f"cell('{m[2]}')",
            cells.get(name, "0"),
        )
        return eval(
            code.replace("TRY(", "TRY(lambda:")
            .replace("DIV(", "DIV(lambda:")
            .replace(",", ",lambda:"),
            dict(names),
        )

    names = {
        "cell": cell,
        "DIV": divide,
        "SUM": lambda text: sum(map(cell, area(text))),
        "COUNT": lambda text: sum(
            isinstance(attempt(lambda n=n: cell(n)), int) for n in area(text)
        ),
        "TRY": lambda first, fallback: attempt(first, lambda _: fallback()),
    }
    return {name: attempt(lambda name=name: cell(name)) for name in cells}


def reduce_term(term, steps):
    fresh = count()

    def parse(chars):
        char = next(chars)
        if char == "\\":
            return "lambda", next(chars), parse(chars)
        return ("apply", parse(chars), parse(chars)) if char == "(" else char

    def put(term, values):
        if not isinstance(term, tuple):
            return values.get(term, term)
        if term[0] == "apply":
            return "apply", put(term[1], values), put(term[2], values)
        return "lambda", (name := next(fresh)), put(term[2], values | {term[1]: name})

    def reducts(term):
        match term:
            case "apply", ("lambda", name, body), argument:
                yield put(body, {name: argument})
            case "apply", left, right:
                yield from (("apply", new, right) for new in reducts(left))
                yield from (("apply", left, new) for new in reducts(right))
            case "lambda", name, body:
                yield from (("lambda", name, new) for new in reducts(body))

    def show(term, names, depth):
        match term:
            case "apply", left, right:
                return f"({show(left, names, depth)} {show(right, names, depth)})"
            case "lambda", name, body:
                return f"\\{depth}.{show(body, names | {name: str(depth)}, depth + 1)}"
        return names.get(term, term)

    history = [parse(char for char in term if char not in ". )")]
    for _ in range(steps):
        history += islice(reducts(history[-1]), 1)
    return show(history[-1], {}, 0), len(history) - 1


def run_stack(program):
    """Translates it to Python."""
    results = {
        "+": "a + b,",
        "-": "a - b,",
        "*": "a * b,",
        "/": "int(Fraction(a, b)),",
        "<": "-(a < b),",
        "swap": "b, a",
        "over": "a, b, a",
    }
    words = {word: f"b, a = pop(), pop(); push({values})" for word, values in results.items()}
    words |= {"dup": "b = pop(); push(b, b)", "drop": "pop()"}
    opens = {
        "if": "if pop():",
        "else": "else:",
        "times": "for i{n} in passes():",
        ":": "def f{n}():",
    }
    closes = {"else": ["if"], "then": ["if", "else"], "end": ["times"], ";": [":"]}
    tokens, lines, opened, stack = enumerate(program.split()), [], [], []
    for n, token in tokens:
        loops = [start for kind, start, _ in opened if kind == "times"]
        if token in closes:
            kind, start, name = opened.pop() if opened else ("", 0, "")
            if kind not in closes[token]:
                raise ValueError
            words |= {name: f"f{start}()"} if name else {}
        indent, name = " " * len(opened), next(tokens, (0, ":"))[1] if token == ":" else ""
        if name and (opened or name in {*opens, *closes, "i"} or re.fullmatch(r"-?\d+", name)):
            raise ValueError
        if token in opens:
            lines += [indent + opens[token].format(n=n), f"{indent} pass"]
            opened.append((token, n, name))
        elif re.fullmatch(r"-?\d+", token) or (token == "i" and loops):
            lines.append(f"{indent}push({f'i{loops[-1]}' if token == 'i' else int(token)})")
        elif token not in closes:
            lines.append(indent + words[token] if token in words else "unknown word")

    def push(*values):
        stack.extend(struct.unpack("h", struct.pack("H", value & 0xFFFF))[0] for value in values)

    def passes():
        if stack[-1] > 9:
            raise ValueError
        return range(stack.pop())

    names = {"pop": stack.pop, "push": push, "passes": passes, "Fraction": Fraction}
    try:
        exec("\n".join(lines + ["left open"] * len(opened)), names)
    except (SyntaxError, IndexError, ZeroDivisionError):
        raise ValueError from None
    return stack


def draw_screen(width, height, data):
    grid, x, y, region, full = np.full((height, width), " "), 0, 0, range(height), False
    for item in re.findall(r"(?s)\x1b\[[\d;]*.|.", data):
        for action in ["\r", "\n", item] if full and item.isprintable() else [item]:
            p, q = (int(n or 0) for n in [*action[2:-1].split(";"), ""][:2])
            n, letter, full = max(p, 1), action[2:][-1:], False
            if action.isprintable():
                grid[y, x], full, x = action, x + 1 == width, min(x + 1, width - 1)
            elif action == "\n" and y == region[-1]:
                grid[region] = np.roll(grid[region], -1, axis=0)
                grid[y] = " "
            elif action == "\n" or letter == "B":
                y = min(y + n, height - 1)
            elif action in "\r\b" or letter == "D":
                x = 0 if action == "\r" else max(x - n, 0)
            elif letter in "AC":
                x, y = (x, max(y - n, 0)) if letter == "A" else (min(x + n, width - 1), y)
            elif letter == "H":
                x, y = min(max(q, 1), width) - 1, min(n, height) - 1
            elif letter == "K" and p < 3:
                grid[y, 0 if p else x : x + 1 if p == 1 else width] = " "
            elif letter in "P@":
                for _ in range(n):
                    rest = list(grid[y, x:])
                    grid[y, x:] = [*rest[1:], " "] if letter == "P" else [" ", *rest[:-1]]
            elif letter == "r" and len(rows := range(height)[n - 1 : q or None]) > 1:
                region, x, y = rows, 0, 0
    return ["".join(row).rstrip() for row in grid]
