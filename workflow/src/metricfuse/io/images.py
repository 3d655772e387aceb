"""Images of samples: an array of one size, or files kept encoded and decoded on demand."""

import hashlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from metricfuse._core.errors import InputError
from metricfuse.io.store import Stored


def image_arrays(images: Sequence[Any]) -> dict[str, np.ndarray]:
    """The arrays that store 2-D images of one size, or the bytes of image files."""
    if not isinstance(images[0], bytes):
        return {"pixels": np.array(images)}
    return {
        "encoded": np.frombuffer(b"".join(images), np.uint8),
        "offsets": np.cumsum([0, *map(len, images)]),
    }


class StoredImages(Sequence[np.ndarray]):
    """The images of a stored sample set, as 2-D arrays of grey values from 0 to 255."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored

    def __len__(self) -> int:
        return len(self._stored.ids)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[i] for i in range(len(self))[position]]
        if "pixels" in self._stored.arrays:
            return self._stored["pixels"][position]
        return np.asarray(self.picture(position).convert("L"))

    def digest(self, position: int) -> bytes:
        """Unlike that of a user's file, which is also turned upright and made opaque."""
        if "pixels" in self._stored.arrays:
            pixels = self[position]
            content = f"{pixels.shape} {pixels.dtype}".encode() + pixels.tobytes()
        else:
            content = self._encoded(position).tobytes()
        return hashlib.sha256(b"stored " + content).digest()

    def picture(self, position: int, side: int | None = None) -> Image.Image:
        """The image in its own colours. A JPEG may be shrunk, but not below `side` pixels."""
        position = range(len(self))[position]
        if "pixels" in self._stored.arrays:
            return Image.fromarray(self[position].round().astype(np.uint8))
        try:
            picture = Image.open(io.BytesIO(self._encoded(position).tobytes()))
            picture.draft(None, (side, side) if side else None)
            picture.load()
        except OSError:
            sample = self._stored.ids[position]
            raise InputError(f"the sample {sample!r} is not a readable image") from None
        return picture

    def _encoded(self, position: int) -> np.ndarray:
        start, stop = self._stored["offsets"][position : position + 2]
        return self._stored["encoded"][start:stop]
