import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = r"""
Parse text into a list of records, each a list of fields. The text holds printable ASCII, "\n"
and "\r".

- A line end is "\n" or "\r\n". A "\r" that is not followed by "\n" is an ordinary character.
- A record is one or more fields separated by `;`. It ends at a line end or at the end of the text.
- Where a record could start, a line is skipped if it is empty, holds only spaces, or has `#` as its
  very first character. Quotes in a skipped line mean nothing. Elsewhere `#` is ordinary.
- Spaces before and after a field are dropped. No other character is.
- A field that then starts with `"` is quoted. It runs to its closing `"`; inside it, `""` stands
  for one `"`, a line end of either kind stands for "\n", and everything else, `;` included, for
  itself. Its value is always a string.
- Any other field is bare. An empty bare field is None. A bare field that is exactly `^` takes the
  value of the field at the same position in the previous returned record. Others are strings.
- The first record fixes the number of fields. A shorter record is filled up with None.

Raise ValueError for an unclosed quoted field, anything but spaces between a closing quote and the
end of its field, a `"` in a bare field, a bare `^` in the first record, or a record with more
fields than the first.
"""

_SKIPPED = re.compile(r"(?:#[^\n]*| *)(?:\n|\Z)")
_FIELD = re.compile(r'(?: *"((?:[^"]|"")*)" *|([^";\n]*))(;|\n|\Z)')


def parse_records(text: str) -> list[list[str | None]]:
    text = text.replace("\r\n", "\n")
    records: list[list[str | None]] = []
    at = 0
    while at < len(text):
        if skipped := _SKIPPED.match(text, at):
            at = skipped.end()
            continue
        record: list[str | None] = []
        ending = ";"
        while ending == ";":
            field = _FIELD.match(text, at)
            if not field or (records and len(record) == len(records[0])):
                raise ValueError("bad field, or too many")
            quoted, bare, ending = field.groups()
            at = field.end()
            if quoted is not None:
                record.append(quoted.replace('""', '"'))
            elif (value := bare.strip(" ")) != "^":
                record.append(value or None)
            elif records:
                record.append(records[-1][len(record)])
            else:
                raise ValueError("nothing to repeat")
        records.append(record + [None] * (len(records[0]) - len(record) if records else 0))
    return records


_TEXTS = grammar(
    5,
    text=["<field>;<field>;<field><end><line><end><line>", "<field>;<field>;<end><line><end>"],
    line=[
        "<later>;<later>",
        "<later>;<later>;<later>",
        "<later>",
        '#"<field>',
        " ",
        "<line>\n<line>",
    ],
    later=["<field>", "<field>", "^", " ^ "],
    field=["a", " b c ", "", " ", "d\r", " #", "^^", '"<inner><inner>"', ' "<inner>" '],
    inner=["", "x", " ", ";", '""', "\r\n", "\n#", "^"],
    end=["\n", "\r\n", "\n\n"],
)

TASK = Task(
    reference=parse_records,
    topic="parsing",
    tier="moderate",
    spec=SPEC,
    written=[
        call('a; "b;c" ;\n# note\n^;d\n', gives=[["a", "b;c", None], ["a", "d", None]]),
        call("", gives=[]),
        call('  \r\n#"\n', gives=[]),
        call('"";', gives=[["", None]]),
        call('""\n""""', gives=[[""], ['"']]),
        call(" #a\n", gives=[["#a"]]),
        call('"a\r\n\n#b"\r\n', gives=[["a\n\n#b"]]),
        call("a\r;b\r\r\n\r", gives=[["a\r", "b\r"], ["\r", None]]),
        call('a;b\nc\n ^ ;^\n"^"', gives=[["a", "b"], ["c", None], ["c", None], ["^", None]]),
        refusal("^"),
        refusal('a"b"'),
        refusal('"a" b'),
        refusal('"a""'),
        refusal("a\nb;"),
        refusal("a\nb;^"),
    ],
    inputs=st.tuples(damaged(_TEXTS, ['"', ";", "\r", "\n", ""])),
    slips=(
        Slip("strips all white space", 'bare.strip(" ")', "bare.strip()"),
        Slip("reads an empty quoted field as None", """('""', '"'))""", """('""', '"') or None)"""),
    ),
)
