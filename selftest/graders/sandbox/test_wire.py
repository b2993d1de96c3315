import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.graders.sandbox.checks import Raised, Remote, refuse_argument, refuse_handle
from benchproof.graders.sandbox.inside.failures import Failed
from benchproof.graders.sandbox.inside.wire import Channel, Packer, Unpacker

SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.complex_numbers(allow_nan=False)
    | st.text(st.characters(), max_size=5)
    | st.binary(max_size=5)
)
KEYS = SCALARS | st.tuples(SCALARS, SCALARS) | st.frozensets(SCALARS, max_size=2)
PLAIN = st.recursive(
    KEYS | st.sets(KEYS, max_size=3),
    lambda parts: st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(KEYS, parts),
    max_leaves=8,
)
TAGS = st.sampled_from(["list", "set", "dict", "tuple", "known", "int", "handle", "ValueError"])
FORGED = st.recursive(TAGS | st.integers(-2, 2) | st.none(), st.lists, max_leaves=8)


def sent(value):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        Channel(ours).send(Packer([], refuse_argument).pack(value))
        return Unpacker([], refuse_handle).unpack(Channel(theirs).receive())


def types(value):
    if isinstance(value, dict):
        return dict, types(list(value.items()))
    if isinstance(value, set | frozenset):
        return type(value), frozenset(map(types, value))
    return type(value), tuple(map(types, value)) if isinstance(value, list | tuple) else ()


@given(PLAIN)
def test_plain_data_arrives_equal_and_of_the_same_types(value):
    arrived = sent(value)
    assert arrived == value
    assert types(arrived) == types(value)


def test_awkward_values():
    awkward = [10**5000, -(2**63), "\ud83d" + "\ude00", float("inf"), ["list"], ("known", 0)]
    assert sent(awkward) == awkward
    assert repr(sent([-0.0, float("nan")])) == "[-0.0, nan]"


def test_sharing_and_cycles_survive():
    row = [1]
    grid = [row, row]
    grid.append(grid)
    arrived = sent(grid)
    assert arrived[0] is arrived[1]
    assert arrived[2] is arrived


def answer_to(body):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(len(body).to_bytes(4) + body)
        try:
            Remote(Channel(ours), 1 << 20).ask("call", [1], {2})
        except Failed as failed:
            return failed.reason
        except Raised:
            return "raised"
    return "returned"


@given(st.sampled_from(["returned", "raised", "x"]), FORGED)
def test_a_forged_answer_is_data_or_invalid(ending, result):
    body = json.dumps([ending, result]).encode()
    assert answer_to(body) in ("returned", "raised", "invalid")


@pytest.mark.parametrize(
    "body",
    [
        b"\xff",
        b"[" * 50_000,
        b'["returned",{"a":1}]',
        b'["returned",' + b"9" * 50_000 + b"]",
        b'["raised",["tuple","A","eval",["tuple"]]]',
        b'["returned",["value","zoneinfo.ZoneInfo","Europe"]]',
        b'["returned",["value","builtins.eval","1"]]',
        json.dumps(["returned", ["set", *(n * (2**61 - 1) for n in range(2000))]]).encode(),
    ],
    ids=["bytes", "depth", "object", "digits", "no exception", "a folder", "no value", "one hash"],
)
def test_what_could_harm_the_reader_is_invalid(body):
    assert answer_to(body) == "invalid"


def test_an_honest_answer_is_read():
    assert answer_to(b'["returned",["list",1]]') == "returned"
    assert answer_to(b'["raised",["tuple","A","KeyError",["tuple"]]]') == "raised"
