import pytest

from benchproof import DecisionRequest, Image, Question, Unsupported
from benchproof.backends import Backend, Capabilities
from benchproof.backends.answerability import check_answerable

REQUEST = DecisionRequest("text", Question.choice("?", ["Yes", "no", "maybe"]), (Image(b""),))
JUST_ENOUGH = {
    "types": ("choice",),
    "labels": ("maybe", "yes", "no"),
    "max_options": 3,
    "images": True,
    "context_tokens": 10,
}


class Limited(Backend):
    def __init__(self, **limits):
        self.capabilities = Capabilities(**JUST_ENOUGH | limits)

    def count_tokens(self, request):
        return 10


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"types": ("noul",)}, "type"),
        ({"labels": ("yes", "no")}, "labels"),
        ({"labels": ("yes", "no", "maybe", "YES")}, "labels"),
        ({"max_options": 2}, "option count"),
        ({"images": False}, "image"),
        ({"context_tokens": 9}, "context"),
    ],
)
def test_one_step_past_each_limit_is_unsupported(limit, reason):
    check_answerable(Limited(), REQUEST)
    with pytest.raises(Unsupported) as caught:
        check_answerable(Limited(**limit), REQUEST)
    assert caught.value.reason == reason
