"""Finds the Python solution in a reply."""

import re
import textwrap
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchproof.parsing.blocks import (
    STRING_OR_COMMENT,
    Block,
    bare_blocks,
    fenced_blocks,
    statements,
)

_MOST_BLOCKS = 200
_END_OF_TURN = re.compile(r"(?:<\|\w++\|>|<end_of_turn>)\s*+\Z")
_NOT_CODE = re.compile(rf"(?<!\w)f(?=[\"'])(?P<formatted>{STRING_OR_COMMENT})|{STRING_OR_COMMENT}")
_DEFINITION = re.compile(r"^(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"(\w++(?:, ?\w++)*+) *+(?::[^=\n]++)?=(?!=)( *+lambda\b)?")
_IMPORT = re.compile(r"(?:try:\s++)?(?:from [\w.]++ )?import ([^\n(;]++|\([^)]*+)")
_USED = re.compile(r"(?<![\w.])[^\W\d]\w*+")
_LOCAL = re.compile(
    r"^[ \t]++(\w++(?:, ?\w++)*+) *+=(?!=)|\bfor ([\w, ()]{1,80}?) in\b|\bdef \w++\(([^()]*+)",
    re.MULTILINE,
)
_DEMO = re.compile(
    r"(?i)_?(?:run_?)?(?:tests?(?:_\w*)?|(?-i:Test\w+)|main|(?:demo|example|usage)\w*)"
)
_PLACEHOLDER = re.compile(r"[^\n]*:\s*+(?:\.\.\.|pass)?\s*+")
_PRINTS = re.compile(r"\bprint ?\(|\bstdout\b|\.write\(")
_READS = re.compile(r"\binput\b|\bstdin\b|\bfileinput\b|\b(?:open|read)\(0")
_START = re.compile(r"(?:if __name__ ?== ?[\"']__main__[\"']:\s++)?\w++\(\)")
_BODY = re.compile(r"(?m)(?:^|[:;] )[ \t]*+(?:return|yield|raise)\b")


@dataclass(frozen=True, eq=False)
class _Statement:
    text: str
    # Without its strings and comments.
    bare: str
    block: int
    kind: str
    binds: frozenset[str]

    def needs(self) -> set[str]:
        bound = " ".join("".join(groups) for groups in _LOCAL.findall(self.bare))
        local = re.findall(r"\b\w++", re.sub(r"[:=][^,\s]*+(?: [^,\s]++)?", "", bound))
        return set(_USED.findall(self.bare)) - set(local)


def read_code(text: str, entry_point: str | None = None) -> str | None:
    """The block with the final definition, and what it needs from the reply's other blocks.

    Drafts and blocks that only show its use are left out. If `entry_point` is defined nowhere,
    a function's bare body is returned as it was written, to follow that function's head.
    """
    text = _plain(text)
    fenced = _tidied(fenced_blocks(text))
    if solution := _solution(fenced, entry_point):
        return solution
    bare = _tidied(bare_blocks(text))
    if solution := _solution(bare, entry_point):
        return solution
    if entry_point is not None:
        opening = bare[:1] if bare and text.lstrip().startswith(bare[0].code.lstrip()) else []
        bodies = [block.code for block in [*opening, *fenced] if _is_body(block)]
        if bodies:
            return bodies[-1]
        if solution := _solution(fenced, None) or _solution(bare, None):
            return solution
    # With no function, it is a script.
    scripts = [block.code for block in fenced if block.is_python]
    scripts = scripts or [block.code for block in bare if block.code.strip() == text.strip()]
    assigning = [code for code in scripts if re.search(r"(?m)^\w++ *+=", code)]
    return _flush_left((assigning or scripts)[-1]) if scripts else None


def read_program(text: str) -> str | None:
    """The last block that reads and prints, and what it needs from the reply's other blocks."""
    for blocks in _blocks(_plain(text)):
        codes = [block.code if block.is_python else "" for block in blocks]
        printing = [n for n, code in enumerate(codes) if _PRINTS.search(code)]
        whole = [n for n in printing if _READS.search(codes[n])]
        if printing:
            main = (whole or printing)[-1]
            # A later block may do nothing but start it.
            start = [code for code in codes[main + 1 :] if _START.fullmatch(code)][-1:]
            is_started = start and re.search(r"(?m)^(?:if __name__|\w++\(\))", codes[main])
            read = _read_all(blocks)
            return "\n\n".join([_joined(blocks, read, main, []), *([] if is_started else start)])
    return read_code(text)


def _plain(text: str) -> str:
    text = _END_OF_TURN.sub("", text.replace("\r\n", "\n"))
    if re.search(r"(?m)^> ```", text) and not re.search(r"(?m)^ *+```", text):
        return re.sub(r"(?m)^>(?: |$)", "", text)  # The code is in a block quote.
    return text


def _blocks(text: str) -> Iterator[list[Block]]:
    yield _tidied(fenced_blocks(text))
    bare = _tidied(bare_blocks(text))
    # A reply that starts and ends as code is code throughout, whatever its lines look like.
    if bare and text.lstrip().startswith(bare[0].code) and text.rstrip().endswith(bare[-1].code):
        bare = _tidied([Block(text)])
    yield bare


def _tidied(blocks: Iterable[Block]) -> list[Block]:
    last = deque((block for block in blocks if block.code.strip()), maxlen=_MOST_BLOCKS)
    return [
        Block(re.sub(r"\A(?:[ \t]*+\n)++", "", block.code).rstrip(), block.is_python)
        for block in last
    ]


def _flush_left(code: str) -> str:
    return textwrap.dedent(code) if code[0] in " \t" else code


def _is_body(block: Block) -> bool:
    code = block.code
    is_function = _DEFINITION.match(code) or (_DEFINITION.search(code) and code[0] not in " \t")
    return block.is_python and not is_function and (code[0] in " \t" or bool(_BODY.search(code)))


def _read_all(blocks: Sequence[Block]) -> list[_Statement]:
    codes = (_flush_left(block.code) for block in blocks)
    return [_read(text, n) for n, code in enumerate(codes) for text in statements(code)]


def _solution(blocks: Sequence[Block], entry_point: str | None) -> str | None:
    everything = _read_all(blocks)
    definitions = [each for each in everything if each.kind == "definition"]
    if entry_point is None:
        finals = [each for each in definitions if not _is_demo(each)] or definitions
    else:
        finals = [each for each in definitions if entry_point in each.binds] or [
            each for each in everything if each.kind == "assignment" and entry_point in each.binds
        ]
    if not finals:
        return None
    # A head that is repeated to explain it does not replace the function.
    main = ([each for each in finals if not _PLACEHOLDER.fullmatch(each.bare)] or finals)[-1].block
    defined = {name for each in everything if each.block == main for name in each.binds}
    siblings = [] if entry_point else _siblings(definitions, main, defined)
    return _joined(blocks, everything, main, siblings)


def _joined(
    blocks: Sequence[Block], everything: list[_Statement], main: int, siblings: list[_Statement]
) -> str:
    """The main block, with what it needs from the others and their later fixes to it."""
    own = [each for each in everything if each.block == main]
    defined = {name for each in own for name in each.binds}
    others = [each for each in everything if each.block != main]
    fixes = [
        each
        for each in everything
        if each.kind == "definition"
        and each.block > main
        and each.binds <= defined
        and not (_is_demo(each) or _PLACEHOLDER.fullmatch(each.bare))
    ]
    extra = _needed([*own, *fixes, *siblings], others, defined, main) | set(siblings)
    if not extra and not fixes:
        return _flush_left(blocks[main].code)
    futures = [each for each in own if each.bare.startswith("from __future__")]
    ahead = [*futures, *(each for each in others if each in extra)]
    rest = "".join(each.text for each in own if not each.bare.startswith("from __future__"))
    parts = [*(each.text for each in ahead), rest, *(each.text for each in fixes)]
    return "\n\n".join(part.strip() for part in parts)


def _siblings(definitions: list[_Statement], main: int, defined: set[str]) -> list[_Statement]:
    """With no entry point, any function may be the one asked for, unless its block is a draft."""
    drafts = {each.block for each in definitions if each.binds & defined}
    return [
        each
        for each in definitions
        if each.block < main
        and not (_is_demo(each) or each.binds & defined)
        and (each.block not in drafts or each.needs() & defined)
    ]


def _needed(
    kept: list[_Statement], others: list[_Statement], defined: set[str], main: int
) -> set[_Statement]:
    """What binds the names that `kept` uses and does not bind itself, and so on from there."""
    sources: dict[str, _Statement] = {}
    for each in others:
        for name in each.binds - defined:
            # A later block may improve a helper, but its variables belong to its own example.
            if name not in sources or each.block < main or each.kind == "definition":
                sources[name] = each
    found = {each for each in others if each.block < main and each.kind == "star import"}
    waiting = list(kept)
    while waiting:
        for name in waiting.pop().needs():
            if (source := sources.pop(name, None)) and source not in found:
                found.add(source)
                waiting.append(source)
    return found


def _is_demo(definition: _Statement) -> bool:
    return all(_DEMO.fullmatch(name) for name in definition.binds)


def _read(text: str, block: int) -> _Statement:
    bare = _NOT_CODE.sub(lambda found: found["formatted"] or "", text)
    kind, names = "other", []
    if definition := _DEFINITION.search(bare):
        kind, names = "definition", [definition[1]]
    elif imported := _IMPORT.match(bare):
        kind = "star import" if "*" in imported[1] else "import"
        parts = (part.split() for part in imported[1].lstrip("(").split(","))
        names = [words[-1].partition(".")[0] for words in parts if words]
    elif assigned := _ASSIGNMENT.match(bare):
        kind, names = "definition" if assigned[2] else "assignment", re.findall(r"\w+", assigned[1])
    return _Statement(text, bare, block, kind, frozenset(names))
