from math import inf

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
An edit is a list of operations that walk through a document from its start. A positive integer n
keeps the next n characters, a negative integer -n deletes the next n characters, and a string
inserts itself. 0 and "" do nothing. Whatever follows the last operation is kept. Documents are
always long enough.

Return one edit that does what applying `edits` in order does, each to the result of the one before.
It keeps exactly those characters of the original document that survive every edit, and inserts
exactly the inserted characters that survive. Its form must be canonical:
- no 0 and no "";
- before the first keep, between two keeps and after the last keep, there is at most one insertion
  and at most one deletion, with the insertion first;
- no two keeps are next to each other, and the last operation is not a keep.

There are at most 5 edits of at most 10 operations each. Integers go up to 10**12 in size.
"""

# Inserted text, or the original characters from a start up to an end.
Piece = str | tuple[float, float]


def _take(pieces: list[Piece], count: float) -> list[Piece]:
    taken: list[Piece] = []
    while count:
        piece = pieces.pop(0)
        size = len(piece) if isinstance(piece, str) else piece[1] - piece[0]
        if size > count and isinstance(piece, str):
            pieces.insert(0, piece[int(count) :])
            piece = piece[: int(count)]
        elif size > count and isinstance(piece, tuple):
            pieces.insert(0, (piece[0] + count, piece[1]))
            piece = piece[0], piece[0] + count
        taken.append(piece)
        count -= min(size, count)
    return taken


def compose_edits(edits: list[list[int | str]]) -> list[int | str]:
    pieces: list[Piece] = [(0, inf)]
    for edit in edits:
        done: list[Piece] = []
        for operation in edit:
            if isinstance(operation, str):
                done.append(operation)
            elif operation > 0:
                done += _take(pieces, operation)
            else:
                _take(pieces, -operation)
        pieces = done + pieces
    result: list[int | str] = []
    text, kept_from, position = "", 0.0, 0.0
    for piece in pieces:
        if isinstance(piece, str):
            text += piece
            continue
        if text or piece[0] > position:
            result += [int(position - kept_from), text, int(position - piece[0])]
            text, kept_from = "", piece[0]
        position = piece[1]
    return [operation for operation in result if operation]


_OPERATIONS = st.sampled_from([*range(-3, 5), 1, 2, "", "a", "bc", "def", "ghij"])
_EDITS = st.lists(_OPERATIONS, min_size=2, max_size=8)
_FAR = st.lists(
    st.sampled_from([10**12, -(10**12), 10**12 - 1, 2, -1, "xy"]), min_size=2, max_size=6
)

TASK = Task(
    reference=compose_edits,
    topic="intervals",
    tier="hard",
    spec=SPEC,
    written=[
        call([[2, "abc"], [3, -1, 1, -2]], gives=[2, "ac", -2]),
        call([], gives=[]),
        call([[0, "", 4]], gives=[]),
        call([[-1, "a", -2, "b", 1, 0, 2, "c", 5]], gives=["ab", -3, 3, "c"]),
        call([[1, "xy"], [1, -2, 3, "z"]], gives=[4, "z"]),
        call([[-1], ["a"]], gives=["a", -1]),
        call([[1, -1, 1, "q"], [-2]], gives=["q", -3]),
        call([["ad"], [1, "bc"], [5, -1]], gives=["abcd", 1, -1]),
        call([[10**12, "a"], [-(10**12) + 1, 3, "b"]], gives=[-(10**12) + 1, 1, "a", 1, "b"]),
    ],
    inputs=st.tuples(
        st.lists(_EDITS, min_size=2, max_size=5) | st.lists(_EDITS | _FAR, min_size=2, max_size=4)
    ),
    slips=(
        Slip(
            "puts the deletion first",
            "text, int(position - piece[0])]",
            "int(position - piece[0]), text]",
        ),
        Slip("leaves neighbouring keeps apart", "text or piece[0] > position", "True"),
    ),
)
