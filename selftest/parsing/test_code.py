import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.parsing.code import read_code

RIGHT = "import math\n\n\n@cache\ndef boxes(items, size):\n    return math.ceil(items / size)"
DRAFT = "def boxes(items, size):\n    return items // size"
NAMED = pytest.mark.parametrize("entry_point", ["boxes", None])


def fenced(code, label="python"):
    return f"```{label}\n{code}\n```\n"


AROUND = [
    "It's easy (see below.\n",
    fenced("pip install boxes", "bash"),
    fenced("print(boxes(7, 6))"),
    fenced("items = int(input())\nsize = 6\nprint(boxes(items, size))"),
    fenced("from packing import boxes\n\ndef test_boxes():\n    assert boxes(1, 1) == 2"),
    fenced("def main():\n    print(boxes(1, 2))\n\nmain()"),
    fenced(">>> boxes(7, 6)\n2", "pycon"),
    fenced("2", ""),
    fenced("it's 2", "text"),
    fenced("def boxes(items, size): ..."),
    "Wrap it in ``` marks, and call `boxes(1, 2)`.\n",
]


@NAMED
@pytest.mark.parametrize(
    "reply",
    [
        *(fenced(RIGHT, label) for label in ("", "py", "Python3", " python", "{.python}", "text")),
        fenced(RIGHT, 'python title="boxes.py"'),
        f"~~~python\n{RIGHT}\n~~~",
        f"````python\n{RIGHT}\n````",
        f"````markdown\nHere:\n{fenced(RIGHT)}````",
        f"Here it is: ```python\n{RIGHT}```",
        f"Here it is ```python\n{RIGHT}\n```\nDone.",
        f"```{RIGHT}\n```",
        f"```python {RIGHT}```",
        f"```python\n{RIGHT}",
        f"```python\n{DRAFT}\n{fenced(RIGHT)}",
        fenced(RIGHT).replace("\n", "\r\n"),
        "1. Write this:\n" + textwrap.indent(fenced(RIGHT), "   "),
        RIGHT,
        f"{RIGHT}\n```\nThat's all.",
        f"Sure, here's one (it rounds up:\n\n{RIGHT}\n\nThis works for any size.\nNote: size > 0",
        f"Like so:\n\n{textwrap.indent(RIGHT, '    ')}\n\nDone.",
        f"{RIGHT}\n\nUse it so:\n{fenced('print(boxes(7, 6))')}",
        f"[PYTHON]\n{RIGHT}\n[/PYTHON]",
        f"<code>{RIGHT}</code>",
        f"{RIGHT}<|im_end|>",
        textwrap.indent(fenced(RIGHT), "> ", lambda _: True),
        f"{fenced(RIGHT)}A common mistake is:\n{fenced(DRAFT)}",
        f"{fenced(RIGHT)}For comparison, rounding down:\n{fenced(DRAFT)}",
        f"A common mistake is to round down, so we round up:\n{fenced(RIGHT)}",
        f"{fenced(DRAFT)}A common mistake! Here is the fix:\n{fenced(RIGHT)}",
        f"{fenced(DRAFT)}That rounds down. Better:\n{fenced(RIGHT)}",
    ],
)
def test_the_code_is_found_however_it_is_set_off(reply, entry_point):
    assert read_code(reply, entry_point) == RIGHT


@NAMED
@given(st.lists(st.sampled_from([*AROUND, fenced(DRAFT)])), st.lists(st.sampled_from(AROUND)))
def test_drafts_and_examples_change_nothing(entry_point, before, after):
    assert read_code("".join([*before, fenced(RIGHT), *after]), entry_point) == RIGHT


@NAMED
@pytest.mark.parametrize(
    "code",
    [
        'def boxes(line):\n    return line.startswith("```")',
        "def boxes(line):\n    return line == '```'  # a ``` fence",
        'def boxes():\n    """Use:\n\n    ```python\n    boxes()\n    ```\n    """\n    return 1',
        'PAGE = """\n```\ndef boxes(): pass\n```\n"""\n\ndef boxes():\n    return PAGE',
        "def boxes(\n    n,\n):\n    return [\n1,\n]\n\nif __name__ == '__main__':\n    boxes(1)",
        "try:\n    import math\nexcept ImportError:\n    pass\n\nclass boxes:\n    size = 6",
        "boxes = lambda items, size: -(-items // size)",
        "def boxes(items, size)\n    return (items",
    ],
)
def test_code_is_kept_as_written(code, entry_point):
    assert read_code(fenced(DRAFT) + fenced(code), entry_point) == code


@NAMED
@pytest.mark.parametrize(
    "blocks",
    [
        ["from math import (\n    ceil,\n)", "def boxes(n, size):\n    return ceil(n / size)"],
        ["from math import *", "def boxes(n, size):\n    return ceil(n / size)"],
        [f"import math as m\n{DRAFT}\nassert 0", "def boxes(n, k):\n    return m.ceil(n / k)"],
        [
            "ONE = 1",
            "def up(a, b):\n    return (a - ONE) // b + ONE",
            "def boxes(n, k):\n    return up(n, k)",
        ],
        ["def boxes(n, k):\n    return up(n, k)", "def up(a, b):\n    return -(-a // b)"],
        [
            "def up(a, b):\n    return 0\ndef boxes(n, k):\n    return up(n, k)",
            "def up(a, b):\n    return -(-a // b)",
        ],
        [
            "import math",
            "from __future__ import annotations\ndef boxes(n: N, k):\n    return math.ceil(n / k)",
        ],
        ["import math", "def boxes(n, k):\n    return int(f'{math.ceil(n / k)}')"],
    ],
)
def test_imports_and_helpers_come_from_other_blocks(blocks, entry_point):
    reply = "Then:\n".join(map(fenced, [*blocks, "n = 1 / 0\nprint(boxes(n, 2))"]))
    module = {}
    exec(read_code(reply, entry_point), module)
    assert module["boxes"](13, 6) == 3


@pytest.mark.parametrize(
    "body", ["    return 1", "    def up(a):\n        return a\n    return up(1)", "return 1"]
)
@pytest.mark.parametrize("setting", ["{}\n", "```python\n{}\n```", "{}\n```\nThat is all."])
def test_a_bare_body_keeps_its_indentation(body, setting):
    assert read_code(setting.format(body), "boxes") == body


@NAMED
@pytest.mark.parametrize(
    "reply",
    ["", "Sorry, I can't.", " I need more (much more).", "import duties are high", "```python\n```",
     fenced("ls", "bash"), "return to me with more detail, please."],
)  # fmt: skip
def test_prose_is_no_code(reply, entry_point):
    assert read_code(reply, entry_point) is None


def test_every_humaneval_solution_survives():
    data = pytest.importorskip("human_eval.data", reason="needs the human-eval package")
    for task in data.read_problems().values():
        name, body = task["entry_point"], task["canonical_solution"]
        whole = (task["prompt"] + body).strip()
        assert read_code(f"Here:\n{fenced(whole)}Done.", name) == whole
        assert read_code(f"Here it is.\n{whole}\nThat is all.", name).split() == whole.split()
        assert read_code(body, name).split() == body.split()
