"""An image reaches every kind of model as a person sees it, and evidence holds only its hash."""

import base64
import hashlib
import io
import json
import random
import re
import struct
import zlib

import PIL.Image
import PIL.ImageOps
import pytest

from benchproof.core.errors import BadInput
from benchproof.core.images import MAX_PIXELS, Image
from selftest.backends.openai import chat_server
from selftest.backends.systemone import played

WHITE, RED = (255, 255, 255), (255, 0, 0)


def encoded(picture, format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def noise(size=(40, 24)):
    return PIL.Image.frombytes("RGB", size, random.Random(0).randbytes(size[0] * size[1] * 3))


def as_a_server_reads(text):
    """It heeds neither a turn nor transparency."""
    with PIL.Image.open(io.BytesIO(base64.b64decode(text))) as file:
        return file.convert("RGB")


def palette():
    picture = PIL.Image.new("P", (4, 4), 1)
    picture.putpalette([0, 0, 0, *RED])
    return picture


@pytest.fixture
def load(tmp_path):
    def loaded(data):
        (tmp_path / "shot.png").write_bytes(data)
        return Image.load(tmp_path / "shot.png")

    return loaded


def flat(mode, colour):
    return PIL.Image.new(mode, (4, 4), colour)


@pytest.mark.parametrize(
    ("picture", "options", "colour"),
    [
        (flat("RGBA", (0, 0, 0, 0)), {}, WHITE),
        (flat("RGBA", (255, 0, 0, 128)), {}, (255, 127, 127)),
        (flat("RGB", RED), {"transparency": RED}, WHITE),
        (flat("LA", (0, 0)), {}, WHITE),
        (flat("L", 90), {}, (90, 90, 90)),
        (flat("1", 1), {}, WHITE),
        (palette(), {}, RED),
        (palette(), {"transparency": 1}, WHITE),
        (flat("I;16", 0x4040), {}, (64, 64, 64)),
        (flat("I;16", 0x4040), {"transparency": 0x4040}, WHITE),
        (flat("L", 90), {"format": "JPEG"}, (90, 90, 90)),
        (flat("CMYK", (0, 255, 255, 0)), {"format": "JPEG"}, RED),
    ],
)
def test_colours_are_those_that_a_person_sees(load, picture, options, colour):
    data = encoded(picture, **options)
    image = load(data)
    assert image.picture().getpixel((0, 0)) == pytest.approx(colour, abs=1)
    assert as_a_server_reads(image.base64()).getpixel((0, 0)) == pytest.approx(colour, abs=1)
    assert PIL.Image.open(io.BytesIO(image.shown)).get_format_mimetype() == image.media_type
    assert image.sha256 == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_photo_is_turned_upright_once(load, format, orientation):
    picture, exif = PIL.Image.new("RGB", (64, 32)), PIL.Image.Exif()
    picture.paste(WHITE, (0, 0, 16, 16))
    exif[0x0112] = orientation
    data = encoded(picture, format, exif=exif)
    image, upright = load(data), PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(data)))
    assert image.size == upright.size == ((32, 64) if 5 <= orientation <= 8 else (64, 32))
    heeding = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(image.shown)))
    for seen in (image.picture(), as_a_server_reads(image.base64()), heeding):
        assert seen.size == upright.size
        assert list(seen.tobytes()) == pytest.approx(list(upright.tobytes()), abs=8)


@pytest.mark.parametrize(("mode", "format"), [("RGB", "PNG"), ("RGBA", "PNG"), ("RGB", "JPEG")])
def test_an_ordinary_file_is_sent_as_it_is(load, mode, format):
    data = encoded(noise().convert(mode), format)
    assert base64.b64decode(load(data).base64()) == data


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.95])
def test_a_truncated_file_is_named_at_load(load, format, kept):
    data = encoded(noise((80, 80)), format)
    with pytest.raises(BadInput, match=r"shot\.png"):
        load(data[: int(len(data) * kept)])


@pytest.mark.parametrize("height", [MAX_PIXELS // 8000 + 1, 12_000, 2**30])
def test_too_many_pixels_are_refused_by_the_header_alone(load, height):
    data = encoded(flat("L", 0))
    header = b"IHDR" + struct.pack(">II", 8000, height) + data[24:29]
    with pytest.raises(BadInput, match=r"shot\.png has over 64,000,000 pixels"):
        load(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


CUSTOM = """
    from pathlib import Path

    from benchproof.backends import Capabilities

    class Model:
        capabilities = Capabilities(images=True)

        def decide(self, state, question, images):
            Path("decide.png").write_bytes(images[0].shown)
            return "billing"

        def chat(self, messages):
            Path("chat.txt").write_text(str(messages[0].wire()))
            return "Hello"
"""
BOTH_VERBS = """
    SHOT = (Image.load("shot.png"),)

    async def test_decide(bench_model):
        assert_true((await bench_model.decide("zebra", TEAMS, SHOT)).answer is not None)

    async def test_chat(bench_model):
        assert_true((await bench_model.chat([Message("user", "zebra", SHOT)])).text == "Hello")
"""


@pytest.fixture
def ask_about(project):
    """Runs both verbs on a half-transparent image. Returns it and the run's outcomes."""

    def run(*options):
        picture = noise().convert("RGBA")
        picture.paste((*RED, 255), (0, 0, 1, 1))
        picture.paste((0, 0, 0, 0), (20, 0, 40, 24))
        (project.folder / "shot.png").write_bytes(encoded(picture))
        image = Image.load(project.folder / "shot.png")
        result = project.guest(BOTH_VERBS, *(f"--bench-{option}" for option in options))
        assert result.code == 0, result.output
        evidence = "".join(path.read_text() for path in (project.folder / "results").iterdir())
        assert image.sha256 in evidence
        assert not re.search(r"iVBORw0KGgo|IHDR", evidence + result.output)
        return image, [row["outcome"] for row in result.rows]

    return run


def test_openai_sends_the_image_with_both_verbs(server, ask_about):
    def counting_images(body):
        is_chat = "image_url" in json.dumps(body) and not body.get("logprobs")
        return chat_server.says("Hello", prompt=500) if is_chat else chat_server.usual(body)

    chat_server.play(server, check=counting_images)
    image, _ = ask_about("backend=openai", f"base-url={server.url}/v1")
    bodies = chat_server.asked(server)
    assert {bool(body.get("logprobs")) for body in bodies} == {True, False}
    for body in bodies:
        assert body["messages"][-1]["content"][0]["image_url"]["url"] == image.data_url()


@pytest.mark.parametrize("form", ["assets", "data-urls"])
def test_systemone_sends_the_image(server, ask_about, form):
    server.on(played.ROUTE, played.sighted(form))
    image, outcomes = ask_about("backend=systemone", f"base-url={server.url}")
    assert sorted(outcomes) == ["correct", "unsupported"]
    [sent] = [request.raw for request in server.requests if b"zebra" in request.raw]
    assert image.base64().encode() in sent


def test_a_custom_model_gets_the_image_with_both_verbs(project, ask_about):
    project.write("seeing.py", CUSTOM)
    image, _ = ask_about("backend=seeing:Model")
    assert (project.folder / "decide.png").read_bytes() == image.shown
    assert image.data_url() in (project.folder / "chat.txt").read_text()
