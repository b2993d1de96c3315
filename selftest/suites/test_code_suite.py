"""The code suite's answer key, its hidden inputs, and the suite as users run it."""

import ast
import json
import os
import re
import sqlite3
import struct
import subprocess
import sys
from bisect import bisect_left
from collections import Counter
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cache
from itertools import accumulate, combinations, count, groupby, islice, pairwise, product
from math import ceil, floor, inf

import numpy as np
import pytest
from scipy import ndimage

from benchproof.plain import digest
from benchproof.settings import RunSettings
from benchproof.suites.code import hidden
from benchproof.suites.code.cases import all_tasks, as_case
from benchproof.suites.code.suite import CODE
from benchproof.suites.code.task import Slip

TASKS = {task.name: task for task in all_tasks()}
every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


@cache
def drawn(name, seed=0):
    task = TASKS[name]
    return hidden.hidden_checks(task, seed)[len(task.written) :]


def failures(source, task):
    """The written cases that a solution fails. Only the suite's own code runs here."""
    module = {}
    exec(source, module)
    solution = replace(task, reference=module[task.name])
    return [check for check in task.written if solution.check(check.args) != check]


def test_the_suite_is_broad():
    cases = CODE.load(RunSettings()).cases
    assert len({case.id for case in cases}) == len(cases) >= 32
    assert min(Counter(case.slices["task"] for case in cases).values()) >= 3
    assert min(Counter(case.slices["tier"] for case in cases).values()) >= 12


@every_task
def test_the_reference_stands_alone_and_passes_the_written_cases(task):
    imported = re.findall(r"(?m)^(?:from|import) (\w+)", task.solution)
    assert set(imported) <= sys.stdlib_module_names
    assert len(task.written) >= 8
    assert failures(task.solution, task) == []


@every_task
def test_written_cases_catch_two_wrong_solutions_that_mostly_work(task):
    wrong = {task.wrong_solution(slip) for slip in task.slips}
    assert len(wrong) == 2
    for source in wrong:
        assert 0 < len(failures(source, task)) < len(task.written)


def test_a_slip_that_no_longer_applies_is_refused():
    task = TASKS["backfill"]
    with pytest.raises(ValueError, match="must occur once"):
        as_case(replace(task, slips=(task.slips[0], Slip("stale", "not in it", ""))), 0)


@every_task
def test_the_prompt_has_the_signature_and_one_example(task):
    assert f"    def {task.name}(" in task.prompt
    [example] = re.findall(rf"(?m)^    {task.name}\(.*", task.prompt)
    assert eval(example.strip(), {task.name: task.reference}) is True
    assert any(check.raises for check in task.written) == ("ValueError" in task.prompt)


@every_task
def test_drawn_inputs_are_varied_and_follow_the_seed(task):
    checks = drawn(task.name)
    inputs = {repr(check.args) for check in checks}
    assert len(inputs) == hidden.EXAMPLES
    assert len(inputs & {repr(check.args) for check in drawn(task.name, 1)}) < len(inputs) / 4
    results = Counter(check.raises or repr(check.expected) for check in checks)
    assert len(results) >= 10
    assert max(results.values()) <= len(checks) / 2


def test_checks_are_made_once_and_only_when_asked_for():
    task, calls = TASKS["backfill"], []

    def backfill(*args):
        calls.append(args)

    spy = replace(task, reference=backfill)
    vars(spy).update(source=task.source)
    case = as_case(spy, 0)
    assert calls == []
    assert case.checks() is case.checks()
    assert len(calls) == hidden.EXAMPLES


def test_the_hash_follows_the_seed_the_source_and_hypothesis(monkeypatch):
    task = TASKS["backfill"]
    edited = replace(task)
    vars(edited).update(source=task.source + "\n")
    cases = [as_case(task, 0), as_case(task, 1), as_case(edited, 0)]
    monkeypatch.setattr("hypothesis.__version__", "0")
    assert len({digest(case.content()) for case in [*cases, as_case(task, 0)]}) == 4


