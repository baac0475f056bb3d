"""Images in linear sRGB."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arrays, _native
from ._arrays import Floats
from ._cost import Cost


class Image:
    """An image in linear sRGB, with row 0 at the top. A notebook shows it, and NumPy takes it for its `pixels`."""

    pixels: Floats
    """(H, W, 3)."""
    alpha: Floats
    """(H, W). In a shadow pass, 1 where there is a lit receiver and else 0."""
    stderr: Floats | None = None
    """(H, W, 3): each value's standard error, in a reference."""
    spp: int | None = None
    """The samples a pixel that it was rendered with."""
    cost: Cost | None = None
    """That of the real-time method that rendered it."""
    exposure: float = 0.0
    """The stops by which a notebook brightens it."""

    def __init__(self, pixels: ArrayLike) -> None:
        """From a grey or RGB array."""
        self.pixels = _arrays.pixels(pixels)
        self.alpha = np.ones(self.pixels.shape[:2], np.float32)

    @staticmethod
    def read(path: str | os.PathLike[str]) -> Image:
        """Reads an EXR, PNG, JPEG, Radiance HDR or `.npy` file."""
        return from_planes(_native.read_image(path))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes its `pixels` as `.exr` or `.hdr`, or as `.png` or `.jpg`, which clip at white."""
        _native.write_image(_arrays.pixels(self.pixels), path)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        return f"<shadowref.Image {self.pixels.shape[1]}x{self.pixels.shape[0]}>"

    def _repr_png_(self) -> bytes:
        return _native.png(_arrays.pixels(self.pixels), self.exposure)


def from_planes(planes: tuple[list[int], Floats, Floats, Floats | None]) -> Image:
    shape, rgb, alpha, stderr = planes
    image = Image.__new__(Image)
    image.pixels, image.alpha = rgb.reshape(*shape, 3), alpha.reshape(shape)
    image.stderr = None if stderr is None else stderr.reshape(*shape, 3)
    return image
