from benchproof.chat import Reply
from benchproof.errors import WrongAnswer
from benchproof.graders.reply import answer_text, grading
from benchproof.plain import Json, JsonObject
from benchproof.reading.json_value import read_json


def assert_json(reply: Reply | str, schema: JsonObject | None = None, expected: Json = ...) -> Json:
    from jsonschema import Draft202012Validator

    with grading("json", repr(expected)):
        found = read_json(answer_text(reply))
        if found is None:
            raise WrongAnswer("no answer", "the reply holds no JSON")
        if schema and not Draft202012Validator(schema).is_valid(found.value):
            raise WrongAnswer("invalid", "it breaks the schema")
        if expected is not ... and found.value != expected:
            raise WrongAnswer("mismatch", "they differ")
    return found.value