def python(project, code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=project.folder, env=project.env | env, text=True)


def test_another_process_draws_the_same_and_writes_nothing(project):
    # Hypothesis's own search would harvest these constants, and cache them in this folder.
    project.write("mine.py", f"NUMBERS = {list(range(101, 999))}")
    code = (
        "import json, mine\n"
        "from benchproof.settings import RunSettings\n"
        "from benchproof.suites.code.suite import CODE\n"
        "cases = reversed(CODE.load(RunSettings(seed=1)).cases)\n"
        "print(json.dumps({c.id: [c.content(), repr(c.checks())] for c in cases}))"
    )
    theirs = json.loads(python(project, code, PYTHONHASHSEED="7", PYTHONDONTWRITEBYTECODE="1"))
    for name, task in TASKS.items():
        assert theirs[name] == [as_case(task, 1).content(), repr((*task.written, *drawn(name, 1)))]
    assert os.listdir(project.folder) == ["mine.py"]


def test_other_suites_import_neither_hypothesis_nor_the_tasks(project):
    code = (
        "import sys, benchproof.suites.code.test_code\n"
        "print([name for name in sys.modules if 'hypothesis' in name or '.code.task' in name])"
    )
    assert python(project, code) == "[]\n"


@pytest.mark.parametrize(("backend", "outcome"), [("oracle", "correct"), ("decoy", "wrong")])
def test_replies_are_graded_in_the_sandbox(project, backend, outcome):
    result = project.run("--suite=code", f"--backend={backend}", "--limit=4", "--seed=5", "-rs")
    if not result.bundles or not result.rows:
        assert "SKIPPED" in result.output, result.output
        pytest.skip("needs bubblewrap")
    assert list(result.outcomes.values()) == [outcome] * 4


# Second methods: brute force or another program, sharing no code with the references.
# Each returns NotImplemented for an input that is too large or outside its language.

SECOND_METHODS = {}


def second(method):
    SECOND_METHODS[method.__name__] = method
    return method


@second
def split_words(line, variables):
    if re.search(r"""\$[-$'"]|\$\w*\d|\$\{(?![a-z]+\})|\\$""", line):
        return NotImplemented
    script = f'set -f -- {line}\nfor word do printf "%s\\n" "$word"; done'
    done = subprocess.run(["/bin/sh", "-c", script], env=variables, capture_output=True, text=True)
    if done.returncode:
        raise ValueError
    return done.stdout.splitlines()


@second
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


@second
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


@second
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


@second
def judge_rows(condition, rows):
    query = re.sub(r"\b(order|note|index|nulls|a|b)\b", r":\1", f"SELECT {condition}")
    names = dict.fromkeys(re.findall(r":(\w+)", query))
    with closing(sqlite3.connect(":memory:")) as database:
        return [database.execute(query, names | row).fetchone()[0] for row in rows]


@second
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


@second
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


@second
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


@second
def feedback_queues(jobs, quanta):
    """No queues: a job's level follows from its CPU time, and its place is a ticket."""
    plans = ["".join("cs"[n % 2] * size for n, size in enumerate(bursts)) for _, bursts in jobs]
    renewals = list(accumulate(quanta + quanta[-1:] * 50))
    done, tickets, finished = [0] * len(jobs), {}, [0] * len(jobs)

    def used(job):
        return plans[job][: done[job]].count("c")

    def rank(job):
        return min(sum(used(job) >= total for total in renewals), len(quanta) - 1), tickets[job]

    for now in range(300):
        live = [j for j, job in enumerate(jobs) if job[0] <= now and done[j] < len(plans[j])]
        asleep = [job for job in live if plans[job][done[job]] == "s"]
        tickets = {job: tickets.get(job, (now, job)) for job in live if job not in asleep}
        running = sorted(tickets, key=rank)[:1]
        for job in asleep + running:
            done[job], finished[job] = done[job] + 1, now + 1
            if job in running and used(job) in renewals:
                tickets[job] = now + 1, inf
    return finished


