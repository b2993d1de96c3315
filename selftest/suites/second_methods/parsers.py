"""Second methods for the parsers and rewriters of text."""

import ast
import re
import sqlite3
import subprocess
from contextlib import closing
from fnmatch import fnmatchcase
from itertools import count, pairwise, product


def split_words(line, variables):
    if re.search(r"""\$[-$'"]|\$\w*\d|\$\{(?![a-z]+\})|\\$""", line):
        return NotImplemented
    script = f'set -f -- {line}\nfor word do printf "%s\\n" "$word"; done'
    done = subprocess.run(["/bin/sh", "-c", script], env=variables, capture_output=True, text=True)
    if done.returncode:
        raise ValueError
    return done.stdout.splitlines()


def expand_braces(pattern):
    tokens = re.findall(r"\\.|.", pattern)
    depths = [tokens[:n].count("{") - tokens[:n].count("}") for n in range(len(tokens) + 1)]
    if min(depths) < 0 or depths[-1] or "\\" in tokens:
        raise ValueError
    if "{" not in tokens:
        return ["".join(token[-1] for token in tokens)]
    start = tokens.index("{")
    end = depths.index(0, start + 1) - 1
    cuts = [start, *(n for n in range(start, end) if tokens[n] == "," and depths[n] == 1), end]
    bodies = ["".join(tokens[a + 1 : b]) for a, b in pairwise(cuts)]
    middle = [text for body in bodies for text in expand_braces(body)]
    if len(bodies) == 1 and re.fullmatch(r"-?\d+\.\.-?\d+(\.\.\d+)?", bodies[0]):
        a, b, step, *_ = [*bodies[0].split(".."), "1"]
        padded = any(len(n.lstrip("-")) > 1 and n.lstrip("-")[0] == "0" for n in (a, b))
        numbers = sorted(
            range(min(int(a), int(b)), max(int(a), int(b)) + 1), reverse=int(a) > int(b)
        )
        middle = [f"{n:0{max(len(a), len(b)) if padded else 1}}" for n in numbers[:: int(step)]]
    elif len(bodies) == 1:
        middle = [f"{{{text}}}" for text in middle]
    before, after = (expand_braces("".join(part)) for part in (tokens[:start], tokens[end + 1 :]))
    return ["".join(parts) for parts in product(before, middle, after)]


def parse_records(text):
    records, rest = [], re.findall(r"(?s)\r\n|.", text)
    rest = [char.replace("\r\n", "\n") for char in rest] + ["\n"]
    while rest:
        line = "".join(rest[: rest.index("\n")])
        if line.startswith("#") or not line.strip(" "):
            del rest[: len(line) + 1]
            continue
        raws = [""]
        while rest and (char := rest.pop(0)) and (char != "\n" or raws[-1].count('"') % 2):
            if char == ";" and raws[-1].count('"') % 2 == 0:
                raws.append("")
            else:
                raws[-1] += char
        previous = records[-1] if records else ["?"] * len(raws)
        if len(raws) > len(previous):
            raise ValueError
        record = [None] * len(previous)
        for at, raw in enumerate(raw.strip(" ") for raw in raws):
            if len(raw) > 1 and raw[0] == raw[-1] == '"' and '"' not in raw[1:-1].replace('""', ""):
                record[at] = raw[1:-1].replace('""', '"')
            elif '"' in raw or (raw == "^" and not records):
                raise ValueError
            else:
                record[at] = previous[at] if raw == "^" else raw or None
        records.append(record)
    return records


def tidy_expression(text):
    def tree(text):
        parsed = ast.parse(text.replace("^", "**").replace("!", ".x ").replace("-", " -").strip())
        for node in ast.walk(parsed):
            if isinstance(node, ast.Call | ast.Tuple | ast.UAdd | ast.LShift | ast.Starred):
                raise SyntaxError
            if len(getattr(node, "ops", "")) > 1 or getattr(node, "attr", "x") != "x":
                raise SyntaxError
        return ast.dump(parsed)

    text = text.replace(" ", "")
    try:
        wanted = tree(text)
    except SyntaxError:
        raise ValueError from None
    if not text or re.search(r"\w\w|\*\*|[A-Z\d]", text):
        raise ValueError
    opened = []
    for at, char in enumerate(text):
        if char == "(":
            opened.append(at)
        elif char == ")":
            start = opened.pop()
            shorter = text[:start] + text[start + 1 : at] + text[at + 1 :]
            try:
                if tree(shorter) == wanted:
                    return tidy_expression(shorter)
            except SyntaxError:
                continue
    return text


def judge_rows(condition, rows):
    query = re.sub(r"\b(order|note|index|nulls|a|b)\b", r":\1", f"SELECT {condition}")
    names = dict.fromkeys(re.findall(r":(\w+)", query))
    with closing(sqlite3.connect(":memory:")) as database:
        return [database.execute(query, names | row).fetchone()[0] for row in rows]


def ignored_files(rules, paths):
    def fits(segments, names):
        if not segments or not names:
            return not segments and not names
        if segments[0] == "**":
            return len(segments) == 1 or fits(segments[1:], names) or fits(segments, names[1:])
        return fnmatchcase(names[0], segments[0]) and fits(segments[1:], names[1:])

    results = []
    for names in (path.split("/") for path in paths):
        excluded = {}
        for depth, rule in product(range(1, len(names) + 1), rules):
            body = rule.lstrip("!").rstrip("/")
            own = names[:depth] if "/" in body else [names[depth - 1]]
            if fits(body.lstrip("/").split("/"), own) and (rule[-1] != "/" or depth < len(names)):
                excluded[depth] = rule[0] != "!"
        results.append(any(excluded.values()))
    return results


def resolve_path(directories, files, links, path, follow):
    followed = count(1)

    def walk(text, place, follow_last):
        place = [] if text[0] == "/" else place
        parts = re.findall("[^/]+", text + "." if text[-1] == "/" else text)
        for number, part in enumerate(parts, 1):
            name = "/" + "/".join([*place, part])
            if place and "/" + "/".join(place) not in directories:
                raise OSError("ENOTDIR")
            if part in (".", ".."):
                place = place[:-1] if part == ".." else place
            elif name not in [*directories, *files, *links]:
                raise OSError("ENOENT")
            elif name not in links or (number == len(parts) and not follow_last):
                place = [*place, part]
            elif next(followed) == 7:
                raise OSError("ELOOP")
            else:
                place = walk(links[name], place, True)
        return place

    try:
        return "/" + "/".join(walk(path, [], follow))
    except OSError as error:
        return str(error)
