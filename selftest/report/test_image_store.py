import PIL.Image
import pytest

from benchproof.loaders.documents import read_document
from benchproof.render.report.image_store import ImageStore


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.pdf", "a.tiff"])
def test_what_was_kept_is_found_by_its_hash_and_has_its_size(tmp_path, name):
    PIL.Image.new("RGB", (300, 200), "red").save(tmp_path / name)
    [image] = read_document(tmp_path / name, "images").images
    store = ImageStore(tmp_path)
    assert store.find(image.sha256) is None
    store.keep(image)
    found = store.find(image.sha256).picture()
    assert found.size == image.size
    assert found.getpixel((50, 50)) == pytest.approx((255, 0, 0), abs=5)
