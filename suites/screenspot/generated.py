"""Generated screens, written in the native format and kept in the user's cache."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

from benchproof.core.downloads import MissingData, write_hash_list
from benchproof.core.errors import BadInput
from benchproof.core.json_types import derive_seed, digest
from benchproof.suites.screenspot.native import Annotations, platforms_in, read_native
from benchproof.suites.screenspot.suite import IMAGES, PUBLISHED_ROWS, file_name

SCREENS_PER_PLATFORM = 10
_ASKED_OF_EACH_KIND = 2


def write_screens(folder: Path, seed: int, per_platform: int = SCREENS_PER_PLATFORM) -> None:
    """Fills `folder` as an unpacked ScreenSpot-v2 would."""
    from benchproof.suites.screenspot.drawing import draw_screen

    (folder / IMAGES).mkdir(parents=True)
    for platform in PUBLISHED_ROWS:
        rows = []
        for number in range(per_platform):
            screen, name = draw_screen(platform, seed, number), f"generated_{platform}_{number}.png"
            screen.picture.save(folder / IMAGES / name, compress_level=1)
            random = Random(derive_seed(seed, "asked", platform, number))
            for kind in ("text", "icon"):
                controls = [control for control in screen.controls if control.kind == kind]
                rows += [
                    {
                        "img_filename": name,
                        "bbox": control.area,
                        "instruction": control.instruction,
                        "data_type": kind,
                        "data_source": "generated",
                    }
                    for control in random.sample(controls, _ASKED_OF_EACH_KIND)
                ]
        (folder / file_name(platform)).write_text(json.dumps(rows, indent=1))
    write_hash_list(folder / IMAGES, f"generated from seed {seed}")


def generated_screens(seed: int) -> Annotations:
    """They are drawn once, and again if the cache is damaged."""
    folder = _cache_folder(seed)
    if folder.exists():
        with suppress(BadInput):
            if platforms_in(folder) == list(PUBLISHED_ROWS):
                return read_native(folder, f"delete {folder}")
        shutil.rmtree(folder, ignore_errors=True)
    try:
        _draw_into(folder, seed)
    except OSError as fault:
        raise MissingData(
            f"cannot keep the generated screens in {folder.parent}: {fault.strerror}. "
            "Make it writable, or set XDG_CACHE_HOME"
        ) from None
    return read_native(folder, f"delete {folder}")


def _draw_into(folder: Path, seed: int) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        write_screens(Path(scratch, "screens"), seed)
        try:
            Path(scratch, "screens").rename(folder)
        except OSError:
            # Another process may have drawn the same screens meanwhile.
            if not folder.is_dir():
                raise


def _cache_folder(seed: int) -> Path:
    """Its name covers all that decides the pixels."""
    import PIL
    import platformdirs

    sources = [Path(__file__), *sorted(Path(__file__).with_name("drawing").glob("*.py"))]
    drawn_by = digest([PIL.__version__, *(path.read_text("utf-8") for path in sources)])
    return platformdirs.user_cache_path("benchproof") / "screens" / f"{seed}-{drawn_by[:12]}"
