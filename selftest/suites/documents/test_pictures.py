import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random
from types import SimpleNamespace

import PIL.features
import PIL.Image
import pytest
from PIL import ImageDraw, ImageStat

from benchproof.core.errors import BadInput
from benchproof.core.images import Image
from benchproof.suites.documents.pictures import cache
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.pictures.fonts import FAMILIES, font
from benchproof.suites.documents.pictures.wear import Wear, as_jpeg, as_png, random_wear, worn


def page(text="Total 12.50", mode="L", family="sans"):
    picture = PIL.Image.new(mode, (160, 60), "white")
    ImageDraw.Draw(picture).text((10, 20), text, "black", font(family, 20))
    return picture


def note(text, dice):
    return worn(page(text), random_wear(dice))


def pixels(*images):
    return pixel_facts([SimpleNamespace(images=images)])["pixels_sha256"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path / "images"))
    return tmp_path / "images"


@pytest.fixture
def drawings(monkeypatch):
    made, draw = [], cache._draw
    monkeypatch.setattr(cache, "_draw", lambda recipe: made.append(recipe) or draw(recipe))
    return made


def holds_its_bytes(image):
    return any(isinstance(v, bytes) and image.data in v for v in vars(image).values())


def test_a_warm_cache_draws_nothing_and_holds_no_image(folder, drawings):
    cold, warm = (cached_image(note, "a", Random(1)) for _ in range(2))
    plain = note("a", Random(1))
    assert (warm.shown, warm.size, warm.media_type) == (plain.data, plain.size, "image/jpeg")
    assert cold == warm == plain
    assert len(drawings) == 1
    assert not holds_its_bytes(cold)
    assert not holds_its_bytes(warm)


def test_drawing_leaves_the_callers_dice_alone(folder):
    dice = Random(1)
    cached_image(note, "a", dice)
    assert dice.getstate() == Random(1).getstate()


def test_other_arguments_are_other_images(folder):
    images = [cached_image(note, text, Random(seed)) for text in "ab" for seed in (1, 2)]
    assert len(set(images)) == 4


@pytest.mark.parametrize("change", ["code", "pillow"])
def test_other_code_or_another_pillow_draws_again(folder, drawings, monkeypatch, change):
    source = folder.parent / "code" / "deep" / "shapes.py"
    source.parent.mkdir(parents=True)
    source.write_text("RADIUS = 1")
    monkeypatch.setattr(cache, "_DRAWING_CODE", [folder.parent / "code"])
    for remembered in ("_version", "_shared_version"):
        monkeypatch.setattr(cache, remembered, getattr(cache, remembered).__wrapped__)
    for _ in range(2):
        cached_image(note, "a", Random(1))
    assert len(drawings) == 1
    if change == "code":
        source.write_text("RADIUS = 2")
    else:
        monkeypatch.setattr(PIL.features, "version", lambda name: "99.0")
    cached_image(note, "a", Random(1))
    assert len(drawings) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-9], lambda b: b[:40] + bytes([b[40] ^ 1]) + b[41:]],
    ids=["empty", "cut short", "one bit of the pixels' hash"],
)
def test_a_damaged_entry_is_drawn_again(folder, damage):
    first = cached_image(note, "a", Random(1))
    [entry] = folder.glob("*/*")
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert pixels(cached_image(note, "a", Random(1))) == pixels(first)
    assert entry.read_bytes() == whole


def test_an_entry_under_another_name_is_not_served(folder):
    a, b = (cached_image(note, text, Random(1)) for text in "ab")
    one, other = folder.glob("*/*")
    one.write_bytes(other.read_bytes())
    assert [cached_image(note, text, Random(1)) for text in "ab"] == [a, b]


def test_the_cache_may_be_cleared_during_a_run_but_no_other_image_is_sent(folder, monkeypatch):
    image = cached_image(note, "a", Random(1))
    [entry] = folder.glob("*/*")
    entry.unlink()
    assert image.data == note("a", Random(1)).data
    monkeypatch.setattr(cache, "_draw", lambda recipe: note("b", Random(1)))
    with pytest.raises(BadInput, match="changed during the run"):
        image.base64()


def test_without_a_folder_to_write_in_an_image_is_drawn_once(folder, drawings):
    folder.write_text("a file, which stops even root")
    image = cached_image(note, "a", Random(1))
    assert image.shown == image.data == note("a", Random(1)).data
    assert len(drawings) == 1


def test_writers_of_one_entry_do_not_disturb_each_other(folder):
    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(lambda n: cached_image(note, str(n // 8), Random(1)).data, range(32))
        assert list(sent) == [note(str(n // 8), Random(1)).data for n in range(32)]
    assert len(list(folder.glob("*/*"))) == 4


def test_processes_share_the_cache_and_never_import_matplotlib(folder):
    code = (
        "import sys; from benchproof.suites.documents.suite import DocumentsSettings\n"
        "from benchproof.suites.documents import handwriting\n"
        "print(handwriting.load(DocumentsSettings()).facts, 'matplotlib' in sys.modules)"
    )
    both = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in "ab"]
    first, second = (process.communicate()[0] for process in both)
    assert first == second
    assert first.strip().endswith(b"False")
    assert len(list(folder.glob("*/*"))) == 20


def test_the_manifests_hash_is_of_pixels_and_not_of_files(folder):
    png = as_png(page())
    assert pixels(png) == pixels(Image(png.data + b"more")) != pixels(as_jpeg(page(), 90))
    assert pixels(cached_image(note, "a", Random(1))) == pixels(note("a", Random(1)))


def test_every_font_is_its_own_and_has_accents_and_currencies():
    assert len({page(family=family).tobytes() for family in FAMILIES}) == 4
    for family in FAMILIES:
        lacking = page("\u4e00", family=family)
        assert [c for c in "€£¥äßéñç" if page(c, family=family) == lacking] == []


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_each_kind_of_wear_does_what_it_says(mode):
    def grey(picture, **wear):
        return worn(picture, Wear(**wear)).picture().convert("L")

    clean, flat = page(mode=mode), PIL.Image.new(mode, (300, 300), "#c8c8c8")
    assert grey(clean) == clean.convert("L") != grey(clean, quality=30)
    assert grey(clean, skew=2).height > clean.height
    assert ImageStat.Stat(grey(clean, blur=1)).var < ImageStat.Stat(grey(clean)).var
    assert grey(flat, noise=10).getextrema() == (190, 210)
    assert grey(flat, shadow=0.4).getextrema() == (120, 200)