@second
def inherit_priority(tasks):
    """No table of locks: who holds what follows from each task's place in its script."""
    places, finished, turns, waiting, clock = [0] * len(tasks), [None] * len(tasks), [], [], 0

    def holders(lock):
        done = [script[:place] for (*_, script), place in zip(tasks, places, strict=True)]
        return [n for n, steps in enumerate(done) if steps.count(lock) > steps.count(lock.lower())]

    def step(task):
        return tasks[task][2][places[task]]

    while clock < 200:
        urgency = [priority for _, priority, _ in tasks]
        for task in waiting * len(tasks):
            [holder] = holders(step(task))
            urgency[holder] = max(urgency[holder], urgency[task])
        order = [*reversed(turns), *range(len(tasks))]
        ready = [
            n for n in order if tasks[n][0] <= clock and finished[n] is None and n not in waiting
        ]
        if not ready:
            clock += 1
            continue
        turns.append(task := max(ready, key=urgency.__getitem__))
        if holders(step(task)):
            waiting.append(task)
            continue
        if heirs := [other for other in waiting if step(other).lower() == step(task)]:
            waiting.remove(heir := max(heirs, key=urgency.__getitem__))
            places[heir] += 1
        clock += step(task) == "."
        places[task] += 1
        finished[task] = clock if places[task] == len(tasks[task][2]) else None
    return finished


@second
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


@second
def next_firing(schedule, after):
    minutes, hours, days, months, weekdays = schedule.split()

    @cache
    def listed(item, low, high):
        span, _, step = item.replace("*", f"{low}-{high}").partition("/")
        twice = [str(n) for n in range(low, high + 1)] * 2
        twice = twice[twice.index(span.split("-")[0]) :]
        return twice[: twice.index(span.split("-")[-1]) + 1 : int(step or 1)]

    def matches(field, value, low, high):
        plain = (item for item in field.split(",") if item[-1] not in "LW" and "#" not in item)
        return any(str(value) in listed(item, low, high) for item in plain)

    def fires(day):
        def inside(offset):
            return (day + timedelta(offset)).month == day.month

        weekday = int(f"{day:%w}")
        offsets = [0] * (1 <= weekday <= 5)
        if weekday == 1:
            offsets += [-1] + [-2] * (day.day == 3)
        if weekday == 5:
            offsets += [1] + [2] * (not inside(3))
        names = {f"{day.day + offset}W" for offset in offsets if inside(offset)}
        by_day = matches(days, day.day, 1, 31) or {*days.split(",")} & (names | {inside(1) or "L"})
        nth = sum(inside(-7 * weeks) for weeks in range(5))
        names = {f"{weekday}#{nth}", inside(7) or f"{weekday}L"}
        by_weekday = matches(weekdays, weekday, 0, 6) or names & {*weekdays.split(",")}
        return (all if "*" in (days, weekdays) else any)([by_day, by_weekday])

    day = datetime.fromisoformat(after[:10])
    while day.year <= int(after[:4]) + 2:
        if matches(months, day.month, 1, 12) and fires(day):
            for hour, minute in product(range(24), range(60)):
                moment = f"{day.date()} {hour:02}:{minute:02}"
                if (
                    moment > after
                    and matches(hours, hour, 0, 23)
                    and matches(minutes, minute, 0, 59)
                ):
                    return moment
        day += timedelta(1)
    return None


