"""An image given to a model. Evidence refers to it by hash."""

import base64
import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchproof.errors import BadInput


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str = "image/png"

    @classmethod
    def load(cls, path: Path | str) -> "Image":
        """Read a PNG or JPEG file. Its content decides the type, not its name."""
        import PIL.Image

        try:
            data = Path(path).read_bytes()
            with PIL.Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as opened:
                media_type = "image/png" if opened.format == "PNG" else "image/jpeg"
        except PIL.UnidentifiedImageError:
            raise BadInput(f"{path} is not a PNG or JPEG image") from None
        except (OSError, PIL.Image.DecompressionBombError) as fault:
            raise BadInput(f"cannot read the image {path}: {fault}") from None
        return cls(data, media_type)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def reference(self) -> str:
        return f"sha256:{self.sha256}"

    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64()}"
