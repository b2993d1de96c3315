"""MATH-500: problems of Hendrycks et al., in the split of Lightman et al. (MIT)."""

from dataclasses import dataclass
from importlib.util import find_spec

import msgspec

from benchproof.backends.extras import how_to_install
from benchproof.core.chat import Reply
from benchproof.core.chat_cases import ChatCase
from benchproof.core.downloads import DataFile
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.suite import Loaded, Suite

NAME = "math500"
# The repository keeps it in Git LFS, which this host serves.
FILE = DataFile(
    f"{NAME}/test.jsonl",
    "https://media.githubusercontent.com/media/openai/prm800k/"
    "7ecc794703b2877f63226f2477a49b34f9b25163/prm800k/math_splits/test.jsonl",
    "35dc41080a3680858b27fa7e0533d2d547825316fc5dafe5d316f4ccc5a06132",
)
_FORM = r"Work it out step by step, and write the final answer in \boxed{}."


@dataclass(frozen=True, kw_only=True, slots=True)
class MathCase(ChatCase):
    # In LaTeX.
    answer: str

    def content(self) -> Json:
        return {"prompt": self.prompt, "gold": self.answer} | self.framing()


def _case(row: JsonObject) -> MathCase:
    return MathCase(
        id=row["unique_id"].removeprefix("test/").removesuffix(".json"),
        suite=NAME,
        slices={"task": row["subject"], "level": str(row["level"])},
        prompt=f"{row['problem']}\n\n{_FORM}",
        answer=row["answer"],
        right=(Reply(row["solution"]),),
        wrong=((Reply(r"The answer is $\boxed{-7919}$."),),),
    )


def _load(_: object) -> Loaded:
    from importlib.metadata import version

    if not find_spec("math_verify"):
        raise BadInput(f"{NAME} is graded by math-verify: {how_to_install('math')}")
    rows = msgspec.json.Decoder().decode_lines(FILE.checked_path(NAME).read_bytes())
    return Loaded([_case(row) for row in rows], facts={"math_verify": version("math-verify")})


MATH500 = Suite(
    name=NAME,
    about="MATH-500: competition problems, graded by math-verify",
    files=(FILE,),
    load=_load,
    on_request=True,
)
SUITES = (MATH500,)