@second
def backfill(cores, jobs):
    if any(max(job) > 100 for job in jobs):
        return NotImplemented
    starts = {}

    def free(starts, now, later):
        live = [j for j, start in starts.items() if start + jobs[j][3] > now]
        return cores - sum(jobs[j][1] for j in live if starts[j] + jobs[j][2] > later)

    for now in range(200):
        if now in [job[0] for job in jobs] + [start + jobs[j][3] for j, start in starts.items()]:
            queue = [j for at, j in sorted((job[0], j) for j, job in enumerate(jobs)) if at <= now]
            for head in (j for j in queue if j not in starts):
                if jobs[head][1] > free(starts, now, now):
                    promised = next(t for t in count(now) if free(starts, now, t) >= jobs[head][1])
                    for j in sorted(queue, key=lambda j: jobs[j][2]):
                        trial = {j: now} | starts
                        if (
                            free(trial, now, now) >= 0
                            and free(trial, now, promised) >= jobs[head][1]
                        ):
                            starts = trial
                    break
                starts[head] = now
    return [starts[j] for j in range(len(jobs))]


@second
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


@second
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


@second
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


@second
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


@second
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


@second
def measure_paint(strokes):
    if any(abs(n) > 8 for stroke in strokes for n in stroke[1:]):
        return NotImplemented
    grid = np.zeros((20, 20), bool)
    for action, x1, y1, x2, y2 in strokes:
        area = tuple(slice(min(ends) + 10, max(ends) + 10) for ends in ((x1, x2), (y1, y2)))
        grid[area] = ~grid[area] if action == "flip" else action == "paint"
    sides = np.diff(grid, axis=0).sum() + np.diff(grid, axis=1).sum()
    return grid.sum(), sides, ndimage.label(grid)[1], ndimage.label(~grid)[1] - 1


@second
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


@second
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


@second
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


@second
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


@second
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


@second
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


@second
def match_orders(orders):
    """One unit at a time, with a queue of visible units for each side and price."""
    queues, reserve, units = {}, {}, []

    def show(number, queue):
        shown = min(orders[number][4], reserve[number])
        reserve[number] -= shown
        queue += [number] * shown

    for index, (trader, side, price, quantity, _, kind) in enumerate(orders):
        before = deepcopy((queues, reserve, units))
        for level in range(1, price + 1) if side == "buy" else range(100, price - 1, -1):
            queue = queues.get((side != "buy", level), [])
            while queue and quantity:
                other = queue.pop(0)
                if orders[other][0] == trader:
                    queue[:] = [each for each in queue if each != other]
                    continue
                units.append((index, other, level))
                quantity -= 1
                if other not in queue:
                    show(other, queue)
        if quantity and kind == "fok":
            queues, reserve, units = before
        elif quantity and kind == "limit":
            reserve[index] = quantity
            show(index, queues.setdefault((side == "buy", price), []))
    return [(*trade, amount) for trade, amount in Counter(units).items()]


@second
def place_blocks(capacity, requests):
    if capacity > 100:
        return NotImplemented
    memory, results = "." * capacity, []
    for name, size, align in requests:
        old, cleared = memory.find(name), memory.replace(name, ".")
        fits = [
            n for n in range(0, capacity, align) if size and cleared[n : n + size] == "." * size
        ]
        firsts = [n for n in fits if n < align or cleared[n - align : n] != "." * align]
        spare = {n: len(re.match(r"\.*", cleared[n:])[0]) for n in firsts}
        start = old if old in fits else min(spare, key=spare.get, default=None)
        if start is not None:
            memory = cleared[:start] + name * size + cleared[start + size :]
        elif not size:
            memory = cleared
        results.append(start)
    return results


@second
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


@second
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


@second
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


@second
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


@second
def nth_allowed(above, n, divisor, banned):
    multiples = range(above // divisor * divisor + divisor, 10**12, divisor)
    allowed = [m for m in multiples[:5000] if not any(word in str(m) for word in banned)]
    return allowed[n - 1] if n <= len(allowed) else NotImplemented


@pytest.mark.parametrize("name", TASKS)
def test_a_second_method_agrees(name):
    task = replace(TASKS[name], reference=SECOND_METHODS[name])
    pairs = [(check, task.check(check.args)) for check in (*task.written, *drawn(name))]
    compared = [(ours, theirs) for ours, theirs in pairs if theirs.expected is not NotImplemented]
    assert len(compared) >= 20
    for ours, theirs in compared:
        assert ours == theirs
